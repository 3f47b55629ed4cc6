//! What is saved of a trial.
//!
//! Later builds read these fields by name, as `docs/studies.md` lists them. A field may be added
//! with a default, but any other change makes a new format, with a migration.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::format;
use crate::{Caveat, Error, RunResult};

/// Keys of the scenario, each with its value as the user wrote it.
pub(crate) type Values = BTreeMap<String, String>;

/// What a comparison sets.
pub(crate) const POLICY_KEY: &str = "scheduler.policy";

/// The [`Values`] of one policy of a comparison.
pub(crate) fn policy_values(policy: &str) -> Values {
    Values::from([(POLICY_KEY.to_owned(), policy.to_owned())])
}

/// What a trial simulates. Within a study, trials with one key have one result.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    /// What the study sets in its scenario.
    pub(crate) values: Values,
    /// In a game, each player who takes part, with the label of their strategy.
    pub(crate) strategies: BTreeMap<String, String>,
    /// From 0.
    pub(crate) replication: u32,
    pub(crate) seed: u64,
}

/// A run of a comparison.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PolicyRecord {
    /// Those that are defined, by their keys.
    pub(crate) metrics: BTreeMap<String, f64>,
    /// The quantiles of the waits, at even steps from the least to the greatest.
    pub(crate) waits: Vec<f64>,
    /// In a cloud, times and the hosts that are awake then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) active_hosts: Vec<(f64, f64)>,
    pub(crate) used_chance: bool,
}

/// A run of a sweep.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PointRecord {
    /// Saved with the keys of its JSON.
    pub(crate) run: RunResult,
    pub(crate) used_chance: bool,
}

/// A trial of a game: one run for each order of the users.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct GameRecord {
    /// Each player's mean cost over the orders; infinite with unfinished work.
    pub(crate) costs: BTreeMap<String, f64>,
    /// The same for each other metric that the game asks for, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) metrics: BTreeMap<String, BTreeMap<String, f64>>,
    /// The most tasks, of anybody, that one run left unfinished.
    pub(crate) unfinished: u64,
    /// The tasks of all its runs.
    pub(crate) tasks: u64,
    /// Whether the seed drew the orders.
    pub(crate) sampled_orders: bool,
    pub(crate) used_chance: bool,
}

/// A trial of a game that is sampled.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CrowdRecord {
    /// For each strategy of the player who deviates, their cost. If none does, for each class its
    /// mean cost and then its mean of each other metric.
    pub(crate) figures: Vec<Vec<f64>>,
    /// The tasks of all its runs.
    pub(crate) tasks: u64,
}

/// A run of an audit.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct AuditRecord {
    /// Of the user who deviates, or else of each that is audited.
    pub(crate) users: BTreeMap<String, Fared>,
    pub(crate) used_chance: bool,
}

/// How a user and the others fared in one run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Fared {
    /// Over the user's jobs that ran to an end; NaN if none did.
    pub(crate) cost: f64,
    /// The user's jobs that are not done.
    pub(crate) unfinished: u64,
    /// The mean cost of the other users, each weighed by their jobs.
    pub(crate) others: f64,
}

/// The planned trials of a study, as another build saved them.
#[derive(Debug)]
pub struct Records {
    /// Each record whole, in the current format.
    pub(super) trials: BTreeMap<Key, Vec<u8>>,
    /// What a reader must know of that build.
    pub(super) caveat: Caveat,
}

impl Records {
    /// Puts where these runs come from at the head of their result's `caveats`.
    pub(crate) fn qualify(&self, caveats: &mut Vec<Caveat>) {
        caveats.insert(0, self.caveat.clone());
    }

    /// The policies that its trials set, each once.
    pub(crate) fn policies(&self) -> Vec<String> {
        let names = self.trials.keys().filter_map(|key| key.values.get(POLICY_KEY));
        BTreeSet::from_iter(names).into_iter().cloned().collect()
    }

    /// The trials with these `values`, by their strategies and then by replication; at least one.
    pub(crate) fn with<T: DeserializeOwned>(
        &self,
        values: &Values,
    ) -> Result<Vec<(&Key, T)>, Error> {
        let first = Key { values: values.clone(), ..Key::default() };
        let mut found = Vec::new();
        for (key, record) in self.trials.range(first..).take_while(|(key, _)| key.values == *values)
        {
            found.push((key, format::result(record)?));
        }
        if found.is_empty() { Err(Error::MissingRuns) } else { Ok(found) }
    }
}

/// Whether some trial used chance and was not repeated, not even by a sweep of seeds.
pub(super) fn lack_replications(trials: &BTreeMap<Key, Vec<u8>>) -> bool {
    #[derive(Deserialize)]
    struct AnyRecord {
        used_chance: bool,
    }
    let trials = Vec::from_iter(trials);
    let mut repeated =
        trials.chunk_by(|(a, _), (b, _)| a.values == b.values && a.strategies == b.strategies);
    repeated.any(|replications| match replications {
        [(key, record)] if !key.values.contains_key("seed") => {
            format::result(record).is_ok_and(|result: AnyRecord| result.used_chance)
        }
        _ => false,
    })
}
