//! What the replications of a random game leave in doubt.
//!
//! An equilibrium is worked out from a noisy table, so it is itself uncertain, and its cost can
//! jump when a cell moves a little. To see how far, the table is *redrawn* many times from what the
//! replications allow, and solved again: a multiplier bootstrap.

use std::convert::Infallible;
use std::f64::consts::TAU;

use makespan_game::{
    Equilibrium, Outcome, Profile, deviation_gains, search, social_optimum, solve_quickly,
};
use makespan_kernel::Stream;
use makespan_stats::paired_difference;
use rayon::prelude::*;

use super::analysis::total;
use super::results::{Results, Sample, mean_costs};
use super::{Analysis, CrowdSolution, Game};
use crate::ranking::Errors;

/// The average player's cost in the worst equilibrium, in the best, and in cooperation. It is NaN
/// where no equilibrium was found.
pub(crate) type Averages = [f64; 3];

impl Game {
    /// A 95% interval for the most that a player gains by leaving `mix`, over all deviations at
    /// once.
    pub fn regret_interval(&self, mix: &[Vec<f64>]) -> Option<(f64, f64)> {
        if let Some(regret) = self.crowd.as_ref().map(|crowd| crowd.whole.regret()) {
            return Some((regret.low, regret.high));
        }
        let results = self.results.as_ref()?;
        results.regret_interval(&results.players.to_named(mix))
    }

    pub(crate) fn averages(&self) -> Averages {
        averages(&self.analysis.equilibria, &self.analysis.optimum)
    }

    /// How far the [`Averages`] move in each of `count` redrawn tables, if replications differ.
    /// Games with the same seeds are redrawn alike, so their errors can be paired.
    pub(crate) fn errors(&self, count: usize) -> Option<[Errors; 3]> {
        if let Some(crowd) = &self.crowd {
            return Some(crowd_errors(&crowd.whole, self.seeds[0], count));
        }
        let results = self.results.as_ref().filter(|_| self.random && self.replications > 1)?;
        Some(results.errors(&self.analysis, self.seeds[0], count))
    }
}

/// Those of the costs of a crowd's mix and of its cheapest counts, which are taken as they are.
fn crowd_errors(crowd: &CrowdSolution, seed: u64, count: usize) -> [Errors; 3] {
    [&crowd.mixed, &crowd.mixed, &crowd.cheapest[0].1].map(|draws| {
        let (costs, mean) = (draws.averages(0), draws.cost());
        let mut stream = Stream::new(seed, "redrawn tables");
        let error = |_| {
            let weighed = costs.iter().zip(weights(costs.len(), &mut stream));
            weighed.map(|(cost, weight)| (cost - mean) * weight).sum()
        };
        Errors((0..count).map(error).collect())
    })
}

pub(super) fn averages(equilibria: &[Equilibrium], optimum: &Outcome) -> Averages {
    let totals = || equilibria.iter().filter(|found| found.verified).map(total);
    let [worst, best] = [f64::max, f64::min].map(|pick| totals().fold(f64::NAN, pick));
    [worst, best, optimum.total()].map(|total| total / optimum.costs.len() as f64)
}

impl Results {
    /// As [`Game::regret_interval`], for a mix by name.
    pub(super) fn regret_interval(&self, mix: &[Vec<f64>]) -> Option<(f64, f64)> {
        let gains_in = |replication: usize| {
            let cost = |profile: &[usize], player: usize| {
                let samples = self.profiles.get(profile);
                samples
                    .map_or(f64::NAN, |all| all.get(replication).unwrap_or(&all[0]).costs[player])
            };
            Some(deviation_gains(&self.players.shape, mix, cost).ok()?.concat())
        };
        let replications = Some(self.replications()).filter(|&count| count > 1)?;
        let gains: Vec<Vec<f64>> = (0..replications).map(gains_in).collect::<Option<_>>()?;
        let (deviations, zeros) = (gains[0].len(), vec![0.0; replications]);
        let intervals = (0..deviations).filter_map(|deviation| {
            let gains: Vec<f64> = gains.iter().map(|gains| gains[deviation]).collect();
            Some(paired_difference(&gains, &zeros, deviations)?.interval)
        });
        Some(
            intervals
                .fold((0.0, 0.0), |(low, high), gain| (gain.low.max(low), gain.high.max(high))),
        )
    }

    /// As [`Game::errors`], given the `analysis` of the means.
    pub(super) fn errors(&self, analysis: &Analysis, seed: u64, count: usize) -> [Errors; 3] {
        let [worst, best, _] = averages(&analysis.equilibria, &analysis.optimum);
        let mut stream = Stream::new(seed, "redrawn tables");
        let replications = self.replications();
        let draws = Vec::from_iter((0..count).map(|_| weights(replications, &mut stream)));
        let errors = |weights: &Vec<f64>| {
            let (equilibria, optimum) = self.solve_redrawn(weights, analysis.is_searched())?;
            let redrawn = averages(&equilibria, &optimum);
            // The least of many noisy totals is too low. Setting it against the mean of that same
            // profile, and not against the least mean, shows by how much.
            let means = self.mean_costs(&optimum.profile)?;
            let mean = means.iter().sum::<f64>() / means.len() as f64;
            Some([redrawn[0] - worst, redrawn[1] - best, redrawn[2] - mean])
        };
        let all: Vec<Averages> =
            draws.par_iter().map(|weights| errors(weights).unwrap_or([f64::NAN; 3])).collect();
        std::array::from_fn(|figure| Errors(all.iter().map(|draw| draw[figure]).collect()))
    }

    fn solve_redrawn(
        &self,
        weights: &[f64],
        searched: bool,
    ) -> Option<(Vec<Equilibrium>, Outcome)> {
        if !searched {
            let table = self.table(|samples| redrawn(samples, weights)).ok()?;
            return Some((solve_quickly(&table), social_optimum(&table)));
        }
        let known = |profiles: &[Profile]| {
            let costs = |profile| Some(redrawn(self.profiles.get(profile)?, weights));
            Ok::<_, Infallible>(profiles.iter().map(costs).collect())
        };
        let found =
            search(&self.players.shape, &self.search_starts().ok()?, usize::MAX, known).ok()?;
        Some((found.equilibria, found.cheapest?))
    }
}

/// A weight for each replication's distance from the mean. They are scaled so that any one cost is
/// redrawn from Student's law, whose tails allow for there being few replications.
fn weights(replications: usize, stream: &mut Stream) -> Vec<f64> {
    let mut normal =
        || (-2.0 * libm::log(stream.uniform())).sqrt() * libm::cos(TAU * stream.uniform());
    let chi_square: f64 = (1..replications).map(|_| normal().powi(2)).sum();
    (0..replications).map(|_| normal() / (replications as f64 * chi_square).sqrt()).collect()
}

fn redrawn(samples: &[Sample], weights: &[f64]) -> Vec<f64> {
    let mut costs = mean_costs(samples);
    for (player, mean) in costs.iter_mut().enumerate().filter(|(_, mean)| mean.is_finite()) {
        let distances = samples.iter().map(|sample| sample.costs[player] - *mean);
        *mean += distances.zip(weights).map(|(distance, weight)| distance * weight).sum::<f64>();
    }
    costs
}
