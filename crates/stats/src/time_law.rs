//! The six laws of message times, each with a location.

use std::fmt;

use libm::{exp, expm1, lgamma, log, log1p, pow};

use crate::family::{not_negative, positive, require};
use crate::gamma::UnitGamma;
use crate::tails::{normal_log_density, normal_quantile, normal_tails};
use crate::{Family, Law, LawError, LogTails};

/// The laws that Grove and Coddington fitted to message times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LawKind {
    /// Gamma of shape 1.
    Exponential,
    /// Its shape is sigma, and its scale the exponential of mu.
    Lognormal,
    /// Gamma of a whole shape.
    Erlang,
    /// Gamma.
    Gamma,
    /// One over a gamma value.
    Pearson5,
    /// Weibull.
    Weibull,
}

impl LawKind {
    /// All of them, the simplest first.
    pub const ALL: [Self; 6] = [
        Self::Exponential,
        Self::Lognormal,
        Self::Erlang,
        Self::Gamma,
        Self::Pearson5,
        Self::Weibull,
    ];

    /// Its name in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exponential => "exponential",
            Self::Lognormal => "lognormal",
            Self::Erlang => "erlang",
            Self::Gamma => "gamma",
            Self::Pearson5 => "pearson5",
            Self::Weibull => "weibull",
        }
    }
}

impl fmt::Display for LawKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The law of `loc + scale * z`, where z follows a [`LawKind`] of scale 1. SciPy's parameters
/// have the same meanings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeLaw {
    kind: LawKind,
    shape: f64,
    loc: f64,
    scale: f64,
    gamma: UnitGamma,
}

impl TimeLaw {
    /// Checks the parameters. The shape of an exponential law is 1.
    pub fn new(kind: LawKind, shape: f64, loc: f64, scale: f64) -> Result<Self, LawError> {
        let fits_kind = kind != LawKind::Exponential || shape == 1.0;
        require("shape", positive("shape", shape)?, fits_kind, "1 in an exponential law")?;
        let (loc, scale) = (not_negative("loc", loc)?, positive("scale", scale)?);
        if kind == LawKind::Erlang {
            Family::erlang(shape, scale)?;
        }
        let law = Self { kind, shape, loc, scale, gamma: UnitGamma::new(shape) };
        law.family().checked()?;
        Ok(law)
    }

    /// Which law it is.
    pub fn kind(&self) -> LawKind {
        self.kind
    }

    /// The shape; none for the exponential law.
    pub fn shape(&self) -> Option<f64> {
        (self.kind != LawKind::Exponential).then_some(self.shape)
    }

    /// The least value.
    pub fn loc(&self) -> f64 {
        self.loc
    }

    /// The scale.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The same law for sampling, with draws below `min` or above `max` drawn again.
    pub fn law(&self, min: Option<f64>, max: Option<f64>) -> Result<Law, LawError> {
        Law::shifted(self.family(), self.loc, min, max)
    }

    /// The same law without its location.
    pub fn family(&self) -> Family {
        let Self { shape, scale, .. } = *self;
        match self.kind {
            LawKind::Exponential => Family::Exponential { mean: scale },
            LawKind::Lognormal => Family::Lognormal { mu: log(scale), sigma: shape },
            LawKind::Erlang | LawKind::Gamma => Family::Gamma { shape, scale },
            LawKind::Pearson5 => Family::Pearson5 { shape, scale },
            LawKind::Weibull => Family::Weibull { shape, scale },
        }
    }

    /// The mean, which is infinite for Pearson 5 of shape 1 or less.
    pub fn mean(&self) -> f64 {
        let unit_mean = match self.kind {
            LawKind::Exponential | LawKind::Erlang | LawKind::Gamma => self.shape,
            LawKind::Lognormal => exp(self.shape * self.shape / 2.0),
            LawKind::Pearson5 => 1.0 / (self.shape - 1.0).max(0.0),
            LawKind::Weibull => exp(lgamma(1.0 + 1.0 / self.shape)),
        };
        self.loc + self.scale * unit_mean
    }

    /// False for Pearson 5 of shape 2 or less.
    pub fn has_finite_variance(&self) -> bool {
        self.kind != LawKind::Pearson5 || self.shape > 2.0
    }

    /// The logarithm of the density at `x`.
    pub fn log_density(&self, x: f64) -> f64 {
        let z = (x - self.loc) / self.scale;
        if !(z > 0.0 && z.is_finite()) {
            return f64::NEG_INFINITY;
        }
        let density_of_log = match self.kind {
            LawKind::Exponential => return -z - log(self.scale),
            LawKind::Lognormal => normal_log_density(log(z) / self.shape) - log(self.shape),
            LawKind::Erlang | LawKind::Gamma => self.gamma.log_weight(z),
            LawKind::Pearson5 => self.gamma.log_weight((1.0 / z).min(f64::MAX)),
            LawKind::Weibull => {
                let log_power = self.shape * log(z);
                log(self.shape) + log_power - exp(log_power)
            }
        };
        density_of_log - log(x - self.loc)
    }

    /// The logarithms of the probabilities on either side of `x`.
    pub fn log_tails(&self, x: f64) -> LogTails {
        let z = ((x - self.loc) / self.scale).max(0.0);
        match self.kind {
            LawKind::Exponential => LogTails::from_above(-z),
            LawKind::Lognormal => normal_tails(log(z) / self.shape),
            LawKind::Erlang | LawKind::Gamma => self.gamma.tails(z),
            LawKind::Pearson5 => self.gamma.tails(1.0 / z).mirrored(),
            LawKind::Weibull => {
                let log_power = self.shape * log(z);
                let power = exp(log_power);
                let below = if power < f64::EPSILON { log_power } else { log(-expm1(-power)) };
                LogTails { below, above: -power }
            }
        }
    }

    /// The value with probability `p` below it.
    pub fn quantile(&self, p: f64) -> f64 {
        let z = match self.kind {
            _ if p <= 0.0 => 0.0,
            _ if p >= 1.0 => f64::INFINITY,
            LawKind::Exponential => -log1p(-p),
            LawKind::Lognormal => exp(self.shape * normal_quantile(p)),
            LawKind::Erlang | LawKind::Gamma => self.gamma.quantile(p, 1.0 - p),
            LawKind::Pearson5 => 1.0 / self.gamma.quantile(1.0 - p, p),
            LawKind::Weibull => pow(-log1p(-p), 1.0 / self.shape),
        };
        self.loc + self.scale * z
    }
}
