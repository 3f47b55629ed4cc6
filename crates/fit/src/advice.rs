//! The distributions that a simulation could draw from, each checked against the times.

use std::fmt;

use libm::sqrt;
use makespan_stats::{CappedLaw, Distribution, Empirical, ModelError, Stalled, TimeLaw};

use crate::sample::{Sample, Tie, count, groups, mean};
use crate::{Body, Observed};

// The errors within which a distribution holds.
const MEAN_ERROR: f64 = 0.05;
const P99_ERROR: f64 = 0.10;
const KS_ERROR: f64 = 0.05;

/// Up to so many different times are kept as they are; more are grouped.
const MOST_LISTED: usize = 500;

/// The kinds of distribution offered for a size, the simplest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelKind {
    /// The best law, capped at the longest time seen if its variance is infinite.
    Law,
    /// The best law of the body, and the stalls as they were seen.
    Stalls,
    /// The times as they were seen.
    Empirical,
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Law => "law",
            Self::Stalls => "stalls",
            Self::Empirical => "empirical",
        })
    }
}

/// A distribution, and how it compares with the times that it was made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// Which kind it is.
    pub kind: ModelKind,
    /// The distribution.
    pub distribution: Distribution,
    /// Its mean.
    pub mean: f64,
    /// Its 99th percentile.
    pub p99: f64,
    /// Its Kolmogorov-Smirnov distance from the times; on a large sample, to within 0.003.
    pub ks: f64,
    /// Whether the mean is within 5%, and the 99th percentile within 10% and the KS distance within
    /// 0.05 of its floor, or else these two within what chance explains.
    pub holds: bool,
}

/// The distributions on offer, the simplest first. The last is the empirical one.
pub(crate) fn candidates(
    sample: &Sample,
    observed: &Observed,
    best: TimeLaw,
    body: Option<&Body>,
) -> Result<Vec<Candidate>, ModelError> {
    let cap = (!best.has_finite_variance()).then_some(observed.max);
    // A law so wild that it cannot be drawn from is simply not offered.
    let law = CappedLaw::new(best, cap).ok().map(Distribution::Law);
    let stalled = body.and_then(|body| stalled(sample, body).ok()).map(Distribution::Stalled);
    let listed = Distribution::Empirical(empirical(sample.ties())?);
    let offers =
        [(ModelKind::Law, law), (ModelKind::Stalls, stalled), (ModelKind::Empirical, Some(listed))];
    let check =
        |(kind, offer): (_, Option<_>)| Some(Candidate::new(kind, offer?, sample, observed));
    Ok(offers.into_iter().filter_map(check).collect())
}

fn stalled(sample: &Sample, body: &Body) -> Result<Stalled, ModelError> {
    let stalls = sample.above(body.cutoff);
    let law = CappedLaw::new(body.laws.best.law, Some(body.cutoff))?;
    Stalled::new(law, count(stalls) as f64 / sample.len() as f64, empirical(stalls)?)
}

/// A group stands as its mean, which keeps the mean of the whole.
fn empirical(ties: &[Tie]) -> Result<Empirical, ModelError> {
    let (times, counts): (Vec<_>, Vec<_>) = groups(ties, |_, _| ties.len() > MOST_LISTED)
        .map(|group| (mean(group), count(group) as u64))
        .unzip();
    Empirical::new(times, &counts)
}

impl Candidate {
    fn new(kind: ModelKind, distribution: Distribution, sample: &Sample, seen: &Observed) -> Self {
        let (mean, p99) = (distribution.mean(), distribution.quantile(0.99));
        let ks = distance(&distribution, sample);
        let n = seen.n as f64;
        let within = |value: f64, wanted: f64, error| (value / wanted - 1.0).abs() <= error;
        // Three standard deviations of a count, and the critical distance at 1%.
        let surplus = count(sample.above(p99)) as f64 - n * (1.0 - distribution.cdf(p99));
        let tail_is_chance = surplus.abs() <= 3.0 * sqrt(n * 0.01 * 0.99);
        let holds = within(mean, seen.mean, MEAN_ERROR)
            && (within(p99, seen.p99, P99_ERROR) || tail_is_chance)
            && ks <= (seen.ks_floor + KS_ERROR).max(1.63 / sqrt(n));
        Self { kind, distribution, mean, p99, ks, holds }
    }
}

fn distance(distribution: &Distribution, sample: &Sample) -> f64 {
    let n = sample.len() as f64;
    let error = |time, rank: usize| (distribution.cdf(time) - rank as f64 / n).abs();
    let ends = groups(sample.ties(), |_, _| true).flat_map(|group| [group.first(), group.last()]);
    // Just below a time as well, since both distribution functions may jump there.
    let errors = ends
        .flatten()
        .map(|tie| error(tie.time.next_down(), tie.before).max(error(tie.time, tie.end())));
    errors.fold(0.0, f64::max)
}
