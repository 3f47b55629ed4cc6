//! Conservative backfilling under an order in which a new task may go ahead of older ones. As in
//! Slurm, the reservations are made afresh in every pass.

use makespan_broker::{Decision, Refused, Scheduler, instant_end};

use super::backlog::Backlog;
use super::holders::Holders;

#[derive(Debug)]
pub(super) struct Replanning {
    backlog: Backlog,
    holders: Holders,
}

impl Replanning {
    pub(super) fn new(backlog: Backlog) -> Self {
        Self { backlog, holders: Holders::default() }
    }
}

impl Scheduler for Replanning {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.holders.adopt(decision);
        self.holders.remove_completions(decision);
        self.backlog.update(decision);
        self.backlog
            .start_heads(decision, |decision, attempt| self.holders.add(decision, attempt))?;
        let free = decision.free_cores();
        if free == 0 {
            return Ok(());
        }
        let mut queue: Vec<_> = self.backlog.iter().collect();
        // Reservations matter only to the tasks behind them that could start now.
        let last_that_fits = queue.iter().rposition(|waiting| free >= waiting.cores.into());
        queue.truncate(last_that_fits.map_or(0, |last| last + 1));
        let (now, mut profile) = (decision.now(), self.holders.profile(decision));
        for waiting in queue {
            let job = decision.job(waiting.job);
            let job = job.filter(|job| !decision.awaits_repair(job));
            for _ in 0..job.map_or(0, |job| job.count()) {
                let start = profile.earliest(now, waiting.cores, waiting.estimate);
                profile.take(start, start + waiting.estimate, waiting.cores);
                if start <= instant_end(now)
                    && let Some(job) = decision.job(waiting.job)
                    && let Some(node) = decision.choose(&job, self.backlog.nodes)
                {
                    let attempt = self.backlog.start(decision, waiting, &job, node)?;
                    self.holders.add(decision, attempt);
                }
            }
        }
        Ok(())
    }
}
