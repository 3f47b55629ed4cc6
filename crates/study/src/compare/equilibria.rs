//! Comparing policies once their users have adapted.

use makespan_scenario::Scenario;

use super::{Comparison, Standing, Variants};
use crate::error::SizeCheck;
use crate::metric::find_metric;
use crate::ranking::{Errors, Samples};
use crate::{
    BoundKind, Error, Game, GameOptions, GameStudy, Grid, Metric, Plan, Ranking, Records, Runner,
    Study, Variation,
};

/// Runs a whole [`EquilibriumStudy`].
pub fn compare_equilibria(
    runner: Runner<'_>,
    scenario: &Scenario,
    variation: &Variation,
    replications: Option<u32>,
    by: Option<&str>,
) -> Result<Comparison, Error> {
    EquilibriumStudy::new(scenario, variation, replications, by)?.run(runner)
}

/// The users' game under each of some policies, which rank by what the average player then gets.
#[derive(Debug)]
pub struct EquilibriumStudy {
    scenario: Scenario,
    variants: Variants,
    games: Vec<GameStudy>,
    /// That of the payoff.
    unit: &'static str,
    by: String,
    size_check: SizeCheck,
}

impl EquilibriumStudy {
    /// The policies will be ranked by the metric with the key `by`.
    pub fn new(
        scenario: &Scenario,
        variation: &Variation,
        replications: Option<u32>,
        by: Option<&str>,
    ) -> Result<Self, Error> {
        let overrides = replications.map(|count| format!("game.replications={count}"));
        let replicated = scenario.with(overrides.as_slice())?;
        super::refuse_other_payoffs(variation)?;
        let unit = replicated.game()?.payoff.unit();
        let by = by.unwrap_or("equilibrium").to_owned();
        // A wrong name is refused before anything is simulated.
        find_metric(&metrics(unit, true), &by)?;
        let (variants, grid) = (Variants::new(&replicated, variation)?, Grid::of(variation));
        let mut games = Vec::new();
        for (index, variant) in variants.scenarios.iter().enumerate() {
            let game = GameStudy::new(variant, GameOptions::default())?;
            games.push(game.saved_under(grid.values(index)));
        }
        let remedy = "ask for fewer policies, replications or `game.strategies`";
        let size_check = SizeCheck { limits: scenario.limits(), study: "comparison", remedy };
        Ok(Self { scenario: scenario.clone(), variants, games, unit, by, size_check })
    }

    fn check_size(&self) -> Result<(), Error> {
        let mut tasks: u128 = 0;
        for game in &self.games {
            tasks = tasks.saturating_add(game.table_tasks()?);
        }
        self.size_check.tasks(tasks)
    }

    fn rank(&self, games: Vec<Game>) -> Result<Comparison, Error> {
        let seeds = games.iter().map(|game| &game.seeds).max_by_key(|seeds| seeds.len());
        let seeds = seeds.cloned().unwrap_or_default();
        let metrics = metrics(self.unit, games.iter().all(|game| game.analysis.complete));
        let redraws = Errors::needed(games.len() * games.len().saturating_sub(1) / 2);
        let standing = |(index, game): (usize, Game)| {
            let values = game.averages().map(|average| vec![average]).into();
            let errors = game.errors(redraws).map_or_else(Vec::new, Vec::from);
            let samples = Samples { values, random: game.random, errors, bounds: bounds(&game) };
            let standing = Standing::new(&self.variants, index);
            (samples, Standing { game: Some(game), ..standing })
        };
        let (samples, standings) = games.into_iter().enumerate().map(standing).unzip();
        let by = find_metric(&metrics, &self.by)?;
        Ok(Comparison::new(
            &self.scenario,
            &self.variants,
            standings,
            Ranking::new(metrics, by, seeds, samples),
        ))
    }
}

impl Study for EquilibriumStudy {
    type Output = Comparison;

    fn plan(&self) -> Result<Plan, Error> {
        self.check_size()?;
        let mut plan = Plan::default();
        for game in &self.games {
            plan.append(game.plan()?);
        }
        Ok(plan)
    }

    fn run_part(&self, runner: Runner<'_>, places: &[usize]) -> Result<(), Error> {
        let mut first = 0;
        for game in &self.games {
            let own = first..first + game.plan()?.size();
            let places = places.iter().filter(|place| own.contains(place));
            game.run_part(runner, &Vec::from_iter(places.map(|place| place - first)))?;
            first = own.end;
        }
        Ok(())
    }

    fn run(&self, runner: Runner<'_>) -> Result<Comparison, Error> {
        let _span = tracing::info_span!("compare").entered();
        self.check_size()?;
        let games = self.games.iter().map(|game| game.run(runner));
        self.rank(games.collect::<Result<_, _>>()?)
    }

    fn of_records(&self, records: &Records) -> Result<Comparison, Error> {
        let games = self.games.iter().map(|game| game.of_records(records));
        let mut comparison = self.rank(games.collect::<Result<_, _>>()?)?;
        records.qualify(&mut comparison.caveats);
        Ok(comparison)
    }
}

/// How the true value of each of the [`metrics`] stands to that of the equilibria found.
fn bounds(game: &Game) -> Vec<BoundKind> {
    let unless = |is_exact: bool, bound| if is_exact { BoundKind::Exact } else { bound };
    vec![
        unless(game.analysis.complete, BoundKind::AtLeast),
        unless(game.analysis.complete, BoundKind::AtMost),
        unless(game.table.is_some(), BoundKind::AtMost),
    ]
}

/// Their labels claim the worst and the best only if every list of equilibria is `complete`.
fn metrics(unit: &'static str, complete: bool) -> Vec<Metric> {
    let (worst, best) = if complete {
        ("worst equilibrium", "best equilibrium")
    } else {
        ("worst equilibrium found", "best equilibrium found")
    };
    vec![
        Metric::new("equilibrium", worst, unit),
        Metric::new("best_equilibrium", best, unit),
        Metric::new("cooperation", "cooperation", unit),
    ]
}
