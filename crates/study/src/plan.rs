//! A study, and its plan: the trials that can be listed before any is run.

use std::collections::{BTreeSet, HashSet};

use crate::saved::Key;
use crate::shard::deal;
use crate::{Error, Records, Runner, Saved, Shard};

/// Setting up a run takes about as long as simulating so many tasks.
const SETUP_TASKS: u64 = 100;
/// A shard of fewer tasks spends longer in a cluster's queue than at work.
pub(crate) const WORTH_A_SHARD: u128 = 10_000_000;

/// A batch of trials, and the result that their records give.
pub trait Study {
    /// The result.
    type Output;

    /// Lists the trials without running any. By default they come [in rounds](Error::InRounds).
    fn plan(&self) -> Result<Plan, Error> {
        Err(Error::InRounds)
    }

    /// Runs the trials at these places in the plan, for `runner` to save.
    fn run_part(&self, _runner: Runner<'_>, _places: &[usize]) -> Result<(), Error> {
        Err(Error::InRounds)
    }

    /// Runs all trials that the result needs. Only runs show for sure which need replications.
    fn run(&self, runner: Runner<'_>) -> Result<Self::Output, Error>;

    /// The result of whatever trials another build planned for this study. It simulates nothing.
    fn of_records(&self, _records: &Records) -> Result<Self::Output, Error> {
        Err(Error::InRounds)
    }
}

/// The trials that the shards of a study do between them.
#[derive(Debug, Default)]
pub struct Plan {
    keys: Vec<Key>,
    /// What each costs, counted in simulated tasks.
    work: Vec<u64>,
}

/// From each trial's key and number of tasks.
impl FromIterator<(Key, u64)> for Plan {
    fn from_iter<I: IntoIterator<Item = (Key, u64)>>(trials: I) -> Self {
        let with_work = |(key, tasks): (Key, u64)| (key, tasks.saturating_add(SETUP_TASKS));
        let (keys, work) = trials.into_iter().map(with_work).unzip();
        Self { keys, work }
    }
}

impl Plan {
    /// Adds the trials of `other` after its own.
    pub(crate) fn append(&mut self, other: Self) {
        self.keys.extend(other.keys);
        self.work.extend(other.work);
    }

    /// How many trials there are.
    pub(crate) fn size(&self) -> usize {
        self.keys.len()
    }

    /// How many records they leave. A sweep that lists a value twice has fewer than trials.
    pub(crate) fn distinct(&self) -> u64 {
        self.keys.iter().collect::<HashSet<_>>().len() as u64
    }

    /// The places of a shard's trials.
    pub(crate) fn places_of(&self, shard: Shard) -> Vec<usize> {
        let owners = deal(&self.work, shard.count);
        (0..self.size()).filter(|&place| owners[place] == shard.index).collect()
    }

    /// Those of `count` shards that have trials which are not saved.
    pub(crate) fn missing(&self, saved: &Saved, count: u32) -> BTreeSet<u32> {
        let trials = self.keys.iter().zip(deal(&self.work, count));
        trials.filter(|(key, _)| !saved.has(key)).map(|(_, owner)| owner).collect()
    }

    /// Whether all its trials are saved.
    pub(crate) fn is_saved(&self, saved: &Saved) -> bool {
        self.keys.iter().all(|key| saved.has(key))
    }

    /// Whether all of it is too little for one shard.
    pub(crate) fn is_small(&self) -> bool {
        self.work.iter().copied().map(u128::from).sum::<u128>() < WORTH_A_SHARD
    }

    /// Past so many shards, they are too small or all wait for the longest trial.
    pub(crate) fn useful_shards(&self) -> u32 {
        let works = || self.work.iter().copied().map(u128::from);
        let least = works().fold(WORTH_A_SHARD, u128::max);
        works().sum::<u128>().div_ceil(least).try_into().unwrap_or(u32::MAX).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(work: &[u64]) -> Plan {
        Plan { keys: vec![Key::default(); work.len()], work: work.to_vec() }
    }

    #[test]
    fn shards_without_trials_are_never_missing() {
        assert_eq!(plan(&[3, 1]).missing(&Saved::default(), u32::MAX), BTreeSet::from([1, 2]));
    }

    #[test]
    fn no_more_shards_are_proposed_than_help() {
        assert_eq!(plan(&[1000; 50]).useful_shards(), 1);
        assert_eq!(plan(&[1_000_000; 50]).useful_shards(), 5);
        assert_eq!(plan(&[900_000_000, 50_000_000, 50_000_000]).useful_shards(), 2);
    }
}
