//! EASY backfilling: only the first task in the queue holds a reservation.

use makespan_broker::{Decision, Job, JobKind, Refused, Scheduler};
use rustc_hash::FxHashSet;

use super::backlog::{Backlog, Waiting};
use super::holders::Holders;
use super::shadow::Shadow;

#[derive(Debug)]
pub(super) struct Easy {
    backlog: Backlog,
    holders: Holders,
    candidates: Vec<Waiting>,
    /// The kinds of job that have found no room in this pass, and whether they ended in time.
    blocked: FxHashSet<(JobKind, bool)>,
}

impl Easy {
    pub(super) fn new(backlog: Backlog) -> Self {
        Self {
            backlog,
            holders: Holders::default(),
            candidates: Vec::new(),
            blocked: FxHashSet::default(),
        }
    }

    fn backfill(
        &mut self,
        decision: &mut Decision<'_>,
        waiting: Waiting,
        shadow: &mut Shadow,
    ) -> Result<(), Refused> {
        let in_time = shadow.is_met(decision.now() + waiting.estimate);
        while decision.free_cores() >= waiting.cores.into()
            && (in_time || shadow.may_spare(waiting.cores))
            && let Some(job) = decision.job(waiting.job)
            && !self.is_blocked(&job, in_time)
        {
            let nodes = self.backlog.nodes;
            let attempt = if in_time {
                decision.choose(&job, nodes).map(|node| decision.start(&job, node)).transpose()?
            } else {
                shadow.start_beside(decision, &job, nodes)?
            };
            let Some(attempt) = attempt else {
                // Under a reservation, a shorter task of that kind may still have room.
                if decision.reservations().is_empty() {
                    self.blocked.insert((job.kind(), in_time));
                }
                break;
            };
            self.backlog.note_start(decision, waiting, &job, attempt);
            self.holders.add(decision, attempt);
        }
        Ok(())
    }

    fn is_blocked(&self, job: &Job, in_time: bool) -> bool {
        !self.blocked.is_empty() && self.blocked.contains(&(job.kind(), in_time))
    }
}

impl Scheduler for Easy {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.holders.adopt(decision);
        self.holders.remove_completions(decision);
        self.backlog.update(decision);
        let head = self
            .backlog
            .start_heads(decision, |decision, attempt| self.holders.add(decision, attempt))?;
        let free = decision.free_cores();
        let Some(head) = head.filter(|_| free > 0) else { return Ok(()) };
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates
            .extend(self.backlog.iter().skip(1).filter(|waiting| free >= waiting.cores.into()));
        if !candidates.is_empty() {
            let mut shadow = Shadow::new(decision, &self.holders, &head);
            for waiting in candidates.drain(..) {
                self.backfill(decision, waiting, &mut shadow)?;
            }
            self.blocked.clear();
        }
        self.candidates = candidates;
        Ok(())
    }
}
