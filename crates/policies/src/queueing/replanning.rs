//! Conservative backfilling under an order in which a new task may go ahead of older ones. As in
//! Slurm, the reservations are made afresh in every pass.

use makespan_broker::{Decision, Job, Refused, Scheduler, instant_end};

use super::backlog::{Backlog, Waiting};
use super::holders::Holders;
use super::timetable::{Query, Timetable};

#[derive(Debug)]
pub(super) struct Replanning {
    backlog: Backlog,
    holders: Holders,
}

impl Replanning {
    pub(super) fn new(backlog: Backlog) -> Self {
        Self { backlog, holders: Holders::default() }
    }

    /// For tasks that take any cores, so that counting them is enough.
    fn plan_pooled(
        &mut self,
        decision: &mut Decision<'_>,
        mut queue: &[(Waiting, Job)],
    ) -> Result<(), Refused> {
        let (now, mut profile) = (decision.now(), self.holders.profile(decision));
        while let Some(&(waiting, job)) = queue.first() {
            for _ in 0..job.count() {
                let start = profile.earliest(now, waiting.cores, waiting.needs.estimate);
                profile.take(start, start + waiting.needs.estimate, waiting.cores);
                if start <= instant_end(now)
                    && let Some(job) = decision.job(waiting.job)
                    && let Some(node) = decision.choose(&job, self.backlog.nodes)
                {
                    let attempt = decision.start(&job, node)?;
                    self.backlog.note_start(decision, waiting, &job, attempt);
                    self.holders.add(decision, attempt);
                }
            }
            queue = trim(&queue[1..], |Waiting { cores, needs, .. }, _| {
                decision.free_cores() >= cores.into()
                    && profile.fits_by(now, cores, needs.estimate, instant_end(now))
            });
        }
        Ok(())
    }

    fn plan_per_node(
        &mut self,
        decision: &mut Decision<'_>,
        queue: &[(Waiting, Job)],
    ) -> Result<(), Refused> {
        let mut queue = trim(queue, |_, job| decision.fastest_free(job).is_some());
        if queue.is_empty() {
            return Ok(());
        }
        let (now, mut timetable) = (decision.now(), Timetable::new(decision, &self.holders));
        while let Some(&(waiting, job)) = queue.first() {
            for _ in 0..job.count() {
                let Some(slot) = timetable.earliest(decision, Query::any(decision, &job)) else {
                    break;
                };
                timetable.take(now, &slot);
                if slot.start <= instant_end(now)
                    && let Some(job) = decision.job(waiting.job)
                    && decision.can_start_on(&job, &slot.allotment)
                {
                    let attempt = decision.start_on(&job, &slot.allotment)?;
                    self.backlog.note_start(decision, waiting, &job, attempt);
                    self.holders.add(decision, attempt);
                }
            }
            queue = trim(&queue[1..], |_, job| {
                let at_once = Query::any(decision, job).before(instant_end(now).next_up());
                decision.fastest_free(job).is_some()
                    && timetable.earliest(decision, at_once).is_some()
            });
        }
        Ok(())
    }
}

/// Reservations matter only to the tasks behind them that may still start now.
fn trim(queue: &[(Waiting, Job)], may_start: impl Fn(Waiting, &Job) -> bool) -> &[(Waiting, Job)] {
    let last = queue.iter().rposition(|(waiting, job)| may_start(*waiting, job));
    &queue[..last.map_or(0, |last| last + 1)]
}

impl Scheduler for Replanning {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.holders.adopt(decision);
        self.holders.remove_completions(decision);
        self.backlog.update(decision);
        self.backlog
            .start_heads(decision, |decision, _, _, attempt| self.holders.add(decision, attempt))?;
        let free = decision.free_cores();
        if free == 0 {
            return Ok(());
        }
        let mut queue: Vec<_> = self.backlog.iter().collect();
        let last_that_fits = queue.iter().rposition(|waiting| free >= waiting.cores.into());
        queue.truncate(last_that_fits.map_or(0, |last| last + 1));
        let jobs =
            queue.into_iter().filter_map(|waiting| Some((waiting, decision.job(waiting.job)?)));
        let queue = Vec::from_iter(jobs.filter(|(_, job)| !decision.awaits_repair(job)));
        if queue.iter().all(|(_, job)| decision.takes_any_cores(job)) {
            self.plan_pooled(decision, &queue)
        } else {
            self.plan_per_node(decision, &queue)
        }
    }
}
