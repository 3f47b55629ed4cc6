//! Conservative backfilling in order of arrival: every task holds a reservation, which only ever
//! moves forward.
//!
//! While all tasks take any cores, counting those is enough, and far quicker than a plan for each node.

use makespan_broker::{
    Decision, Job, JobId, NodeChoice, Refused, Resources, Scheduler, instant_end,
};

use super::holders::Holders;
use super::per_node::PerNode;
use crate::arrival_queue::ArrivalQueue;
use crate::profile::{Hint, Profile};

#[derive(Clone, Copy, Debug)]
struct Reservation {
    job: JobId,
    cores: u32,
    length: f64,
    /// Infinite while the task waits for a repair.
    start: f64,
    /// Rises each time that a `start` is set, and so orders the starts of one instant.
    sequence: u64,
    hint: Hint,
}

#[derive(Debug)]
pub(super) struct Conservative {
    nodes: NodeChoice,
    holders: Holders,
    /// Among tasks of one size none can pass another, so they need no plan.
    unplanned: ArrivalQueue,
    /// What each of those asks for.
    size: Resources,
    /// In order of arrival. While there are any, nothing is unplanned.
    plan: Vec<Reservation>,
    profile: Profile,
    last_sequence: u64,
    /// Whether no reservation can move forward.
    is_compact: bool,
    /// Whether things have not gone as planned.
    is_outdated: bool,
    /// Whether some task that has waited needs particular nodes.
    needs_nodes: bool,
    /// It takes over for good once such a task needs a plan.
    per_node: Option<PerNode>,
}

impl Scheduler for Conservative {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        if let Some(per_node) = &mut self.per_node {
            return per_node.decide(decision, &mut self.holders);
        }
        self.is_outdated |= self.holders.adopt(decision) | decision.hosts_changed();
        self.needs_nodes |= decision.arrivals().any(|job| !decision.takes_any_cores(&job));
        if self.plan.is_empty() && self.stays_one_size(decision) {
            self.holders.remove_completions(decision);
            self.unplanned.add_arrivals(decision);
            while let Some(job) = self.unplanned.head(decision)
                && let Some(node) = decision.choose(&job, self.nodes)
            {
                let attempt = decision.start(&job, node)?;
                self.holders.add(decision, attempt);
            }
            return Ok(());
        }
        if self.needs_nodes {
            self.holders.remove_completions(decision);
            self.per_node = Some(PerNode::take_over(decision, &mut self.holders)?);
            return Ok(());
        }
        if self.is_outdated {
            self.holders.remove_completions(decision);
        }
        if self.is_outdated || self.plan.is_empty() {
            self.replan(decision);
        }
        let now = decision.now();
        self.profile.forget_before(now);
        decision.arrivals().for_each(|job| self.reserve(decision, &job));
        if decision.returned().next().is_some() {
            // Lost tasks keep their places, so all are planned again in order of arrival.
            self.plan.sort_by_key(|old| decision.job(old.job).map(|job| job.arrival()));
            self.plan.iter_mut().for_each(|old| old.start = now);
            self.replan(decision);
        }
        for attempt in decision.completions() {
            if let Some(end) = self.holders.remove(attempt.id()) {
                self.profile.give_back(now, end, decision.held_cores(attempt.id()));
                self.is_compact &= end <= now;
                self.compress(now);
            }
        }
        self.start_due(decision)
    }
}

impl Conservative {
    pub(super) fn new(nodes: NodeChoice) -> Self {
        Self {
            nodes,
            holders: Holders::default(),
            unplanned: ArrivalQueue::default(),
            size: Resources::NONE,
            plan: Vec::new(),
            profile: Profile::default(),
            last_sequence: 0,
            is_compact: false,
            is_outdated: false,
            needs_nodes: false,
            per_node: None,
        }
    }

    fn stays_one_size(&mut self, decision: &Decision<'_>) -> bool {
        let mut sizes = decision.arrivals().map(|job| job.request());
        if self.unplanned.head(decision).is_none() {
            self.size = sizes.next().unwrap_or_default();
        }
        sizes.all(|size| size == self.size)
            && (!self.needs_nodes
                || decision.reservations().is_empty()
                    && decision.arrivals().all(|job| !job.has_constraints()))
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
        for job in self.unplanned.drain(decision) {
            self.reserve(decision, &job);
        }
        (self.is_compact, self.is_outdated) = (true, false);
    }

    fn reserve(&mut self, decision: &Decision<'_>, job: &Job) {
        for _ in 0..job.count() {
            let reservation = self.place(decision, job);
            self.plan.push(reservation);
        }
    }

    fn place(&mut self, decision: &Decision<'_>, job: &Job) -> Reservation {
        let (cores, length) = (job.cores(), decision.estimate(job));
        let start = if decision.awaits_repair(job) {
            f64::INFINITY
        } else {
            self.profile.earliest(decision.now(), cores, length)
        };
        self.profile.take(start, start + length, cores);
        self.last_sequence += 1;
        Reservation {
            job: job.id(),
            cores,
            length,
            start,
            sequence: self.last_sequence,
            hint: Hint::default(),
        }
    }

    /// Moves each reservation to its earliest place, the others staying where they are.
    fn compress(&mut self, now: f64) {
        if std::mem::replace(&mut self.is_compact, true) {
            return;
        }
        for old in self.plan.iter_mut().filter(|old| old.start > now && old.start.is_finite()) {
            let start =
                self.profile.advance(now, (old.cores, old.length), old.start, &mut old.hint);
            if start < old.start {
                self.last_sequence += 1;
                (old.start, old.sequence, self.is_compact) = (start, self.last_sequence, false);
            }
        }
    }

    fn start_due(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        let limit = instant_end(decision.now()).min(f64::MAX);
        let (mut due, mut next) = (Vec::new(), f64::INFINITY);
        for (index, reservation) in self.plan.iter().enumerate() {
            if reservation.start <= limit {
                due.push(index);
            } else if reservation.start < next {
                next = reservation.start;
            }
        }
        due.sort_by_key(|&index| self.plan[index].sequence);
        for &index in &due {
            let Reservation { job, length, start, .. } = self.plan[index];
            if let Some(job) = decision.job(job) {
                let Some(node) = decision.choose(&job, self.nodes) else {
                    self.is_outdated = true;
                    continue;
                };
                let attempt = decision.start(&job, node)?;
                self.holders.add_until(decision, attempt, start + length);
            }
            // No task has zero cores, so that marks it for removal.
            self.plan[index].cores = 0;
        }
        if !due.is_empty() {
            self.plan.retain(|reservation| reservation.cores > 0);
        }
        // What keeps a due task from starting lasts until a completion, and waking sooner would
        // only put the whole plan off again and again.
        decision.wake_at(if self.is_outdated { f64::INFINITY } else { next })
    }
}
