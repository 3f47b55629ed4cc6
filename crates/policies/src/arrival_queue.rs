//! Jobs in order of arrival.

use std::collections::VecDeque;

use makespan_broker::{Decision, Job, JobId};

#[derive(Debug, Default)]
pub(crate) struct ArrivalQueue(VecDeque<(u64, JobId)>);

impl ArrivalQueue {
    /// Adds the instant's arrivals. One that comes back after a failure takes its old place.
    pub(crate) fn add_arrivals(&mut self, decision: &Decision<'_>) {
        for job in decision.arrivals() {
            let entry = (job.arrival(), job.id());
            if self.0.back().is_some_and(|last| *last > entry) {
                self.0.insert(self.0.partition_point(|earlier| *earlier < entry), entry);
            } else {
                self.0.push_back(entry);
            }
        }
    }

    /// The first job that still waits.
    #[inline]
    pub(crate) fn head(&mut self, decision: &Decision<'_>) -> Option<Job> {
        loop {
            match decision.job(self.0.front()?.1) {
                None => _ = self.0.pop_front(),
                job => return job,
            }
        }
    }

    /// Takes out the jobs that still wait.
    pub(crate) fn drain(&mut self, decision: &Decision<'_>) -> Vec<Job> {
        self.0.drain(..).filter_map(|(_, id)| decision.job(id)).collect()
    }
}
