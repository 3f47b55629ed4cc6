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
        self.line.append(&decision.broker.arrivals);
        self.serve(decision)
    }
}
