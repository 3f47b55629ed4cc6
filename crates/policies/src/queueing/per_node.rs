//! Conservative backfilling in order of arrival, with reservations on particular nodes and in
//! every resource.

use makespan_broker::{Decision, Job, JobId, NodeId, Refused, instant_end};

use super::holders::Holders;
use super::timetable::{Query, Slot, Timetable};

#[derive(Clone, Debug)]
struct Reservation {
    job: JobId,
    /// None while the task waits for a repair.
    slot: Option<Slot>,
    /// The version of the timetable in which it could not be earlier.
    version: u64,
}

impl Reservation {
    fn start(&self) -> f64 {
        self.slot.as_ref().map_or(f64::INFINITY, |slot| slot.start)
    }
}

#[derive(Debug, Default)]
pub(super) struct PerNode {
    /// In order of arrival.
    plan: Vec<Reservation>,
    timetable: Timetable,
    /// Whether things have not gone as planned.
    is_outdated: bool,
    /// The nodes that the plan knows to be down.
    down: Vec<NodeId>,
}

impl PerNode {
    /// Takes over all that waits, and decides. `holders` must be up to date.
    pub(super) fn take_over(
        decision: &mut Decision<'_>,
        holders: &mut Holders,
    ) -> Result<Self, Refused> {
        let mut this = Self { timetable: Timetable::new(decision, holders), ..Self::default() };
        this.note_outages(decision);
        decision.waiting().iter().for_each(|job| this.reserve(decision, job));
        this.start_due(decision, holders)?;
        Ok(this)
    }

    pub(super) fn decide(
        &mut self,
        decision: &mut Decision<'_>,
        holders: &mut Holders,
    ) -> Result<(), Refused> {
        let now = decision.now();
        self.is_outdated |= holders.adopt(decision);
        // Maintenance is in the plan already, and planning anew could break a promise.
        self.is_outdated |= decision.hosts_changed() && self.note_outages(decision);
        // A task that has outlasted its estimate stands in the way of the plan.
        self.is_outdated |= holders.iter().next().is_some_and(|(end, ..)| instant_end(end) < now);
        if self.is_outdated {
            holders.remove_completions(decision);
            self.replan(decision, holders);
        }
        decision.arrivals().for_each(|job| self.reserve(decision, &job));
        if decision.returned().next().is_some() {
            // Lost tasks keep their places, so all are planned again in order of arrival.
            self.plan.sort_by_key(|old| decision.job(old.job).map(|job| job.arrival()));
            self.plan.iter_mut().for_each(|old| old.slot = None);
            self.replan(decision, holders);
        }
        for attempt in decision.completions() {
            if let Some(end) = holders.remove(attempt.id()).filter(|&end| end > now) {
                decision
                    .holdings(attempt.id())
                    .for_each(|held| self.timetable.give_back(now, end, held));
            }
        }
        self.compress(decision);
        self.start_due(decision, holders)
    }

    /// Says whether any node has gone up or down.
    fn note_outages(&mut self, decision: &Decision<'_>) -> bool {
        let down = decision.nodes().filter(|&node| !decision.node(node).is_up()).collect();
        std::mem::replace(&mut self.down, down) != self.down
    }

    /// Makes all reservations afresh, in the order of the old ones.
    fn replan(&mut self, decision: &Decision<'_>, holders: &Holders) {
        self.timetable = Timetable::new(decision, holders);
        let mut order: Vec<usize> = (0..self.plan.len()).collect();
        order.sort_by(|&a, &b| self.plan[a].start().total_cmp(&self.plan[b].start()));
        for index in order {
            if let Some(job) = decision.job(self.plan[index].job) {
                self.plan[index] = self.place(decision, &job);
            }
        }
        self.is_outdated = false;
    }

    fn reserve(&mut self, decision: &Decision<'_>, job: &Job) {
        for _ in 0..job.count() {
            let reservation = self.place(decision, job);
            self.plan.push(reservation);
        }
    }

    fn place(&mut self, decision: &Decision<'_>, job: &Job) -> Reservation {
        let slot = self.timetable.earliest(decision, Query::any(decision, job));
        slot.iter().for_each(|slot| self.timetable.take(decision.now(), slot));
        Reservation { job: job.id(), slot, version: self.timetable.version() }
    }

    /// Moves each reservation to its earliest place, the others staying where they are.
    fn compress(&mut self, decision: &Decision<'_>) {
        let (now, timetable) = (decision.now(), &mut self.timetable);
        for old in &mut self.plan {
            if old.version == timetable.version() || old.start() <= now {
                continue;
            }
            let (Some(slot), Some(job)) = (&mut old.slot, decision.job(old.job)) else { continue };
            timetable.lift(now, slot);
            let query = Query::any(decision, &job).improving(slot.start, old.version);
            if let Some(earlier) = timetable.earliest(decision, query) {
                slot.allotment.holdings().for_each(|(node, _)| timetable.note_gain(node));
                *slot = earlier;
            }
            timetable.take(now, slot);
            old.version = timetable.version();
        }
    }

    fn start_due(
        &mut self,
        decision: &mut Decision<'_>,
        holders: &mut Holders,
    ) -> Result<(), Refused> {
        let limit = instant_end(decision.now());
        let mut later = Vec::with_capacity(self.plan.len());
        for reservation in self.plan.drain(..) {
            let Some(job) = decision.job(reservation.job) else { continue };
            match reservation.slot.as_ref().filter(|slot| slot.start <= limit) {
                Some(slot) if decision.can_start_on(&job, &slot.allotment) => {
                    let attempt = decision.start_on(&job, &slot.allotment)?;
                    holders.add_until(decision, attempt, slot.end);
                }
                due => {
                    self.is_outdated |= due.is_some();
                    later.push(reservation);
                }
            }
        }
        self.plan = later;
        // What keeps a due task from starting lasts until a completion, and waking sooner would
        // only put the whole plan off again and again.
        self.is_outdated |= self.timetable.has_overdue;
        let starts = self.plan.iter().filter(|_| !self.is_outdated).map(Reservation::start);
        decision.wake_at(starts.fold(f64::INFINITY, f64::min))
    }
}
