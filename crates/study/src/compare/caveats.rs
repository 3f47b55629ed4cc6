//! What qualifies a comparison.

use makespan_scenario::Scenario;

use super::{Comparison, Standing};
use crate::words::listed;
use crate::{Caveat, CaveatKind, Game, Ranking};

impl Comparison {
    /// Whether it ranks by the users' games, and not by runs of the scenario as it stands.
    pub fn is_of_games(&self) -> bool {
        self.standings.iter().any(|standing| standing.game.is_some())
    }

    /// A comparison with its caveats.
    pub(super) fn new(scenario: &Scenario, standings: Vec<Standing>, ranking: Ranking) -> Self {
        let comparison =
            Self { scenario: scenario.clone(), standings, ranking, caveats: Vec::new() };
        Self { caveats: comparison.find_caveats(), ..comparison }
    }

    fn find_caveats(&self) -> Vec<Caveat> {
        if self.is_of_games() {
            [Caveat::of_game(&self.scenario), self.caveats_of_games()].concat()
        } else {
            [Caveat::of_scenario(&self.scenario), self.caveats_of_runs()].concat()
        }
    }

    fn caveats_of_runs(&self) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        if (0..self.standings.len()).any(|policy| self.ranking.unfinished(policy) > 0.0) {
            caveats.push(Caveat::unfinished_in_means());
        }
        if self.ranking.work_differs() {
            let message = "The policies did not get the same tasks done, \
                           so their other figures are over different work.";
            caveats.push(Caveat::new(CaveatKind::DifferentWork, message));
        }
        caveats
    }

    fn caveats_of_games(&self) -> Vec<Caveat> {
        let under = |kind: CaveatKind, applies: fn(&Game) -> bool, what: &str| {
            let standings = self.standings.iter();
            let standings = standings.filter(|it| it.game.as_ref().is_some_and(applies));
            let policies = Vec::from_iter(standings.map(|standing| standing.policy.clone()));
            let message = || format!("Under {} {what}", listed(policies.clone()));
            (!policies.is_empty()).then(|| Caveat::new(kind, message()))
        };
        let caveats = [
            under(
                CaveatKind::IncompleteEquilibria,
                |game| !game.analysis.complete,
                "equilibria may have been missed, so the worst costs at least what is shown, \
                 and the best at most.",
            ),
            under(
                CaveatKind::IncompleteEquilibria,
                |game| game.table.is_none(),
                "the game was searched, so cooperation may cost less than is shown.",
            ),
            under(
                CaveatKind::RandomGame,
                |game| game.random,
                "the game is random. The users' choices and the price of anarchy are those of a \
                 table of means, which other draws would change.",
            ),
            under(
                CaveatKind::SampledOrders,
                |game| game.sampled_orders,
                "the users can stand in too many orders to try all, so each replication draws one \
                 and also plays its reverse.",
            ),
        ];
        caveats.into_iter().flatten().collect()
    }
}
