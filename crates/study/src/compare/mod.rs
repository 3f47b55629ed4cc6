//! Comparing policies on the same random draws.

mod caveats;
mod equilibria;
mod json;

use makespan_model::Setup;
use makespan_scenario::Scenario;

use crate::error::SizeCheck;
use crate::metric::Features;
use crate::ranking::Samples;
use crate::runner::REPLICATIONS;
use crate::trials::{Experiment, Outcome, Paired, Trial, Variant};
use crate::{Caveat, Error, Game, Metric, Ranking, Runner, WAIT_QUANTILES};
pub use equilibria::compare_equilibria;
pub use json::Difference;

/// Several policies on the same scenario.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The scenario, as it was given.
    pub scenario: Scenario,
    /// The policies, in the order in which they were asked for.
    pub standings: Vec<Standing>,
    /// Their figures and ranks, under the same indices.
    pub ranking: Ranking,
    /// What qualifies it.
    pub caveats: Vec<Caveat>,
}

/// What is known of a policy beside its metrics.
#[derive(Clone, Debug)]
pub struct Standing {
    /// Its name.
    pub policy: String,
    /// Another policy, which the literature often means by this one's name.
    pub namesake: Option<String>,
    /// The quantiles of its waits, averaged over the replications.
    pub waits: Vec<f64>,
    /// The users' game under it, if that was solved.
    pub game: Option<Game>,
}

/// The figures of one run.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Measured {
    /// In the order of the table of metrics.
    values: Vec<Option<f64>>,
    /// The quantiles of the waits.
    waits: Vec<f64>,
    used_chance: bool,
}

impl Outcome for Measured {
    fn used_chance(&self) -> bool {
        self.used_chance
    }
}

/// Runs the scenario under each policy, and ranks them by the metric with the key `by`.
pub fn compare(
    runner: Runner<'_>,
    scenario: &Scenario,
    policies: &[String],
    replications: Option<u32>,
    by: Option<&str>,
) -> Result<Comparison, Error> {
    let by = Features::of(scenario.setup()).metric(by)?;
    let variants = variants(scenario, policies)?;
    let experiment = Experiment {
        variants: variants.iter().map(|variant| Variant::of(variant.setup())).collect(),
        replications: replications.unwrap_or(REPLICATIONS).max(1),
        size_check: SizeCheck {
            limits: scenario.limits(),
            study: "comparison",
            remedy: "ask for fewer policies or replications",
        },
    };
    let run = |Trial { variant, seed }| {
        measure(runner, &Setup { seed, ..variants[variant].setup().clone() })
    };
    let trials = experiment.run(runner, |variant| Ok(variants[variant].clone()), run)?;
    Ok(Comparison::of_trials(runner, scenario, policies, by, &trials))
}

impl Comparison {
    /// What these trials show, whichever seeds they had.
    fn of_trials(
        runner: Runner<'_>,
        scenario: &Scenario,
        policies: &[String],
        by: Metric,
        trials: &[(Trial, Measured)],
    ) -> Self {
        let trials = trials.iter().map(|(trial, run)| (*trial, run));
        let Paired { seeds, outcomes } = Paired::new(policies.len(), trials);
        let metrics = makespan_model::METRICS.to_vec();
        let samples = |runs: &Vec<&Measured>| {
            Samples::of_runs(runs, metrics.len(), |run, metric| *run.values.get(metric)?)
        };
        let samples = outcomes.iter().map(samples).collect();
        let standing = |(policy, runs): (&String, &Vec<&Measured>)| Standing {
            waits: mean_quantiles(runs),
            ..Standing::new(runner, policy)
        };
        let standings = policies.iter().zip(&outcomes).map(standing).collect();
        Self::new(scenario, standings, Ranking::new(metrics, by, seeds, samples))
    }
}

impl Standing {
    fn new(runner: Runner<'_>, name: &str) -> Self {
        let policy = runner.policies.iter().find(|policy| policy.name() == name);
        let namesake = policy.and_then(|policy| makespan_broker::policy_info(policy).namesake);
        Self { policy: name.to_owned(), namesake, waits: Vec::new(), game: None }
    }
}

fn variants(scenario: &Scenario, policies: &[String]) -> Result<Vec<Scenario>, Error> {
    if policies.is_empty() {
        return Err(Error::Invalid("a comparison needs at least one policy".to_owned()));
    }
    if let Some((_, twice)) =
        policies.iter().enumerate().find(|&(index, policy)| policies[..index].contains(policy))
    {
        return Err(Error::Invalid(format!("--policies names `{twice}` twice")));
    }
    policies
        .iter()
        .map(|policy| Ok(scenario.with(&[format!("scheduler.policy={policy}")])?))
        .collect()
}

fn measure(runner: Runner<'_>, setup: &Setup) -> Result<Measured, Error> {
    let summary = runner.run(setup, None)?;
    let totals = summary.totals();
    let values = makespan_model::METRICS.iter().map(|metric| metric.of(&totals)).collect();
    let waits = totals.wait_quantiles(WAIT_QUANTILES);
    Ok(Measured { values, waits, used_chance: summary.used_chance })
}

fn mean_quantiles(runs: &[&Measured]) -> Vec<f64> {
    let mean = |step: usize| {
        let total: Option<f64> = runs.iter().map(|run| run.waits.get(step)).sum();
        Some(total? / runs.len() as f64)
    };
    (0..=WAIT_QUANTILES).filter_map(mean).collect()
}
