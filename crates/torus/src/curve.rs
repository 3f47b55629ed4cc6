//! Latency against load, by the model and by simulation.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::config::Config;
use crate::load::{Latencies, Simulated, bisect, find_saturation, simulate_checked};
use crate::model::{Inapplicable, Model};

/// The loads chosen when none are given, as shares of the saturation rate.
const LOADS: [f64; 10] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];
/// The memory that the points simulated at one time may need together.
const SHARED_BYTES: u64 = 768 << 20;

/// The results of a latency study.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// The saturation rate: the model's, unless it does not apply or a simulated point saturates
    /// below it. It is then found by simulation.
    pub saturation: f64,
    /// The model's saturation rate, if it applies.
    pub model_saturation: Option<f64>,
    /// Why the model gives no numbers, if so.
    pub inapplicable: Option<Inapplicable>,
    /// The points, in the order of their rates in the settings.
    pub points: Vec<Point>,
}

/// The results at one load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Messages per node per cycle.
    pub rate: f64,
    /// The model's latencies; none if it does not apply, or is saturated.
    pub model: Option<Latencies<f64>>,
    /// The simulation's results; none in a [`model_curve`].
    pub simulated: Option<Simulated>,
}

/// How far a study has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// The search for saturation has tried a rate.
    Searching {
        /// The rate tried.
        rate: f64,
    },
    /// The points are about to start, or one more is finished.
    Simulating {
        /// The points finished.
        done: usize,
        /// The points in all.
        total: usize,
    },
}

/// The curve by the model alone.
pub fn model_curve(config: &Config) -> Result<Curve, Inapplicable> {
    let model = Model::new(config)?;
    let saturation = model.saturation();
    let points = points(config, saturation, |rate| model.latencies(rate));
    Ok(Curve { saturation, model_saturation: Some(saturation), inapplicable: None, points })
}

/// The curve by simulation, beside the model where that applies.
///
/// Points run on the current rayon pool, and their results do not depend on its size.
pub fn latency_curve(config: &Config, seed: u64, progress: impl Fn(Progress) + Sync) -> Curve {
    let tried = |rate| progress(Progress::Searching { rate });
    let mut curve = model_curve(config).unwrap_or_else(|reason| {
        let saturation = find_saturation(config, seed, tried);
        Curve {
            saturation,
            model_saturation: None,
            inapplicable: Some(reason),
            points: points(config, saturation, |_| None),
        }
    });
    let total = curve.points.len();
    progress(Progress::Simulating { done: 0, total });
    let done = Mutex::new(0);
    let at_once = (SHARED_BYTES / config.bytes()).max(1) as usize;
    for group in curve.points.chunks_mut(at_once) {
        // The heaviest loads usually come last, and should start first.
        group.iter_mut().rev().par_bridge().for_each(|point| {
            point.simulated = Some(simulate_checked(config, point.rate, seed));
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            progress(Progress::Simulating { done: *done, total });
        });
    }
    if let Some(rates) = curve.earlier_saturation() {
        // Runs as long as the points' own, so that the result agrees with them.
        curve.saturation = bisect(config, config.cycles(), rates, seed, tried);
    }
    curve
}

impl Curve {
    /// The model's saturation rate, if the simulated network saturates below it.
    pub fn refuted_saturation(&self) -> Option<f64> {
        self.model_saturation.filter(|&rate| rate > self.saturation)
    }

    /// The rates on either side of the simulation's saturation, if that is below the model's.
    fn earlier_saturation(&self) -> Option<(f64, f64)> {
        let saturated = self.points.iter().filter(|point| point.is_saturated());
        let lowest = saturated.map(|point| point.rate).reduce(f64::min)?;
        let below = self.points.iter().map(|point| point.rate).filter(|&rate| rate < lowest);
        (lowest < self.model_saturation?).then(|| (below.fold(0.0, f64::max), lowest))
    }
}

fn points(
    config: &Config,
    saturation: f64,
    model: impl Fn(f64) -> Option<Latencies<f64>>,
) -> Vec<Point> {
    let chosen = LOADS.map(|load| three_digits(load * saturation));
    let rates = config.settings().rates.as_deref().unwrap_or(&chosen);
    rates.iter().map(|&rate| Point { rate, model: model(rate), simulated: None }).collect()
}

/// Rounds a rate, so that it can be typed in again exactly as it is printed.
fn three_digits(rate: f64) -> f64 {
    format!("{rate:.2e}").parse().unwrap_or(rate)
}

impl Point {
    /// By the simulation, or else by the model.
    pub fn is_saturated(&self) -> bool {
        self.simulated.map_or(self.model.is_none(), |simulated| simulated.latencies.is_none())
    }

    /// The model's latency over the simulated one, minus 1, where there are both.
    pub fn model_error(&self) -> Latencies<f64> {
        let both = self.model.zip(self.simulated.and_then(|simulated| simulated.latencies));
        Latencies {
            unicast: both.and_then(|(model, run)| Some(model.unicast? / run.unicast?.mean - 1.0)),
            broadcast: both
                .and_then(|(model, run)| Some(model.broadcast? / run.broadcast?.mean - 1.0)),
        }
    }
}
