//! First come, first served.

use crate::jobs::Line;
use crate::{Decision, Refused, RunId, Scheduler};

#[derive(Debug, Default)]
pub(super) struct Fcfs {
    pub(super) line: Line,
}

impl Fcfs {
    /// Starts the first task if it fits.
    #[inline(always)]
    pub(super) fn start_first(
        &mut self,
        decision: &mut Decision<'_>,
    ) -> Result<Option<RunId>, Refused> {
        while let Some(id) = self.line.front() {
            let Some(job) = decision.job(id) else {
                self.line.pop();
                continue;
            };
            let Some(node) = decision.fastest_free(&job) else { break };
            if job.count() == 1 {
                self.line.pop();
            }
            return decision.start(&job, node).map(Some);
        }
        Ok(None)
    }
}

impl Scheduler for Fcfs {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.line.append(&decision.broker.arrivals);
        while decision.broker.cluster.has_room() && self.start_first(decision)?.is_some() {}
        Ok(())
    }
}
