//! Comparing policies on the same random draws.

mod metric;
mod ranking;
mod waits;

use makespan_model::{Setup, Workload, did_you_mean};
use makespan_scenario::Scenario;

use crate::error::Guard;
use crate::lab::{REPLICATIONS, replicate};
use crate::shard::foresees_chance;
use crate::{Error, Game, GameOptions, Lab};
pub use metric::Metric;
pub use ranking::{Comparison, Contrast, Estimate, Standing};
pub use waits::WAIT_QUANTILES;
use waits::Waits;

/// The figures of one run.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Measured {
    values: Vec<Option<f64>>,
    waits: Vec<f64>,
    used_chance: bool,
}

/// Runs the scenario under each policy, and ranks them by the metric with the key `by`.
pub fn compare(
    lab: Lab<'_>,
    scenario: &Scenario,
    policies: &[String],
    replications: Option<u32>,
    by: Option<&str>,
) -> Result<Comparison, Error> {
    let metrics: Vec<Metric> = Metric::OF_A_RUN.iter().map(|&(metric, _)| metric).collect();
    let default = if arrives_at_once(scenario.setup()) { "makespan" } else { "mean_wait" };
    let by = find_metric(&metrics, by.unwrap_or(default))?;
    let variants = variants(scenario, policies)?;
    let (asked, tasks) =
        (replications.unwrap_or(REPLICATIONS).max(1), scenario.setup().task_count());
    let guard = Guard {
        limits: scenario.limits(),
        study: "comparison",
        way_out: "ask for fewer policies or replications",
    };
    let run_all = |trials: &[(usize, u32)]| {
        let key = |index: usize| trials[index];
        lab.each(&vec![tasks; trials.len()], key, |index| {
            measure(lab, &replicate(variants[trials[index].0].setup(), trials[index].1))
        })
    };
    let afford = |rounds: u32| {
        let runs = policies.len() as u128 * u128::from(rounds);
        guard.profiles(runs, "runs").and_then(|()| guard.tasks(runs * u128::from(tasks)))
    };

    if lab.is_split() {
        let mut trials = Vec::new();
        for (policy, variant) in variants.iter().enumerate() {
            let rounds = if foresees_chance(lab, variant.setup())? { asked } else { 1 };
            afford(rounds)?;
            trials.extend((0..rounds).map(|round| (policy, round)));
        }
        return run_all(&trials).and(Err(Error::Split));
    }
    afford(if makespan_engine::is_random(scenario.setup()) { asked } else { 1 })?;
    let firsts = run_all(&(0..policies.len()).map(|policy| (policy, 0)).collect::<Vec<_>>())?;
    if firsts.iter().all(|first| first.values[by].is_none()) && metrics[by].key != default {
        return Err(Error::Senseless(format!(
            "this scenario has no {} to rank by: it needs {}",
            metrics[by].label,
            metrics[by].need()
        )));
    }
    let random = firsts.iter().any(|first| first.used_chance);
    let replications = if random { asked } else { 1 };
    afford(replications)?;
    let chancy = (0..policies.len()).filter(|&policy| firsts[policy].used_chance);
    let trials: Vec<_> =
        chancy.flat_map(|policy| (1..replications).map(move |round| (policy, round))).collect();
    let mut later = run_all(&trials)?.into_iter();

    let mut standing = |(policy, first): (&String, Measured)| {
        let mut runs = vec![first.clone()];
        // A run that used no chance stands for every replication.
        runs.extend(
            (1..replications)
                .filter_map(|_| if first.used_chance { later.next() } else { Some(first.clone()) }),
        );
        summarise(policy, &runs)
    };
    let standings = policies.iter().zip(firsts).map(&mut standing).collect();
    Ok(Comparison { metrics, by, standings, replications, random })
}

/// Solves the users' game under each policy, and ranks them by what the average player then gets.
pub fn compare_equilibria(
    lab: Lab<'_>,
    scenario: &Scenario,
    policies: &[String],
    replications: Option<u32>,
    by: Option<&str>,
) -> Result<Comparison, Error> {
    let overrides = Vec::from_iter(replications.map(|count| format!("game.replications={count}")));
    let scenario = scenario.with(&overrides)?;
    let unit = scenario.game()?.payoff.unit();
    let metrics = vec![
        Metric::new("equilibrium", "worst equilibrium", unit),
        Metric::new("best_equilibrium", "best equilibrium", unit),
        Metric::new("cooperation", "cooperation", unit),
    ];
    let by = find_metric(&metrics, by.unwrap_or("equilibrium"))?;
    let play = |variant: &Scenario| Game::play(lab, variant, GameOptions::default());
    let variants = variants(&scenario, policies)?;
    let games = variants.iter().map(play).filter(|game| !matches!(game, Err(Error::Split)));
    let games: Vec<Game> = games.collect::<Result<_, _>>()?;
    if lab.is_split() {
        return Err(Error::Split);
    }
    let replications = games.iter().map(|game| game.replications).max().unwrap_or(1);

    let standing = |(policy, game): (&String, Game)| {
        let pure = |(player, &chosen): (usize, &usize)| {
            (0..game.shape.strategies(player))
                .map(|strategy| f64::from(strategy == chosen))
                .collect()
        };
        let optimum: Vec<Vec<f64>> =
            game.analysis.optimum.profile.iter().enumerate().map(pure).collect();
        let mixes = [
            game.analysis.worst().map(|found| &found.mix),
            game.analysis.best().map(|found| &found.mix),
            Some(&optimum),
        ];
        let costs = |mix: Option<&Vec<Vec<f64>>>| {
            let costs = mix.map_or_else(Vec::new, |mix| game.mean_costs(mix));
            costs.into_iter().cycle().take(replications as usize).collect()
        };
        Standing {
            policy: policy.clone(),
            samples: mixes.map(costs).into(),
            waits: Vec::new(),
            game: Some(game),
        }
    };
    let standings = policies.iter().zip(games).map(standing).collect();
    Ok(Comparison { metrics, by, standings, replications, random: replications > 1 })
}

fn variants(scenario: &Scenario, policies: &[String]) -> Result<Vec<Scenario>, Error> {
    if let Some((_, twice)) =
        policies.iter().enumerate().find(|&(index, policy)| policies[..index].contains(policy))
    {
        return Err(Error::Senseless(format!("--policies names `{twice}` twice")));
    }
    policies
        .iter()
        .map(|policy| Ok(scenario.with(&[format!("scheduler.policy={policy}")])?))
        .collect()
}

fn find_metric(metrics: &[Metric], key: &str) -> Result<usize, Error> {
    metrics.iter().position(|metric| metric.key == key).ok_or_else(|| {
        let keys: Vec<&str> = metrics.iter().map(|metric| metric.key).collect();
        let advice = did_you_mean(key, keys.iter().copied())
            .unwrap_or_else(|| format!("use one of {}", keys.join(", ")));
        Error::Senseless(format!("there is no metric `{key}`: {advice}"))
    })
}

/// Whether all tasks are there from the start, so that the makespan says more than the waits do.
fn arrives_at_once(setup: &Setup) -> bool {
    setup.users.iter().all(|user| match &user.workload {
        Workload::Matmul(_) => true,
        Workload::Random(tasks) => tasks.interarrival.as_constant() == Some(0.0),
        Workload::Listed(list) => {
            list.tasks.windows(2).all(|pair| pair[0].submit == pair[1].submit)
        }
    })
}

fn measure(lab: Lab<'_>, setup: &Setup) -> Result<Measured, Error> {
    let mut waits = Waits::default();
    let summary = lab.run(setup, Some(&mut waits))?;
    let waits = waits.quantiles();
    let values = Metric::OF_A_RUN.iter().map(|(_, read)| read(&summary, &waits)).collect();
    Ok(Measured { values, waits, used_chance: summary.used_chance })
}

fn summarise(policy: &str, runs: &[Measured]) -> Standing {
    let column = |metric: usize| {
        runs.iter().map(|run| run.values[metric]).collect::<Option<Vec<f64>>>().unwrap_or_default()
    };
    let mean_wait = |step: usize| {
        Some(runs.iter().map(|run| run.waits.get(step)).sum::<Option<f64>>()? / runs.len() as f64)
    };
    Standing {
        policy: policy.to_owned(),
        samples: (0..Metric::OF_A_RUN.len()).map(column).collect(),
        waits: (0..=WAIT_QUANTILES).filter_map(mean_wait).collect(),
        game: None,
    }
}
