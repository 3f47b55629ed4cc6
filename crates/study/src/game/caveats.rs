//! What qualifies a solved game.

use makespan_scenario::GameSpec;

use super::Game;
use crate::words::counted;
use crate::{Caveat, CaveatKind};

pub(super) fn of_members(spec: &GameSpec) -> Option<Caveat> {
    let message = "Any change reshuffles a replay, so a small difference between profiles may be \
                   luck. `audit` tells which gains stand out from that.";
    let has_members = spec.players.iter().any(|player| player.member.is_some());
    has_members.then(|| Caveat::new(CaveatKind::ChaoticReplay, message))
}

impl Game {
    /// This game with what qualifies its equilibria and prices.
    pub(super) fn with_caveats(self) -> Self {
        let mut caveats = self.scenario.as_ref().map_or_else(Vec::new, Caveat::of_game);
        caveats.extend(self.caveats.clone());
        if self.crowd.is_some() {
            let message = "The game was sampled, so its figures are estimates. There may be other \
                           equilibria, such as those in which identical players choose differently, \
                           and cooperation may cost less than is shown.";
            caveats.push(Caveat::new(CaveatKind::IncompleteEquilibria, message));
            return Self { caveats, ..self };
        }
        caveats.extend(self.incomplete_equilibria());
        caveats.extend(self.chance());
        if self.sampled_orders {
            let message = "The users can stand in too many orders to try all, so each replication \
                           draws one and also plays its reverse.";
            caveats.push(Caveat::new(CaveatKind::SampledOrders, message));
        }
        Self { caveats, ..self }
    }

    fn incomplete_equilibria(&self) -> Option<Caveat> {
        if self.analysis.complete {
            return None;
        }
        let mut message = if self.table.is_some() {
            "Every pure equilibrium was found, but the list of mixed ones may be incomplete."
                .to_owned()
        } else {
            format!(
                "Only {} were simulated, so the list of equilibria may be incomplete, \
                 and cooperation may cost less than is shown.",
                counted(self.surface().len() as u64, "profile")
            )
        };
        if self.analysis.cut_short {
            message += " The search used up its budget: raise `limits.study_tasks` and \
                        `limits.profiles` to go on, or list fewer strategies.";
        }
        Some(Caveat::new(CaveatKind::IncompleteEquilibria, message))
    }

    fn chance(&self) -> Option<Caveat> {
        let message = match self.replications {
            1 if !self.random => return None,
            1 => "This game is random, and one replication cannot tell an equilibrium from chance."
                .to_owned(),
            runs => format!(
                "Each cell is the mean of {runs} replications on common draws. The equilibria and \
                 prices are those of that table of means, which other draws would change."
            ),
        };
        Some(Caveat::new(CaveatKind::RandomGame, message))
    }
}
