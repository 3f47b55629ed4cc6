//! The tasks that wait for one particular node.

use std::collections::{BTreeMap, VecDeque};

use makespan_host::Node;

use crate::{Job, JobId};

#[derive(Debug, Default)]
pub(crate) struct NodeQueue {
    /// What the policy queued here, with counts. None may pass another.
    planned: VecDeque<(JobId, u64)>,
    /// The tasks with `on`, by their cores. Any that fits may pass.
    pinned: BTreeMap<u32, Lane>,
}

#[derive(Debug)]
struct Lane {
    tasks: VecDeque<Pinned>,
    /// No task needs less, which spares a long queue from being searched while memory is short.
    least_memory: f64,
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

    /// Takes all that the policy queued here, with counts.
    pub(crate) fn take_planned(&mut self) -> VecDeque<(JobId, u64)> {
        std::mem::take(&mut self.planned)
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
        let pinned = Pinned { job: job.id, memory: job.task.memory, turn: job.arrival() };
        let empty = Lane { tasks: VecDeque::new(), least_memory: f64::INFINITY };
        let lane = self.pinned.entry(job.task.cores).or_insert(empty);
        lane.least_memory = lane.least_memory.min(pinned.memory);
        let place = lane.tasks.partition_point(|earlier| earlier.turn < pinned.turn);
        lane.tasks.insert(place, pinned);
    }

    /// Takes the earliest pinned task that fits.
    pub(crate) fn pop_pinned(&mut self, node: &Node) -> Option<JobId> {
        let lanes = self.pinned.range_mut(..=node.free_cores());
        let first_that_fits = |(&cores, lane): (&u32, &mut Lane)| {
            let place = lane.first_within(node.free_memory())?;
            Some((lane.tasks[place].turn, cores, place))
        };
        let (_, cores, place) = lanes.filter_map(first_that_fits).min()?;
        let lane = self.pinned.get_mut(&cores)?;
        let pinned = lane.tasks.remove(place)?;
        if lane.tasks.is_empty() {
            self.pinned.remove(&cores);
        }
        Some(pinned.job)
    }
}

impl Lane {
    fn first_within(&mut self, memory: f64) -> Option<usize> {
        if memory < self.least_memory {
            return None;
        }
        let place = self.tasks.iter().position(|pinned| pinned.memory <= memory);
        if place.is_none() {
            let needs = self.tasks.iter().map(|pinned| pinned.memory);
            self.least_memory = needs.fold(f64::INFINITY, f64::min);
        }
        place
    }
}
