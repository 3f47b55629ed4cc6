//! The nodes on which one job could start first. The others are only known to come later.

use super::controller::Component;
use super::node_set::Bits;
use super::plans::{Plans, earlier, later};

/// So many nodes share a bound, by which they can be passed over together.
const GROUP: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) node: usize,
    /// When it has room.
    pub(super) ready: f64,
    /// When it has room and no plan is in the way, from the time that is being tried.
    pub(super) start: f64,
    /// When the next plan after that begins.
    pub(super) next_plan: f64,
}

/// One job's view of the nodes.
pub(super) struct View<'a> {
    pub(super) component: &'a Component,
    pub(super) plans: &'a Plans,
    /// For the span of its area.
    pub(super) ready: &'a [f64],
}

impl View<'_> {
    #[inline]
    fn candidate(&self, node: usize, ready: f64, time: f64) -> Candidate {
        let Component { fit, limit, .. } = self.component;
        let (start, next_plan) = self.plans.gap(node, later(time, ready), *limit, fit.reservation);
        Candidate { node, ready, start, next_plan }
    }
}

/// It is kept from job to job for its memory.
#[derive(Debug, Default)]
pub(super) struct Shortlist {
    pub(super) candidates: Vec<Candidate>,
    /// The time that is being tried.
    time: f64,
    /// For the span of the job's area, a time before which it cannot start on each node; infinity
    /// for the candidates.
    bounds: Vec<f64>,
    /// The least of each group of those.
    least: Vec<f64>,
    /// All bounds are after this.
    reached: f64,
    times: Vec<f64>,
}

impl Shortlist {
    pub(super) fn begin(&mut self, view: &View<'_>, time: f64) {
        let Component { fit, limit, .. } = view.component;
        self.time = time;
        self.candidates.clear();
        self.bounds.resize(view.ready.len().next_multiple_of(GROUP), 0.0);
        let (bounds, rest) = self.bounds.split_at_mut(view.ready.len());
        rest.fill(f64::INFINITY);
        if fit.reservation.is_some() {
            bounds.copy_from_slice(view.ready);
        } else {
            view.plans.bounds(fit.area.span.start, view.ready, time, *limit, bounds);
        }
        self.least.clear();
        self.least.extend(self.bounds.as_chunks().0.iter().map(least_of));
        self.reached = f64::NEG_INFINITY;
    }

    /// Goes on to try a later time.
    pub(super) fn advance(&mut self, view: &View<'_>, time: f64) {
        self.time = time;
        for candidate in &mut self.candidates {
            candidate.start = later(candidate.start, time);
            if time + view.component.limit >= candidate.next_plan {
                *candidate = view.candidate(candidate.node, candidate.ready, time);
            }
        }
    }

    /// Adds all nodes on which the job may be able to start by `until`, which is finite.
    pub(super) fn extend(&mut self, view: &View<'_>, until: f64) {
        let first = view.component.fit.area.span.start;
        if until <= self.reached {
            return;
        }
        // Masks spare the processor a guess about each node.
        let (groups, _) = self.bounds.as_chunks_mut();
        for (block, least) in self.least.chunks_mut(64).enumerate() {
            for place in Bits::of(mask(least, until)) {
                let group = 64 * block + place;
                for node in Bits::of(mask(&groups[group], until)) {
                    groups[group][node] = f64::INFINITY;
                    let index = GROUP * group + node;
                    self.candidates.push(view.candidate(
                        first + index,
                        view.ready[index],
                        self.time,
                    ));
                }
                least[place] = least_of(&groups[group]);
            }
        }
        self.reached = until;
    }

    /// The time by which the job could have started on so many nodes, if that is by `until`.
    pub(super) fn time_for(&mut self, view: &View<'_>, nodes: usize, until: f64) -> Option<f64> {
        let mut groups = nodes.saturating_sub(self.candidates.len()).max(1);
        loop {
            let known = nth(&mut self.times, self.candidates.iter().map(|it| it.start), nodes);
            if known <= self.reached {
                return (known <= until).then_some(known);
            }
            let next = later(self.time, least_of_many(&self.least));
            if known <= next || next > until {
                return (known <= until).then_some(known);
            }
            let some = if groups > 1 {
                nth(&mut self.times, self.least.iter().copied(), groups)
            } else {
                next
            };
            self.extend(view, some.min(known).min(until));
            groups = groups.saturating_mul(2);
        }
    }

    /// When so many of the candidates have room on which the job could start at the time.
    pub(super) fn ready_for(&mut self, nodes: usize) -> f64 {
        let time = self.time;
        let ready = |it: &Candidate| if it.start <= time { it.ready } else { f64::INFINITY };
        nth(&mut self.times, self.candidates.iter().map(ready), nodes)
    }
}

#[inline]
fn least_of(bounds: &[f64; GROUP]) -> f64 {
    let pair = |first: usize| earlier(bounds[first], bounds[first + 4]);
    earlier(earlier(pair(0), pair(2)), earlier(pair(1), pair(3)))
}

fn least_of_many(bounds: &[f64]) -> f64 {
    let (groups, rest) = bounds.as_chunks();
    groups.iter().map(least_of).chain(rest.iter().copied()).fold(f64::INFINITY, earlier)
}

/// A bit for each of up to 64 bounds that is not after `until`.
#[inline]
fn mask(bounds: &[f64], until: f64) -> u64 {
    bounds.iter().rfold(0, |mask, &bound| 2 * mask + u64::from(bound <= until))
}

/// The `count`-th earliest of some times, from 1; infinity if there are fewer.
#[inline]
fn nth(buffer: &mut Vec<f64>, times: impl Iterator<Item = f64>, count: usize) -> f64 {
    if count == 1 {
        return times.fold(f64::INFINITY, earlier);
    }
    buffer.clear();
    buffer.extend(times);
    if buffer.len() < count {
        return f64::INFINITY;
    }
    *buffer.select_nth_unstable_by(count - 1, f64::total_cmp).1
}
