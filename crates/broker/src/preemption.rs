//! Stopping a task to make room.

use makespan_model::{State, Timing};

use crate::{Broker, Job, RunId};

/// What becomes of a task that is [preempted](crate::Decision::preempt).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preemption {
    /// It waits again, and keeps its progress. It may go on on any node.
    Suspend,
    /// It waits again, and loses what it has done since it last started.
    Requeue,
    /// It is killed.
    Cancel,
}

/// An attempt that a policy has stopped, and whose room has been given back.
#[derive(Clone, Copy, Debug)]
pub struct Preempted {
    /// Its allocation.
    pub id: RunId,
    /// How it ended.
    pub state: State,
    /// Whether its task waits again.
    pub again: bool,
}

impl Broker {
    /// The attempts that the open decision has stopped. The caller ends them, and then
    /// [forgets](Self::forget_preempted) them, before it closes the decision.
    #[inline]
    pub fn preempted(&self) -> &[Preempted] {
        &self.preempted
    }

    /// Frees their ids, and lets queued tasks have what the policy left of their room.
    pub fn forget_preempted(&mut self) {
        self.preempted.drain(..).for_each(|preempted| self.allocations.remove(preempted.id));
        self.dispatch();
    }

    /// Takes note of when an attempt begins to compute, if that does not follow from its route:
    /// infinity until it is known.
    #[inline]
    pub fn note_start(&mut self, id: RunId, time: f64) {
        self.allocations[id].start = time;
    }

    pub(crate) fn preempt(&mut self, id: RunId, how: Preemption) -> Option<Job> {
        self.give_back(id);
        let job = self.allocations[id].job();
        let state = if how == Preemption::Suspend { State::Suspended } else { State::Preempted };
        self.preempted.push(Preempted { id, state, again: how != Preemption::Cancel });
        if how == Preemption::Cancel {
            self.admission.cancelled.push(job);
            self.conclude(job.name, state);
            return None;
        }
        let kept = if how == Preemption::Suspend { self.seconds_done(id) } else { 0.0 };
        let (seconds, cost) = (self.allocations[id].seconds, self.setup.scheduler.preemption_cost);
        let mut rest = Job { attempt: job.attempt + 1, ..job };
        rest.task.work = (seconds - kept + cost) * self.work_per_second(id);
        if rest.task.estimate > 0.0 {
            // An estimate of 0 would stand for the true time.
            rest.task.estimate =
                ((rest.task.estimate - kept).max(0.0) + cost).max(f64::MIN_POSITIVE);
        }
        rest.id = self.jobs.add_extra(rest);
        self.unplace(rest.name);
        self.note_retry(rest.id, rest.name);
        if let Some(shown) = self.shown.get_mut() {
            shown.push(rest.id);
        }
        Some(rest)
    }

    /// For how long an attempt has computed.
    pub(crate) fn seconds_done(&self, id: RunId) -> f64 {
        let allocation = &self.allocations[id];
        let (input, _) = self.routes(allocation.first.node).times(&allocation.task);
        let start =
            if allocation.start.is_nan() { allocation.assign + input } else { allocation.start };
        (self.now - start).max(0.0).min(allocation.seconds)
    }

    fn work_per_second(&self, id: RunId) -> f64 {
        let allocation = &self.allocations[id];
        match allocation.task.nature.timing {
            Timing::Seconds => 1.0,
            _ if allocation.seconds > 0.0 => allocation.task.work / allocation.seconds,
            _ => self.cluster.node(allocation.first.node).processor().speed(),
        }
    }
}
