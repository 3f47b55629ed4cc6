//! When and where a job could start, if running jobs last until their limits.
//!
//! Slurm tries each time at which a plan ends. This skips to the first at which enough nodes have
//! room and no plan, since the tries before that would all fail.

use std::collections::BinaryHeap;

use ordered_float::OrderedFloat;

use super::cluster::{AT_ONCE, Cluster, End};
use super::controller::{Component, Controller};
use super::plans::{Plans, later};

/// The seconds by which Slurm gathers the ends of running jobs in batches.
const BATCH: f64 = 30.0;

/// A job that has outlasted its limit is expected to end in so many seconds.
const OVERDUE: f64 = 1.0;

/// It is kept from job to job for its memory.
#[derive(Debug, Default)]
pub(super) struct Forecaster {
    /// The nodes that were found last.
    pub(super) nodes: Vec<usize>,
    /// The Unix time of time 0.
    epoch: f64,
    /// For the span of the job's area, when it could start on each node at the earliest.
    starts: Vec<f64>,
    firsts: BinaryHeap<OrderedFloat<f64>>,
    times: Vec<f64>,
}

/// One job's view of the nodes. Its indices count from the start of the job's span.
struct View<'a> {
    component: &'a Component,
    cluster: &'a Cluster,
    plans: &'a Plans,
    ready: &'a [f64],
    first: usize,
}

impl View<'_> {
    #[inline]
    fn earliest(&self, index: usize, from: f64) -> f64 {
        let Component { fit, limit, .. } = self.component;
        let from = later(from, self.ready[index]);
        self.plans.earliest(self.first + index, from, *limit, fit.reservation)
    }

    /// Whether a job ends on a node that is left to this one at `time`.
    #[inline]
    fn concerns(&self, end: &End, time: f64) -> bool {
        let (Component { fit, limit, .. }, node) = (self.component, end.node as usize);
        fit.area.nodes.contains(node) && self.plans.is_clear(node, time, *limit, fit.reservation)
    }
}

/// What comes of trying one time.
enum Try {
    Starts(f64),
    Later(f64),
}

impl Forecaster {
    pub(super) fn new(epoch: f64) -> Self {
        Self { epoch, ..Self::default() }
    }

    /// The job's start, if it is between `from` and `until`. Its nodes are then in `nodes`.
    pub(super) fn start(
        &mut self,
        controller: &mut Controller,
        component: &Component,
        now: f64,
        (from, until): (f64, f64),
    ) -> Option<f64> {
        let Controller { cluster, plans, chooser, .. } = controller;
        let Component { fit, limit, .. } = component;
        let (span, ready) = (fit.area.span.clone(), fit.ready(cluster));
        let view = View { component, cluster, plans, ready: &ready, first: span.start };
        plans.bounds((span, &ready), from, *limit, fit.reservation, &mut self.starts);
        let mut choose = |nodes: &mut Vec<usize>, time| {
            let room = |node| cluster.room(node, time, fit.preemptor.as_ref());
            let chosen = chooser.choose(cluster, &fit.demand, nodes.drain(..), room);
            chosen.map(|chosen| nodes.extend(chosen)).is_some()
        };
        let mut time = from;
        loop {
            time = self.skip(&view, time, until)?;
            match self.try_at(&view, now, time, &mut choose) {
                Try::Starts(start) => return (start <= until).then_some(start),
                Try::Later(next) => time = next,
            }
        }
    }

    /// The first time from `time` at which enough nodes could each have been had.
    fn skip(&mut self, view: &View<'_>, time: f64, until: f64) -> Option<f64> {
        let (wanted, mut last) = (view.component.fit.least_nodes, until.next_up());
        if time >= last {
            return None;
        }
        self.firsts.clear();
        for (index, start) in self.starts.iter_mut().enumerate() {
            if *start >= last {
                continue;
            }
            *start = view.earliest(index, later(*start, time));
            if *start < last {
                if self.firsts.len() < wanted {
                    self.firsts.push(OrderedFloat(*start));
                } else if let Some(mut latest) = self.firsts.peek_mut() {
                    *latest = OrderedFloat(*start);
                }
                if self.firsts.len() == wanted {
                    last = self.firsts.peek()?.0;
                    if last <= time {
                        break;
                    }
                }
            }
        }
        (self.firsts.len() == wanted).then_some(last)
    }

    /// Leaves out the nodes that a plan touches from `time`, and removes running jobs until it fits.
    fn try_at(
        &mut self,
        view: &View<'_>,
        now: f64,
        time: f64,
        choose: &mut impl FnMut(&mut Vec<usize>, f64) -> bool,
    ) -> Try {
        let (wanted, ends) = (view.component.fit.least_nodes, &view.cluster.ends);
        self.gather(view, time, time);
        if self.nodes.len() < wanted {
            return Try::Later(time);
        }
        self.times.clear();
        self.times.extend(self.nodes.iter().map(|node| view.ready[node - view.first]));
        let mut needed = *self.times.select_nth_unstable_by(wanted - 1, f64::total_cmp).1;
        if needed == AT_ONCE && choose(&mut self.nodes, AT_ONCE) {
            return Try::Starts(time);
        }
        let concerns = |end: &&End| view.concerns(end, time);
        let first = ends.iter().find(concerns).map_or(f64::INFINITY, |end| end.time);
        let base = (((first + self.epoch) / BATCH).floor() + 1.0) * BATCH - self.epoch;
        let mut reach = BATCH;
        needed = later(needed, first);
        while needed.is_finite() {
            while base + reach < needed {
                reach *= 2.0;
            }
            let (batch, rest) = ends.split_at(ends.partition_point(|end| end.time <= base + reach));
            let end = batch.iter().rfind(concerns).map_or(needed, |end| end.time);
            let start = later(time, if end <= now { now + OVERDUE } else { end });
            if (start > time || self.nodes.is_empty())
                && let Some(freed) = self.gather(view, time, start)
            {
                return Try::Later(freed);
            }
            if choose(&mut self.nodes, end) {
                let is_clear = |node: &usize| view.earliest(node - view.first, start) <= start;
                let is_final = start == time || self.nodes.iter().all(is_clear);
                return if is_final { Try::Starts(start) } else { Try::Later(start) };
            }
            needed = rest.iter().find(concerns).map_or(f64::INFINITY, |end| end.time);
        }
        Try::Later(self.gather(view, time, f64::MAX).unwrap_or(f64::INFINITY))
    }

    /// Lists the nodes that have room by `until` and that no plan keeps from the job. Gives the
    /// first time before that at which a plan frees another.
    fn gather(&mut self, view: &View<'_>, time: f64, until: f64) -> Option<f64> {
        let mut freed = until;
        self.nodes.clear();
        for (index, start) in self.starts.iter_mut().enumerate() {
            if *start > until {
                continue;
            }
            *start = view.earliest(index, later(*start, time));
            if *start <= later(time, view.ready[index]) {
                self.nodes.push(view.first + index);
            } else if *start < freed {
                freed = *start;
            }
        }
        (freed < until).then_some(freed)
    }
}
