//! What one trial measures: a run, or the users' game.

use std::collections::BTreeMap;

use makespan_engine::Summary;
use makespan_model::{METRICS, Metric};
use makespan_scenario::{GameSpec, Scenario, UserMetric};
use serde::{Deserialize, Serialize};

use crate::{Caveat, Error, GameStudy, Progress, Runner, Study};

const EQUILIBRIUM: &str = "equilibrium";
const PRICE_OF_ANARCHY: &str = "price_of_anarchy";
/// The price of anarchy in the time that players take, if their payoff is more than that.
const ANARCHY_IN_TIME: &str = "price_of_anarchy_in_time";

/// What is saved of a trial.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// Those that are defined and finite, by their keys.
    pub(super) metrics: BTreeMap<String, f64>,
    /// Why the scenario or its policy turned these values down, if one did.
    pub(super) refusal: Option<String>,
    pub(super) caveats: Vec<Caveat>,
    pub(super) used_chance: bool,
}

impl Record {
    pub(super) fn of_run(scenario: &Scenario, summary: &Summary) -> Self {
        let totals = summary.totals();
        let values = METRICS.iter().map(|metric| (metric.key, metric.of(&totals)));
        Self::new(values, Caveat::of_run(scenario, summary), summary.used_chance)
    }

    pub(super) fn of_game(runner: Runner<'_>, study: &GameStudy) -> Result<Self, Error> {
        let quiet = Quiet(runner.progress);
        let game = study.run(Runner::new(runner.policies, &quiet))?;
        let [worst, best, cooperation] = game.averages().map(Some);
        let mut values = vec![
            (EQUILIBRIUM, worst),
            ("best_equilibrium", best),
            ("cooperation", cooperation),
            (PRICE_OF_ANARCHY, game.analysis.prices.map(|prices| prices.anarchy)),
        ];
        for found in &game.metrics {
            values.push((found.metric.name(), found.worst()));
            if found.metric == UserMetric::FINISH {
                values.push((ANARCHY_IN_TIME, found.price_of_anarchy()));
            }
        }
        Ok(Self::new(values.into_iter(), game.caveats, game.random))
    }

    /// That of values which cannot be run, if that is what `error` says.
    pub(super) fn of_refusal(error: Error) -> Result<Self, Error> {
        let refusal = match &error {
            Error::Scenario(error) => {
                let text = error.to_string();
                text.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
            }
            Error::Run(makespan_engine::Error::Refused { why, .. })
                if !makespan_broker::is_breach(why) =>
            {
                error.to_string()
            }
            Error::Invalid(why) => why.clone(),
            _ => return Err(error),
        };
        Ok(Self { refusal: Some(refusal), ..Self::default() })
    }

    fn new<'a>(
        values: impl Iterator<Item = (&'a str, Option<f64>)>,
        caveats: Vec<Caveat>,
        used_chance: bool,
    ) -> Self {
        let defined = |(key, value): (&str, Option<f64>)| {
            Some((key.to_owned(), value.filter(|it| it.is_finite())?))
        };
        Self { metrics: values.filter_map(defined).collect(), refusal: None, caveats, used_chance }
    }
}

/// The metrics of a game, of which the first is the usual one. Those that its payoff weighs are the
/// average player's, in the equilibrium that is worst for each.
pub(super) fn game_metrics(game: &GameSpec) -> Vec<Metric> {
    let unit = game.payoff.unit();
    let mut metrics = vec![
        Metric::new(EQUILIBRIUM, "worst equilibrium", unit),
        Metric::new("best_equilibrium", "best equilibrium", unit),
        Metric::new("cooperation", "cooperation", unit),
        Metric::new(PRICE_OF_ANARCHY, "price of anarchy", ""),
    ];
    for &metric in &game.metrics {
        let label = if metric == UserMetric::FINISH { "finish" } else { metric.metric().label };
        metrics.push(Metric::new(metric.name(), label, metric.metric().unit));
        if metric == UserMetric::FINISH {
            metrics.push(Metric::new(ANARCHY_IN_TIME, "price of anarchy in time", ""));
        }
    }
    metrics
}

/// Keeps the runs of one game out of the study's progress, which counts games.
struct Quiet<'a>(&'a dyn Progress);

impl Progress for Quiet<'_> {
    fn expect(&self, _: u64) {}
    fn advance(&self, _: u64) {}

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
