//! Comparing policies, or the values of any key, on the same random draws.

mod caveats;
mod contenders;
mod equilibria;
mod gaming;
mod json;
mod variants;

use makespan_host::CloudSummary;
use makespan_model::{METRICS, Setup};
use makespan_scenario::Scenario;

use crate::caveat::outlasted_carbon;
use crate::metric::Features;
use crate::ranking::Samples;
use crate::runner::REPLICATIONS;
use crate::saved::PolicyRecord;
use crate::trials::{Experiment, Outcome, Paired, Trial, Variant};
use crate::{
    Audit, Caveat, Error, Game, Grid, Metric, Plan, Ranking, Records, Runner, Study, Variation,
    WAIT_QUANTILES,
};
pub use contenders::Contenders;
pub use equilibria::{EquilibriumStudy, compare_equilibria};
pub use gaming::GamingStudy;
pub use json::PolicyDifference;
use variants::Variants;

/// Several policies on the same scenario. Where another key is varied, its values stand for them.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The scenario, as it was given.
    pub scenario: Scenario,
    /// The key that is varied, and its values.
    pub variation: Variation,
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
    /// In a cloud, times and the hosts that are awake then, in the first replication.
    pub active_hosts: Vec<(f64, f64)>,
    /// The users' game under it, if that was solved.
    pub game: Option<Game>,
    /// The audit under it, if there was one.
    pub audit: Option<Audit>,
}

impl Outcome for PolicyRecord {
    fn used_chance(&self) -> bool {
        self.used_chance
    }
}

/// Runs a whole [`PolicyStudy`].
pub fn compare(
    runner: Runner<'_>,
    scenario: &Scenario,
    variation: &Variation,
    replications: Option<u32>,
    by: Option<&str>,
) -> Result<Comparison, Error> {
    PolicyStudy::new(scenario, variation, replications, by)?.run(runner)
}

/// A scenario under each of some policies, checked and ready to run.
#[derive(Debug)]
pub struct PolicyStudy {
    scenario: Scenario,
    variants: Variants,
    by: Metric,
    experiment: Experiment,
}

impl PolicyStudy {
    /// The policies will be ranked by the metric with the key `by`.
    pub fn new(
        scenario: &Scenario,
        variation: &Variation,
        replications: Option<u32>,
        by: Option<&str>,
    ) -> Result<Self, Error> {
        let variants = Variants::new(scenario, variation)?;
        let features = variants.scenarios.iter().map(|variant| Features::of(variant.setup()));
        let by = features.fold(Features::default(), Features::or).metric(by)?;
        let experiment = Experiment {
            variants: variants.scenarios.iter().map(Variant::of).collect(),
            grid: Grid::of(variation),
            replications: replications.unwrap_or(REPLICATIONS).max(1),
            size_check: variants.size_check(scenario),
        };
        Ok(Self { scenario: scenario.clone(), variants, by, experiment })
    }

    fn measure(&self, runner: Runner<'_>, trial: Trial) -> Result<PolicyRecord, Error> {
        let setup =
            Setup { seed: trial.seed, ..self.variants.scenarios[trial.variant].setup().clone() };
        let summary = runner.run(&setup, None)?;
        let totals = summary.totals();
        let defined = |metric: &Metric| Some((metric.key.to_owned(), metric.of(&totals)?));
        Ok(PolicyRecord {
            metrics: METRICS.iter().filter_map(defined).collect(),
            waits: totals.wait_quantiles(WAIT_QUANTILES),
            active_hosts: summary.cloud.iter().flat_map(CloudSummary::hosts_over_time).collect(),
            used_chance: summary.used_chance,
        })
    }
}

impl Study for PolicyStudy {
    type Output = Comparison;

    fn plan(&self) -> Result<Plan, Error> {
        self.experiment.plan()
    }

    fn run_part(&self, runner: Runner<'_>, places: &[usize]) -> Result<(), Error> {
        self.experiment.run_part(runner, places, |trial| self.measure(runner, trial))
    }

    fn run(&self, runner: Runner<'_>) -> Result<Comparison, Error> {
        let _span = tracing::info_span!("compare").entered();
        let trials = self.experiment.run(runner, |trial| self.measure(runner, trial))?;
        Ok(Comparison::of_trials(self, &trials))
    }

    fn of_records(&self, records: &Records) -> Result<Comparison, Error> {
        let mut comparison = Comparison::of_trials(self, &self.experiment.recorded(records)?);
        records.qualify(&mut comparison.caveats);
        Ok(comparison)
    }
}

impl Comparison {
    /// What these trials show, whichever seeds they had.
    fn of_trials(study: &PolicyStudy, trials: &[(Trial, PolicyRecord)]) -> Self {
        let PolicyStudy { scenario, variants, by, .. } = study;
        let trials = trials.iter().map(|(trial, run)| (*trial, run));
        let Paired { seeds, outcomes } = Paired::new(variants.scenarios.len(), trials);
        let metrics = METRICS.to_vec();
        let read =
            |run: &PolicyRecord, metric: usize| run.metrics.get(metrics[metric].key).copied();
        let samples = |runs: &Vec<&PolicyRecord>| Samples::of_runs(runs, metrics.len(), read);
        let samples = outcomes.iter().map(samples).collect();
        let standing = |(variant, runs): (usize, &Vec<&PolicyRecord>)| Standing {
            waits: mean_quantiles(runs),
            active_hosts: runs.first().map(|run| run.active_hosts.clone()).unwrap_or_default(),
            ..Standing::new(variants, variant)
        };
        let standings = outcomes.iter().enumerate().map(standing).collect();
        let outlasted = variants.scenarios.iter().zip(&outcomes).find_map(|(variant, runs)| {
            let makespans = runs.iter().filter_map(|run| run.metrics.get(Metric::MAKESPAN.key));
            let ends = runs.iter().filter_map(|run| Some(run.active_hosts.last()?.0));
            outlasted_carbon(variant.setup(), makespans.copied().chain(ends).reduce(f64::max)?)
        });
        let mut comparison =
            Self::new(scenario, variants, standings, Ranking::new(metrics, *by, seeds, samples));
        comparison.caveats.extend(outlasted);
        comparison
    }
}

impl Standing {
    fn new(variants: &Variants, index: usize) -> Self {
        let policy =
            variants.scenarios[index].policy().filter(|_| variants.variation.is_of_policies());
        let namesake = policy.and_then(|policy| policy.namesake.clone());
        Self {
            policy: variants.value(index).to_owned(),
            namesake,
            waits: Vec::new(),
            active_hosts: Vec::new(),
            game: None,
            audit: None,
        }
    }
}

fn refuse_other_payoffs(Variation { key, .. }: &Variation) -> Result<(), Error> {
    if ["game", "game.replications"].contains(&key.as_str()) || key.starts_with("game.payoff") {
        return Err(Error::Invalid(format!(
            "games are compared by one payoff and with the same seeds, so `{key}` cannot vary"
        )));
    }
    Ok(())
}

fn mean_quantiles(runs: &[&PolicyRecord]) -> Vec<f64> {
    let mean = |step: usize| {
        let total: Option<f64> = runs.iter().map(|run| run.waits.get(step)).sum();
        Some(total? / runs.len() as f64)
    };
    (0..=WAIT_QUANTILES).filter_map(mean).collect()
}
