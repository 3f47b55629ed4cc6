//! A crowd's game player by player, as that of any game.

use makespan_game::crowd::Counts;
use makespan_game::{Equilibrium, Outcome, Path, PathEnd, Prices};
use makespan_scenario::UserMetric;

use super::{Crowd, Draws};
use crate::game::players::Players;
use crate::game::{Analysis, GameMetric};

impl Crowd {
    /// One value for each listed player from one for each class.
    fn per_player<T>(&self, players: &Players, of_class: impl Fn(usize) -> T) -> Vec<T> {
        let class = |twin: &usize| self.leaders.iter().position(|leader| leader == twin);
        players.twins.iter().filter_map(class).map(of_class).collect()
    }

    fn values(&self, players: &Players, draws: &Draws, figure: usize) -> Vec<f64> {
        let of_classes =
            Vec::from_iter((0..self.leaders.len()).map(|it| draws.of_class(it, figure)));
        self.per_player(players, |class| of_classes[class])
    }

    /// Within a class the strategies ascend by name, and each player has the mean of the class.
    fn outcome(
        &self,
        players: &Players,
        (counts, draws): &(Counts, Draws),
        figure: usize,
    ) -> Outcome {
        let mut profile = vec![0; players.twins.len()];
        for (&leader, counts) in self.leaders.iter().zip(counts) {
            let chosen =
                counts.iter().enumerate().flat_map(|(it, &count)| vec![it; count as usize]);
            players.peers(leader).zip(chosen).for_each(|(player, chosen)| profile[player] = chosen);
        }
        Outcome { profile, costs: self.values(players, draws, figure) }
    }

    pub(in crate::game) fn analysis(&self, players: &Players) -> Analysis {
        let (whole, mix) = (&self.whole, &self.whole.found.mix);
        let found = Equilibrium {
            mix: self.per_player(players, |class| mix[class].clone()),
            costs: self.values(players, &whole.mixed, 0),
            regret: whole.regret().mean,
            verified: whole.is_equilibrium(),
            pure: mix.iter().all(|own| own.contains(&1.0)),
            pareto_efficient: whole.price_of_anarchy().is_some_and(|price| price.low <= 1.0),
        };
        let path = Path { profiles: Vec::new(), moves: Vec::new(), end: PathEnd::Unfinished };
        let price = whole.price_of_anarchy().map(|price| price.mean);
        Analysis {
            prices: price.map(|price| Prices { anarchy: price, stability: price }),
            ..Analysis::new(vec![found], self.outcome(players, &whole.cheapest[0], 0), path)
        }
    }

    /// The metric with this `index` among the game's.
    pub(in crate::game) fn metric(
        &self,
        players: &Players,
        index: usize,
        metric: UserMetric,
    ) -> GameMetric {
        let (whole, figure) = (&self.whole, index + 1);
        let mixed = whole.is_equilibrium().then(|| self.values(players, &whole.mixed, figure));
        GameMetric {
            metric,
            equilibria: mixed.into_iter().collect(),
            at_optimum: self.values(players, &whole.cheapest[0].1, figure),
            least: self.outcome(players, &whole.cheapest[figure], figure),
        }
    }

    /// The seeds of the runs that gave its costs.
    pub(in crate::game) fn seeds(&self) -> &[u64] {
        &self.whole.mixed.seeds
    }
}
