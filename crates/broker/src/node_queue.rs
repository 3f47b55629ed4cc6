//! The tasks that wait for one particular node.

use std::collections::{BTreeMap, VecDeque};

use makespan_model::Resources;
use rustc_hash::FxHashSet;

use crate::{Job, JobId};

#[derive(Debug, Default)]
pub(crate) struct NodeQueue {
    /// What the policy queued here, with counts. None may pass another.
    planned: VecDeque<(JobId, u64)>,
    /// The tasks with `on`, by their cores. Any that fits may pass.
    pinned: BTreeMap<u32, PinnedQueue>,
}

/// Pinned tasks of one width, in order of arrival.
#[derive(Debug)]
struct PinnedQueue {
    tasks: VecDeque<Pinned>,
    /// No task asks for less, which spares a long queue from being searched while room is short.
    least: Resources,
}

#[derive(Debug)]
struct Pinned {
    job: JobId,
    request: Resources,
    arrival: u64,
}

impl NodeQueue {
    pub(crate) fn is_empty(&self) -> bool {
        self.planned.is_empty() && self.pinned.is_empty()
    }

    /// The jobs that are queued or pinned here, with counts.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (JobId, u64)> {
        self.planned.iter().copied().chain(self.pinned().map(|job| (job, 1)))
    }

    pub(crate) fn pinned(&self) -> impl Iterator<Item = JobId> {
        self.pinned.values().flat_map(|queue| &queue.tasks).map(|pinned| pinned.job)
    }

    pub(crate) fn plan_last(&mut self, job: JobId, tasks: u64) {
        match self.planned.back_mut() {
            Some((last, count)) if *last == job => *count += tasks,
            _ => self.planned.push_back((job, tasks)),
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

    /// That job with the number of its tasks that are next, unless a pinned task could pass them.
    pub(crate) fn next_in_a_row(&self) -> Option<(JobId, u64)> {
        self.planned.front().copied().filter(|_| self.pinned.is_empty())
    }

    /// Removes so many of those tasks.
    pub(crate) fn pop_planned(&mut self, tasks: u64) {
        match self.planned.front_mut() {
            Some((_, count)) if *count > tasks => *count -= tasks,
            _ => drop(self.planned.pop_front()),
        }
    }

    pub(crate) fn pin(&mut self, job: &Job) {
        let pinned = Pinned { job: job.id, request: job.request(), arrival: job.arrival() };
        let empty = PinnedQueue { tasks: VecDeque::new(), least: pinned.request };
        let queue = self.pinned.entry(job.cores()).or_insert(empty);
        queue.least = queue.least.min(pinned.request);
        let place = queue.tasks.partition_point(|earlier| earlier.arrival < pinned.arrival);
        queue.tasks.insert(place, pinned);
    }

    /// Takes the earliest pinned task that fits in `free`, and is not `barred`.
    pub(crate) fn pop_pinned(
        &mut self,
        free: Resources,
        barred: &FxHashSet<JobId>,
    ) -> Option<JobId> {
        let queues = self.pinned.range_mut(..=free.cores());
        let first_that_fits = |(&cores, queue): (&u32, &mut PinnedQueue)| {
            let place = queue.first_that_fits(free, barred)?;
            Some((queue.tasks[place].arrival, cores, place))
        };
        let (_, cores, place) = queues.filter_map(first_that_fits).min()?;
        let queue = self.pinned.get_mut(&cores)?;
        let pinned = queue.tasks.remove(place)?;
        if queue.tasks.is_empty() {
            self.pinned.remove(&cores);
        }
        Some(pinned.job)
    }
}

impl PinnedQueue {
    fn first_that_fits(&mut self, free: Resources, barred: &FxHashSet<JobId>) -> Option<usize> {
        if !self.least.fits(free) {
            return None;
        }
        let place = self
            .tasks
            .iter()
            .position(|pinned| pinned.request.fits(free) && !barred.contains(&pinned.job));
        if place.is_none() {
            self.least = self.tasks.iter().map(|pinned| pinned.request).reduce(Resources::min)?;
        }
        place
    }
}
