//! Splitting a study among processes that never talk to each other.
//!
//! No shard sees the others' results, so a study that is split lists all its runs beforehand. Each
//! process surveys that list and deals it in the same way. A merge is the ordinary study with the
//! saved runs, so a run that the list did not foresee costs time but never changes a result.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use makespan_broker::policy_info;
use makespan_model::{Setup, Ties};

use crate::{Error, Runner, Saved};

/// Setting up a run takes about as long as simulating so many tasks.
const SETUP_TASKS: u64 = 100;
/// A shard of fewer tasks spends longer in a cluster's queue than at work.
const WORTH_A_SHARD: u128 = 10_000_000;

/// One of the parts of a study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Which, from 1.
    pub index: u32,
    /// Of how many.
    pub count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(index, count): (&str, &str)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard = text.split_once('/').and_then(read);
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write it as I/N with I from 1 to N, as in 2/8")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Clone, Copy, Debug)]
struct Planned {
    work: u64,
    is_saved: bool,
}

/// The runs that the shards of a study do between them.
#[derive(Debug)]
pub struct Plan(Vec<Planned>);

impl Plan {
    /// Lists the runs of `study`, and does none.
    pub fn survey<T>(
        runner: Runner<'_>,
        study: impl FnOnce(Runner<'_>) -> Result<T, Error>,
    ) -> Result<Self, Error> {
        let part = Part::default();
        part.of(runner, study)?;
        Ok(Self(part.met.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Does the runs of one shard, and tells how many it has.
    pub fn run<T>(
        &self,
        shard: Shard,
        runner: Runner<'_>,
        study: impl FnOnce(Runner<'_>) -> Result<T, Error>,
    ) -> Result<usize, Error> {
        let own = self.deal(shard.count).into_iter().map(|owner| owner == shard.index).collect();
        let part = Part { own, ..Part::default() };
        part.of(runner, study)?;
        runner.saved.map_or(Ok(()), Saved::sync)?;
        Ok(part.own.iter().filter(|&&own| own).count())
    }

    /// How many runs there are.
    pub fn runs(&self) -> usize {
        self.0.len()
    }

    /// Those of `count` shards that have runs which are not saved.
    pub fn missing(&self, count: u32) -> BTreeSet<u32> {
        let runs = self.0.iter().zip(self.deal(count));
        runs.filter(|(run, _)| !run.is_saved).map(|(_, owner)| owner).collect()
    }

    /// Past so many shards, they are too small or all wait for the longest run.
    pub fn useful_shards(&self) -> u32 {
        let works = || self.0.iter().map(|run| u128::from(run.work));
        let least = works().fold(WORTH_A_SHARD, u128::max);
        works().sum::<u128>().div_ceil(least).try_into().unwrap_or(u32::MAX).max(1)
    }

    /// The shard of each run: the longest first, each to the shard that has least work.
    fn deal(&self, count: u32) -> Vec<u32> {
        let mut order: Vec<usize> = (0..self.runs()).collect();
        order.sort_by_key(|&run| Reverse(self.0[run].work));
        let empty = (1..=count).take(self.runs()).map(|shard| Reverse((0, 0, shard)));
        let mut shards: BinaryHeap<Reverse<(u128, u64, u32)>> = empty.collect();
        let mut owners = vec![0; self.runs()];
        for run in order {
            let Some(mut least) = shards.peek_mut() else { break };
            let Reverse((work, _, shard)) = *least;
            owners[run] = shard;
            // Were ties taken in turn, one of two shards would get all runs of the slower policy.
            let lot = BuildHasherDefault::<DefaultHasher>::new().hash_one(run);
            *least = Reverse((work + u128::from(self.0[run].work), lot, shard));
        }
        owners
    }
}

/// The runs of a [`Plan`] that one pass over a study does.
#[derive(Debug, Default)]
pub(crate) struct Part {
    /// For each run of the plan, whether to do it; empty in a survey.
    own: Vec<bool>,
    met: Mutex<Vec<Planned>>,
}

impl Part {
    fn of<T>(
        &self,
        runner: Runner<'_>,
        study: impl FnOnce(Runner<'_>) -> Result<T, Error>,
    ) -> Result<(), Error> {
        match study(Runner { part: Some(self), ..runner }) {
            Ok(_) | Err(Error::Split) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Notes the study's next runs, of which `tasks` gives the sizes, and picks those to do.
    pub(crate) fn pick(&self, tasks: &[u64], is_saved: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut met = self.met.lock().unwrap_or_else(PoisonError::into_inner);
        let own = self.own.iter().skip(met.len()).take(tasks.len());
        met.extend(tasks.iter().enumerate().map(|(index, tasks)| Planned {
            work: tasks.saturating_add(SETUP_TASKS),
            is_saved: is_saved(index),
        }));
        own.enumerate().filter(|&(_, &own)| own).map(|(index, _)| index).collect()
    }
}

/// Whether a run will depend on its seed, as far as can be told without doing it.
pub(crate) fn foresees_chance(runner: Runner<'_>, setup: &Setup) -> Result<bool, Error> {
    let policy = policy_info(runner.policy(setup)?);
    let has_random_ties = policy.uses_ties && setup.scheduler.ties == Ties::Random;
    Ok(makespan_engine::is_random(setup) || policy.is_random || has_random_ties)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(works: impl IntoIterator<Item = u64>) -> Plan {
        Plan(works.into_iter().map(|work| Planned { work, is_saved: false }).collect())
    }

    #[test]
    fn shards_of_unequal_runs_get_equal_work() {
        let plan = plan((1..=200).map(|size| size * size));
        let mut loads = [0; 7];
        for (run, owner) in plan.0.iter().zip(plan.deal(7)) {
            loads[owner as usize - 1] += run.work;
        }
        let even = 200 * 201 * 401 / 6 / 7;
        assert!(loads.iter().all(|load| load.abs_diff(even) < even / 1000), "{loads:?}");
    }

    #[test]
    fn alternating_runs_are_mixed() {
        let owners = plan([5; 400]).deal(2);
        assert_eq!(owners.iter().filter(|&&owner| owner == 1).count(), 200);
        let even_runs = owners.iter().step_by(2).filter(|&&owner| owner == 1).count();
        assert!((70..130).contains(&even_runs), "{even_runs}");
    }

    #[test]
    fn shards_without_runs_are_never_missing() {
        assert_eq!(plan([3, 1]).missing(u32::MAX), BTreeSet::from([1, 2]));
    }

    #[test]
    fn no_more_shards_are_proposed_than_help() {
        assert_eq!(plan([1000; 50]).useful_shards(), 1);
        assert_eq!(plan([1_000_000; 50]).useful_shards(), 5);
        assert_eq!(plan([900_000_000, 50_000_000, 50_000_000]).useful_shards(), 2);
    }
}
