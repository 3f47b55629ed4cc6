//! Comparing policies once their users have adapted.

use makespan_scenario::Scenario;

use super::{Comparison, Standing, variants};
use crate::error::SizeCheck;
use crate::ranking::{Errors, Samples};
use crate::{BoundKind, Error, Game, GameOptions, Metric, Ranking, Runner, seeds};

/// Solves the users' game under each policy, and ranks them by what the average player then gets.
pub fn compare_equilibria(
    runner: Runner<'_>,
    scenario: &Scenario,
    policies: &[String],
    replications: Option<u32>,
    by: Option<&str>,
) -> Result<Comparison, Error> {
    let overrides = Vec::from_iter(replications.map(|count| format!("game.replications={count}")));
    let (given, scenario) = (scenario, scenario.with(&overrides)?);
    let unit = scenario.game()?.payoff.unit();
    let by = by.unwrap_or("equilibrium");
    // A wrong name is refused before anything is simulated.
    crate::metric::find_metric(&metrics(unit, true), by)?;
    let play = |variant: &Scenario| Game::play(runner, variant, GameOptions::default());
    let variants = variants(&scenario, policies)?;
    let mut tasks: u128 = 0;
    for variant in &variants {
        tasks = tasks.saturating_add(Game::table_tasks(runner, variant)?);
    }
    let remedy = "ask for fewer policies, replications or `game.strategies`";
    SizeCheck { limits: scenario.limits(), study: "comparison", remedy }.tasks(tasks)?;
    let games = variants.iter().map(play).filter(|game| !matches!(game, Err(Error::Split)));
    let games: Vec<Game> = games.collect::<Result<_, _>>()?;
    if runner.is_split() {
        return Err(Error::Split);
    }
    let replications = games.iter().map(|game| game.replications).max().unwrap_or(1);
    let complete = games.iter().all(|game| game.analysis.complete);
    let redraws = Errors::needed(games.len() * games.len().saturating_sub(1) / 2);

    let standing = |(policy, game): (&String, Game)| {
        let values = game.averages().map(|average| vec![average]).into();
        let errors = game.errors(redraws).map_or_else(Vec::new, Vec::from);
        let samples = Samples { values, random: game.random, errors, bounds: bounds(&game) };
        (samples, Standing { game: Some(game), ..Standing::new(runner, policy) })
    };
    let (samples, standings) = policies.iter().zip(games).map(standing).unzip();
    let seeds = seeds(scenario.setup().seed, replications);
    let metrics = metrics(unit, complete);
    let by = crate::metric::find_metric(&metrics, by)?;
    let ranking = Ranking::new(metrics, by, seeds, samples);
    Ok(Comparison::new(given, standings, ranking))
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
