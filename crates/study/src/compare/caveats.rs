//! What qualifies a comparison.

use makespan_scenario::Scenario;

use super::{Comparison, Standing, Variants};
use crate::site_caveats::{free_preemption, ignored_limits};
use crate::words::{counted, listed};
use crate::{Audited, Caveat, CaveatKind, Game, Ranking};

impl Comparison {
    /// Whether it ranks by the users' games, and not by runs of the scenario as it stands.
    pub fn is_of_games(&self) -> bool {
        self.standings.iter().any(|standing| standing.game.is_some())
    }

    /// What sentences call the variant with this index: a policy's name, or else the end of the key
    /// with the value, since a bare number would read as a result.
    pub fn name(&self, index: usize) -> String {
        let value = self.policy(index);
        if self.variation.is_of_policies() {
            return value.to_owned();
        }
        format!("{}={value}", self.variation.key.rsplit('.').next().unwrap_or_default())
    }

    /// A comparison with its caveats.
    pub(super) fn new(
        scenario: &Scenario,
        variants: &Variants,
        standings: Vec<Standing>,
        ranking: Ranking,
    ) -> Self {
        let (scenario, variation) = (scenario.clone(), variants.variation.clone());
        let comparison = Self { scenario, variation, standings, ranking, caveats: Vec::new() };
        Self { caveats: comparison.find_caveats(&variants.scenarios), ..comparison }
    }

    fn find_caveats(&self, variants: &[Scenario]) -> Vec<Caveat> {
        let audits = self.standings.iter().filter_map(|standing| standing.audit.as_ref());
        let of_audits = Vec::from_iter(audits.map(|audit| audit.caveats.clone()));
        if !of_audits.is_empty() {
            let shared = Caveat::across(&of_audits, |index| format!("`{}`", self.name(index)));
            return [shared, vec![self.hidden_gains()]].concat();
        }
        let of_input = if self.is_of_games() { Caveat::of_game } else { Caveat::of_scenario };
        let of_inputs = if self.variation.is_of_policies() {
            // The scenario's own policy need not be among them.
            let (mut shared, own) = (of_input(&self.scenario), ignored_limits([&self.scenario]));
            shared.retain(|caveat| Some(caveat) != own.as_ref());
            shared.into_iter().chain(ignored_limits(variants)).collect()
        } else {
            let name = |index: usize| format!("`{}`", self.name(index));
            Caveat::across(&Vec::from_iter(variants.iter().map(of_input)), name)
        };
        let own = if self.is_of_games() {
            self.caveats_of_games()
        } else {
            self.caveats_of_runs(variants)
        };
        [of_inputs, own].concat()
    }

    fn hidden_gains(&self) -> Caveat {
        let mut message = "A gain that does not stand out from chance counts as none, so the more \
                           chaotic a policy is, the larger a gain it can hide."
            .to_owned();
        for (index, standing) in self.standings.iter().enumerate() {
            let users = standing.audit.iter().flat_map(|audit| &audit.users);
            let suspects = users.filter_map(Audited::suspected).count() as u64;
            if suspects > 0 {
                let (name, users) = (self.name(index), counted(suspects, "user"));
                message += &format!(
                    " Under `{name}` it cannot tell whether the large gains of {users} are real."
                );
            }
        }
        Caveat::new(CaveatKind::PartialAudit, message)
    }

    fn caveats_of_runs(&self, variants: &[Scenario]) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        if (0..self.standings.len()).any(|policy| self.ranking.unfinished(policy) > 0.0) {
            let refused = "Some VMs never got a host, and count as unfinished. The other figures leave them out.";
            let has_users = !self.scenario.setup().users.is_empty();
            caveats.push(if has_users {
                Caveat::unfinished_in_means()
            } else {
                Caveat::new(CaveatKind::UnplacedVms, refused)
            });
        }
        if self.variation.is_of_policies() {
            let preempting = variants.iter().enumerate().filter(|&(at, it)| self.suspends(at, it));
            caveats.extend(free_preemption(preempting.map(|(_, variant)| variant)));
        }
        let tasks = |variant: &Scenario| variant.setup().task_count();
        let tasks_differ = variants.windows(2).any(|pair| tasks(&pair[0]) != tasks(&pair[1]));
        if tasks_differ || self.ranking.work_differs() {
            let who = if self.variation.is_of_policies() { "policies" } else { "values" };
            let message = format!(
                "The {who} did not get the same tasks done, \
                 so their other figures are over different work."
            );
            caveats.push(Caveat::new(CaveatKind::DifferentWork, message));
        }
        caveats
    }

    /// Whether a variant preempts tasks. A site's own rules say what those lose.
    fn suspends(&self, index: usize, variant: &Scenario) -> bool {
        let metric = self.ranking.index_of_key("preemptions");
        metric.and_then(|metric| self.ranking.mean(index, metric)) > Some(0.0)
            && variant.policy().is_some_and(|policy| !policy.keeps_limits)
    }

    fn caveats_of_games(&self) -> Vec<Caveat> {
        let under = |kind: CaveatKind, applies: fn(&Game) -> bool, what: &str| {
            let standings = self.standings.iter().enumerate();
            let standings = standings.filter(|(_, it)| it.game.as_ref().is_some_and(applies));
            let policies = Vec::from_iter(standings.map(|(index, _)| self.name(index)));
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
                |game| game.table.is_none() && game.crowd.is_none(),
                "the game was searched, so cooperation may cost less than is shown.",
            ),
            under(
                CaveatKind::IncompleteEquilibria,
                |game| game.crowd.is_some(),
                "the game was sampled. Its figures are estimates for the one mix that was found, and \
                 cooperation may cost less than is shown.",
            ),
            under(
                CaveatKind::RandomGame,
                |game| game.random && game.crowd.is_none(),
                "the game is random. The users' choices and the price of anarchy are those of a \
                 table of means, which other draws would change.",
            ),
            under(
                CaveatKind::ChaoticReplay,
                |game| game.caveats.iter().any(|caveat| caveat.kind == CaveatKind::ChaoticReplay),
                "the users of a log play, and a small difference between its replays may be luck.",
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
