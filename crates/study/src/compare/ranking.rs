//! From samples to intervals, differences and ranks.

use makespan_game::TOLERANCE;
use makespan_stats::{mean_interval, paired_difference};
use ordered_float::OrderedFloat;

use super::Metric;
use crate::Game;

/// A mean, with its 95% interval if there were replications.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The ends of the interval.
    pub interval: Option<(f64, f64)>,
}

/// How one policy did.
#[derive(Clone, Debug)]
pub struct Standing {
    /// Its name.
    pub policy: String,
    /// For each metric, its value in each replication; none at all where it is undefined.
    pub(super) samples: Vec<Vec<f64>>,
    /// The quantiles of its waits, averaged over the replications.
    pub waits: Vec<f64>,
    /// The users' game under it, if that was solved.
    pub game: Option<Game>,
}

impl Standing {
    /// Its value of the metric with this index, if that is defined.
    pub fn estimate(&self, metric: usize) -> Option<Estimate> {
        let samples = &self.samples[metric];
        match mean_interval(samples) {
            Some(interval) => Some(Estimate {
                mean: interval.mean,
                interval: Some((interval.low, interval.high)),
            }),
            None => Some(Estimate { mean: mean(samples), interval: None })
                .filter(|estimate| !estimate.mean.is_nan()),
        }
    }
}

fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

/// One policy's value of a metric minus another's, replication by replication.
#[derive(Clone, Copy, Debug)]
pub struct Contrast {
    /// The difference. The intervals of all pairs of policies hold together 95% of the time.
    pub difference: Estimate,
    /// The p-value after Bonferroni's correction for the number of pairs.
    pub p_value: Option<f64>,
    /// Whether it is more than chance or rounding.
    pub clear: bool,
}

/// Several policies on the same scenario.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What was measured.
    pub metrics: Vec<Metric>,
    /// The index of the metric that ranks the policies.
    pub by: usize,
    /// The policies, in the order in which they were asked for.
    pub standings: Vec<Standing>,
    /// How many seeds each policy ran with.
    pub replications: u32,
    /// Whether another seed could give other results.
    pub random: bool,
}

impl Comparison {
    /// The indices of the standings from best to worst by a metric. Less unfinished work goes
    /// first.
    pub fn ranking(&self, metric: usize) -> Vec<usize> {
        let value = |standing: &Standing, metric: usize| {
            let sign = if self.metrics[metric].more_is_better { -1.0 } else { 1.0 };
            OrderedFloat(
                standing.estimate(metric).map_or(f64::NAN, |estimate| sign * estimate.mean),
            )
        };
        let mut order: Vec<usize> = (0..self.standings.len()).collect();
        order.sort_by_key(|&index| {
            let standing = &self.standings[index];
            (
                self.unfinished().map(|unfinished| value(standing, unfinished)),
                value(standing, metric),
            )
        });
        order
    }

    /// The index of the metric that counts unfinished work.
    pub fn unfinished(&self) -> Option<usize> {
        self.metrics.iter().position(|&metric| metric == Metric::UNFINISHED)
    }

    /// How the standing `first` differs from `second` in a metric, if both have a finite value.
    pub fn contrast(&self, first: usize, second: usize, metric: usize) -> Option<Contrast> {
        let [first, second] = [first, second].map(|index| &self.standings[index].samples[metric]);
        let gap = Some(mean(first) - mean(second)).filter(|gap| gap.is_finite())?;
        let beyond_rounding = gap.abs() > TOLERANCE * mean(first).abs().max(mean(second).abs());
        let pairs = self.standings.len() * (self.standings.len() - 1) / 2;
        let paired = paired_difference(first, second, pairs);
        Some(Contrast {
            difference: Estimate {
                mean: gap,
                interval: paired.map(|paired| (paired.interval.low, paired.interval.high)),
            },
            p_value: paired.map(|paired| paired.corrected_p_value),
            clear: beyond_rounding && paired.map_or(!self.random, |paired| paired.is_clear()),
        })
    }
}
