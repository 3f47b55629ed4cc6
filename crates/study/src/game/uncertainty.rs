//! What the replications of a random game say about its mixes.

use std::collections::BTreeMap;

use makespan_game::{Profile, deviation_gains};
use makespan_stats::paired_difference;

use super::Game;
use super::arena::Sample;

impl Game {
    /// A 95% interval for the most that a player gains by leaving `mix`, over all deviations at
    /// once.
    pub fn regret_interval(&self, mix: &[Vec<f64>]) -> Option<(f64, f64)> {
        let gains_in = |replication| {
            let cost = |profile: &[usize], player| {
                self.sample(profile, replication).map_or(f64::NAN, |sample| sample.costs[player])
            };
            Some(deviation_gains(&self.shape, mix, cost).ok()?.concat())
        };
        let replications = Some(self.replications as usize).filter(|&count| count > 1)?;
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

    /// The expected cost of the average player under `mix`, in each replication.
    pub(crate) fn mean_costs(&self, mix: &[Vec<f64>]) -> Vec<f64> {
        let chances = self.chances(mix);
        let mean = |replication| {
            let total = |profile| {
                self.sample(profile, replication)
                    .map_or(f64::NAN, |sample| sample.costs.iter().sum())
            };
            chances.iter().map(|(profile, chance)| chance * total(profile)).sum::<f64>()
                / mix.len() as f64
        };
        (0..self.replications as usize).map(mean).collect()
    }

    /// How likely each canonical profile is under `mix`.
    fn chances(&self, mix: &[Vec<f64>]) -> BTreeMap<Profile, f64> {
        let mut chances = BTreeMap::from([(Profile::new(), 1.0)]);
        for own in mix {
            for (profile, chance) in std::mem::take(&mut chances) {
                for (strategy, share) in own.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
                    let longer = self.canonical(&[&profile[..], &[strategy]].concat());
                    *chances.entry(longer).or_default() += chance * share;
                }
            }
        }
        chances
    }

    /// A profile that was played only once used no chance, so that one run stands for all.
    fn sample(&self, profile: &[usize], replication: usize) -> Option<&Sample> {
        let samples = self.samples.get(profile)?;
        samples.get(replication).or(samples.first())
    }

    /// The strategies of the first players, with those of identical ones in ascending order.
    pub(super) fn canonical(&self, profile: &[usize]) -> Profile {
        let mut sorted = profile.to_vec();
        for later in 0..sorted.len() {
            for earlier in (0..later).filter(|&earlier| self.twins[earlier] == self.twins[later]) {
                if sorted[earlier] > sorted[later] {
                    sorted.swap(earlier, later);
                }
            }
        }
        sorted
    }
}
