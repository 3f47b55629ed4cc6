//! The distribution of times at one size of message.

use libm::exp;

use super::{Empirical, LONGEST_MEAN, ModelError};
use crate::TimeLaw;
use crate::family::require;

/// The distribution of times at one size of message. Its mean is finite.
#[derive(Clone, Debug, PartialEq)]
pub enum Distribution {
    /// One law.
    Law(CappedLaw),
    /// A law for ordinary messages, and rare stalls.
    Stalled(Stalled),
    /// The times as they were seen.
    Empirical(Empirical),
}

impl Distribution {
    /// The mean in seconds.
    pub fn mean(&self) -> f64 {
        match self {
            Self::Law(law) => law.mean,
            Self::Stalled(stalled) => stalled.mix(stalled.body.mean, stalled.stalls.mean()),
            Self::Empirical(times) => times.mean(),
        }
    }

    /// The probability of a time of `x` or less.
    pub fn cdf(&self, x: f64) -> f64 {
        match self {
            Self::Law(law) => law.cdf(x),
            Self::Stalled(stalled) => stalled.mix(stalled.body.cdf(x), stalled.stalls.cdf(x)),
            Self::Empirical(times) => times.cdf(x),
        }
    }

    /// The least time with probability `p` at or below it.
    pub fn quantile(&self, p: f64) -> f64 {
        match self {
            Self::Law(law) => law.quantile(p),
            Self::Stalled(Stalled { body, share, stalls }) => match p - (1.0 - share) {
                excess if excess > 0.0 => stalls.quantile(excess / share),
                _ => body.quantile(p / (1.0 - share)),
            },
            Self::Empirical(times) => times.quantile(p),
        }
    }
}

/// A law without its values above a bound, if it has one.
#[derive(Clone, Debug, PartialEq)]
pub struct CappedLaw {
    law: TimeLaw,
    max: Option<f64>,
    /// The probability that the whole law gives to the values kept.
    kept: f64,
    mean: f64,
}

impl CappedLaw {
    /// `law` up to `max`. A law without a finite mean needs one.
    pub fn new(law: TimeLaw, max: Option<f64>) -> Result<Self, ModelError> {
        let mean = law.law(None, max)?.mean();
        if !(0.0..=LONGEST_MEAN).contains(&mean) {
            return Err(ModelError::Unbounded);
        }
        let kept = max.map_or(1.0, |max| exp(law.log_tails(max).below));
        Ok(Self { law, max, kept, mean })
    }

    /// The whole law.
    pub fn law(&self) -> &TimeLaw {
        &self.law
    }

    /// The longest time.
    pub fn max(&self) -> Option<f64> {
        self.max
    }

    fn cdf(&self, x: f64) -> f64 {
        (exp(self.law.log_tails(x).below) / self.kept).min(1.0)
    }

    fn quantile(&self, p: f64) -> f64 {
        self.law.quantile(p * self.kept).min(self.max.unwrap_or(f64::INFINITY))
    }
}

/// A law for ordinary messages, and stalls drawn as they were seen.
#[derive(Clone, Debug, PartialEq)]
pub struct Stalled {
    body: CappedLaw,
    share: f64,
    stalls: Empirical,
}

impl Stalled {
    /// A `share` of the messages take one of `stalls`, all of which lie above the `body`.
    pub fn new(body: CappedLaw, share: f64, stalls: Empirical) -> Result<Self, ModelError> {
        require("stall_share", share, share > 0.0 && share < 1.0, "between 0 and 1")?;
        if body.max.is_none_or(|max| max > stalls.quantile(0.0)) {
            return Err(ModelError::ShortStall);
        }
        Ok(Self { body, share, stalls })
    }

    /// The law of ordinary messages.
    pub fn body(&self) -> &CappedLaw {
        &self.body
    }

    /// The share of messages that stall.
    pub fn share(&self) -> f64 {
        self.share
    }

    /// The times of messages that stall.
    pub fn stalls(&self) -> &Empirical {
        &self.stalls
    }

    fn mix(&self, of_body: f64, of_stalls: f64) -> f64 {
        (1.0 - self.share) * of_body + self.share * of_stalls
    }
}
