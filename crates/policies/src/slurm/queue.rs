//! The jobs that wait, in the order in which passes try them.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::rc::Rc;

use makespan_broker::{Decision, Job, JobId, TaskId};
use ordered_float::OrderedFloat;

use super::controller::{Component, Controller};
use super::site::Site;

/// With more new entries than this, it is quicker to sort the whole queue.
const FEW: usize = 64;

/// A job in one of its partitions.
#[derive(Debug)]
pub(super) struct Entry {
    pub(super) id: JobId,
    pub(super) first: Component,
    /// The other components of a heterogeneous job.
    pub(super) others: Box<[Component]>,
    /// Its identical tasks that have not started, in any partition.
    pub(super) left: Rc<Cell<u64>>,
    pub(super) eligible: f64,
    /// The fixed part of its priority, at submission and once it has been tested.
    pub(super) bases: [f64; 2],
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    lacks_reservation: bool,
    tier: Reverse<u32>,
    priority: Reverse<u32>,
    submit: OrderedFloat<f64>,
    task: TaskId,
    /// Which of the job's partitions it is for.
    choice: u32,
}

impl Entry {
    pub(super) fn components(&self) -> impl Iterator<Item = &Component> + Clone {
        std::iter::once(&self.first).chain(&self.others)
    }
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    entries: VecDeque<Entry>,
    /// Those that have not been put in their places.
    new: Vec<Entry>,
    is_unsorted: bool,
    /// Whether some have been moved ahead of jobs that they may preempt.
    has_promotions: bool,
    has_changed: bool,
}

impl Queue {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.new.is_empty()
    }

    /// All of them, in any order.
    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().chain(&self.new).filter(|entry| entry.left.get() > 0)
    }

    /// The entries as [`order`](Self::order) has left them.
    pub(super) fn ordered(&self) -> &VecDeque<Entry> {
        &self.entries
    }

    /// A job that its limits would never allow is left out, and stays pending for good.
    pub(super) fn add(
        &mut self,
        controller: &mut Controller,
        job: &Job,
        submit: f64,
        decision: &Decision<'_>,
    ) {
        let left = Rc::new(Cell::new(job.count()));
        let nice = f64::from(decision.ticket(job).nice);
        for (first, choice) in controller.choices(job, decision).into_iter().zip(0..) {
            let other = |other: Job| controller.choices(&other, decision).into_iter().next();
            let Some(others) = decision.components(job).map(other).collect() else { continue };
            let place = Place {
                lacks_reservation: first.fit.reservation.is_none(),
                tier: Reverse(first.standing.class.tier),
                priority: Reverse(0),
                submit: OrderedFloat(submit),
                task: job.task(),
                choice,
            };
            let bases = controller.bases(&first).map(|base| base - nice);
            let (id, left, eligible) = (job.id(), Rc::clone(&left), decision.now());
            let mut entry = Entry { id, first, others, left, eligible, bases, place };
            entry.place.priority = Reverse(controller.priority(&entry));
            self.new.push(entry);
        }
    }

    pub(super) fn update_priorities(&mut self, controller: &Controller) {
        for entry in self.entries.iter_mut().chain(&mut self.new) {
            entry.place.priority = Reverse(controller.priority(entry));
        }
        self.is_unsorted = true;
    }

    pub(super) fn order(&mut self, site: &Site) {
        self.has_changed |= self.is_unsorted || !self.new.is_empty();
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        if self.is_unsorted || self.has_promotions || self.new.len() > FEW {
            self.entries.extend(self.new.drain(..));
            self.entries.make_contiguous().sort_by_key(|entry| entry.place);
        }
        for entry in self.new.drain(..) {
            let index = self.entries.partition_point(|other| other.place < entry.place);
            self.entries.insert(index, entry);
        }
        self.is_unsorted = false;
        self.has_promotions = site.preempts_by_qos() && self.promote(site);
    }

    /// Moves each job just ahead of the first that its QOS may preempt, and says whether any moved.
    fn promote(&mut self, site: &Site) -> bool {
        let qos = |entry: &Entry| entry.first.standing.class.qos.filter(|_| entry.left.get() > 0);
        // For each QOS, the place of its first job, and by how many steps its jobs go ahead of what.
        let mut firsts = vec![usize::MAX; site.preemptees.len()];
        let mut lasts = vec![0; firsts.len()];
        for (index, qos) in
            self.entries.iter().enumerate().filter_map(|(at, it)| Some((at, qos(it)?)))
        {
            (firsts[qos], lasts[qos]) = (firsts[qos].min(index), index);
        }
        let mut latest = vec![(usize::MAX, 0); firsts.len()];
        for &qos in &site.preemption_order {
            let below = site.preemptees[qos].iter().filter(|&&other| firsts[other] != usize::MAX);
            let first = below.map(|&other| latest[other].min((firsts[other], 0))).min();
            latest[qos] =
                first.map_or(latest[qos], |(index, steps): (usize, i32)| (index, steps - 1));
        }
        if latest.iter().zip(lasts).all(|(&(index, _), last)| last <= index) {
            return false;
        }
        let key = |(index, entry): (usize, Entry)| {
            (qos(&entry).map_or((index, 0), |qos| latest[qos].min((index, 0))), entry)
        };
        let mut keyed = Vec::from_iter(self.entries.drain(..).enumerate().map(key));
        keyed.sort_by_key(|&(key, _)| key);
        self.entries.extend(keyed.into_iter().map(|(_, entry)| entry));
        true
    }

    /// Drops the entries of jobs that have started, among the first so many.
    pub(super) fn drop_started(&mut self, seen: usize) {
        let mut kept = seen;
        for index in (0..seen).rev() {
            if self.entries[index].left.get() > 0 {
                kept -= 1;
                if kept != index {
                    self.entries.swap(index, kept);
                }
            }
        }
        self.entries.drain(..kept);
        self.has_changed |= self.has_promotions && kept > 0;
    }
}
