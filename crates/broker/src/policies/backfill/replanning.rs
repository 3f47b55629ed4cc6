//! Conservative backfilling under an order in which a new task may go ahead of older ones. As in
//! Slurm, the reservations are made afresh in every pass.

use makespan_kernel::instant_end;

use super::Holders;
use crate::policies::backlog::{Backlog, Rank};
use crate::{Decision, Refused, Scheduler};

#[derive(Debug)]
pub(in crate::policies) struct Replanning {
    backlog: Backlog,
    holders: Holders,
}

impl Replanning {
    pub(in crate::policies) fn new(rank: Rank) -> Self {
        Self { backlog: Backlog::new(rank), holders: Holders::default() }
    }
}

impl Scheduler for Replanning {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.holders.adopt(decision)?;
        self.holders.remove_completions(decision);
        self.backlog.update(decision);
        self.backlog.start_heads(decision, |decision, run| self.holders.add(decision, run))?;
        let free = decision.broker.cluster.free_cores();
        if free == 0 {
            return Ok(());
        }
        let mut queue: Vec<_> = self.backlog.iter().collect();
        // Reservations matter only to the tasks behind them that could start now.
        queue.truncate(
            queue
                .iter()
                .rposition(|waiting| free >= waiting.cores.into())
                .map_or(0, |last| last + 1),
        );
        let (now, mut profile) = (decision.now(), self.holders.profile(decision));
        for waiting in queue {
            let job = decision.job(waiting.job);
            let job = job.filter(|job| decision.broker.cluster.could_run_unrepaired(&job.task));
            for _ in 0..job.map_or(0, |job| job.count()) {
                let start = profile.earliest(now, waiting.cores, waiting.estimate);
                profile.take(start, start + waiting.estimate, waiting.cores);
                if start <= instant_end(now)
                    && let Some(job) = decision.job(waiting.job)
                    && let Some(node) = decision.fastest_free(&job)
                {
                    let run = self.backlog.start(decision, waiting, &job, node)?;
                    self.holders.add(decision, run);
                }
            }
        }
        Ok(())
    }
}
