//! The tasks that wait for one particular node.

use std::collections::{BTreeMap, VecDeque};

use makespan_host::Node;

use crate::{Job, JobId};

#[derive(Debug, Default)]
pub(crate) struct NodeQueue {
    /// What the policy queued here, with counts. None may pass another.
    planned: VecDeque<(JobId, u64)>,
    /// The tasks with `on`, by their cores. Any that fits may pass.
    pinned: BTreeMap<u32, VecDeque<Pinned>>,
    pins: u64,
}

#[derive(Debug)]
struct Pinned {
    job: JobId,
    memory: f64,
    turn: u64,
}

impl NodeQueue {
    pub(crate) fn is_empty(&self) -> bool {
        self.planned.is_empty() && self.pinned.is_empty()
    }

    pub(crate) fn plan_last(&mut self, job: JobId) {
        match self.planned.back_mut() {
            Some((last, count)) if *last == job => *count += 1,
            _ => self.planned.push_back((job, 1)),
        }
    }

    pub(crate) fn plan_first(&mut self, job: JobId) {
        self.planned.push_front((job, 1));
    }

    pub(crate) fn next_planned(&self) -> Option<JobId> {
        self.planned.front().map(|&(job, _)| job)
    }

    pub(crate) fn pop_planned(&mut self) {
        match self.planned.front_mut() {
            Some((_, count)) if *count > 1 => *count -= 1,
            _ => drop(self.planned.pop_front()),
        }
    }

    pub(crate) fn pin(&mut self, job: &Job) {
        self.pins += 1;
        let pinned = Pinned { job: job.id, memory: job.task.memory, turn: self.pins };
        self.pinned.entry(job.task.cores).or_default().push_back(pinned);
    }

    /// Takes the earliest pinned task that fits.
    pub(crate) fn pop_pinned(&mut self, node: &Node) -> Option<JobId> {
        let first_that_fits = |(&cores, lane): (&u32, &VecDeque<Pinned>)| {
            let place = lane.iter().position(|pinned| pinned.memory <= node.free_memory())?;
            Some((lane[place].turn, cores, place))
        };
        let (_, cores, place) =
            self.pinned.range(..=node.free_cores()).filter_map(first_that_fits).min()?;
        let lane = self.pinned.get_mut(&cores)?;
        let pinned = lane.remove(place)?;
        if lane.is_empty() {
            self.pinned.remove(&cores);
        }
        Some(pinned.job)
    }
}
