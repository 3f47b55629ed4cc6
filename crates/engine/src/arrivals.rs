//! Submitting each source's tasks when their time comes.

use makespan_model::{Batch, Task, TaskList, TaskRef, User, UserId, user_id};
use makespan_workload::Generator;

use crate::engine::{Due, Engine};
use crate::{Error, Event};

/// The tasks that a source has yet to submit.
#[derive(Debug)]
pub(crate) struct Feed<'s> {
    start: f64,
    first_user: usize,
    tasks: Tasks<'s>,
}

#[derive(Debug)]
enum Tasks<'s> {
    /// The indices in order of submit, unless the list is in that order, and how many are past.
    Listed(&'s TaskList, Vec<u32>, usize),
    Generated(Option<Batch>, Option<Generator>),
}

impl<'s> Feed<'s> {
    pub(crate) fn new(user: &'s User, first_user: usize, seed: u64) -> Self {
        let tasks = if let Some(list) = user.workload.list() {
            let mut order = Vec::new();
            if !list.tasks.is_sorted_by_key(|task| task.submit) {
                order.extend(0..list.tasks.len() as u32);
                order.sort_by(|&a, &b| {
                    list.tasks[a as usize].submit.total_cmp(&list.tasks[b as usize].submit)
                });
            }
            Tasks::Listed(list, order, 0)
        } else {
            let mut generator = Generator::new(&user.workload, seed, &user.name);
            Tasks::Generated(generator.as_mut().and_then(Iterator::next), generator)
        };
        Self { start: user.start, first_user, tasks }
    }

    #[inline]
    fn next_submit(&self) -> Option<f64> {
        let submit = match &self.tasks {
            Tasks::Listed(list, order, past) => list.tasks.get(listed_index(order, *past))?.submit,
            Tasks::Generated(next, _) => next.as_ref()?.task.submit,
        };
        Some((self.start + submit).min(f64::MAX))
    }

    pub(crate) fn user_of(&self, task: &Task) -> UserId {
        user_id(self.first_user + task.member as usize)
    }
}

#[inline]
fn listed_index(order: &[u32], past: usize) -> usize {
    order.get(past).map_or(past, |&index| index as usize)
}

impl Engine<'_, '_> {
    pub(crate) fn expect_arrival(&mut self, source: u32) {
        if let Some(time) = self.feeds[source as usize].next_submit() {
            self.agenda.schedule(time, Due::Arrival(source));
            self.feeding += 1;
        }
    }

    /// Submits what is due in this instant, in order of source.
    #[inline(never)]
    pub(crate) fn submit_arrivals(&mut self) -> Result<(), Error> {
        self.arriving.sort_unstable_by(|a, b| b.cmp(a));
        while let Some(source) = self.arriving.pop() {
            while let Some(time) =
                self.feeds[source as usize].next_submit().filter(|&time| time <= self.limit)
            {
                self.call_decision(time);
                self.submit_next(source, time)?;
            }
            self.feeding -= 1;
            self.expect_arrival(source);
        }
        Ok(())
    }

    #[inline]
    fn submit_next(&mut self, source: u32, time: f64) -> Result<(), Error> {
        match &mut self.feeds[source as usize].tasks {
            Tasks::Listed(list, order, past) => {
                let (list, index) = (*list, listed_index(order, *past));
                let (name, task) = (TaskRef { source, index: index as u64 }, &list.tasks[index]);
                if order.is_empty() && list.ends.is_empty() && !self.wants_events {
                    *past += self.broker.submit_listed(name, &list.tasks[index..]);
                    return Ok(());
                }
                *past += 1;
                self.announce(time, name, task, 1);
                match list.ends.get(index) {
                    Some(&ends) => return self.start_flow(time, name, task, ends),
                    None => _ = self.broker.submit_listed(name, std::slice::from_ref(task)),
                }
            }
            Tasks::Generated(next, generator) => {
                if let Some(batch) =
                    std::mem::replace(next, generator.as_mut().and_then(Iterator::next))
                {
                    self.announce(
                        time,
                        TaskRef { source, index: batch.first },
                        &batch.task,
                        batch.count,
                    );
                    self.broker.submit_batch(source, &batch);
                    if batch.first == 0 {
                        return self.broadcast(time, source, &batch.task);
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn announce(&mut self, time: f64, first: TaskRef, task: &Task, count: u64) {
        if self.wants_events {
            let user = self.feeds[first.source as usize].user_of(task);
            for index in first.index..first.index + count {
                self.emit(time, &Event::Submit(TaskRef { index, ..first }, user, task));
            }
        }
    }
}
