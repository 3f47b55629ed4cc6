//! When and where a job could start, if running jobs last until their limits.
//!
//! Slurm tries each time at which a plan ends. This skips to the first at which enough nodes have
//! room and no plan, since the job cannot start before that.

use super::choice::Chooser;
use super::cluster::{AT_ONCE, Cluster, End};
use super::controller::{Component, Controller};
use super::node_set::NodeSet;
use super::plans::later;
use super::shortlist::{Candidate, Shortlist, View};

/// The seconds by which Slurm gathers the ends of running jobs in batches.
const BATCH: f64 = 30.0;

/// A job that has outlasted its limit is expected to end in so many seconds.
const OVERDUE: f64 = 1.0;

#[derive(Debug)]
pub(super) struct Forecaster {
    /// The nodes that were found last.
    pub(super) nodes: Vec<usize>,
    /// The Unix time of time 0.
    epoch: f64,
    shortlist: Shortlist,
    /// The nodes to choose from, which a set puts in order.
    usable: NodeSet,
}

/// What comes of trying one time.
enum Try {
    Starts(f64),
    Later(f64),
}

impl Forecaster {
    pub(super) fn new(epoch: f64, nodes: usize) -> Self {
        Self {
            nodes: Vec::new(),
            epoch,
            shortlist: Shortlist::default(),
            usable: NodeSet::new(nodes),
        }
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
        let (ready, until) = (component.fit.ready(cluster), until.min(f64::MAX));
        let view = View { component, plans, ready: &ready };
        self.shortlist.begin(&view, from);
        loop {
            let time = self.shortlist.time_for(&view, component.fit.least_nodes, until)?;
            self.shortlist.advance(&view, time);
            match self.try_at(&view, (cluster, chooser), now, time) {
                Try::Starts(start) => return (start <= until).then_some(start),
                Try::Later(next) => self.shortlist.advance(&view, next),
            }
        }
    }

    /// Leaves out the nodes that a plan touches from `time`, and removes running jobs until it fits.
    fn try_at(
        &mut self,
        view: &View<'_>,
        (cluster, chooser): (&Cluster, &mut Chooser),
        now: f64,
        time: f64,
    ) -> Try {
        let Component { fit, limit, .. } = view.component;
        self.shortlist.extend(view, time);
        let needed = self.shortlist.ready_for(fit.least_nodes);
        if needed == f64::INFINITY {
            return Try::Later(time);
        }
        if needed == AT_ONCE && self.choose(view, (cluster, chooser), time, AT_ONCE) {
            return Try::Starts(time);
        }
        let is_clear = |node, start| view.plans.is_clear(node, start, *limit, fit.reservation);
        let concerns = |end: &End| {
            fit.area.nodes.contains(end.node as usize) && is_clear(end.node as usize, time)
        };
        let batches = batches(&cluster.ends, self.epoch, concerns);
        for end in batches.skip_while(|&end| end < needed).take_while(|end| end.is_finite()) {
            let start = later(time, if end <= now { now + OVERDUE } else { end });
            if let Some(freed) = self.first_freed(view, time, start) {
                return Try::Later(freed);
            }
            if self.choose(view, (cluster, chooser), time, end) {
                let is_final =
                    start == time || self.nodes.iter().all(|&node| is_clear(node, start));
                return if is_final { Try::Starts(start) } else { Try::Later(start) };
            }
        }
        Try::Later(self.first_freed(view, time, f64::MAX).unwrap_or(f64::INFINITY))
    }

    /// The first time between these two at which a plan frees a node that has room.
    fn first_freed(&mut self, view: &View<'_>, time: f64, until: f64) -> Option<f64> {
        if until <= time {
            return None;
        }
        self.shortlist.extend(view, until);
        let planned = self.shortlist.candidates.iter().filter(|it| is_planned(it, time));
        planned.map(|it| it.start).filter(|&start| start < until).reduce(f64::min)
    }

    /// Chooses among the nodes that no plan keeps from the job, without the jobs that end by `end`.
    fn choose(
        &mut self,
        view: &View<'_>,
        (cluster, chooser): (&Cluster, &mut Chooser),
        time: f64,
        end: f64,
    ) -> bool {
        let fit = &view.component.fit;
        self.usable.clear();
        let usable =
            self.shortlist.candidates.iter().filter(|it| it.ready <= end && !is_planned(it, time));
        usable.for_each(|it| self.usable.set(it.node, true));
        let room = |node| cluster.room(node, end, fit.preemptor.as_ref());
        let chosen = chooser.choose(cluster, &fit.demand, self.usable.iter(), room);
        self.nodes.clear();
        self.nodes.extend(chosen.unwrap_or_default());
        chosen.is_some()
    }
}

#[inline]
fn is_planned(candidate: &Candidate, time: f64) -> bool {
    candidate.start > later(time, candidate.ready)
}

/// The last end in each batch of the running jobs on nodes that concern a job.
fn batches(ends: &[End], epoch: f64, concerns: impl Fn(&End) -> bool) -> impl Iterator<Item = f64> {
    let mut rest = &ends[ends.iter().position(&concerns).unwrap_or(ends.len())..];
    let first = rest.first().map_or(0.0, |end| end.time);
    let base = (((first + epoch) / BATCH).floor() + 1.0) * BATCH - epoch;
    let mut reach = BATCH;
    std::iter::from_fn(move || {
        while rest.first()?.time > base + reach {
            reach *= 2.0;
        }
        let (within, beyond) = rest.split_at(rest.partition_point(|end| end.time <= base + reach));
        // Slurm looks at the reach only after a job that it removes. So if the last one within it
        // is on other nodes, it goes on to the next that is not.
        let run = within.last()?.run;
        let mut own = within.iter().rev().take_while(|end| end.run == run);
        let last = own
            .find(|end| concerns(end))
            .or_else(|| beyond.iter().find(|end| concerns(end)))
            .or_else(|| within.iter().rfind(|end| concerns(end)))?;
        rest = &rest[rest.partition_point(|end| end.time <= last.time)..];
        reach *= 2.0;
        Some(last.time)
    })
}
