//! The gamma law of scale 1. Unlike libraries, this gives far tails and uses `libm` alone.

use std::f64::consts::TAU;

use libm::{erfc, exp, lgamma, log, log1p, sqrt};

use crate::LogTails;
use crate::tails::{newton, rough_normal_distance};

/// More terms than the slowest sum takes at the largest shape allowed.
const MOST_TERMS: u32 = 50_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct UnitGamma {
    shape: f64,
    /// `log_weight` at x = shape.
    log_peak: f64,
}

impl UnitGamma {
    pub(crate) fn new(shape: f64) -> Self {
        let log_peak = if shape < 20.0 {
            shape * log(shape) - shape - lgamma(shape)
        } else {
            // Stirling's series, since the three terms above nearly cancel.
            let r = 1.0 / (shape * shape);
            let series = 1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r / 1680.0));
            log(shape / TAU) / 2.0 - series / shape
        };
        Self { shape, log_peak }
    }

    /// The logarithm of x times the density at x.
    pub(crate) fn log_weight(self, x: f64) -> f64 {
        self.log_peak - self.fall(x)
    }

    /// How far `log_weight` is below its peak.
    fn fall(self, x: f64) -> f64 {
        let excess = (x - self.shape) / self.shape;
        if excess.abs() < 0.5 {
            return self.shape * (excess - log1p(excess));
        }
        x - self.shape - self.shape * (log(x) - log(self.shape))
    }

    pub(crate) fn tails(self, x: f64) -> LogTails {
        if x <= 0.0 {
            return LogTails::from_below(f64::NEG_INFINITY);
        }
        if x == f64::INFINITY {
            return LogTails::from_above(f64::NEG_INFINITY);
        }
        let fall = self.fall(x);
        if self.shape > 1e3 && fall < (self.shape / 200.0).min(600.0) {
            self.nearly_normal_tails(x, fall)
        } else if x < self.shape + 1.0 {
            LogTails::from_below(self.log_peak - fall + log(self.lower_series(x)))
        } else {
            LogTails::from_above(self.log_peak - fall - log(self.upper_fraction(x)))
        }
    }

    fn lower_series(self, x: f64) -> f64 {
        let mut term = 1.0 / self.shape;
        let mut sum = term;
        for k in 1..MOST_TERMS {
            term *= x / (self.shape + f64::from(k));
            sum += term;
            if term < sum * f64::EPSILON {
                break;
            }
        }
        sum
    }

    /// Legendre's continued fraction, by Lentz's method.
    fn upper_fraction(self, x: f64) -> f64 {
        let first = x - self.shape + 1.0;
        let (mut value, mut forward, mut backward) = (first, first, 0.0);
        for k in (1..MOST_TERMS).map(f64::from) {
            let (numerator, denominator) = (k * (self.shape - k), first + 2.0 * k);
            forward = denominator + numerator / forward;
            backward = 1.0 / (denominator + numerator * backward);
            value *= forward * backward;
            if (forward * backward - 1.0).abs() < 4.0 * f64::EPSILON {
                break;
            }
        }
        value
    }

    /// Temme's expansion, for the centre of a large shape, where both sums are slow.
    fn nearly_normal_tails(self, x: f64, fall: f64) -> LogTails {
        let fall = fall.max(0.0);
        let eta = sqrt(2.0 * fall / self.shape).copysign(x - self.shape);
        let polynomial = |terms: &[f64]| terms.iter().rfold(0.0, |sum, term| sum * eta + term);
        let first = polynomial(&[-1.0 / 3.0, 1.0 / 12.0, -2.0 / 135.0, 1.0 / 864.0, 1.0 / 2835.0]);
        let second = polynomial(&[-1.0 / 540.0, -1.0 / 288.0, 1.0 / 378.0]);
        let skew = exp(-fall) / sqrt(TAU * self.shape) * (first + second / self.shape);
        let normal = erfc(sqrt(fall)) / 2.0;
        if x < self.shape {
            LogTails::from_below(log(normal - skew))
        } else {
            LogTails::from_above(log(normal + skew))
        }
    }

    /// The value with these probabilities on either side. The smaller one is the more exact.
    pub(crate) fn quantile(self, below: f64, above: f64) -> f64 {
        let wanted = log(below.min(above));
        // Both tails are log-concave in ln x, so Newton's method converges from anywhere.
        let step = |log_x| {
            let x = exp(log_x);
            let tails = self.tails(x);
            let (tail, sign) = if below < above { (tails.below, -1.0) } else { (tails.above, 1.0) };
            let step = sign * (tail - wanted) * exp(tail - self.log_weight(x));
            if step > 2.0 { 2.0 } else { step }
        };
        exp(newton(self.rough_log_quantile(below, above), 1e-7 / sqrt(1.0 + self.shape), step))
    }

    /// Wilson and Hilferty's cube, or near 0 the first term of the series.
    fn rough_log_quantile(self, below: f64, above: f64) -> f64 {
        let z = rough_normal_distance(below.min(above)).copysign(below - above);
        let variance = 1.0 / (9.0 * self.shape);
        let root = 1.0 - variance + z * sqrt(variance);
        if root > 0.5 {
            log(self.shape) + 3.0 * log(root)
        } else {
            (log(below) + lgamma(self.shape + 1.0)) / self.shape
        }
    }
}
