//! Comparing policies once their users have adapted.

use makespan_scenario::Scenario;

use super::{Comparison, Standing, variants};
use crate::ranking::Samples;
use crate::{Error, Game, GameOptions, Lab, Metric, Ranking, seeds};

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
    let by = Metric::find(&metrics, by.unwrap_or("equilibrium"))?;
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
        let samples = Samples { values: mixes.map(costs).into(), random: game.replications > 1 };
        (samples, Standing { policy: policy.clone(), waits: Vec::new(), game: Some(game) })
    };
    let (samples, standings) = policies.iter().zip(games).map(standing).unzip();
    let seeds = seeds(scenario.setup().seed, replications);
    Ok(Comparison { standings, ranking: Ranking::new(metrics, by, seeds, samples) })
}
