//! Conservative backfilling in order of arrival: every task holds a reservation, which only ever
//! moves forward.

use makespan_kernel::instant_end;

use super::Holders;
use crate::lineup::Lineup;
use crate::policies::fcfs::Fcfs;
use crate::policies::profile::Profile;
use crate::{Decision, Job, JobId, Refused, Scheduler};

#[derive(Clone, Copy, Debug)]
struct Reservation {
    job: JobId,
    cores: u32,
    length: f64,
    /// Infinite while the task waits for a repair.
    start: f64,
    /// Says when `start` was last set, which orders the starts of one instant.
    stamp: u64,
}

#[derive(Debug, Default)]
pub(in crate::policies) struct Conservative {
    holders: Holders,
    /// Among tasks of one size none can pass another, so they need no plan.
    unplanned: Fcfs,
    /// Their cores and memory.
    size: (u32, f64),
    /// In order of arrival. While there are any, nothing is unplanned.
    plan: Vec<Reservation>,
    profile: Profile,
    stamps: u64,
    /// Whether no reservation can move forward.
    compact: bool,
    /// Whether things have not gone as planned.
    upset: bool,
}

impl Scheduler for Conservative {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.upset |= self.holders.adopt(decision)? | decision.broker.platform_changed;
        if self.plan.is_empty() && self.stays_one_size(decision) {
            self.holders.remove_completions(decision);
            self.unplanned.line.take_arrivals(decision);
            while let Some(run) = self.unplanned.start_head(decision)? {
                self.holders.add(decision, run);
            }
            return Ok(());
        }
        if self.upset {
            self.holders.remove_completions(decision);
        }
        if self.upset || self.plan.is_empty() {
            self.replan(decision);
        }
        let now = decision.now();
        self.profile.forget_before(now);
        decision.arrivals().for_each(|job| self.reserve(decision, &job));
        if !decision.broker.returned.is_empty() {
            // Lost tasks keep their places, so all are planned again in order of arrival.
            self.plan.sort_by_key(|old| decision.job(old.job).map(|job| job.arrival()));
            self.plan.iter_mut().for_each(|old| old.start = now);
            self.replan(decision);
        }
        for run in decision.completions() {
            if let Some(end) = self.holders.remove(run.id()) {
                self.profile.give_back(now, end, run.cores());
                self.compact &= end <= now;
                self.compress(now);
            }
        }
        self.start_due(decision)
    }
}

impl Conservative {
    fn stays_one_size(&mut self, decision: &Decision<'_>) -> bool {
        let mut sizes = decision.arrivals().map(|job| (job.cores(), job.memory()));
        if self.unplanned.line.is_empty() {
            self.size = sizes.next().unwrap_or_default();
        }
        sizes.all(|size| size == self.size)
    }

    /// Makes all reservations afresh, in the order of the old ones.
    fn replan(&mut self, decision: &Decision<'_>) {
        self.profile = self.holders.profile(decision);
        let mut order: Vec<usize> = (0..self.plan.len()).collect();
        order.sort_by(|&a, &b| self.plan[a].start.total_cmp(&self.plan[b].start));
        for index in order {
            if let Some(job) = decision.job(self.plan[index].job) {
                self.plan[index] = self.place(decision, &job);
            }
        }
        for job in std::mem::take(&mut self.unplanned.line).iter().filter_map(|id| decision.job(id))
        {
            self.reserve(decision, &job);
        }
        (self.compact, self.upset) = (true, false);
    }

    fn reserve(&mut self, decision: &Decision<'_>, job: &Job) {
        for _ in 0..job.count() {
            let reservation = self.place(decision, job);
            self.plan.push(reservation);
        }
    }

    fn place(&mut self, decision: &Decision<'_>, job: &Job) -> Reservation {
        let (cores, length) = (job.cores(), decision.estimate(job));
        let start = if decision.broker.cluster.could_run_unrepaired(&job.task) {
            self.profile.earliest(decision.now(), cores, length)
        } else {
            f64::INFINITY
        };
        self.profile.take(start, start + length, cores);
        self.stamps += 1;
        Reservation { job: job.id(), cores, length, start, stamp: self.stamps }
    }

    /// Moves each reservation to its earliest place, the others staying where they are.
    fn compress(&mut self, now: f64) {
        if std::mem::replace(&mut self.compact, true) {
            return;
        }
        for old in self.plan.iter_mut().filter(|old| old.start > now && old.start.is_finite()) {
            let start = self.profile.earliest_before(now, old.cores, old.length, old.start);
            if start < old.start {
                let (end, old_end) = (start + old.length, old.start + old.length);
                self.profile.take(start, end.min(old.start), old.cores);
                self.profile.give_back(end.max(old.start), old_end, old.cores);
                self.stamps += 1;
                (old.start, old.stamp, self.compact) = (start, self.stamps, false);
            }
        }
    }

    fn start_due(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        let limit = instant_end(decision.now()).min(f64::MAX);
        let mut due: Vec<usize> =
            (0..self.plan.len()).filter(|&index| self.plan[index].start <= limit).collect();
        due.sort_by_key(|&index| self.plan[index].stamp);
        for &index in &due {
            let Reservation { job, cores, length, start, .. } = self.plan[index];
            if let Some(job) = decision.job(job) {
                let Some(node) = decision.fastest_free(&job) else {
                    self.upset = true;
                    continue;
                };
                self.holders.add_until(decision.start(&job, node)?, cores, start + length);
            }
            self.plan[index].cores = 0;
        }
        if !due.is_empty() {
            self.plan.retain(|reservation| reservation.cores > 0);
        }
        // What keeps a due task from starting lasts until a completion, and waking sooner would
        // only put the whole plan off again and again.
        let starts = self.plan.iter().filter(|_| !self.upset).map(|reservation| reservation.start);
        decision.wake_at(starts.fold(f64::INFINITY, f64::min))
    }
}
