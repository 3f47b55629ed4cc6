//! What a game's trials gave. Nothing here simulates, or asks which orders and seeds they had.

use std::collections::BTreeMap;

use makespan_game::{Profile, Table};
use makespan_stats::mean_interval;

use super::players::{Players, placed};
use super::{Cell, least};
use crate::Error;

/// What some players got in one trial, on average over its orders.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    /// Infinite for a player with unfinished work.
    pub(super) costs: Vec<f64>,
    /// The same for each of the game's other metrics.
    pub(super) metrics: Vec<Vec<f64>>,
    /// The most tasks, of anybody, that one run left unfinished.
    pub(super) unfinished: u64,
    pub(super) used_chance: bool,
}

/// The samples of each matchup, one for each replication. A lone sample stands for all.
#[derive(Clone, Debug)]
pub(super) struct Results {
    pub(super) players: Players,
    /// By the first listed of identical players, and then by strategy.
    lone: BTreeMap<(usize, usize), Vec<Sample>>,
    /// By canonical profile, with players and costs by name.
    pub(super) profiles: BTreeMap<Profile, Vec<Sample>>,
    pub(super) sampled_orders: bool,
    pub(super) simulated_tasks: u64,
}

impl Results {
    pub(super) fn new(players: Players) -> Self {
        let (lone, profiles) = Default::default();
        Self { players, lone, profiles, sampled_orders: false, simulated_tasks: 0 }
    }

    /// Takes the samples of one listed player or of all, who are given with their strategies.
    pub(super) fn add(&mut self, chosen: &[(usize, usize)], mut samples: Vec<Sample>) {
        if let [(player, strategy)] = *chosen {
            self.lone.insert((self.players.twins[player], strategy), samples.clone());
        }
        if chosen.len() == self.players.twins.len() {
            let listed: Profile = chosen.iter().map(|&(_, strategy)| strategy).collect();
            let order = self.players.canonical_order(&listed);
            for sample in &mut samples {
                for values in sample.metrics.iter_mut().chain([&mut sample.costs]) {
                    *values = order.iter().map(|&player| values[player]).collect();
                }
            }
            self.profiles.insert(self.players.canonical(&listed), samples);
        }
    }

    /// The most replications that any matchup has.
    pub(super) fn replications(&self) -> usize {
        self.all().map(Vec::len).max().unwrap_or(1)
    }

    /// Whether another seed could give other results.
    pub(super) fn is_random(&self) -> bool {
        self.sampled_orders || self.all().flatten().any(|sample| sample.used_chance)
    }

    fn all(&self) -> impl Iterator<Item = &Vec<Sample>> {
        self.profiles.values().chain(self.lone.values())
    }

    /// A listed player's mean cost under each strategy when the other players stay away.
    pub(super) fn lone_costs(&self, player: usize) -> Result<Vec<f64>, Error> {
        let cost = |strategy| {
            let samples = self.lone.get(&(self.players.twins[player], strategy));
            samples.map(|samples| mean_costs(samples)[0]).ok_or(Error::MissingRuns)
        };
        (0..self.players.listed_shape.strategies(player)).map(cost).collect()
    }

    /// The profile by name in which each player does what is best alone.
    pub(super) fn lone_best(&self) -> Result<Profile, Error> {
        self.players.by_name.iter().map(|&player| Ok(least(&self.lone_costs(player)?))).collect()
    }

    /// Where a search begins: at what is best alone, and at everybody's last strategy.
    pub(super) fn search_starts(&self) -> Result<[Profile; 2], Error> {
        let shape = &self.players.shape;
        let last = (0..shape.players()).map(|player| shape.strategies(player) - 1);
        Ok([self.lone_best()?, last.collect()])
    }

    /// Each player's mean cost in a canonical profile, if it was played.
    pub(super) fn mean_costs(&self, profile: &[usize]) -> Option<Vec<f64>> {
        self.profiles.get(profile).map(|samples| mean_costs(samples))
    }

    /// The table by name, whose `costs` are worked out from each profile's samples.
    pub(super) fn table(&self, costs: impl Fn(&[Sample]) -> Vec<f64>) -> Result<Table, Error> {
        let shape = &self.players.shape;
        let row =
            |profile| self.profiles.get(&profile).map(|it| costs(it)).ok_or(Error::MissingRuns);
        Ok(Table::new(shape.clone(), shape.profiles().map(row).collect::<Result<_, _>>()?)?)
    }

    /// The cells of those listed profiles that were played.
    pub(super) fn cells(&self, profiles: impl Iterator<Item = Profile>) -> Vec<Cell> {
        // Intervals are slow to work out, and a canonical profile can stand for thousands.
        let replications = self.replications();
        let canonical: BTreeMap<&Profile, Cell> = (self.profiles.iter())
            .map(|(profile, samples)| (profile, self.cell(profile, samples, replications)))
            .collect();
        let cell = |listed: Profile| {
            let mut cell = canonical.get(&self.players.canonical(&listed))?.clone();
            let order = self.players.canonical_order(&listed);
            cell.costs = placed(&cell.costs, &order);
            cell.intervals = placed(&cell.intervals, &order);
            Some(Cell { profile: listed, ..cell })
        };
        profiles.filter_map(cell).collect()
    }

    /// The cell of a canonical profile, by name. Identical players who choose alike share theirs.
    fn cell(&self, profile: &Profile, samples: &[Sample], replications: usize) -> Cell {
        let twins = self.players.to_named(&self.players.twins);
        let role = |player: usize| (twins[player], profile[player]);
        let shared = |costs: &[f64], player: usize| {
            let alike = (0..costs.len()).filter(|&other| role(other) == role(player));
            alike.clone().map(|other| costs[other]).sum::<f64>() / alike.count() as f64
        };
        let interval = |player: usize| {
            let costs = samples.iter().map(|sample| shared(&sample.costs, player));
            mean_interval(&Vec::from_iter(costs.cycle().take(replications)))
        };
        let (players, means) = (0..profile.len(), mean_costs(samples));
        Cell {
            profile: profile.clone(),
            costs: players.clone().map(|player| shared(&means, player)).collect(),
            intervals: if replications > 1 { players.map(interval).collect() } else { Vec::new() },
            unfinished: samples.iter().map(|sample| sample.unfinished).max().unwrap_or(0),
        }
    }
}

pub(super) fn mean_costs(samples: &[Sample]) -> Vec<f64> {
    let mean = |player| {
        let costs = samples.iter().map(|sample: &Sample| sample.costs[player]);
        costs.sum::<f64>() / samples.len() as f64
    };
    (0..samples[0].costs.len()).map(mean).collect()
}
