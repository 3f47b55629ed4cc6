//! How well each of the six laws fits, and which is best.

use libm::exp;
use makespan_stats::{LawKind, ModelError, TimeLaw};
use rayon::prelude::*;

use crate::Observed;
use crate::likelihood::Likelihood;
use crate::sample::{Sample, Tie};

/// Laws this close in AIC are as good as each other.
const AIC_TIE: f64 = 2.0;

/// Sums are taken over fixed chunks, so that they round alike on any number of threads.
const CHUNK: usize = 8192;

/// The most likely law of one kind, and how well it fits. Its parameters come from the same
/// times, so tables of p-values do not apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LawFit {
    /// The law.
    pub law: TimeLaw,
    /// The log-likelihood, with densities per second.
    pub loglik: f64,
    /// Akaike's criterion; lower is better.
    pub aic: f64,
    /// The Kolmogorov-Smirnov distance; lower is better.
    pub ks: f64,
    /// The Anderson-Darling statistic; lower is better.
    pub ad: f64,
}

/// The six laws, fitted to the same times.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// In the order of [`LawKind::ALL`].
    pub laws: Vec<LawFit>,
    /// The simplest law within 2 of the lowest AIC.
    pub best: LawFit,
}

impl Ranking {
    pub(crate) fn new(sample: &Sample, observed: &Observed) -> Result<Self, ModelError> {
        let likelihood = Likelihood::new(sample, observed);
        let fit = |kind| Ok(LawFit::new(likelihood.maximise(kind)?, sample));
        let laws: Vec<Result<_, ModelError>> = LawKind::ALL.into_par_iter().map(fit).collect();
        let laws = laws.into_iter().collect::<Result<Vec<_>, _>>()?;
        let lowest = laws.iter().map(|fit| fit.aic).fold(f64::INFINITY, f64::min);
        let best = *laws.iter().find(|fit| fit.aic <= lowest + AIC_TIE).unwrap_or(&laws[0]);
        Ok(Self { laws, best })
    }

    /// The laws from best to worst by a statistic, such as `|fit| fit.ad`.
    pub fn by(&self, statistic: impl Fn(&LawFit) -> f64) -> Vec<LawFit> {
        let mut laws = self.laws.clone();
        laws.sort_by(|a, b| statistic(a).total_cmp(&statistic(b)));
        laws
    }
}

impl LawFit {
    fn new(law: TimeLaw, sample: &Sample) -> Self {
        let n = sample.len() as f64;
        let of_chunk = |ties: &[Tie]| {
            ties.iter().map(|tie| Misfit::at(tie, &law, n)).fold(Misfit::default(), Misfit::and)
        };
        let chunks: Vec<_> = sample.ties().par_chunks(CHUNK).map(of_chunk).collect();
        let Misfit { loglik, ks, ad } = chunks.into_iter().fold(Misfit::default(), Misfit::and);
        let parameters = if law.shape().is_some() { 3.0 } else { 2.0 };
        Self { law, loglik, aic: 2.0 * (parameters - loglik), ks, ad }
    }
}

/// What some of the times add to each statistic.
#[derive(Clone, Copy, Default)]
struct Misfit {
    loglik: f64,
    ks: f64,
    ad: f64,
}

impl Misfit {
    fn at(tie: &Tie, law: &TimeLaw, n: f64) -> Self {
        let tails = law.log_tails(tie.time);
        let (start, end, count) = (tie.before as f64 / n, tie.end() as f64 / n, tie.count as f64);
        let cdf = exp(tails.below);
        // The weights (2i - 1) / n of the tied ranks have the mean `start + end`.
        let weighted = (start + end) * tails.below + (2.0 - start - end) * tails.above;
        Self {
            loglik: count * law.log_density(tie.time),
            ks: (end - cdf).max(cdf - start),
            ad: -count * (1.0 + weighted),
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            loglik: self.loglik + other.loglik,
            ks: self.ks.max(other.ks),
            ad: self.ad + other.ad,
        }
    }
}
