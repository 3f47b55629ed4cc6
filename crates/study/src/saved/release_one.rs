//! The migration of format 1, which release 1 wrote.
//!
//! Its records have no names: they give policies, points, players and metrics by their places, and
//! its headers do not count the trials. So this file knows what release 1 planned for each command.

use std::collections::{BTreeMap, HashMap};

use makespan_model::{Setup, User};
use makespan_scenario::Scenario;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::records::policy_values;
use super::{GameRecord, Header, Key, PointRecord, PolicyRecord, Values, format};
use crate::sweep::Grid;
use crate::trials::foresees_chance;
use crate::{Caveat, Error, RunResult};

const REPLICATIONS: u32 = 20;

/// The metrics of a comparison's record, in order.
const METRICS: [&str; 11] = [
    "makespan",
    "mean_wait",
    "p95_wait",
    "max_wait",
    "mean_response",
    "mean_bounded_slowdown",
    "utilisation",
    "fairness",
    "energy",
    "cost",
    "unfinished",
];

/// Records in the current format, and what their rules lack, in whole sentences.
#[derive(Default)]
pub(super) struct Migrated {
    pub(super) trials: BTreeMap<Key, Vec<u8>>,
    pub(super) shortcomings: Vec<&'static str>,
}

/// Migrates the `records` of the study that `header` asks of `scenario`.
pub(super) fn migrate(
    header: &Header,
    scenario: &Scenario,
    records: &[Vec<u8>],
) -> Result<Migrated, Error> {
    let option = |name: &str| -> Vec<String> {
        let values = header.arguments.iter().filter_map(|word| word.strip_prefix(name));
        values.map(str::to_owned).collect()
    };
    let policies = Vec::from_iter(option("--policies=").iter().map(|name| name.trim().to_owned()));
    let replications = option("--replications=").first().and_then(|count| count.parse().ok());
    let with_policy = |policy: &str| scenario.with(&[format!("scheduler.policy={policy}")]);

    let mut migrated = Migrated::default();
    migrated.shortcomings.push(
        "That is release 1, which simulated some things differently: Unix submit times, the cost \
         of time-shared cores, tasks that wait after a failure, workflow tasks of no length, and \
         logs on hosts of another speed.",
    );
    let command = header.arguments.first().map_or("", String::as_str);
    if command == "sweep" {
        migrated.sweep(scenario, &Grid::new(&option("--vary="), scenario)?, decoded(records)?)?;
    } else if command == "game" {
        migrated.game(scenario, Values::new(), None, &decoded(records)?)?;
    } else if header.arguments.iter().any(|word| word == "--equilibrium") {
        let records = decoded(records)?;
        for policy in &policies {
            migrated.game(&with_policy(policy)?, policy_values(policy), replications, &records)?;
        }
    } else {
        let records = decoded(records)?;
        for (place, policy) in policies.iter().enumerate() {
            migrated.policy(&with_policy(policy)?, (place, policy), replications, &records)?;
        }
    }
    if migrated.trials.keys().any(|key| key.replication > 0) {
        migrated.lacks(
            "Its seeds count up from the scenario's, so a study with a nearby seed shares \
             replications with this one.",
        );
    }
    Ok(migrated)
}

/// Each record is a key, and then a result.
fn decoded<K, T, C>(records: &[Vec<u8>]) -> Result<C, Error>
where
    K: DeserializeOwned,
    T: DeserializeOwned,
    C: FromIterator<(K, T)>,
{
    let pair = |mut record: &[u8]| {
        Ok((rmp_serde::from_read(&mut record)?, rmp_serde::from_read(&mut record)?))
    };
    records.iter().map(|record| pair(record).map_err(format::undecodable)).collect()
}

/// By the place of the policy and the replication: the metrics, the waits, and the use of chance.
type PolicyRuns = HashMap<(usize, u32), (Vec<Option<f64>>, Vec<f64>, bool)>;

/// The policy; each player's place with that of their strategy, and the orders; the replication.
type GameKey = (String, (Vec<(usize, usize)>, u64), u32);
/// Those players' costs, the unfinished tasks, and the use of chance.
type GameRuns = HashMap<GameKey, (Vec<f64>, u64, bool)>;

const OLD_FAIRNESS: &str = "Its fairness can be 1 where a user's tasks were all rejected, or where \
                            all tasks are shorter than the slowdown's floor.";

impl Migrated {
    fn add(&mut self, key: Key, result: &impl Serialize) {
        let record = format::encode(&key, true, result);
        self.trials.insert(key, record);
    }

    fn lacks(&mut self, sentence: &'static str) {
        if !self.shortcomings.contains(&sentence) {
            self.shortcomings.push(sentence);
        }
    }

    fn policy(
        &mut self,
        scenario: &Scenario,
        (place, policy): (usize, &str),
        replications: Option<u32>,
        records: &PolicyRuns,
    ) -> Result<(), Error> {
        self.lacks(OLD_FAIRNESS);
        let run = |replication| records.get(&(place, replication)).ok_or(Error::MissingRuns);
        let &(_, _, used_chance) = run(0)?;
        for replication in 0..planned(used_chance && foresees_chance(scenario), replications) {
            let (values, waits, used_chance) = run(replication)?.clone();
            let defined = |(key, value): (&str, Option<f64>)| Some((key.to_owned(), value?));
            let metrics = METRICS.into_iter().zip(values).filter_map(defined).collect();
            let key = Key { values: policy_values(policy), ..key(scenario, replication) };
            self.add(key, &PolicyRecord { active_hosts: Vec::new(), metrics, waits, used_chance });
        }
        Ok(())
    }

    /// Each point ran once. Its record is the run's JSON, without caveats or the use of chance.
    fn sweep(
        &mut self,
        scenario: &Scenario,
        grid: &Grid,
        mut records: HashMap<usize, RunResult>,
    ) -> Result<(), Error> {
        self.lacks(OLD_FAIRNESS);
        for point in 0..grid.size() {
            let mut run = records.remove(&point).ok_or(Error::MissingRuns)?;
            let scenario = scenario.with(&grid.overrides(point))?;
            run.caveats = Caveat::of_scenario(&scenario);
            if run.figures.get("unfinished") > Some(0.0) {
                run.caveats.push(Caveat::unfinished_in_means());
            }
            // Nothing shows that a policy of the user's own drew no random numbers.
            let used_chance = foresees_chance(&scenario) || scenario.policy().is_none();
            let key = Key { values: grid.values(point), ..key(&scenario, 0) };
            self.add(key, &PointRecord { run, used_chance });
        }
        Ok(())
    }

    /// Whether any profile is missing shows when the game fills its table.
    fn game(
        &mut self,
        scenario: &Scenario,
        values: Values,
        replications: Option<u32>,
        records: &GameRuns,
    ) -> Result<(), Error> {
        let (setup, spec) = (scenario.setup(), scenario.game()?);
        if spec.players.len() > 3 {
            self.lacks(
                "Its costs are means over the rotations of the players and their reverses, not \
                 over all orders, so they can depend on the order of the scenario's lines.",
            );
        }
        if setup.users.len() > spec.players.len() {
            self.lacks("Users who do not play kept their places in the scenario's order.");
        }
        let mut strategies = spec.players.iter().flat_map(|player| &player.strategies);
        let foreseen = foresees_chance(scenario)
            || strategies.any(|strategy| makespan_workload::is_random(&strategy.workload));
        let plays = |user: usize| spec.players.iter().any(|player| player.user == user);
        let others = setup.users.iter().enumerate().filter(|&(user, _)| !plays(user));
        let other_tasks: u64 = others.map(|(_, user)| user.workload.task_count()).sum();

        for (policy, matchup, _) in records.keys().filter(|key| is_policy_of(setup, &key.0)) {
            let run = |replication| {
                let key = (policy.clone(), matchup.clone(), replication);
                records.get(&key).ok_or(Error::MissingRuns)
            };
            let (places, orders) = matchup;
            let choice = |&(player, strategy): &(usize, usize)| {
                let player = spec.players.get(player)?;
                let User { name, .. } = &setup.users[player.user];
                Some((name, player.strategies.get(strategy)?))
            };
            let chosen: Vec<_> =
                places.iter().map(choice).collect::<Option<_>>().ok_or(Error::MissingRuns)?;
            let strategies = chosen.iter().map(|&(name, it)| (name.clone(), it.label.clone()));
            let key = |replication| Key {
                values: values.clone(),
                strategies: strategies.clone().collect(),
                ..key(scenario, replication)
            };
            if self.trials.contains_key(&key(0)) {
                continue;
            }
            let own_tasks: u64 = chosen.iter().map(|(_, it)| it.workload.task_count()).sum();
            let &(_, _, used_chance) = run(0)?;
            let count = planned(foreseen && used_chance, replications.or(spec.replications));
            for replication in 0..count {
                let (costs, unfinished, used_chance) = run(replication)?.clone();
                let record = GameRecord {
                    metrics: BTreeMap::new(),
                    costs: chosen.iter().map(|&(name, _)| name.clone()).zip(costs).collect(),
                    unfinished,
                    tasks: (own_tasks + other_tasks).saturating_mul(*orders),
                    sampled_orders: false,
                    used_chance,
                };
                self.add(key(replication), &record);
            }
        }
        Ok(())
    }
}

/// How many replications the shards hold of a trial.
fn planned(is_replicated: bool, asked: Option<u32>) -> u32 {
    if is_replicated { asked.unwrap_or(REPLICATIONS) } else { 1 }
}

fn key(scenario: &Scenario, replication: u32) -> Key {
    let seed = scenario.setup().seed.wrapping_add(replication.into());
    Key { replication, seed, ..Key::default() }
}

/// A record spells a policy as its program did, and a scenario in any case, with `_` for `-`.
fn is_policy_of(setup: &Setup, name: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    plain(&setup.scheduler.policy) == plain(name)
}
