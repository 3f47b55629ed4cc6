//! The submit of a task that has constraints: some do not go straight to the policy.

use std::cmp::Reverse;
use std::collections::VecDeque;

use makespan_model::{Component, Placement, State, TaskRef, Throttle};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use crate::placement::{Room, Search};
use crate::{Broker, Job, JobId};

/// The tasks that the broker holds back, or starts itself.
#[derive(Debug, Default)]
pub(crate) struct Admission {
    /// By source and array.
    arrays: FxHashMap<(u32, u32), Array>,
    /// The tasks of such arrays that were cancelled in the last decision.
    pub(crate) cancelled: Vec<Job>,
    /// The tasks that were running when their log began.
    running: Vec<JobId>,
}

#[derive(Debug, Default)]
struct Array {
    /// How many of its tasks wait for the policy or run.
    admitted: u32,
    held: VecDeque<JobId>,
}

impl Admission {
    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        !self.running.is_empty() || !self.cancelled.is_empty()
    }
}

impl Broker {
    /// Whether a task that has just been submitted could ever start.
    pub(crate) fn is_admissible(&self, job: &Job) -> bool {
        if job.task.on.is_some() || !self.needs_allotment(&job.task) {
            return self.cluster.could_run(&job.task);
        }
        if self.component(job) == Component::Follower {
            // It shares the fate of the component before it.
            let previous = TaskRef { index: job.name.index.wrapping_sub(1), ..job.name };
            return self.jobs.unstarted(JobId::listed(previous)).is_some();
        }
        self.could_allot(job)
    }

    /// Takes a task that is neither pinned nor dependent.
    pub(crate) fn admit(&mut self, job: &Job) {
        if self.component(job) == Component::Follower {
            self.log_arrival(job.name, "starts with the first component of its job");
            self.jobs.show(job.id);
            return self.jobs.queue(job.id, 1);
        }
        if let Some(Throttle { array, limit }) = self.throttle(job) {
            let array = self.admission.arrays.entry((job.name.source, array)).or_default();
            if array.admitted >= limit {
                array.held.push_back(job.id);
                return self.log_arrival(job.name, "waits: its array is at its limit");
            }
            array.admitted += 1;
        }
        let terms = self.demands.stated(job);
        if terms.is_some_and(|terms| terms.constraints.is_running) {
            self.admission.running.push(job.id);
        }
        self.show(job.id);
    }

    /// Lets the next task of an array take the place of one that has ended for good.
    pub(crate) fn reopen_array(&mut self, job: &Job) {
        let Some(Throttle { array, .. }) = self.throttle(job) else { return };
        let Some(array) = self.admission.arrays.get_mut(&(job.name.source, array)) else { return };
        match array.held.pop_front() {
            Some(next) => self.show(next),
            None => array.admitted = array.admitted.saturating_sub(1),
        }
    }

    /// Starts the tasks that were running already, packed tightly so that all have room.
    #[cold]
    pub(crate) fn admit_due(&mut self) {
        for job in std::mem::take(&mut self.admission.cancelled) {
            self.reopen_array(&job);
        }
        let running = std::mem::take(&mut self.admission.running);
        let mut jobs = Vec::from_iter(running.into_iter().filter_map(|id| self.jobs.waiting(id)));
        jobs.sort_by_key(|job| {
            Reverse((job.request().gpus(), job.cores(), OrderedFloat(job.memory())))
        });
        for job in jobs {
            // Imagined, since it ran whatever is reserved later.
            let free = |node| self.cluster.node(node).free();
            let search = Search { rule: Placement::BestFit, ..self.search(Room::Imagined(&free)) };
            if let Some(allotment) = self.allot(&job, search) {
                self.start_allotted(&job, &allotment);
            }
        }
    }

    /// Gives up a task that fits nowhere.
    pub(crate) fn reject(&mut self, job: &Job) {
        self.log_arrival(job.name, "is rejected: it would not fit even if nothing else ran");
        self.drop_job(job, State::Rejected);
        self.conclude(job.name, State::Rejected);
    }

    fn component(&self, job: &Job) -> Component {
        let terms = self.demands.stated(job);
        terms.map_or(Component::Whole, |terms| terms.constraints.component)
    }

    fn throttle(&self, job: &Job) -> Option<Throttle> {
        self.demands.stated(job)?.constraints.throttle
    }
}
