//! When and where a job could start, if running jobs last until their limits.
//!
//! Slurm tries each time at which a plan ends. This skips to the first at which enough nodes have
//! room and no plan, since the job cannot start before that.

use super::choice::Chooser;
use super::cluster::{AT_ONCE, Cluster, End};
use super::controller::{Component, Controller};
use super::node_set::NodeSet;
use super::plans::{earlier, later};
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
        for end in batches(&cluster.ends, self.epoch, needed, concerns) {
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
        // A node that is freed early spares the search for all that have room later.
        let first = |shortlist: &Shortlist| {
            let freed = |it: &Candidate| if is_planned(it, time) { it.start } else { until };
            shortlist.candidates.iter().map(freed).fold(until, earlier)
        };
        self.shortlist.extend(view, first(&self.shortlist));
        Some(first(&self.shortlist)).filter(|&freed| freed < until)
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
        for it in &self.shortlist.candidates {
            self.usable.add_if(it.node, (it.ready <= end) & !is_planned(it, time));
        }
        let (demand, usable) = (&fit.demand, self.usable.iter());
        let chosen = if fit.ignores_room {
            chooser.choose(cluster, demand, usable, |node| cluster.nodes[node].capacity)
        } else {
            let room = |node| cluster.room(node, end, fit.preemptor.as_ref());
            chooser.choose(cluster, demand, usable, room)
        };
        self.nodes.clear();
        self.nodes.extend(chosen.unwrap_or_default());
        chosen.is_some()
    }
}

#[inline]
fn is_planned(candidate: &Candidate, time: f64) -> bool {
    candidate.start > later(time, candidate.ready)
}

/// The last end in each batch of the running jobs on nodes that concern a job, from `needed`.
fn batches(
    ends: &[End],
    epoch: f64,
    needed: f64,
    concerns: impl Fn(&End) -> bool,
) -> impl Iterator<Item = f64> {
    let mut rest = &ends[ends.iter().position(&concerns).unwrap_or(ends.len())..];
    let first = rest.first().map_or(0.0, |end| end.time);
    let base = (((first + epoch) / BATCH).floor() + 1.0) * BATCH - epoch;
    // Ties aside, where a batch ends does not depend on those before it, so most are skipped.
    let mut reach = BATCH;
    while base + 2.0 * reach < needed {
        reach *= 2.0;
    }
    let all = std::iter::from_fn(move || {
        while rest.first()?.time > base + reach {
            reach *= 2.0;
        }
        let count = rest.partition_point(|end| end.time <= base + reach);
        let (within, beyond) = rest.split_at(count);
        // Slurm looks at the reach only after a job that it removes. So if the last one within it
        // is on other nodes, it goes on to the next that is not.
        let run = within.last()?.run;
        let last = if within.iter().rev().take_while(|end| end.run == run).any(&concerns) {
            count - 1
        } else {
            let next = beyond.iter().position(&concerns).map(|place| count + place);
            next.or_else(|| within.iter().rposition(&concerns))?
        };
        let time = rest[last].time;
        rest = &rest[last + rest[last..].iter().take_while(|end| end.time == time).count()..];
        reach *= 2.0;
        Some(time)
    });
    all.skip_while(move |&end| end < needed).take_while(|end| end.is_finite())
}
