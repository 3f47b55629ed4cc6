//! What a game's equilibria cost in a metric other than its payoff.

use makespan_game::{Outcome, Profile, mixed_costs};
use makespan_scenario::UserMetric;

use super::Analysis;
use super::results::{Results, Sample};

/// One per-user metric across a solved game.
#[derive(Clone, Debug)]
pub struct GameMetric {
    /// Which.
    pub metric: UserMetric,
    /// For each equilibrium, what each player can expect.
    pub equilibria: Vec<Vec<f64>>,
    /// Each player's value where the total payoff is least.
    pub at_optimum: Vec<f64>,
    /// The profile, of those that were played, with the least total of this metric.
    pub least: Outcome,
}

impl GameMetric {
    /// The average player's value in the equilibrium that is worst by this metric.
    pub fn worst(&self) -> Option<f64> {
        let mean = |values: &Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
        self.equilibria.iter().map(mean).reduce(f64::max)
    }

    /// The average player's value where the total is least.
    pub fn cooperation(&self) -> f64 {
        self.least.total() / self.least.costs.len() as f64
    }

    /// The one over the other.
    pub fn price_of_anarchy(&self) -> Option<f64> {
        let (worst, least) = (self.worst()?, self.cooperation());
        if worst == least { Some(1.0) } else { (least > 0.0).then(|| worst / least) }
    }
}

impl Results {
    /// The metric with this `index` among those of the samples, given the listed `analysis`.
    pub(super) fn metric(
        &self,
        index: usize,
        metric: UserMetric,
        analysis: &Analysis,
    ) -> GameMetric {
        let players = &self.players;
        let mean = |samples: &Vec<Sample>, player: usize| {
            let values = samples.iter().map(|sample| sample.metrics[index][player]);
            values.sum::<f64>() / samples.len() as f64
        };
        let value = |profile: &[usize], player: usize| {
            self.profiles.get(profile).map_or(f64::NAN, |samples| mean(samples, player))
        };
        let expected = |mix: &[Vec<f64>]| {
            players.to_listed(&mixed_costs(&players.shape, &players.to_named(mix), value))
        };
        let in_profile = |listed: &Profile| {
            let pure = |(player, &chosen): (usize, &usize)| {
                let strategies = 0..players.listed_shape.strategies(player);
                Vec::from_iter(strategies.map(|strategy| f64::from(strategy == chosen)))
            };
            expected(&Vec::from_iter(listed.iter().enumerate().map(pure)))
        };
        let totals = self.profiles.iter().map(|(profile, samples)| {
            (profile, (0..profile.len()).map(|player| mean(samples, player)).sum::<f64>())
        });
        let least = totals.min_by(|a, b| a.1.total_cmp(&b.1));
        let profile =
            least.map_or_else(|| analysis.optimum.profile.clone(), |it| players.to_listed(it.0));
        GameMetric {
            metric,
            equilibria: analysis.equilibria.iter().map(|found| expected(&found.mix)).collect(),
            at_optimum: in_profile(&analysis.optimum.profile),
            least: Outcome { costs: in_profile(&profile), profile },
        }
    }
}
