//! What waits, runs and travels, followed from event to event.

mod backlog;
mod places;
mod transit;

use std::collections::BTreeMap;

use backlog::{Backlog, Request};
use makespan_engine::Attempt;
use makespan_model::{Event, HostId, Part, State, Task, TaskRef, Timeline};
pub(crate) use places::Places;
use rustc_hash::FxHashMap;
pub(crate) use transit::Transit;

type Parts = smallvec::SmallVec<[Part; 2]>;

const NOT_RUNNING: &str = "its task is not running";
const NOT_WAITING: &str = "its task is not waiting";

/// An attempt at a task, as far as it has come.
#[derive(Debug)]
pub(crate) struct Course {
    pub(crate) timeline: Timeline,
    pub(crate) task: Task,
    pub(crate) parts: Parts,
    /// When it entered its present phase.
    pub(crate) since: f64,
}

impl Course {
    #[inline]
    fn new(name: TaskRef, Request { task, user, attempt }: Request) -> Box<Self> {
        let timeline = Timeline { attempt, ..Timeline::waiting(name, user, &task, State::Done) };
        Box::new(Self { timeline, task, parts: Parts::new(), since: task.submit })
    }

    #[inline]
    pub(crate) fn attempt(&self, again: bool) -> Attempt<'_> {
        Attempt { timeline: &self.timeline, task: &self.task, parts: &self.parts, again }
    }

    /// The engine tells of flows and dropped tasks without their demands or cores.
    fn strip(&mut self, submit: f64) {
        self.task = Task::bare(submit, self.task.request.cores());
        self.parts.clear();
    }
}

#[derive(Debug, Default)]
pub(crate) struct Board {
    pub(crate) waiting: Backlog,
    /// Boxed, since moving them in and out would cost more than allocating.
    running: FxHashMap<TaskRef, Box<Course>>,
    pub(crate) transit: Transit,
    /// The hosts that are down, and since when.
    pub(crate) down: BTreeMap<HostId, f64>,
    /// The attempt that ended last.
    ended: Option<Box<Course>>,
}

impl Board {
    /// Takes note of an event, or says why it cannot happen. Gives the attempt that begins or
    /// stops computing with it, or that it ends.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        time: f64,
        event: &Event,
    ) -> Result<Option<&Course>, &'static str> {
        match *event {
            Event::Submit(name, user, task) => {
                if self.waiting.holds(name) || self.running.contains_key(&name) {
                    return Err("its task has been submitted before");
                }
                let task = Task { submit: time, ..*task };
                self.waiting.push(name, Request { task, user, attempt: 0 });
            }
            Event::Assign(name, parts) => {
                let mut course = Course::new(name, self.waiting.take(name).ok_or(NOT_WAITING)?);
                course.timeline.node = parts.first().map(|part| part.node);
                (course.timeline.assign, course.since) = (time, time);
                course.parts.extend_from_slice(parts);
                self.running.insert(name, course);
            }
            Event::Start(name) => {
                let course = self.running.get_mut(&name).ok_or(NOT_RUNNING)?;
                if !course.timeline.start.is_nan() {
                    return Err("its task has started before");
                }
                (course.timeline.start, course.since) = (time, time);
                return Ok(Some(course));
            }
            Event::End(name, delay) => {
                let course = self.running.get_mut(&name).ok_or(NOT_RUNNING)?;
                if !course.timeline.end.is_nan() || course.timeline.start.is_nan() {
                    return Err("its task is not computing");
                }
                (course.timeline.end, course.timeline.delay, course.since) = (time, delay, time);
                return Ok(Some(course));
            }
            Event::Finish(name, state, again) => {
                return self.finish(time, name, state, again).map(Some);
            }
            Event::Drop(name, state) => {
                let waiting = self.waiting.take(name).map(|request| Course::new(name, request));
                let mut course =
                    waiting.or_else(|| self.running.remove(&name)).ok_or(NOT_WAITING)?;
                course.timeline.state = state;
                course.strip(course.timeline.submit);
                return Ok(Some(&**self.ended.insert(course)));
            }
            Event::Send(transfer) => self.transit.send(time, &transfer),
            Event::Arrive(transfer) => {
                self.transit.arrive(&transfer).ok_or("that data was never sent")?;
                let course = self.running.get_mut(&transfer.task);
                if let Some(course) = course.filter(|course| course.timeline.start.is_nan()) {
                    course.since = time;
                }
            }
            Event::Host(host, true) => {
                self.down.remove(&host).ok_or("that host is not down")?;
            }
            Event::Host(host, false) => {
                if self.down.insert(host, time).is_some() {
                    return Err("that host is down already");
                }
            }
        }
        Ok(None)
    }

    #[inline]
    fn finish(
        &mut self,
        time: f64,
        name: TaskRef,
        state: State,
        again: bool,
    ) -> Result<&Course, &'static str> {
        let course = self.ended.insert(self.running.remove(&name).ok_or(NOT_RUNNING)?);
        if course.timeline.end.is_nan() && !course.timeline.start.is_nan() {
            return Err("its task is still computing");
        }
        (course.timeline.finish, course.timeline.state) = (time, state);
        if again {
            let Timeline { user, attempt, .. } = course.timeline;
            let estimate = course.task.estimate * if state == State::Killed { 2.0 } else { 1.0 };
            let task = Task { estimate, ..course.task };
            self.waiting.push(name, Request { task, user, attempt: attempt.saturating_add(1) });
        }
        if course.task.request.cores() == 0 {
            course.strip(0.0);
        }
        Ok(course)
    }

    pub(crate) fn courses(&self) -> impl Iterator<Item = &Course> {
        self.running.values().map(Box::as_ref)
    }

    pub(crate) fn has_tasks(&self) -> bool {
        !self.running.is_empty() || self.waiting.iter().next().is_some()
    }
}
