//! The numbers behind plots of one size, each of a few hundred points however large the sample.

use libm::{exp, sqrt};
use makespan_stats::TimeLaw;

use crate::Observed;
use crate::sample::{Sample, count};

const MOST_BINS: f64 = 60.0;
const CURVE_POINTS: u32 = 240;

/// The data of histograms, Q-Q plots and tails. Points are `(x, y)`.
///
/// A `quantile` is that of a law or of a distribution, as in `|p| law.quantile(p)`.
#[derive(Clone, Debug)]
pub struct Plots<'a> {
    sample: &'a Sample,
    /// The histogram, which ends near the 99th percentile or where stalls begin.
    pub histogram: Histogram,
}

/// Bins of equal width.
#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// The edges in seconds, one more than the bins. A bin holds its upper edge.
    pub edges: Vec<f64>,
    /// Each bin's share of all the times, per second of its width.
    pub densities: Vec<f64>,
    /// The number of times past the last edge.
    pub beyond: usize,
}

impl<'a> Plots<'a> {
    pub(crate) fn new(sample: &'a Sample, seen: &Observed, end: f64) -> Self {
        let n = seen.n as f64;
        // Whole ticks to a bin, and edges between ticks, or a coarse clock would draw a comb.
        let tick = seen.tick.max(1e-12 * end);
        let start = seen.min - tick / 2.0;
        let width = ((end - start) / sqrt(n).min(MOST_BINS) / tick).ceil().max(1.0) * tick;
        let bins = ((end - start) / width) as u32 + 1;
        let edges: Vec<_> = (0..=bins).map(|bin| start + f64::from(bin) * width).collect();
        let above: Vec<_> = edges.iter().map(|&edge| count(sample.above(edge))).collect();
        let densities =
            above.windows(2).map(|pair| (pair[0] - pair[1]) as f64 / n / width).collect();
        let beyond = above.last().copied().unwrap_or(0);
        Self { sample, histogram: Histogram { edges, densities, beyond } }
    }

    /// Seconds and the density of `law`, across the histogram.
    pub fn density(&self, law: &TimeLaw) -> Vec<(f64, f64)> {
        let edges = &self.histogram.edges;
        let (start, end) = (edges[0], edges[edges.len() - 1]);
        let step = (end - start) / f64::from(CURVE_POINTS);
        // Midpoints avoid the location, where a density may be infinite.
        let times = (0..CURVE_POINTS).map(|point| start + (f64::from(point) + 0.5) * step);
        times.map(|time| (time, exp(law.log_density(time)))).collect()
    }

    /// Fitted and observed seconds at the same probabilities.
    pub fn qq(&self, quantile: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
        self.ranks().map(|(rank, p)| (quantile(p), self.sample.at_rank(rank))).collect()
    }

    /// Seconds, and the share of messages that took longer.
    pub fn observed_tail(&self) -> Vec<(f64, f64)> {
        self.ranks().map(|(rank, p)| (self.sample.at_rank(rank), 1.0 - p)).collect()
    }

    /// Seconds, and the fitted probability of taking longer.
    pub fn tail(&self, quantile: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
        self.ranks().map(|(_, p)| (quantile(p), 1.0 - p)).collect()
    }

    /// Ranks, ever closer towards the last, each with Hazen's plotting position.
    fn ranks(&self) -> impl Iterator<Item = (usize, f64)> {
        let n = self.sample.len();
        let next = move |&rank: &usize| {
            Some(rank + (n / 100).min((n - rank) / 10).max(1)).filter(|&next| next < n)
        };
        let ranks = std::iter::successors(Some(0), next);
        ranks.map(move |rank| (rank, (rank as f64 + 0.5) / n as f64))
    }
}
