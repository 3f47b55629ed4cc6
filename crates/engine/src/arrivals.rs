//! Submitting each source's tasks when their time comes.

use std::sync::Arc;

use makespan_model::{
    Batch, Event, Task, TaskList, TaskRef, Transfer, User, UserId, Workload, user_id,
};
use makespan_workload::Generator;

use crate::clock::Scheduled;
use crate::error::Result;
use crate::memory::Memory;
use crate::observer::Reporter;
use crate::world::World;

/// The tasks that are still to be submitted.
#[derive(Debug)]
pub(crate) struct Arrivals {
    sources: Vec<Source>,
    /// The sources that have tasks to submit in this instant.
    due: Vec<u32>,
    /// How many sources have tasks left.
    open: usize,
    memory: Memory,
}

/// One entry of the setup's users.
#[derive(Debug)]
struct Source {
    start: f64,
    first_user: usize,
    tasks: Tasks,
}

#[derive(Debug)]
enum Tasks {
    Listed {
        list: Arc<TaskList>,
        /// The indices in order of submit; none at all if the list is in that order.
        order: Vec<u32>,
        submitted: usize,
    },
    Generated {
        next: Option<Batch>,
        generator: Option<Generator>,
    },
}

impl Arrivals {
    /// Schedules each source's first submit.
    pub(crate) fn new(world: &mut World, memory: Memory) -> Result<Self> {
        let setup = world.broker.setup();
        let users = setup.users.iter().zip(setup.first_users());
        let sources = users.map(|(user, first)| Source::new(user, first, setup.seed)).collect();
        let mut arrivals = Self { sources, due: Vec::new(), open: 0, memory };
        (0..arrivals.sources.len() as u32).try_for_each(|index| arrivals.schedule(world, index))?;
        Ok(arrivals)
    }

    pub(crate) fn has_more(&self) -> bool {
        self.open > 0
    }

    /// The event of a source has come.
    pub(crate) fn note_due(&mut self, index: u32) {
        self.due.push(index);
    }

    #[inline]
    pub(crate) fn are_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Submits what is due in this instant, in order of source, while so many tasks are `running`.
    #[inline(never)]
    pub(crate) fn submit(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        running: usize,
    ) -> Result {
        let limit = world.clock.events.instant_end();
        self.due.sort_unstable_by(|a, b| b.cmp(a));
        while let Some(index) = self.due.pop() {
            let source = &mut self.sources[index as usize];
            while let Some(time) = source.next_submit().filter(|&time| time <= limit) {
                world.clock.call_decision(time);
                self.memory.note_submit(&world.broker, running)?;
                source.submit_next(world, reporter, index, time)?;
            }
            self.open -= 1;
            self.schedule(world, index)?;
        }
        Ok(())
    }

    fn schedule(&mut self, world: &mut World, index: u32) -> Result {
        if let Some(time) = self.sources[index as usize].next_submit() {
            world.clock.events.schedule_early(time, Scheduled::Arrival(index))?;
            self.open += 1;
        }
        Ok(())
    }
}

impl Source {
    fn new(user: &User, first_user: usize, seed: u64) -> Self {
        let tasks = if let Workload::Listed(list) = &user.workload {
            let mut order = Vec::new();
            if !list.tasks.is_sorted_by_key(|task| task.submit) {
                let submit = |index: u32| list.tasks[index as usize].submit;
                order.extend(0..list.tasks.len() as u32);
                order.sort_by(|&a, &b| submit(a).total_cmp(&submit(b)));
            }
            Tasks::Listed { list: Arc::clone(list), order, submitted: 0 }
        } else {
            let mut generator = Generator::new(&user.workload, seed, &user.name);
            let next = generator.as_mut().and_then(Iterator::next);
            // Many users have one batch each, and need not keep their random streams for that.
            generator
                .take_if(|_| next.is_some_and(|batch| batch.count == user.workload.task_count()));
            Tasks::Generated { next, generator }
        };
        Self { start: user.start, first_user, tasks }
    }

    #[inline]
    fn next_submit(&self) -> Option<f64> {
        let submit = match &self.tasks {
            Tasks::Listed { list, order, submitted } => {
                list.tasks.get(listed_index(order, *submitted))?.submit
            }
            Tasks::Generated { next, .. } => next.as_ref()?.task.submit,
        };
        Some((self.start + submit).min(f64::MAX))
    }

    /// Submits its next task, or several that come together. It is the source of index `source`.
    #[inline]
    fn submit_next(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        source: u32,
        time: f64,
    ) -> Result {
        let user_of = |task: &Task| user_id(self.first_user + task.member as usize);
        match &mut self.tasks {
            Tasks::Listed { list, order, submitted } => {
                let index = listed_index(order, *submitted);
                let (name, task) = (TaskRef { source, index: index as u64 }, &list.tasks[index]);
                if order.is_empty() && list.ends.is_empty() && !reporter.wants_events() {
                    *submitted += world.broker.submit_listed(name, &list.tasks[index..]);
                    return Ok(());
                }
                *submitted += 1;
                let user = user_of(task);
                report(reporter, time, name, user, task, 1);
                if let Some(&(src, dst)) = list.ends.get(index) {
                    let flow = Transfer { task: name, user, src, dst, bytes: task.input };
                    return world.start_flow(reporter, time, flow);
                }
                world.broker.submit_listed(name, std::slice::from_ref(task));
            }
            Tasks::Generated { next, generator } => {
                let following = generator.as_mut().and_then(Iterator::next);
                let Some(batch) = std::mem::replace(next, following) else { return Ok(()) };
                let (first, user) = (TaskRef { source, index: batch.first }, user_of(&batch.task));
                report(reporter, time, first, user, &batch.task, batch.count);
                world.broker.submit_batch(source, &batch);
                if batch.first == 0 {
                    return world.start_broadcast(reporter, time, source, user);
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn listed_index(order: &[u32], submitted: usize) -> usize {
    order.get(submitted).map_or(submitted, |&index| index as usize)
}

#[inline]
fn report(
    reporter: &mut Reporter<'_>,
    time: f64,
    first: TaskRef,
    user: UserId,
    task: &Task,
    count: u64,
) {
    if reporter.wants_events() {
        for index in first.index..first.index + count {
            reporter.event(time, &Event::Submit(TaskRef { index, ..first }, user, task));
        }
    }
}
