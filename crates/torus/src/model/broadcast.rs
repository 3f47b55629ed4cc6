//! The latency of a broadcast: the slowest path through a tree of independent one-hop copies.

use std::f64::consts::{SQRT_2, TAU};

use super::Model;
use super::contention::{ChannelState, dot};

/// The mean and variance of a random time.
#[derive(Clone, Copy, Debug, Default)]
struct Moments {
    mean: f64,
    variance: f64,
}

/// Lb: the mean latency of a broadcast.
pub(super) fn latency(model: &Model, channel: &ChannelState) -> f64 {
    let copy = copy_time(channel);
    // The delays that other worms cause are taken as Poisson in number, and uniform up to a length.
    let variance = (2.0 * model.flits / 3.0 * (copy - model.flits)).max(0.0);
    let hop = Moments { mean: copy + model.startup, variance };
    let mut later_stages = Moments::default();
    for _ in 0..model.dimensions {
        let arm = |routers: usize| {
            (1..routers).fold(hop.plus(later_stages), |rest, _| hop.plus(rest.max(later_stages)))
        };
        later_stages = arm(model.radix / 2).max(arm((model.radix - 1) / 2)).max(later_stages);
    }
    later_stages.mean
}

/// Tc: the mean time of a copy, while other holders of its channel come and go.
fn copy_time(channel: &ChannelState) -> f64 {
    let ChannelState { held, release, copy_speed, waits } = channel;
    let lanes = release.len();
    // The equations are tridiagonal. Going up gives x_v = constant + factor * x_(v+1).
    let mut rows = Vec::with_capacity(lanes);
    let (mut constant, mut factor) = (0.0, 0.0);
    for holders in 1..=lanes {
        let joining = if holders < lanes && held[holders] > 0.0 {
            (holders + 1) as f64 * release[holders] * held[holders + 1] / held[holders]
        } else {
            0.0
        };
        let leaving = (holders - 1) as f64 * release[holders - 1];
        let pivot = joining + leaving * (1.0 - factor) + copy_speed[holders - 1];
        (constant, factor) = ((1.0 + leaving * constant) / pivot, joining / pivot);
        rows.push((constant, factor));
    }
    // A copy that finds every lane held also starts with every lane held, after its wait.
    let mut remaining = vec![constant; lanes + 1];
    for (found, (constant, factor)) in rows.into_iter().enumerate().rev() {
        remaining[found] = constant + factor * remaining[found + 1];
    }
    waits[0] + dot(remaining.into_iter(), held)
}

impl Moments {
    fn plus(self, other: Self) -> Self {
        Self { mean: self.mean + other.mean, variance: self.variance + other.variance }
    }

    /// Clark's moments of the larger of two independent normal variables.
    fn max(self, other: Self) -> Self {
        let (spread, lead) = (libm::sqrt(self.variance + other.variance), self.mean - other.mean);
        if spread == 0.0 {
            return if lead > 0.0 { self } else { other };
        }
        let z = lead / spread;
        let (wins, loses) = (libm::erfc(-z / SQRT_2) / 2.0, libm::erfc(z / SQRT_2) / 2.0);
        let overlap = spread * libm::exp(-z * z / 2.0) / libm::sqrt(TAU);
        // Counting from the other's mean keeps a small variance from drowning in large squares.
        let gain = lead * wins + overlap;
        let square = (lead * lead + self.variance) * wins + other.variance * loses + lead * overlap;
        Self { mean: other.mean + gain, variance: (square - gain * gain).max(0.0) }
    }
}
