//! The two tails of a law as logarithms, which stay finite where the tails themselves underflow.

use std::f64::consts::{LN_2, SQRT_2, TAU};

use libm::{erfc, exp, expm1, log, log1p, sqrt};

/// Newton's method needs about three steps from our first guesses.
const MOST_STEPS: usize = 100;

/// The logarithms of the probabilities on either side of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogTails {
    /// Of that value or less.
    pub below: f64,
    /// Of more than that value.
    pub above: f64,
}

impl LogTails {
    pub(crate) fn from_below(below: f64) -> Self {
        let below = below.min(0.0);
        let above = if below > -LN_2 { log(-expm1(below)) } else { log1p(-exp(below)) };
        Self { below, above }
    }

    pub(crate) fn from_above(above: f64) -> Self {
        Self::from_below(above).mirrored()
    }

    pub(crate) fn mirrored(self) -> Self {
        Self { below: self.above, above: self.below }
    }
}

pub(crate) fn normal_log_density(z: f64) -> f64 {
    -(z * z + log(TAU)) / 2.0
}

pub(crate) fn normal_tails(z: f64) -> LogTails {
    let far = LogTails::from_above(normal_log_above(z.abs()));
    if z < 0.0 { far.mirrored() } else { far }
}

fn normal_log_above(z: f64) -> f64 {
    if z < 35.0 {
        return log(erfc(z / SQRT_2) / 2.0);
    }
    // `erfc` is about to underflow, and the asymptotic series of Mills's ratio is exact enough.
    let r = 1.0 / (z * z);
    normal_log_density(z) - log(z) + log1p(r * (-1.0 + r * (3.0 + r * (-15.0 + r * 105.0))))
}

/// The standard normal value with probability `p` below it, for `p` strictly between 0 and 1.
pub(crate) fn normal_quantile(p: f64) -> f64 {
    let tail = p.min(1.0 - p);
    let wanted = log(tail);
    let distance = newton(rough_normal_distance(tail), 1e-7, |z| {
        let above = normal_log_above(z);
        (above - wanted) * exp(above - normal_log_density(z))
    });
    distance.copysign(p - 0.5)
}

/// Where the normal tail is `tail`, at most a half, to within 0.003: Hastings's approximation.
pub(crate) fn rough_normal_distance(tail: f64) -> f64 {
    let t = sqrt(-2.0 * log(tail));
    t - (2.30753 + 0.27061 * t) / (1.0 + t * (0.99229 + 0.04481 * t))
}

/// Takes steps until one is below `small`; the error left is then about its square.
pub(crate) fn newton(start: f64, small: f64, step_at: impl Fn(f64) -> f64) -> f64 {
    let mut position = start;
    for _ in 0..MOST_STEPS {
        let step = step_at(position);
        if !step.is_finite() {
            break;
        }
        position += step;
        if step.abs() < small {
            break;
        }
    }
    position
}
