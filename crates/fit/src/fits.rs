//! Everything that is found for each size of message.

use makespan_stats::{MessageModel, ModelError};
use rayon::prelude::*;

use crate::advice::candidates;
use crate::sample::{Sample, Tie};
use crate::warning::warnings;
use crate::{Candidate, ModelKind, Observed, Plots, Ranking, Series, Unfit, Warning};

/// A message that takes over so many times the median has stalled.
const STALL_FACTOR: f64 = 10.0;

/// Why nothing could be fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FitError {
    /// No times were given.
    #[error("there are no times to fit")]
    Empty,
    /// No size has usable times. This is the first.
    #[error("no size can be fitted: at {0} bytes, {1}")]
    Unfit(u64, Unfit),
}

/// The fits of all sizes.
#[derive(Clone, Debug, PartialEq)]
pub struct Fits {
    /// The sizes that were fitted: at least one, in the order given.
    pub sizes: Vec<SizeFit>,
    /// The bytes of the others, each with the reason.
    pub skipped: Vec<(u64, Unfit)>,
}

/// The fits of one size.
#[derive(Clone, Debug, PartialEq)]
pub struct SizeFit {
    /// The size.
    pub bytes: u64,
    /// What was measured.
    pub observed: Observed,
    /// Spearman's correlation of each time with the next.
    pub correlation: f64,
    /// The laws of all the times.
    pub laws: Ranking,
    /// The laws without the stalls, if there are stalls and enough other times.
    pub body: Option<Body>,
    candidates: Vec<Candidate>,
    sample: Sample,
}

/// The messages that did not stall.
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// Ten times the median of all the times.
    pub cutoff: f64,
    /// The number of times up to that.
    pub n: usize,
    /// Their laws.
    pub laws: Ranking,
}

/// Fits every size on the current thread pool. The result does not depend on its threads.
pub fn fit(series: &[Series]) -> Result<Fits, FitError> {
    let results: Vec<_> = series.par_iter().map(SizeFit::new).collect();
    let mut fits = Fits { sizes: Vec::new(), skipped: Vec::new() };
    for (result, series) in results.into_iter().zip(series) {
        match result {
            Ok(size) => fits.sizes.push(size),
            Err(reason) => fits.skipped.push((series.bytes, reason)),
        }
    }
    if !fits.sizes.is_empty() {
        return Ok(fits);
    }
    let first = fits.skipped.into_iter().next();
    Err(first.map_or(FitError::Empty, |(bytes, reason)| FitError::Unfit(bytes, reason)))
}

impl Fits {
    /// The model of the `wanted` kind, or by default of the recommended distributions.
    pub fn model(&self, wanted: Option<ModelKind>) -> Result<MessageModel, ModelError> {
        let chosen = |size: &SizeFit| (size.bytes, size.chosen(wanted).distribution.clone());
        MessageModel::new(self.sizes.iter().map(chosen).collect())
    }
}

impl SizeFit {
    fn new(series: &Series) -> Result<Self, Unfit> {
        let (sample, correlation) = Sample::of(&series.seconds)?;
        let observed = sample.observed();
        let laws = Ranking::new(&sample, &observed)?;
        let body = Body::new(&sample, STALL_FACTOR * observed.median);
        let candidates = candidates(&sample, &observed, laws.best.law, body.as_ref())?;
        Ok(Self { bytes: series.bytes, observed, correlation, laws, body, candidates, sample })
    }

    /// The distributions on offer, the simplest first. The last is the empirical one.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The simplest distribution that holds, or else the empirical one.
    pub fn recommended(&self) -> &Candidate {
        let empirical = &self.candidates[self.candidates.len() - 1];
        self.candidates.iter().find(|offer| offer.holds).unwrap_or(empirical)
    }

    /// The distribution of the `wanted` kind, or by default the recommended one.
    /// A size without stalls gives its law for [`ModelKind::Stalls`].
    pub fn chosen(&self, wanted: Option<ModelKind>) -> &Candidate {
        let Some(kind) = wanted else { return self.recommended() };
        self.candidates.iter().find(|offer| offer.kind == kind).unwrap_or(&self.candidates[0])
    }

    /// The reasons to doubt the laws.
    pub fn warnings(&self) -> Vec<Warning> {
        warnings(self)
    }

    /// The data of histograms, Q-Q plots and tails.
    pub fn plots(&self) -> Plots<'_> {
        let end = self.observed.p99.min(STALL_FACTOR * self.observed.median);
        Plots::new(&self.sample, &self.observed, end)
    }

    pub(crate) fn stalls(&self) -> &[Tie] {
        self.sample.above(STALL_FACTOR * self.observed.median)
    }
}

impl Body {
    fn new(whole: &Sample, cutoff: f64) -> Option<Self> {
        if whole.above(cutoff).is_empty() {
            return None;
        }
        let body = whole.up_to(cutoff).ok()?;
        Some(Self { cutoff, n: body.len(), laws: Ranking::new(&body, &body.observed()).ok()? })
    }
}
