//! Maximum-likelihood laws.
//!
//! Given a location, the best shape and scale follow from a few sums. So only the location is
//! searched for, as the logarithm of its distance below the least time, which works at any scale.

mod peak;
mod profile;
mod summary;

use libm::{exp, log};
use makespan_stats::{LawError, LawKind, TimeLaw};

use self::peak::highest;
use self::profile::{Estimate, Shifted};
use self::summary::{Node, summarise};
use crate::Observed;
use crate::sample::Sample;

/// The locations tried before the best of them is refined.
const GRID: u32 = 24;

pub(crate) struct Likelihood {
    nodes: Vec<Node>,
    min: f64,
    /// The least distance of the location below `min`. Closer still, likelihoods grow without
    /// bound.
    gap: f64,
}

impl Likelihood {
    pub(crate) fn new(sample: &Sample, observed: &Observed) -> Self {
        let min = observed.min;
        let gap = (observed.tick / 2.0).max(1e-9 * min).min(min);
        Self { nodes: summarise(sample, min, gap), min, gap }
    }

    /// The most likely law of this kind whose location is from 0 to `min - gap`.
    pub(crate) fn maximise(&self, kind: LawKind) -> Result<TimeLaw, LawError> {
        let best = match kind {
            LawKind::Exponential => Shifted::new(&self.nodes, self.gap).gamma_of_shape(1.0),
            LawKind::Lognormal => self.locate(Shifted::lognormal),
            LawKind::Erlang => self.erlang(),
            LawKind::Gamma => self.locate(Shifted::gamma),
            LawKind::Pearson5 => self.locate(Shifted::pearson5),
            LawKind::Weibull => self.locate(Shifted::weibull),
        };
        TimeLaw::new(kind, best.shape, self.min - best.distance, best.scale)
    }

    fn erlang(&self) -> Estimate {
        let free = self.locate(Shifted::gamma).shape;
        let of_shape = |shape: f64| self.locate(|times| times.gamma_of_shape(shape.max(1.0)));
        of_shape(free.floor()).or_better(of_shape(free.ceil()))
    }

    fn locate(&self, profile: impl Fn(&Shifted) -> Estimate) -> Estimate {
        let at = |distance| profile(&Shifted::new(&self.nodes, distance));
        let span = log(self.min / self.gap);
        let at_step = |step: f64| at((self.gap * exp(span * step / f64::from(GRID))).min(self.min));
        let scores = (0..=GRID).map(|step| (f64::from(step), at_step(step.into()).score));
        let centre = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(step, _)| step);
        let (low, high) = ((centre - 1.0).max(0.0), (centre + 1.0).min(GRID.into()));
        let inside = at_step(highest(low, high, 1e-5, |step| at_step(step).score));
        inside.or_better(at(self.gap)).or_better(at(self.min))
    }
}
