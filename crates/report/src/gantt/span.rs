//! Slices and outages, checked and with their times in order.

use std::cmp::Ordering;

use super::{Layer, Slice};

/// Later times are not plausible, and could overflow the sums.
const LATEST: f64 = 1e18;

/// A slice or an outage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub lane: usize,
    pub cores: u32,
    /// What fills the span from `start` to `end`. Before and after that, data travels.
    pub layer: Layer,
    pub from: f64,
    pub start: f64,
    pub end: f64,
    /// Infinite for an outage that never ends.
    pub to: f64,
    pub preempted: bool,
}

/// The two ends of a possible stretch of time. An end that is too late counts as never.
pub(crate) fn stretch(from: f64, to: f64) -> Option<(f64, f64)> {
    // `abs` turns −0 into 0.
    ((0.0..=LATEST).contains(&from) && from <= to)
        .then(|| (from.abs(), if to > LATEST { f64::INFINITY } else { to.abs() }))
}

impl Span {
    /// None if the lane is not one of so many `lanes`, or if the times are impossible.
    pub(crate) fn of_slice(lanes: usize, slice: Slice) -> Option<Self> {
        let whole = Self::of_outage(lanes, slice.lane, slice.cores, slice.assign, slice.finish)
            .filter(|span| span.to.is_finite())?;
        let layer = if slice.lost { Layer::LOST } else { Layer::compute(slice.group) };
        // `min` turns NaN into `to`.
        let start = slice.start.min(whole.to).max(whole.from);
        let end = slice.end.min(whole.to).max(start);
        Some(Self { layer, start, end, preempted: slice.preempted, ..whole })
    }

    /// As [`Self::of_slice`].
    pub(crate) fn of_outage(
        lanes: usize,
        lane: usize,
        cores: u32,
        from: f64,
        to: f64,
    ) -> Option<Self> {
        let (from, to) = stretch(from, to).filter(|_| lane < lanes)?;
        Some(Self {
            lane,
            cores,
            layer: Layer::OUTAGE,
            from,
            start: from,
            end: to,
            to,
            preempted: false,
        })
    }

    /// As [`Self::of_slice`].
    pub(crate) fn of_reservation(
        lanes: usize,
        lane: usize,
        cores: u32,
        from: f64,
        to: f64,
    ) -> Option<Self> {
        Some(Self { layer: Layer::RESERVED, ..Self::of_outage(lanes, lane, cores, from, to)? })
    }

    /// The layers that it is drawn in, if it is drawn by itself.
    pub(crate) fn layers(&self) -> impl Iterator<Item = Layer> + use<> {
        self.parts().map(|(layer, ..)| layer).chain(self.preempted.then_some(Layer::PREEMPTED))
    }

    /// The stretches that make up the span, leaving out those of no length.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (Layer, f64, f64)> + use<> {
        let Self { layer, from, start, end, to, .. } = *self;
        // Lost work looks the same throughout.
        let (start, end) = if layer == Layer::LOST { (from, to) } else { (start, end) };
        [(layer.transfer(), from, start), (layer, start, end), (layer.transfer(), end, to)]
            .into_iter()
            .filter(|(_, from, to)| from < to)
    }

    /// The order in which spans take their cores.
    pub(crate) fn by_time(&self, other: &Self) -> Ordering {
        let times = self.from.total_cmp(&other.from).then(self.to.total_cmp(&other.to));
        times.then(self.layer.cmp(&other.layer))
    }
}
