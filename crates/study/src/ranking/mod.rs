//! From the samples of a study's variants to intervals, differences and ranks.

mod bound;
mod json;
mod order;
mod spread;
#[cfg(test)]
mod tests;

use makespan_stats::Sample;

use crate::Metric;
use crate::trials::Outcome;
pub use bound::BoundKind;
pub use json::MeanAndEnds;
pub(crate) use json::{RankingJson, VariantJson};
pub(crate) use spread::Errors;
use spread::Spread;

/// Values tie if they differ by no more than this share of their size.
const TIE: f64 = 1e-9;

/// A mean, with its 95% interval if there were replications.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The ends of the interval.
    pub interval: Option<(f64, f64)>,
}

/// How one variant compares with another in a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is better by more than chance.
    Better,
    /// It is worse by more than chance.
    Worse,
    /// They differ in no replication by more than rounding.
    Tie,
    /// Chance could explain the difference.
    Unclear,
    /// The figures differ, but one is only a bound, so the true values may lie either way.
    Unproven,
}

impl Verdict {
    /// Whether one is better than the other.
    pub fn is_clear(self) -> bool {
        matches!(self, Self::Better | Self::Worse)
    }
}

/// One variant's value of a metric minus another's, replication by replication.
#[derive(Clone, Copy, Debug)]
pub struct Contrast {
    /// The difference. The intervals of all pairs of variants hold together 95% of the time.
    pub difference: Estimate,
    /// The p-value after Bonferroni's correction for the number of pairs.
    pub p_value: Option<f64>,
    /// What that says of the first variant.
    pub verdict: Verdict,
}

/// What was measured of one variant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Samples {
    /// For each metric, its value in each replication; none at all if it is undefined in any.
    pub(crate) values: Vec<Vec<f64>>,
    /// Whether another seed could give other values. If not, one value stands for all seeds.
    pub(crate) random: bool,
    /// For each metric, its errors if its one value comes from a whole random game; else none.
    pub(crate) errors: Vec<Errors>,
    /// For each metric, how its true value stands to these; none if all are exact.
    pub(crate) bounds: Vec<BoundKind>,
}

impl Samples {
    /// `read` gives a run's value of the metric with an index below `metrics`.
    pub(crate) fn of_runs<T: Outcome>(
        runs: &[&T],
        metrics: usize,
        read: impl Fn(&T, usize) -> Option<f64>,
    ) -> Self {
        let column = |metric: usize| {
            let values: Option<Vec<f64>> = runs.iter().map(|run| read(run, metric)).collect();
            values.unwrap_or_default()
        };
        let random = runs.iter().any(|run| run.used_chance());
        Self { values: (0..metrics).map(column).collect(), random, ..Self::default() }
    }
}

/// Variants, such as policies or the points of a sweep, that met the same random draws.
///
/// Its methods take variants and metrics by their indices.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// What was measured.
    pub metrics: Vec<Metric>,
    /// The index of the metric that ranks.
    pub by: usize,
    /// The seed of each replication.
    pub seeds: Vec<u64>,
    /// The variants from first to last.
    pub order: Vec<usize>,
    /// The rank of each variant, from 1. Those that tie share one.
    pub ranks: Vec<usize>,
    samples: Vec<Samples>,
    /// For each variant, one that clearly leaves less work unfinished, if there is any.
    outdone_by: Vec<Option<usize>>,
}

impl Ranking {
    /// Ranks by one of the `metrics`.
    pub(crate) fn new(
        metrics: Vec<Metric>,
        by: Metric,
        seeds: Vec<u64>,
        mut samples: Vec<Samples>,
    ) -> Self {
        for values in samples.iter_mut().flat_map(|samples| &mut samples.values) {
            if let [only] = values[..] {
                values.resize(seeds.len(), only);
            }
        }
        let by = metrics.iter().position(|&metric| metric == by).expect("`by` is of `metrics`");
        let (order, ranks, outdone_by) = Default::default();
        let mut ranking = Self { metrics, by, seeds, order, ranks, samples, outdone_by };
        (ranking.order, ranking.ranks) = ranking.ranked_by(by);
        ranking.outdone_by = ranking.find_outdone();
        ranking
    }

    /// Whether another seed could give other results.
    pub fn is_random(&self) -> bool {
        self.samples.iter().any(|samples| samples.random)
    }

    /// The index of a metric, if it was measured.
    pub fn index_of(&self, metric: Metric) -> Option<usize> {
        self.index_of_key(metric.key)
    }

    /// The index of the metric with this key, if it was measured.
    pub fn index_of_key(&self, key: &str) -> Option<usize> {
        self.metrics.iter().position(|metric| metric.key == key)
    }

    /// A variant's mean of a metric, if that is defined in every replication.
    pub fn mean(&self, variant: usize, metric: usize) -> Option<f64> {
        Some(mean(self.values(variant, metric))).filter(|mean| !mean.is_nan())
    }

    /// How the true value stands to that mean.
    pub fn bound(&self, variant: usize, metric: usize) -> BoundKind {
        self.samples[variant].bounds.get(metric).copied().unwrap_or_default()
    }

    /// A variant's mean of a metric, with its interval.
    pub fn estimate(&self, variant: usize, metric: usize) -> Option<Estimate> {
        let mean = self.mean(variant, metric)?;
        let spread = match self.samples[variant].errors.get(metric) {
            Some(errors) => Some(Spread::Redrawn(mean, errors.clone())),
            None => {
                let sample = Sample::of(self.values(variant, metric));
                self.suited(sample, metric, self.samples[variant].random)
            }
        };
        // No metric is ever negative.
        let ends = |(low, high): (f64, f64)| (low.max(0.0), high);
        Some(Estimate { mean, interval: spread.and_then(|spread| spread.interval(1)).map(ends) })
    }

    /// How `first` differs from `second` in a metric, if both have a finite value.
    pub fn contrast(&self, first: usize, second: usize, metric: usize) -> Option<Contrast> {
        let verdict = self.verdict(first, second, metric)?;
        // Rounding errors that all lean one way must not pass for a difference.
        let second = if verdict == Verdict::Tie { first } else { second };
        let spread = self.differences(first, second, metric);
        Some(Contrast {
            difference: Estimate {
                mean: self.mean(first, metric)? - self.mean(second, metric)?,
                interval: spread.as_ref().and_then(|spread| spread.interval(self.pairs())),
            },
            p_value: spread.map(|spread| spread.p_value(self.pairs())),
            verdict,
        })
    }

    /// How `first` compares with `second` in a metric, if both have a finite value.
    pub fn verdict(&self, first: usize, second: usize, metric: usize) -> Option<Verdict> {
        let gap = self.mean(first, metric)? - self.mean(second, metric)?;
        if !gap.is_finite() {
            return None;
        }
        let rounding = self.rounding(first, second, metric);
        let mut pairs = self.values(first, metric).iter().zip(self.values(second, metric));
        let errors = self.errors_between(first, second, metric).unwrap_or_default();
        if pairs.all(|(a, b)| (a - b).abs() <= rounding)
            && errors.0.iter().all(|error| error.abs() <= rounding)
        {
            return Some(Verdict::Tie);
        }
        let beyond_chance = !self.either_is_random(first, second)
            || self
                .differences(first, second, metric)
                .is_some_and(|spread| spread.is_clear(self.pairs()));
        let (lower, higher) = if gap < 0.0 { (first, second) } else { (second, first) };
        Some(if gap.abs() <= rounding || !beyond_chance {
            Verdict::Unclear
        } else if !self.bound(lower, metric).stays_below(self.bound(higher, metric)) {
            Verdict::Unproven
        } else if (gap > 0.0) == self.metrics[metric].more_is_better {
            Verdict::Better
        } else {
            Verdict::Worse
        })
    }

    /// A variant that clearly leaves less work unfinished than this one, if there is any.
    pub fn outdone_by(&self, variant: usize) -> Option<usize> {
        self.outdone_by[variant]
    }

    /// The first variant, and all that tie with it or are not clearly behind it, in their order.
    /// There are none if the first has no finite value.
    pub fn best(&self) -> Vec<usize> {
        let is_level = |&variant: &usize| {
            let verdict = self.verdict(variant, self.order[0], self.by);
            self.outdone_by(variant).is_none() && verdict.is_some_and(|it| !it.is_clear())
        };
        self.order.iter().copied().filter(is_level).collect()
    }

    /// Each pair of variants, with the one that ranks higher first.
    pub fn pairs_in_order(&self) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        for (place, &first) in self.order.iter().enumerate() {
            pairs.extend(self.order[place + 1..].iter().map(|&second| (first, second)));
        }
        pairs
    }

    /// Whether some variants left more tasks unfinished than others in any replication.
    pub(crate) fn work_differs(&self) -> bool {
        let Some(metric) = self.index_of(Metric::UNFINISHED) else { return false };
        self.order.iter().any(|&variant| self.values(variant, metric) != self.values(0, metric))
    }

    fn values(&self, variant: usize, metric: usize) -> &[f64] {
        &self.samples[variant].values[metric]
    }

    /// A variant's mean number of unfinished tasks, or 0 if they were not counted.
    pub(crate) fn unfinished(&self, variant: usize) -> f64 {
        let metric = self.index_of(Metric::UNFINISHED);
        metric.and_then(|metric| self.mean(variant, metric)).unwrap_or(0.0)
    }

    fn pairs(&self) -> usize {
        self.samples.len() * self.samples.len().saturating_sub(1) / 2
    }

    fn either_is_random(&self, first: usize, second: usize) -> bool {
        self.samples[first].random || self.samples[second].random
    }

    fn differences(&self, first: usize, second: usize, metric: usize) -> Option<Spread> {
        if let Some(errors) = self.errors_between(first, second, metric) {
            let gap = self.mean(first, metric)? - self.mean(second, metric)?;
            return Some(Spread::Redrawn(gap, errors));
        }
        let sample =
            Sample::of_differences(self.values(first, metric), self.values(second, metric));
        self.suited(sample, metric, self.either_is_random(first, second))
    }

    /// The errors of the difference between two variants, if either was redrawn.
    fn errors_between(&self, first: usize, second: usize, metric: usize) -> Option<Errors> {
        let errors = [first, second].map(|variant| self.samples[variant].errors.get(metric));
        let exact = Errors::default();
        let [first, second] = errors.map(|errors| errors.unwrap_or(&exact));
        errors.iter().any(Option::is_some).then(|| first.minus(second))
    }

    /// Where chance plays a part, the loss of a task may be too rare to show in any replication.
    fn suited(&self, sample: Option<Sample>, metric: usize, random: bool) -> Option<Spread> {
        let counts_events = random && self.metrics[metric] == Metric::UNFINISHED;
        let suited = |sample: Sample| if counts_events { sample.counting_events() } else { sample };
        sample.map(suited).map(Spread::Mean)
    }

    /// The largest difference between two variants that is still a tie.
    fn rounding(&self, first: usize, second: usize, metric: usize) -> f64 {
        // A wait of 0 can come out as the rounding error of the times around it.
        let response =
            self.index_of(Metric::MEAN_RESPONSE).filter(|_| self.metrics[metric].is_wait);
        let metrics = [metric].into_iter().chain(response);
        let sizes = metrics.flat_map(|metric| [first, second].map(|of| self.mean(of, metric)));
        TIE * sizes.flatten().filter(|size| size.is_finite()).fold(0.0, f64::max)
    }
}

/// Equal values have exactly their own mean, and no values have NaN.
pub(crate) fn mean(values: &[f64]) -> f64 {
    match values {
        [first, rest @ ..] if rest.iter().all(|value| value == first) => *first,
        _ => values.iter().sum::<f64>() / values.len() as f64,
    }
}
