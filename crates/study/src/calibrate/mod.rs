//! Estimating speed, bandwidth and latency from the times of a lone user's matrix product.

mod bench;
mod linear;
mod result;
mod search;

use makespan_scenario::Scenario;
use makespan_stats::critical_value;

use crate::error::SizeCheck;
use crate::words::prefixed_to;
use crate::{Caveat, Error, Runner};
use bench::Bench;
use linear::Linear;
use search::{MOST_GUESSES, Search};

/// With fewer block sizes, half of them cannot settle three parameters.
pub const FEWEST_TO_HOLD_OUT: usize = 6;

/// The relative error that times are taken to have if they are too few to show their own.
const ASSUMED_ERROR: f64 = 0.01;

/// No time is taken to be more exact than six digits.
const LEAST_ERROR: f64 = 1e-6;

/// What is estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// Of the first host. The others keep their ratios to it.
    Speed,
    /// Of the network's links.
    Bandwidth,
    /// Of the network's links.
    Latency,
}

impl Parameter {
    const ALL: [Self; 3] = [Self::Speed, Self::Bandwidth, Self::Latency];

    /// Its name in a scenario and in results.
    pub fn name(self) -> &'static str {
        ["speed", "bandwidth", "latency"][self as usize]
    }

    /// Its base unit.
    pub fn unit(self) -> &'static str {
        ["flop/s", "B/s", "s"][self as usize]
    }
}

/// A parameter's best value, and its 95% interval. A speed or a bandwidth may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fitted {
    /// Which parameter.
    pub parameter: Parameter,
    /// The best value.
    pub value: f64,
    /// The least value that the other parameters can make up for.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl Fitted {
    /// Whether the times settle it to within a factor of two.
    pub fn is_determined(&self) -> bool {
        self.high < 2.0 * self.low
    }
}

/// The times of one block size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlockTime {
    /// The block size.
    pub block: u64,
    /// As it was measured.
    pub measured: f64,
    /// In the calibrated scenario.
    pub simulated: f64,
    /// As predicted by a calibration on the other half: every second size, without this one.
    pub held_out: Option<f64>,
}

/// A scenario fitted to measured times. Its serialisation is the JSON of `calibrate`.
#[derive(Clone, Debug)]
pub struct Calibration {
    /// The user whose product was simulated.
    pub user: String,
    /// The rows of that user's matrices.
    pub size: u64,
    /// Speed, bandwidth and latency.
    pub parameters: [Fitted; 3],
    /// Whether the intervals rest on an assumed error, since the times are too few.
    pub error_is_assumed: bool,
    /// By rising block size.
    pub times: Vec<BlockTime>,
    /// The calibrated scenario.
    pub scenario: Scenario,
    /// What qualifies it.
    pub caveats: Vec<Caveat>,
}

impl Calibration {
    /// Fits a scenario to `times`: at least one pair of block and seconds, ascending and above 0.
    pub fn new(
        runner: Runner<'_>,
        scenario: &Scenario,
        times: &[(u64, f64)],
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("calibrate").entered();
        let bench = Bench::new(runner, scenario)?;
        let blocks: Vec<u64> = times.iter().map(|&(block, _)| block).collect();
        check(&bench, scenario, &blocks)?;
        let (best, around) = Search::run(&bench, times)?;
        let calibrated = bench.scenario(best.costs, |value, unit| prefixed_to(7, value, unit))?;
        let (simulated, held_out) =
            (bench.times_in(&calibrated, &blocks)?, held_out(&bench, times)?);
        let time = |(index, &(block, measured)): (usize, &(u64, f64))| BlockTime {
            block,
            measured,
            simulated: simulated[index],
            held_out: held_out.get(index % 2).map(|half| half[index / 2]),
        };
        let freedom = times.len().saturating_sub(Parameter::ALL.len()) as f64;
        let margin = if freedom > 0.0 {
            critical_value(0.05, freedom) * (best.squares() / freedom).sqrt().max(LEAST_ERROR)
        } else {
            1.96 * ASSUMED_ERROR
        };
        let mut calibration = Self {
            user: bench.user.name.clone(),
            size: bench.matmul.size,
            parameters: Parameter::ALL.map(|parameter| {
                fitted(parameter, best.costs[parameter as usize], &around, margin)
            }),
            error_is_assumed: freedom == 0.0,
            times: times.iter().enumerate().map(time).collect(),
            scenario: calibrated,
            caveats: Vec::new(),
        };
        calibration.caveats = result::caveats(&calibration);
        Ok(calibration)
    }

    /// The median and the largest relative error of the times that `of` gives, if it gives any.
    pub fn errors(&self, of: impl Fn(&BlockTime) -> Option<f64>) -> Option<(f64, f64)> {
        let error = |time: &BlockTime| Some((of(time)? / time.measured - 1.0).abs());
        let mut errors: Vec<f64> = self.times.iter().filter_map(error).collect();
        errors.sort_by(f64::total_cmp);
        let last = errors.len().checked_sub(1)?;
        Some((errors[last / 2].midpoint(errors[last.div_ceil(2)]), errors[last]))
    }
}

fn check(bench: &Bench<'_>, scenario: &Scenario, blocks: &[u64]) -> Result<(), Error> {
    let (user, size) = (&bench.user.name, bench.matmul.size);
    if let Some(block) = blocks.iter().find(|&&block| block > size) {
        return Err(Error::Invalid(format!(
            "blocks of {block} were measured, but the matrices of `{user}` have size {size}: \
             give the scenario the measured size"
        )));
    }
    let remedy = "leave out the smallest blocks";
    let tasks: u128 = bench.tasks(blocks).into_iter().map(u128::from).sum();
    // The two halves that are held out cost as much as the whole.
    SizeCheck { limits: scenario.limits(), study: "calibration", remedy }
        .tasks(tasks * 2 * MOST_GUESSES as u128)
}

fn fitted(parameter: Parameter, cost: f64, around: &Linear, margin: f64) -> Fitted {
    let (low, high) = around.range(parameter as usize, margin * margin);
    let (low, high) = (low.min(cost), high.max(cost));
    match parameter {
        Parameter::Latency => Fitted { parameter, value: cost, low, high },
        _ => Fitted { parameter, value: cost.recip(), low: high.recip(), high: low.recip() },
    }
}

/// The times at even places as the odd ones predict them, and the other way round.
fn held_out(bench: &Bench<'_>, times: &[(u64, f64)]) -> Result<Vec<Vec<f64>>, Error> {
    if times.len() < FEWEST_TO_HOLD_OUT {
        return Ok(Vec::new());
    }
    let half = |first: usize| times.iter().copied().skip(first).step_by(2);
    let predict = |first: usize| {
        let (best, _) = Search::run(bench, &half(1 - first).collect::<Vec<_>>())?;
        bench.times(best.costs, &half(first).map(|(block, _)| block).collect::<Vec<_>>())
    };
    (0..2).map(predict).collect()
}
