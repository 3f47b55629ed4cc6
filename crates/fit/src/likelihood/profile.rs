//! The best shape and scale of each law at one location.

use std::f64::consts::TAU;

use libm::{exp, log, log1p, sqrt};
use makespan_stats::{LawKind, TimeLaw};

use super::peak::highest;
use super::summary::Node;

/// Beyond these shapes the laws hardly change, and sums lose their accuracy.
const LARGEST_SHAPE: f64 = 1e7;
const SMALLEST_SHAPE: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub shape: f64,
    pub scale: f64,
    /// How far the location is below the least time.
    pub distance: f64,
    /// The log-likelihood for each time.
    pub score: f64,
}

impl Estimate {
    pub(super) fn or_better(self, other: Self) -> Self {
        if other.score >= self.score { other } else { self }
    }
}

/// Times above a location, in units of the least of them, which keeps a narrow spread exact.
pub(super) struct Shifted {
    distance: f64,
    points: Vec<Point>,
    mean_log: f64,
}

/// A time of `1 + excess` units.
struct Point {
    excess: f64,
    log: f64,
    weight: f64,
}

impl Shifted {
    pub(super) fn new(nodes: &[Node], distance: f64) -> Self {
        let point = |node: &Node| {
            let excess = node.excess / distance;
            Point { excess, log: log1p(excess), weight: node.weight }
        };
        let mut shifted =
            Self { distance, points: nodes.iter().map(point).collect(), mean_log: 0.0 };
        shifted.mean_log = shifted.mean(|point| point.log);
        shifted
    }

    fn mean(&self, value: impl Fn(&Point) -> f64) -> f64 {
        self.points.iter().map(|point| point.weight * value(point)).sum()
    }

    fn log_spread(&self) -> f64 {
        sqrt(self.mean(|point| (point.log - self.mean_log) * (point.log - self.mean_log)))
    }

    /// `score_of_logs` is the mean log density of the logarithms of the times.
    fn estimate(&self, shape: f64, log_scale: f64, score_of_logs: f64) -> Estimate {
        let Self { distance, mean_log, .. } = *self;
        let score = score_of_logs - mean_log - log(distance);
        Estimate { shape, scale: distance * exp(log_scale), distance, score }
    }

    pub(super) fn lognormal(&self) -> Estimate {
        let sigma = self.log_spread();
        self.estimate(sigma, self.mean_log, -log(sigma) - (1.0 + log(TAU)) / 2.0)
    }

    pub(super) fn gamma(&self) -> Estimate {
        self.gamma_of_shape(gamma_shape(self.log_mean() - self.mean_log))
    }

    pub(super) fn gamma_of_shape(&self, shape: f64) -> Estimate {
        let log_mean = self.log_mean();
        self.estimate(shape, log_mean - log(shape), gamma_score(shape, log_mean - self.mean_log))
    }

    fn log_mean(&self) -> f64 {
        log1p(self.mean(|point| point.excess))
    }

    /// The gamma fit of the reciprocals.
    pub(super) fn pearson5(&self) -> Estimate {
        let log_mean = log1p(-self.mean(|point| point.excess / (1.0 + point.excess)));
        let unevenness = log_mean + self.mean_log;
        let shape = gamma_shape(unevenness);
        self.estimate(shape, log(shape) - log_mean, gamma_score(shape, unevenness))
    }

    /// Newton's method on the shape, in which the score is concave.
    pub(super) fn weibull(&self) -> Estimate {
        const MOST_STEPS: usize = 60;
        // Powers are taken relative to the longest time, so that they cannot overflow.
        let top = self.points.last().map_or(0.0, |point| point.log);
        let below_top = self.mean_log - top;
        let mut shape = (1.0 / self.log_spread()).min(LARGEST_SHAPE);
        let (mut low, mut high) = (SMALLEST_SHAPE, LARGEST_SHAPE);
        for _ in 0..MOST_STEPS {
            let (mut total, mut first, mut second) = (0.0, 0.0, 0.0);
            for point in &self.points {
                let offset = point.log - top;
                let power = point.weight * exp(shape * offset);
                total += power;
                first += power * offset;
                second += power * offset * offset;
            }
            let centre = first / total;
            let slope = 1.0 / shape + below_top - centre;
            let step = slope / (1.0 / (shape * shape) + second / total - centre * centre);
            if step.abs() < 1e-7 * shape {
                break;
            }
            if slope > 0.0 {
                low = shape
            } else {
                high = shape
            }
            shape =
                if (low..high).contains(&(shape + step)) { shape + step } else { sqrt(low * high) };
        }
        let log_power = log(self.mean(|point| exp(shape * (point.log - top))));
        let score = log(shape) + shape * below_top - log_power - 1.0;
        self.estimate(shape, top + log_power / shape, score)
    }
}

/// `unevenness` is the log of the mean less the mean of the logs, and all that a gamma fit needs.
fn gamma_score(shape: f64, unevenness: f64) -> f64 {
    let of_mean_one = TimeLaw::new(LawKind::Gamma, shape, 0.0, 1.0 / shape);
    of_mean_one.map_or(f64::NEG_INFINITY, |law| law.log_density(1.0) - shape * unevenness)
}

/// The best shape lies between a half and the whole of one over `unevenness`.
fn gamma_shape(unevenness: f64) -> f64 {
    let unit = 1.0 / unevenness.max(0.5 / LARGEST_SHAPE);
    unit * highest(0.5, 1.0, 1e-8, |share| gamma_score(unit * share, unevenness))
}
