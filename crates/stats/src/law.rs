//! Probability laws of non-negative quantities.

use makespan_kernel::Stream;

use crate::Family;
use crate::family::not_negative;

/// The least share of draws that must fall in range.
const LEAST_MASS: f64 = 1e-3;

/// So many draws all miss a range of `LEAST_MASS` with probability e⁻⁵⁰.
const TRIAL_DRAWS: usize = 50_000;

/// Why parameters describe no usable law.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LawError {
    /// A parameter is out of its range.
    #[error("`{name}` must be {wanted}, but is {value}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// What it is.
        value: f64,
        /// What it must be.
        wanted: &'static str,
    },
    /// Nearly every draw would have to be drawn again.
    #[error(
        "fewer than 1 draw in 1,000 lies between {min} and {max}: \
         widen `min` and `max`, or move the law into that range"
    )]
    OutOfRange {
        /// The least value kept.
        min: f64,
        /// The greatest value kept.
        max: f64,
    },
}

/// A checked law, from which finite values of 0 or more can be drawn quickly.
#[derive(Clone, Debug, PartialEq)]
pub struct Law {
    family: Family,
    loc: f64,
    min: f64,
    max: f64,
}

impl Law {
    /// `family`, with draws below `min` (by default 0) or above `max` drawn again.
    pub fn new(family: Family, min: Option<f64>, max: Option<f64>) -> Result<Self, LawError> {
        Self::shifted(family, 0.0, min, max)
    }

    /// `loc` plus a value of `family` that is not negative. `min` and `max` bound that sum.
    pub fn shifted(
        family: Family,
        loc: f64,
        min: Option<f64>,
        max: Option<f64>,
    ) -> Result<Self, LawError> {
        let (family, loc) = (family.checked()?, not_negative("loc", loc)?);
        let min = not_negative("min", min.unwrap_or(0.0))?;
        let max = max.map_or(Ok(f64::INFINITY), |max| not_negative("max", max))?;
        if max < min {
            return Err(LawError::Parameter { name: "max", value: max, wanted: "at least `min`" });
        }
        let law = Self { family, loc, min: min.max(loc), max };
        match law.as_constant() {
            Some(value) if law.keeps(value) => Ok(Self::constant(value)),
            None if law.draws_quickly() => Ok(law),
            _ => Err(LawError::OutOfRange { min, max }),
        }
    }

    /// The law that always gives `value`.
    pub fn constant(value: f64) -> Self {
        Self { family: Family::Constant(value), loc: 0.0, min: 0.0, max: f64::INFINITY }
    }

    /// The value, if this law always gives the same one.
    pub fn as_constant(&self) -> Option<f64> {
        match self.family {
            Family::Constant(value) => Some(self.loc + value),
            _ => None,
        }
    }

    /// Draws one value. A constant takes nothing from the stream.
    #[inline]
    pub fn sample(&self, stream: &mut Stream) -> f64 {
        if let Family::Constant(value) = self.family {
            return value;
        }
        loop {
            let value = self.loc + self.family.draw(stream);
            if self.keeps(value) {
                return value;
            }
        }
    }

    /// The probability of a draw of `x` or less.
    pub fn cdf(&self, x: f64) -> f64 {
        if self.as_constant().is_some() {
            return self.family.cdf(x);
        }
        self.mass_up_to(x.clamp(self.min, self.max)) / self.mass_up_to(self.max)
    }

    /// The mean of the draws; infinite for Pareto or Pearson 5 of shape 1 or less without `max`.
    pub fn mean(&self) -> f64 {
        self.as_constant().unwrap_or_else(|| {
            let moment = |bound: f64| self.family.partial_mean(bound - self.loc);
            self.loc + (moment(self.max) - moment(self.min)) / self.mass_up_to(self.max)
        })
    }

    fn keeps(&self, value: f64) -> bool {
        value >= self.min && value <= self.max && value.is_finite()
    }

    fn mass_up_to(&self, x: f64) -> f64 {
        self.family.cdf(x - self.loc) - self.family.cdf(self.min - self.loc)
    }

    /// Whether enough draws fall in range for rejection sampling to end soon.
    fn draws_quickly(&self) -> bool {
        // Rounding can put every draw of a very narrow law outside a range that holds it in theory.
        let mut trial = Stream::new(0, "trial");
        self.min <= self.max
            && self.mass_up_to(self.max.min(f64::MAX)) >= LEAST_MASS
            && (0..TRIAL_DRAWS).any(|_| self.keeps(self.loc + self.family.draw(&mut trial)))
    }
}
