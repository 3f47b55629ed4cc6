//! What is known of a figure's error: from replications, or from redrawing a game.

use makespan_stats::Sample;

/// The chance of error that intervals and verdicts allow.
const RISK: f64 = 0.05;

/// A figure that chance has a part in.
pub(super) enum Spread {
    /// The mean of replications.
    Mean(Sample),
    /// A value that is worked out from all replications at once.
    Redrawn(f64, Errors),
}

impl Spread {
    /// Its interval, as one of `comparisons` that hold together 95% of the time.
    pub(super) fn interval(&self, comparisons: usize) -> Option<(f64, f64)> {
        match self {
            Self::Mean(sample) => {
                let interval = sample.interval(comparisons);
                Some((interval.low, interval.high))
            }
            Self::Redrawn(value, errors) => {
                errors.margin(comparisons).map(|margin| (value - margin, value + margin))
            }
        }
    }

    /// The p-value of its being 0 in truth, after Bonferroni's correction.
    pub(super) fn p_value(&self, comparisons: usize) -> f64 {
        match self {
            Self::Mean(sample) => sample.p_value(comparisons),
            Self::Redrawn(value, errors) => errors.p_value(*value, comparisons),
        }
    }

    /// Whether its interval leaves out 0.
    pub(super) fn is_clear(&self, comparisons: usize) -> bool {
        match self {
            Self::Mean(sample) => sample.is_clear(comparisons),
            Self::Redrawn(..) => self.p_value(comparisons) < RISK,
        }
    }
}

/// How far a figure moved in each redrawn game. NaN stands for a move of unknown size.
#[derive(Clone, Debug, Default)]
pub(crate) struct Errors(pub(crate) Vec<f64>);

impl Errors {
    /// How many redrawn games resolve the tails of intervals that hold for all `comparisons`.
    pub(crate) fn needed(comparisons: usize) -> usize {
        (80 * comparisons).max(200)
    }

    /// Those of this figure minus another. A figure without any is exact.
    pub(crate) fn minus(&self, other: &Self) -> Self {
        let at = |errors: &Self, draw: usize| errors.0.get(draw).copied().unwrap_or(0.0);
        let draws = 0..self.0.len().max(other.0.len());
        Self(draws.map(|draw| at(self, draw) - at(other, draw)).collect())
    }

    /// Half the width of an interval, as one of `comparisons` that hold together 95% of the time.
    ///
    /// It is that of the longer tail. A figure that can jump may already have jumped away from the
    /// truth, so a long tail does not tell on which side the truth lies.
    pub(crate) fn margin(&self, comparisons: usize) -> Option<f64> {
        let outside = ((self.0.len() + 1) as f64 * RISK / 2.0 / comparisons as f64) as usize;
        let reach = |sign: f64| {
            let mut tail: Vec<f64> = self.towards(sign).collect();
            tail.sort_by(|a, b| b.total_cmp(a));
            tail.get(outside.checked_sub(1)?).copied()
        };
        Some(reach(1.0)?.max(reach(-1.0)?).max(0.0)).filter(|margin| margin.is_finite())
    }

    /// The p-value of a figure of `value` that is truly 0, after Bonferroni's correction.
    pub(crate) fn p_value(&self, value: f64, comparisons: usize) -> f64 {
        let as_far = |sign: f64| self.towards(sign).filter(|&error| error >= value.abs()).count();
        let share = (as_far(1.0).max(as_far(-1.0)) + 1) as f64 / (self.0.len() + 1) as f64;
        (2.0 * share * comparisons as f64).min(1.0)
    }

    fn towards(&self, sign: f64) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |error| if error.is_nan() { f64::INFINITY } else { sign * error })
    }
}
