//! What a reader of a fit must be told.

use std::fmt;

use libm::sqrt;
use makespan_stats::LawKind;

use crate::{ModelKind, SizeFit};

/// With fewer times the 99th percentile is little more than the longest of them.
const ENOUGH_TIMES: usize = 100;

/// A reason to doubt the fit of one size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Warning {
    /// There are only this many times.
    FewTimes(usize),
    /// Many times are equal.
    CoarseClock {
        /// The least step between times, in seconds.
        tick: f64,
        /// The largest share of equal times.
        tied: f64,
    },
    /// The best law has no mean.
    InfiniteMean,
    /// The best law has a mean, but no variance.
    InfiniteVariance,
    /// Some messages took over ten times the median.
    Stalls {
        /// How many.
        count: usize,
        /// Their share of the time of all messages.
        share_of_time: f64,
    },
    /// The best law does not describe the times.
    LawFails {
        /// The best law.
        law: LawKind,
        /// Its mean over the observed one.
        mean_ratio: f64,
        /// Its 99th percentile over the observed one.
        p99_ratio: f64,
        /// Its Kolmogorov-Smirnov distance.
        ks: f64,
    },
    /// Each time has this rank correlation with the next.
    Correlated(f64),
}

pub(crate) fn warnings(fit: &SizeFit) -> Vec<Warning> {
    let (seen, best) = (&fit.observed, &fit.laws.best);
    let (n, tied) = (seen.n as f64, 2.0 * seen.ks_floor);
    let heavy =
        if best.law.mean().is_finite() { Warning::InfiniteVariance } else { Warning::InfiniteMean };
    let all = [
        (seen.n < ENOUGH_TIMES).then_some(Warning::FewTimes(seen.n)),
        (tied > 0.05 && tied * n > 4.5).then_some(Warning::CoarseClock { tick: seen.tick, tied }),
        (!best.law.has_finite_variance()).then_some(heavy),
        stalls(fit),
        (fit.recommended().kind != ModelKind::Law).then(|| Warning::LawFails {
            law: best.law.kind(),
            mean_ratio: best.law.mean() / seen.mean,
            p99_ratio: best.law.quantile(0.99) / seen.p99,
            ks: best.ks,
        }),
        (fit.correlation.abs() > (3.0 / sqrt(n)).max(0.3))
            .then_some(Warning::Correlated(fit.correlation)),
    ];
    all.into_iter().flatten().collect()
}

fn stalls(fit: &SizeFit) -> Option<Warning> {
    let stalls = fit.stalls();
    let time: f64 = stalls.iter().map(|tie| tie.time * tie.count as f64).sum();
    let share_of_time = time / (fit.observed.mean * fit.observed.n as f64);
    let count = crate::sample::count(stalls);
    (count > 0).then_some(Warning::Stalls { count, share_of_time })
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::FewTimes(n) => {
                write!(f, "{n} times say little about the tail or the law: time more messages")
            }
            Self::CoarseClock { tick, tied } => write!(
                f,
                "the clock is coarse: {:.0}% of the times are equal, and the least step is \
                 {tick:.2e} s, which biases the parameters",
                100.0 * tied
            ),
            Self::InfiniteMean => f.write_str(
                "the best law has an infinite mean and variance, so a model caps it at the \
                 longest time seen",
            ),
            Self::InfiniteVariance => f.write_str(
                "the best law has an infinite variance, so a model caps it at the \
                 longest time seen",
            ),
            Self::Stalls { count, share_of_time } => write!(
                f,
                "{count} of the messages took over ten times the median, \
                 and {:.1}% of all the time",
                100.0 * share_of_time
            ),
            Self::LawFails { law, mean_ratio, p99_ratio, ks } => write!(
                f,
                "the best law, {law}, does not hold: it has {mean_ratio:.2} times the observed \
                 mean, {p99_ratio:.2} times the 99th percentile, and a KS distance of {ks:.3}"
            ),
            Self::Correlated(rho) => write!(
                f,
                "consecutive times are correlated ({rho:.2}), which independent draws will lose"
            ),
        }
    }
}
