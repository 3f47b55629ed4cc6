//! The state of a run, rebuilt from its events: which tasks wait or run, and which data travels.

mod allocations;
mod cloud;
mod transfers;
mod waiting;

use std::collections::BTreeMap;

pub(crate) use allocations::Allocations;
pub(crate) use cloud::{CloudState, Stay};
use makespan_engine::Attempt;
use makespan_model::{Event, HostId, Part, State, Task, TaskRef, Timeline};
use rustc_hash::FxHashMap;
pub(crate) use transfers::OpenTransfers;
use waiting::{Submission, WaitingTasks};

type Parts = smallvec::SmallVec<[Part; 2]>;

const NOT_RUNNING: &str = "its task is not running";
const NOT_WAITING: &str = "its task is not waiting";

/// An attempt at a task, as far as it has come.
#[derive(Debug)]
pub(crate) struct OpenAttempt {
    pub(crate) timeline: Timeline,
    pub(crate) task: Task,
    pub(crate) parts: Parts,
    /// How many earlier attempts a policy stopped.
    pub(crate) preemptions: u32,
    /// When it entered its present phase: input, compute or output.
    pub(crate) since: f64,
}

impl OpenAttempt {
    #[inline]
    fn new(
        name: TaskRef,
        Submission { task, user, attempt, preemptions }: Submission,
    ) -> Box<Self> {
        let timeline = Timeline { attempt, ..Timeline::waiting(name, user, &task, State::Done) };
        Box::new(Self { timeline, task, parts: Parts::new(), preemptions, since: task.submit })
    }

    #[inline]
    pub(crate) fn attempt(&self, again: bool) -> Attempt<'_> {
        Attempt { timeline: &self.timeline, task: &self.task, parts: &self.parts, again }
    }

    /// Clears its demands and hosts, since the engine reports flows and dropped tasks without them.
    fn clear_demands(&mut self, submit: f64) {
        self.task = Task::bare(submit, self.task.request.cores());
        self.parts.clear();
    }
}

/// The tasks, transfers and outages at one moment.
#[derive(Debug, Default)]
pub(crate) struct RunState {
    pub(crate) waiting: WaitingTasks,
    /// Boxed, since moving them in and out would cost more than allocating.
    running: FxHashMap<TaskRef, Box<OpenAttempt>>,
    pub(crate) transfers: OpenTransfers,
    /// The hosts that are down, and since when.
    pub(crate) down: BTreeMap<HostId, f64>,
    pub(crate) cloud: CloudState,
    /// The attempt that ended last.
    ended: Option<Box<OpenAttempt>>,
}

impl RunState {
    /// Applies an event, or says why it cannot happen. For a start, an end, a finish or a drop it
    /// gives the attempt concerned.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        time: f64,
        event: &Event,
    ) -> Result<Option<&OpenAttempt>, &'static str> {
        match *event {
            Event::Submit(name, user, task) => {
                if self.waiting.holds(name) || self.running.contains_key(&name) {
                    return Err("its task has been submitted before");
                }
                let task = Task { submit: time, ..*task };
                self.waiting.push(name, Submission { task, user, attempt: 0, preemptions: 0 });
            }
            Event::Assign(name, parts) => {
                let mut open = OpenAttempt::new(name, self.waiting.take(name).ok_or(NOT_WAITING)?);
                open.timeline.node = parts.first().map(|part| part.node);
                open.timeline.assign = time;
                open.since = time;
                open.parts.extend_from_slice(parts);
                self.running.insert(name, open);
            }
            Event::Start(name) => {
                let open = self.running.get_mut(&name).ok_or(NOT_RUNNING)?;
                if !open.timeline.start.is_nan() {
                    return Err("its task has started before");
                }
                open.timeline.start = time;
                open.since = time;
                return Ok(Some(open));
            }
            Event::End(name, delay) => {
                let open = self.running.get_mut(&name).ok_or(NOT_RUNNING)?;
                if !open.timeline.end.is_nan() || open.timeline.start.is_nan() {
                    return Err("its task is not computing");
                }
                open.timeline.end = time;
                open.timeline.delay = delay;
                open.since = time;
                return Ok(Some(open));
            }
            Event::Finish(name, state, again) => {
                return self.finish(time, name, state, again).map(Some);
            }
            Event::Drop(name, state) => {
                let waiting =
                    self.waiting.take(name).map(|submission| OpenAttempt::new(name, submission));
                let mut open = waiting.or_else(|| self.running.remove(&name)).ok_or(NOT_WAITING)?;
                open.timeline.state = state;
                open.clear_demands(open.timeline.submit);
                return Ok(Some(&**self.ended.insert(open)));
            }
            Event::Send(transfer) => self.transfers.send(time, &transfer),
            Event::Arrive(transfer) => {
                self.transfers.arrive(&transfer).ok_or("that data was never sent")?;
                let open = self.running.get_mut(&transfer.task);
                if let Some(open) = open.filter(|open| open.timeline.start.is_nan()) {
                    open.since = time;
                }
            }
            Event::Cloud(event) => self.cloud.apply(time, event)?,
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
    ) -> Result<&OpenAttempt, &'static str> {
        let open = self.ended.insert(self.running.remove(&name).ok_or(NOT_RUNNING)?);
        if open.timeline.end.is_nan() && !open.timeline.start.is_nan() {
            return Err("its task is still computing");
        }
        open.timeline.finish = time;
        open.timeline.state = state;
        if again {
            let Timeline { user, attempt, .. } = open.timeline;
            let estimate = open.task.estimate * if state == State::Killed { 2.0 } else { 1.0 };
            let task = Task { estimate, ..open.task };
            let preemptions = open.preemptions.saturating_add(state.is_preemption().into());
            let attempt = attempt.saturating_add(1);
            self.waiting.push(name, Submission { task, user, attempt, preemptions });
        }
        if open.task.request.cores() == 0 {
            open.clear_demands(0.0);
        }
        Ok(open)
    }

    pub(crate) fn open_attempts(&self) -> impl Iterator<Item = &OpenAttempt> {
        self.running.values().map(Box::as_ref)
    }

    pub(crate) fn has_tasks(&self) -> bool {
        !self.running.is_empty() || self.waiting.iter().next().is_some()
    }
}
