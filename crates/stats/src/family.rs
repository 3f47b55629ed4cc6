//! Families of laws, before any truncation.

use std::f64::consts::{SQRT_2, TAU};

use libm::{cos, erfc, exp, expm1, lgamma, log, log1p, pow, sqrt};
use makespan_kernel::Stream;

use crate::LawError;
use crate::gamma::UnitGamma;

/// Above this shape the incomplete gamma function loses its accuracy.
const LARGEST_GAMMA_SHAPE: f64 = 1e8;

/// A family of laws with its parameters. [`Law::new`](crate::Law::new) checks them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Always the same value.
    Constant(f64),
    /// Equally likely between two values.
    Uniform {
        /// The least value.
        low: f64,
        /// The greatest value.
        high: f64,
    },
    /// The time between independent events.
    Exponential {
        /// The mean: one over the rate.
        mean: f64,
    },
    /// The bell curve.
    Normal {
        /// The mean.
        mean: f64,
        /// The standard deviation.
        sd: f64,
    },
    /// A value whose natural logarithm is normal.
    Lognormal {
        /// The mean of the logarithm.
        mu: f64,
        /// The standard deviation of the logarithm.
        sigma: f64,
    },
    /// The law of mean `shape * scale` and variance `shape * scale²`.
    Gamma {
        /// The shape, k.
        shape: f64,
        /// The scale, θ.
        scale: f64,
    },
    /// The law of `scale` over a gamma value of scale 1, also called inverse gamma.
    Pearson5 {
        /// The shape, α. The mean is finite above 1, and the variance above 2.
        shape: f64,
        /// The scale, β.
        scale: f64,
    },
    /// The law that exceeds x with probability `exp(-(x / scale)^shape)`.
    Weibull {
        /// The shape, k.
        shape: f64,
        /// The scale, λ.
        scale: f64,
    },
    /// The law that exceeds x with probability `(scale / x)^shape`.
    Pareto {
        /// The tail index, α.
        shape: f64,
        /// The least value.
        scale: f64,
    },
}

impl Family {
    /// The lognormal law whose values have this mean and standard deviation.
    pub fn lognormal_with_mean(mean: f64, sd: f64) -> Result<Self, LawError> {
        let spread = not_negative("sd", sd)? / positive("mean", mean)?;
        if spread == 0.0 {
            return Ok(Self::Constant(mean));
        }
        let variance = log1p(spread * spread);
        Ok(Self::Lognormal { mu: log(mean) - variance / 2.0, sigma: sqrt(variance) })
    }

    /// The gamma law of this mean and standard deviation.
    pub fn gamma_with_mean(mean: f64, sd: f64) -> Result<Self, LawError> {
        let spread = not_negative("sd", sd)? / positive("mean", mean)?;
        if spread == 0.0 {
            return Ok(Self::Constant(mean));
        }
        Ok(Self::Gamma { shape: 1.0 / (spread * spread), scale: sd * spread })
    }

    /// The sum of `shape` exponential values, each of mean `scale`.
    pub fn erlang(shape: f64, scale: f64) -> Result<Self, LawError> {
        require("shape", shape, shape >= 1.0 && shape.fract() == 0.0, "a whole number above 0")?;
        Ok(Self::Gamma { shape, scale })
    }

    /// The Weibull law of this mean and shape.
    pub fn weibull_with_mean(mean: f64, shape: f64) -> Result<Self, LawError> {
        let unit_mean = exp(lgamma(1.0 + 1.0 / positive("shape", shape)?));
        let scale = positive("mean", mean)? / unit_mean;
        Ok(Self::Weibull { shape, scale })
    }

    /// The Pareto law of this mean and shape.
    pub fn pareto_with_mean(mean: f64, shape: f64) -> Result<Self, LawError> {
        require("shape", shape, shape > 1.0, "above 1 for a mean to exist")?;
        let scale = positive("mean", mean)? * (1.0 - 1.0 / shape);
        Ok(Self::Pareto { shape, scale })
    }

    /// The same law with its parameters checked, as a constant if it has no spread.
    pub(crate) fn checked(self) -> Result<Self, LawError> {
        let constant = match self {
            Self::Constant(value) => Some(not_negative("value", value)?),
            Self::Uniform { low, high } => {
                not_negative("min", low)?;
                require("max", high, high >= low, "at least `min`")?;
                (low == high).then_some(low)
            }
            Self::Exponential { mean } => (not_negative("mean", mean)? == 0.0).then_some(0.0),
            Self::Normal { mean, sd } => {
                require("mean", mean, true, "finite")?;
                (not_negative("sd", sd)? == 0.0).then_some(mean)
            }
            Self::Lognormal { mu, sigma } => {
                require("mu", mu, true, "finite")?;
                (not_negative("sigma", sigma)? == 0.0).then(|| exp(mu))
            }
            Self::Gamma { shape, .. } | Self::Pearson5 { shape, .. }
                if shape > LARGEST_GAMMA_SHAPE =>
            {
                return Err(LawError::Parameter {
                    name: "shape",
                    value: shape,
                    wanted: "at most 1e8 (a narrower gamma law is as good as normal)",
                });
            }
            Self::Gamma { shape, scale }
            | Self::Pearson5 { shape, scale }
            | Self::Weibull { shape, scale }
            | Self::Pareto { shape, scale } => {
                positive("shape", shape)?;
                positive("scale", scale)?;
                None
            }
        };
        Ok(constant.map_or(self, Self::Constant))
    }

    /// Draws one value, which may be negative or infinite.
    #[inline]
    pub(crate) fn draw(self, stream: &mut Stream) -> f64 {
        match self {
            Self::Constant(value) => value,
            Self::Uniform { low, high } => low + (high - low) * stream.uniform(),
            Self::Exponential { mean } => -mean * log(stream.uniform()),
            Self::Normal { mean, sd } => mean + sd * standard_normal(stream),
            Self::Lognormal { mu, sigma } => exp(mu + sigma * standard_normal(stream)),
            Self::Gamma { shape, scale } => scale * standard_gamma(shape, stream),
            Self::Pearson5 { shape, scale } => scale / standard_gamma(shape, stream),
            Self::Weibull { shape, scale } => scale * pow(-log(stream.uniform()), 1.0 / shape),
            Self::Pareto { shape, scale } => scale * pow(stream.uniform(), -1.0 / shape),
        }
    }

    /// The probability of a value up to `x`, which is not negative.
    pub(crate) fn cdf(self, x: f64) -> f64 {
        match self {
            Self::Constant(value) => f64::from(x >= value),
            Self::Uniform { low, high } => ((x - low) / (high - low)).clamp(0.0, 1.0),
            Self::Exponential { mean } => -expm1(-x / mean),
            Self::Normal { mean, sd } => normal_cdf((x - mean) / sd),
            Self::Lognormal { mu, sigma } => normal_cdf((log(x) - mu) / sigma),
            Self::Gamma { shape, scale } => gamma_cdf(shape, x / scale),
            Self::Pearson5 { shape, scale } => gamma_above(shape, scale / x),
            Self::Weibull { shape, scale } => -expm1(-pow(x / scale, shape)),
            Self::Pareto { shape, scale } => 1.0 - pow(scale / x.max(scale), shape),
        }
    }

    /// An antiderivative of x times the density, for `x` that is not negative.
    pub(crate) fn partial_mean(self, x: f64) -> f64 {
        match self {
            Self::Constant(value) => value * self.cdf(x),
            Self::Uniform { low, high } => self.cdf(x) * low.midpoint(x.clamp(low, high)),
            Self::Exponential { mean } => mean * gamma_cdf(2.0, x / mean),
            Self::Normal { mean, sd } => {
                let z = (x - mean) / sd;
                mean * normal_cdf(z) - sd * exp(-z * z / 2.0) / sqrt(TAU)
            }
            Self::Lognormal { mu, sigma } => {
                let share = normal_cdf((log(x) - mu) / sigma - sigma);
                exp(mu + sigma * sigma / 2.0 + log(share))
            }
            Self::Gamma { shape, scale } => shape * scale * gamma_cdf(shape + 1.0, x / scale),
            Self::Pearson5 { shape, scale } => scale * reciprocal_mean_above(shape, scale / x),
            Self::Weibull { shape, scale } => {
                let order = 1.0 + 1.0 / shape;
                scale * exp(lgamma(order) + log(gamma_cdf(order, pow(x / scale, shape))))
            }
            Self::Pareto { shape, scale } => {
                let (span, power) = (log(x.max(scale) / scale), 1.0 - shape);
                if power == 0.0 {
                    scale * span
                } else {
                    shape * scale * expm1(power * span) / power
                }
            }
        }
    }
}

pub(crate) fn require(
    name: &'static str,
    value: f64,
    holds: bool,
    wanted: &'static str,
) -> Result<f64, LawError> {
    if holds && value.is_finite() {
        return Ok(value);
    }
    Err(LawError::Parameter {
        name,
        value,
        wanted: if value.is_finite() { wanted } else { "finite" },
    })
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, LawError> {
    require(name, value, value > 0.0, "above 0")
}

pub(crate) fn not_negative(name: &'static str, value: f64) -> Result<f64, LawError> {
    require(name, value, value >= 0.0, "0 or more")
}

fn normal_cdf(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

fn gamma_cdf(shape: f64, x: f64) -> f64 {
    exp(UnitGamma::new(shape).tails(x).below)
}

fn gamma_above(shape: f64, x: f64) -> f64 {
    exp(UnitGamma::new(shape).tails(x).above)
}

/// The integral from `x` upwards of the gamma density divided by its argument.
fn reciprocal_mean_above(shape: f64, x: f64) -> f64 {
    const NEAR_ONE: f64 = 1e-5;
    if x == 0.0 || x == f64::INFINITY {
        return if x == 0.0 { 1.0 / (shape - 1.0).max(0.0) } else { 0.0 };
    }
    let by_parts = |shape: f64| {
        let density = exp(UnitGamma::new(shape).log_weight(x)) / x;
        (gamma_above(shape, x) - density) / (shape - 1.0)
    };
    if (shape - 1.0).abs() >= NEAR_ONE {
        return by_parts(shape);
    }
    // The formula is 0/0 at a shape of 1, but smooth across it.
    let (low, high) = (by_parts(1.0 - NEAR_ONE), by_parts(1.0 + NEAR_ONE));
    low.midpoint(high) + (high - low) * (shape - 1.0) / (2.0 * NEAR_ONE)
}

/// The Box-Muller transform.
fn standard_normal(stream: &mut Stream) -> f64 {
    sqrt(-2.0 * log(stream.uniform())) * cos(TAU * stream.uniform())
}

/// Marsaglia and Tsang's method, which accepts over 95% of its proposals.
fn standard_gamma(shape: f64, stream: &mut Stream) -> f64 {
    if shape < 1.0 {
        return standard_gamma(shape + 1.0, stream) * pow(stream.uniform(), 1.0 / shape);
    }
    let centre = shape - 1.0 / 3.0;
    loop {
        let z = standard_normal(stream);
        let root = 1.0 + z / sqrt(9.0 * centre);
        let cube = root * root * root;
        if cube > 0.0 && log(stream.uniform()) < z * z / 2.0 + centre * (1.0 - cube + log(cube)) {
            return centre * cube;
        }
    }
}
