//! Conservative backfilling in order of arrival: every task holds a reservation, which only ever
//! moves forward.

use makespan_kernel::instant_end;

use super::Holders;
use crate::policies::fcfs::Fcfs;
use crate::policies::profile::Profile;
use crate::{Decision, Job, JobId, Refused, Scheduler};

#[derive(Clone, Copy, Debug)]
struct Reservation {
    job: JobId,
    cores: u32,
    length: f64,
    start: f64,
    /// Says when `start` was last set, which orders the starts of one instant.
    stamp: u64,
}

#[derive(Debug, Default)]
pub(in crate::policies) struct Conservative {
    holders: Holders,
    /// Among tasks of one width none can pass another, so they need no plan.
    unplanned: Fcfs,
    width: u32,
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
        if self.plan.is_empty() && self.stays_one_width(decision) {
            self.holders.remove_completions(decision);
            self.unplanned.line.append(&decision.broker.arrivals);
            while let Some(run) = self.unplanned.start_first(decision)? {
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
    fn stays_one_width(&mut self, decision: &Decision<'_>) -> bool {
        if self.unplanned.line.is_empty() {
            self.width = decision.arrivals().next().map_or(0, |job| job.cores());
        }
        decision.arrivals().all(|job| job.cores() == self.width)
    }

    /// Makes all reservations afresh, in the order of the old ones.
    fn replan(&mut self, decision: &Decision<'_>) {
        self.profile = self.holders.profile(decision);
        let mut order: Vec<usize> = (0..self.plan.len()).collect();
        order.sort_by(|&a, &b| self.plan[a].start.total_cmp(&self.plan[b].start));
        for index in order {
            let Reservation { job, cores, length, .. } = self.plan[index];
            self.plan[index] = self.place(decision.now(), job, cores, length);
        }
        for job in std::mem::take(&mut self.unplanned.line).iter().filter_map(|id| decision.job(id))
        {
            self.reserve(decision, &job);
        }
        (self.compact, self.upset) = (true, false);
    }

    fn reserve(&mut self, decision: &Decision<'_>, job: &Job) {
        for _ in 0..job.count() {
            let reservation =
                self.place(decision.now(), job.id(), job.cores(), decision.estimate(job));
            self.plan.push(reservation);
        }
    }

    fn place(&mut self, now: f64, job: JobId, cores: u32, length: f64) -> Reservation {
        let start = self.profile.earliest(now, cores, length);
        self.profile.take(start, start + length, cores);
        self.stamps += 1;
        Reservation { job, cores, length, start, stamp: self.stamps }
    }

    /// Moves each reservation to its earliest place, the others staying where they are.
    fn compress(&mut self, now: f64) {
        if std::mem::replace(&mut self.compact, true) {
            return;
        }
        for old in self.plan.iter_mut().filter(|old| old.start > now) {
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
        let limit = instant_end(decision.now());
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
        let later =
            self.plan.iter().map(|reservation| reservation.start).filter(|&start| start > limit);
        decision.wake_at(later.fold(f64::INFINITY, f64::min))
    }
}
