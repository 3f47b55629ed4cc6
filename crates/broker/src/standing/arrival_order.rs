//! Jobs in order of arrival, of which consecutive ones take no room.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::jobs::{Fifo, Jobs};
use crate::{Job, JobId};

#[derive(Debug, Default)]
pub(super) struct ArrivalOrder {
    jobs: Fifo,
    /// None of those arrived later.
    latest: u64,
    /// The jobs that came back after a failure, and belong ahead of that one.
    returned: BinaryHeap<Reverse<(u64, JobId)>>,
}

impl ArrivalOrder {
    /// Adds jobs that are the latest of all to arrive.
    #[inline(always)]
    pub(super) fn append(&mut self, arrivals: &Fifo, jobs: &Jobs) {
        self.jobs.append(arrivals);
        self.latest = jobs.arrived().saturating_sub(1);
    }

    #[inline(always)]
    pub(super) fn add(&mut self, job: &Job) {
        if job.arrival() < self.latest {
            return self.returned.push(Reverse((job.arrival(), job.id)));
        }
        self.latest = job.arrival();
        self.jobs.push(job.id, 1);
    }

    #[inline(always)]
    pub(super) fn front(&self, jobs: &Jobs) -> Option<JobId> {
        match self.returned.peek() {
            None => self.jobs.front(),
            Some(&Reverse(returned)) => Some(self.earlier(returned, jobs)),
        }
    }

    #[cold]
    fn earlier(&self, (arrival, returned): (u64, JobId), jobs: &Jobs) -> JobId {
        let is_earlier = |&id: &JobId| jobs.waiting(id).is_none_or(|job| job.arrival() < arrival);
        self.jobs.front().filter(is_earlier).unwrap_or(returned)
    }

    /// Removes the job that `front` gave.
    #[inline(always)]
    pub(super) fn remove_front(&mut self, job: JobId) {
        if self.jobs.front() == Some(job) {
            self.jobs.pop();
        } else {
            self.returned.pop();
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.jobs.is_empty() && self.returned.is_empty()
    }
}
