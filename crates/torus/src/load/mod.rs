//! The simulator under random traffic: one load point, and the search for saturation.

mod arrivals;
mod batches;
mod run;

pub use self::batches::Estimate;
use self::run::LoadPoint;
use crate::config::Config;
use crate::error::ConfigError;

/// The search for saturation stops when its bracket is this narrow, relatively.
const SEARCH_PRECISION: f64 = 0.02;

/// A value for each kind of message; none for a kind that did not occur.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Latencies<T> {
    /// From birth, queueing at the source included, until the destination has the tail.
    pub unicast: Option<T>,
    /// From birth until the last node has the tail.
    pub broadcast: Option<T>,
}

/// What simulating one load gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simulated {
    /// The mean latencies; none if the network is saturated.
    pub latencies: Option<Latencies<Estimate>>,
    /// The cycles simulated, with warm-up and draining.
    pub cycles: u64,
    /// How often a flit crossed a channel between routers in those cycles.
    pub flit_hops: u64,
}

/// Simulates one load, in messages per node per cycle.
pub fn simulate(config: &Config, rate: f64, seed: u64) -> Result<Simulated, ConfigError> {
    config.check_rate(rate)?;
    Ok(simulate_checked(config, rate, seed))
}

pub(crate) fn simulate_checked(config: &Config, rate: f64, seed: u64) -> Simulated {
    LoadPoint::new(config, rate, config.cycles(), seed).finish()
}

/// The highest rate that the simulated network keeps up with, by bisection to 2%.
///
/// `tried` hears of each rate once it has been simulated.
pub fn find_saturation(config: &Config, seed: u64, tried: impl FnMut(f64)) -> f64 {
    bisect(config, config.default_cycles() / 2, (0.0, config.capacity()), seed, tried)
}

/// As [`find_saturation`], between two rates, with runs of so many `cycles`.
pub(crate) fn bisect(
    config: &Config,
    cycles: u64,
    (mut stable, mut saturated): (f64, f64),
    seed: u64,
    mut tried: impl FnMut(f64),
) -> f64 {
    // This ends even while `stable` is 0, since a rate that brings no message is stable.
    while saturated - stable > SEARCH_PRECISION * saturated {
        let rate = stable.midpoint(saturated);
        match LoadPoint::new(config, rate, cycles, seed).finish().latencies {
            Some(_) => stable = rate,
            None => saturated = rate,
        }
        tried(rate);
    }
    stable
}
