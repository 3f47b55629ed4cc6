//! Whether a host is overloaded, or soon will be.

use makespan_model::{Consolidation, Detector};

use crate::cloud::{TOLERANCE, WINDOW};

/// The fewest samples of which a spread is taken.
const LEAST_FOR_SPREAD: usize = 12;
/// Those through which a line is fitted.
const FITTED: usize = 10;
/// The threshold while a history is too short.
const FALLBACK: f64 = 0.7;

/// The detector of one round.
pub(super) struct Overload {
    detector: Detector,
    parameter: f64,
    /// How many samples it looks at.
    length: usize,
    weights: [f64; FITTED],
}

impl Overload {
    pub(super) fn new(settings: &Consolidation, sample: usize) -> Self {
        let (Consolidation { detector, parameter, .. }, known) =
            (*settings, sample.saturating_add(1));
        let (least, length) = match detector {
            Detector::Threshold => (0, 0),
            Detector::InterquartileRange | Detector::MedianDeviation => {
                (LEAST_FOR_SPREAD, known.min(WINDOW))
            }
            _ => (FITTED, FITTED),
        };
        let cube = |x: f64| x * x * x;
        let tricube = |at: usize| cube(1.0 - cube((FITTED - 1 - at) as f64 / (FITTED - 1) as f64));
        let weights = if detector == Detector::LeastSquares {
            [1.0; FITTED]
        } else {
            std::array::from_fn(tricube)
        };
        if known < least {
            return Self { detector: Detector::Threshold, parameter: FALLBACK, length: 0, weights };
        }
        Self { detector, parameter, length, weights }
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    /// No VM may take a host's utilisation above this.
    pub(super) fn ceiling(&self) -> f64 {
        let threshold = if self.detector == Detector::Threshold { self.parameter } else { 1.0 };
        threshold.min(1.0) + TOLERANCE
    }

    /// Whether it flags a host of that `rate`, with that `demand` now and that `history` of it.
    pub(super) fn flags(&self, demand: f64, history: &[f64; WINDOW], rate: f64) -> bool {
        let history = &history[..self.length];
        let is_above = |threshold: f64| demand / rate > threshold + TOLERANCE;
        let is_spread = |spread: f64| is_above(1.0 - self.parameter * spread / rate);
        let fills =
            |(a, b): (f64, f64)| self.parameter * (a + b * FITTED as f64) / rate >= 1.0 - TOLERANCE;
        match self.detector {
            Detector::Threshold => is_above(self.parameter),
            Detector::InterquartileRange => is_spread(interquartile_range(history)),
            Detector::MedianDeviation => is_spread(median_deviation(history)),
            Detector::RobustRegression => fills(robust_line(history, self.weights, rate)),
            Detector::LocalRegression | Detector::LeastSquares => {
                fills(line(history, self.weights))
            }
        }
    }
}

/// Gives the value of each rank from 0. The bits of doubles that are not negative sort as they do.
fn ranked(values: impl ExactSizeIterator<Item = f64>) -> impl Fn(usize) -> f64 {
    let (mut bits, length) = ([0; WINDOW], values.len());
    bits.iter_mut().zip(values).for_each(|(bits, value)| *bits = value.abs().to_bits());
    bits[..length].sort_unstable();
    move |rank| f64::from_bits(bits[rank])
}

/// Of the absolute values.
fn median(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let (length, value) = (values.len(), ranked(values));
    (value((length - 1) / 2) + value(length / 2)) / 2.0
}

fn interquartile_range(history: &[f64]) -> f64 {
    let value = ranked(history.iter().copied());
    let quartile = |quarters: usize| value((quarters * (history.len() + 1) + 2) / 4 - 1);
    quartile(3) - quartile(1)
}

fn median_deviation(history: &[f64]) -> f64 {
    let middle = median(history.iter().copied());
    median(history.iter().map(|value| value - middle))
}

/// The intercept and the slope of weighted least squares, with the oldest sample at 0.
fn line(history: &[f64], weights: [f64; FITTED]) -> (f64, f64) {
    let [mut w, mut x, mut y, mut xx, mut xy] = [0.0; 5];
    for (at, (value, weight)) in history.iter().zip(weights).enumerate() {
        let at = at as f64;
        w += weight;
        x += weight * at;
        y += weight * value;
        xx += weight * at * at;
        xy += weight * at * value;
    }
    let slope = (w * xy - x * y) / (w * xx - x * x);
    ((y - slope * x) / w, slope)
}

fn robust_line(history: &[f64], weights: [f64; FITTED], rate: f64) -> (f64, f64) {
    let (a, b) = line(history, weights);
    let residuals: [f64; FITTED] = std::array::from_fn(|at| history[at] - a - b * at as f64);
    let scale = median(residuals.into_iter());
    if scale <= TOLERANCE * rate {
        return (a, b);
    }
    let square = |x: f64| x * x;
    let bisquare = |at: usize| square((1.0 - square(residuals[at] / (6.0 * scale))).max(0.0));
    line(history, std::array::from_fn(|at| weights[at] * bisquare(at)))
}
