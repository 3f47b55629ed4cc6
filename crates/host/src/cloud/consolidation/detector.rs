//! Whether a host is overloaded, or soon will be.

use makespan_model::{Consolidation, Detector};

use super::regression::{FITTED, Weights, forecast, robust_forecasts, tricube};
use crate::cloud::{TOLERANCE, WINDOW};

/// The fewest samples of which a spread is taken.
const LEAST_FOR_SPREAD: usize = 12;
/// The threshold while a history is too short.
const FALLBACK: f64 = 0.7;

/// A measure of how much a history varies.
#[derive(Clone, Copy, Debug)]
pub(super) enum Spread {
    InterquartileRange,
    MedianDeviation,
}

impl Spread {
    /// The ranks, from 0, of the first and third quartile of so many values.
    pub(super) fn quartiles(length: usize) -> [usize; 2] {
        [1, 3].map(|quarters| (quarters * (length + 1) + 2) / 4 - 1)
    }
}

/// The detector of one round.
pub(super) struct Overload {
    detector: Detector,
    parameter: f64,
    /// How many samples it looks at.
    length: usize,
    weights: Weights,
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
        let weights = if detector == Detector::LeastSquares { [1.0; FITTED] } else { tricube() };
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

    /// The spread that it looks at, if any.
    pub(super) fn spread(&self) -> Option<Spread> {
        match self.detector {
            Detector::InterquartileRange => Some(Spread::InterquartileRange),
            Detector::MedianDeviation => Some(Spread::MedianDeviation),
            _ => None,
        }
    }

    /// Whether it flags a host of that `rate` and `demand` whose history has that `spread`.
    #[inline]
    pub(super) fn flags_spread(&self, demand: f64, spread: f64, rate: f64) -> bool {
        demand / rate > 1.0 - self.parameter * spread / rate + TOLERANCE
    }

    /// The next demand, if its forecast is linear in the history, so that those of VMs add up.
    pub(super) fn forecast(&self, history: &[f64; WINDOW]) -> f64 {
        match self.detector {
            Detector::LocalRegression | Detector::LeastSquares => {
                forecast(|at| history[at], |at| self.weights[at])
            }
            _ => 0.0,
        }
    }

    /// It surely flags a host of that `rate` whose [`forecast`](Self::forecast) is above this.
    pub(super) fn forecast_limit(&self, rate: f64) -> f64 {
        rate / self.parameter
    }

    /// Whether it flags a host of that `rate`, with that `demand` now and that `history` of it.
    pub(super) fn flags(&self, demand: f64, history: &[f64; WINDOW], rate: f64) -> bool {
        let known = &history[..self.length];
        match self.detector {
            Detector::None => false,
            Detector::Threshold => demand / rate > self.parameter + TOLERANCE,
            Detector::InterquartileRange => {
                self.flags_spread(demand, interquartile_range(known), rate)
            }
            Detector::MedianDeviation => self.flags_spread(demand, median_deviation(known), rate),
            Detector::RobustRegression => {
                self.flags_robustly(&std::array::from_fn(|at| [history[at]]), &[rate])[0]
            }
            Detector::LocalRegression | Detector::LeastSquares => {
                self.fills(self.forecast(history), rate)
            }
        }
    }

    /// Whether it is the detector that [`flags_robustly`](Self::flags_robustly).
    pub(super) fn is_robust(&self) -> bool {
        self.detector == Detector::RobustRegression
    }

    /// As [`flags`](Self::flags) under that detector, for several hosts side by side.
    pub(super) fn flags_robustly<const N: usize>(
        &self,
        histories: &[[f64; N]; FITTED],
        rates: &[f64; N],
    ) -> [bool; N] {
        let forecasts = robust_forecasts(histories, &self.weights, rates);
        std::array::from_fn(|lane| self.fills(forecasts[lane], rates[lane]))
    }

    fn fills(&self, forecast: f64, rate: f64) -> bool {
        self.parameter * forecast / rate >= 1.0 - TOLERANCE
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
    let [low, high] = Spread::quartiles(history.len()).map(ranked(history.iter().copied()));
    high - low
}

fn median_deviation(history: &[f64]) -> f64 {
    let middle = median(history.iter().copied());
    median(history.iter().map(|value| value - middle))
}
