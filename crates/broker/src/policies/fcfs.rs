//! First come, first served.

use crate::cluster::Pace;
use crate::jobs::Line;
use crate::lineup::Lineup;
use crate::{Decision, Job, Refused, Scheduler};

#[derive(Debug, Default)]
pub(super) struct Fcfs {
    pub(super) line: Line,
}

impl Lineup for Fcfs {
    fn pace(&self) -> Pace {
        Pace::Fastest
    }

    #[inline(always)]
    fn head(&mut self, decision: &mut Decision<'_>) -> Option<Job> {
        loop {
            match decision.job(self.line.front()?) {
                None => self.line.pop(),
                job => return job,
            }
        }
    }

    fn streak(&self, head: &Job) -> u64 {
        head.count()
    }

    #[inline(always)]
    fn advance(&mut self, was_last: bool) {
        if was_last {
            self.line.pop();
        }
    }
}

impl Scheduler for Fcfs {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.line.take_arrivals(decision);
        self.serve(decision)
    }
}

impl Line {
    /// Adds the instant's arrivals, each in its place.
    #[inline(always)]
    pub(super) fn take_arrivals(&mut self, decision: &Decision<'_>) {
        if decision.broker.returned.is_empty() {
            self.append(&decision.broker.arrivals);
        } else {
            self.merge_arrivals(decision);
        }
    }

    #[cold]
    fn merge_arrivals(&mut self, decision: &Decision<'_>) {
        let mut arrivals = decision.arrivals();
        let mut front: Vec<Job> = arrivals.by_ref().take(decision.broker.returned.len()).collect();
        let last = front.last().map(Job::arrival);
        while let Some(id) = self.front() {
            let job = decision.job(id);
            if job.map(|job| job.arrival()) > last {
                break;
            }
            front.extend(job);
            self.pop();
        }
        front.sort_by_key(Job::arrival);
        front.iter().rev().for_each(|job| self.push_front(job.id()));
        arrivals.for_each(|job| self.push(job.id(), 1));
    }
}
