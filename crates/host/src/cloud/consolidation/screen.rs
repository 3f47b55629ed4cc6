//! Ruling hosts out for a VM cheaply. It never rules out one that the full test would choose.
//!
//! The hosts whose power would rise least are the nearly full ones, so most of those that come into
//! question are flagged in the end. Finding that out one by one would take most of a large run.

use super::detector::{Overload, Spread};
use super::network::{each, sort};
use crate::cloud::inventory::HostKind;
use crate::cloud::{TOLERANCE, WINDOW};

/// How many hosts have their spreads worked out side by side.
pub(super) const LANES: usize = 16;
/// A history is rounded to so many parts of the greatest capacity, which leaves room for twice that.
const PARTS: f64 = 16_384.0;
/// That moves a spread by at most two parts. The third is for the rounding of doubles.
const ROUNDING: f64 = 3.0;

/// A history of demand in whole parts. A clamped sum of two has no more spread than the true one.
pub(super) type Coarse = [i16; WINDOW];

/// What a host can still take, and what that costs at least.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Margins {
    demand: f64,
    forecast: f64,
    /// Its power rises by `jump`, by `slope` for the first `reach` of demand, and then by at least
    /// `later_slope`.
    jump: f64,
    slope: f64,
    reach: f64,
    later_slope: f64,
}

impl Margins {
    /// Those of a host that draws `watts` with that `demand`, and has that `history`.
    pub(super) fn new(
        kind: &HostKind,
        overload: &Overload,
        (demand, watts): (f64, f64),
        history: &[f64; WINDOW],
    ) -> Self {
        let curve = kind.power.as_ref().map_or(&[0.0; 2][..], |curve| &curve.watts);
        let width = kind.rate / (curve.len() - 1) as f64;
        let step = ((demand / width) as usize).min(curve.len() - 2);
        let slope = |pair: &[f64]| (pair[1] - pair[0]) / width;
        let later = curve[step + 1..].windows(2).map(slope).reduce(f64::min);
        let rounding = 1e-12 * curve.iter().copied().fold(0.0, f64::max);
        Self {
            demand: kind.rate * (overload.ceiling() + TOLERANCE) - demand,
            forecast: overload.forecast_limit(kind.rate) - overload.forecast(history),
            jump: kind.watts(demand) - watts - rounding,
            slope: slope(&curve[step..]),
            reach: (step + 1) as f64 * width - demand,
            later_slope: later.unwrap_or(0.0),
        }
    }

    /// Whether the host may take a `demand` with that `forecast` for less than `rise` watts.
    #[inline]
    pub(super) fn allow(&self, demand: f64, forecast: f64, rise: f64) -> bool {
        let near = if demand < self.reach { demand } else { self.reach };
        let least = self.jump + self.slope * near + self.later_slope * (demand - near);
        (demand <= self.demand) & (forecast <= self.forecast) & (least < rise)
    }
}

/// Estimates the spreads of histories, from below.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gauge {
    /// The flop per second of a part.
    part: f64,
    spread: Spread,
    length: usize,
}

impl Gauge {
    /// One for hosts of these kinds, if the detector looks at a spread.
    pub(super) fn new(kinds: &[HostKind], overload: &Overload) -> Option<Self> {
        let part = kinds.iter().map(|kind| kind.rate).fold(0.0, f64::max) / PARTS;
        Some(Self { part, spread: overload.spread()?, length: overload.length() })
    }

    pub(super) fn coarse(&self, history: &[f64; WINDOW]) -> Coarse {
        let per_part = self.part.recip();
        history.map(|demand| (demand * per_part + 0.5) as i16)
    }

    /// For each of at most [`LANES`] hosts, the least spread that it can have with a VM's history.
    pub(super) fn least_spreads<'a>(
        &self,
        hosts: impl Iterator<Item = &'a Coarse>,
        own: &Coarse,
    ) -> [f64; LANES] {
        let mut rows = [[0; LANES]; WINDOW];
        for (lane, history) in (0..LANES).zip(hosts) {
            rows.iter_mut().zip(history).for_each(|(row, &value)| row[lane] = value);
        }
        for (at, (row, &own)) in rows.iter_mut().zip(own).enumerate() {
            *row = if at < self.length {
                row.map(|it| it.saturating_add(own))
            } else {
                [i16::MAX; LANES]
            };
        }
        sort(&mut rows, i16::min, i16::max);
        let rows = &rows[..self.length];
        let (parts, rounding) = match self.spread {
            Spread::InterquartileRange => {
                let [low, high] = Spread::quartiles(self.length).map(|rank| rows[rank]);
                (each(high, low, i16::wrapping_sub), ROUNDING)
            }
            // The median is itself off by half a part, and so is the mean of two deviations.
            Spread::MedianDeviation => (median_deviations(rows), ROUNDING + 1.0),
        };
        parts.map(|parts| (f64::from(parts) - rounding).max(0.0) * self.part)
    }
}

type Row = [i16; LANES];

/// The k values that are nearest to the median follow each other in the sorted `rows`.
fn median_deviations(rows: &[Row]) -> Row {
    let mean = |a, b| each(a, b, |low: i16, high| low.wrapping_add(high.wrapping_sub(low) >> 1));
    let middle = mean(rows[(rows.len() - 1) / 2], rows[rows.len() / 2]);
    let deviation = |rank: usize| {
        rows.iter().zip(&rows[rank..]).fold([i16::MAX; LANES], |least, (&first, &last)| {
            let (below, above) =
                (each(middle, first, i16::wrapping_sub), each(last, middle, i16::wrapping_sub));
            each(least, each(below, above, i16::max), i16::min)
        })
    };
    mean(deviation((rows.len() - 1) / 2), deviation(rows.len() / 2))
}
