//! Whom an audit looks at, and what it lets them try.

use std::collections::{BTreeMap, BTreeSet};

use makespan_model::{Directory, Overrun, Sharing};

use super::players::{self, HEAVIEST, PlayerIndex};
use super::{default_keys, rules};
use crate::build::Built;
use crate::build::strategies::{choices, has_choices, strategies_of};
use crate::build::users::UserGroups;
use crate::build::workload::WorkloadBuilder;
use crate::diagnostic::{Place, Result, Source};
use crate::field::{Context, given, items};
use crate::keys::{GameKeys, Kind, ScenarioKeys, WorkloadKeys};
use crate::tree::Node;
use crate::{GameSpec, Payoff, Strategy, UserMetric};

/// The factors on a user's time limits that are tried by default.
const LIMITS: [f64; 4] = [0.25, 0.5, 0.75, 2.0];
/// The lengths of the chains that are.
const CHAINS: [u32; 3] = [2, 4, 8];

impl Built {
    /// So many of the heaviest players, each with the strategies that differ from what they do.
    pub(crate) fn audited(
        &self,
        scenario: &ScenarioKeys,
        count: Option<usize>,
        context: &mut Context,
    ) -> Result<GameSpec> {
        let (default, users) = (default_keys(scenario, context)?, &self.setup.users);
        let keys = scenario.game.as_ref().unwrap_or(&default);
        if let Some(profile) = &keys.profile {
            let error =
                profile.place.error("an audit starts from the workloads as they are written");
            return Err(error.help("remove `game.profile`"));
        }
        let directory = Directory::new(&self.setup.platform);
        let workloads =
            WorkloadBuilder::new(&self.setup.platform, &directory, scenario, self.clock);
        let user_groups = UserGroups { users, entries: &self.entries };
        let named = players::named(keys, user_groups)?;

        let mut strategies = BTreeMap::new();
        for entry in BTreeSet::from_iter(named.iter().map(|player| player.entry)) {
            let (user, group) = (&scenario.users.items[entry], &self.entries[entry]);
            let mut own = if has_choices(keys, user) {
                choices(keys, (user, &group.name), &workloads, context)?
            } else {
                usual(keys, &user.workload, &workloads, context)?
            };
            own.retain(|strategy| strategy.workload != users[group.members.start].workload);
            strategies.insert(entry, own);
        }
        let each_alone = |player: &PlayerIndex| {
            let members = Vec::from_iter(player.members(users));
            let own = strategies.get(&player.entry);
            let are_several =
                members.len() > 1 && players::leave_others_alone(user_groups, player, own);
            if are_several { members } else { vec![player.clone()] }
        };
        let able = named.iter().filter(|player| !strategies[&player.entry].is_empty());
        let count = count.unwrap_or(HEAVIEST.max(items(&keys.players).len()));
        let audited =
            players::heaviest(able.flat_map(each_alone).collect(), count, users, &workloads);
        if audited.is_empty() {
            let error = scenario.users.place.error("no user has anything else to try");
            return Err(
                error.help("under [game], give `strategies` that differ from the workloads")
            );
        }

        let mut spec = rules(keys, strategies.values().flatten());
        let is_matmul =
            |it: &PlayerIndex| *scenario.users.items[it.entry].workload.kind == Kind::Matmul;
        if keys.node.get("payoff").is_none() && !audited.iter().any(is_matmul) {
            let name = if only_waits_differ(&workloads) { "mean_wait" } else { "mean_response" };
            spec.payoff = UserMetric::named(name).map_or(spec.payoff, Payoff::of);
        }
        let players = audited.iter().map(|player| player.with(strategies[&player.entry].clone()));
        Ok(GameSpec { players: players.collect(), metrics: Vec::new(), ..spec })
    }
}

/// Whether a task takes as long wherever and whenever it runs. If not, a shorter wait may be no gain.
fn only_waits_differ(workloads: &WorkloadBuilder) -> bool {
    let platform = workloads.platform;
    let hosts = platform.hosts.iter().map(|group| group.capacity);
    let mut nodes = hosts.chain(platform.vms.iter().map(|group| group.capacity));
    platform.network.is_none()
        && workloads.least_speed == workloads.greatest_speed
        && nodes.all(|node| node.sharing == Sharing::Space)
}

/// Other time limits, and chains, as far as the workload allows them.
fn usual(
    keys: &GameKeys,
    workload: &WorkloadKeys,
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<Vec<Strategy>> {
    let is_log = matches!(*workload.kind, Kind::Swf | Kind::Sacct | Kind::Batsim);
    let kills = given(&workload.overrun) == Some(Overrun::Kill)
        || (is_log && workload.node.get("overrun").is_none());
    let limits = LIMITS.map(|factor| {
        let scale = factor * given(&workload.estimate_scale).unwrap_or(1.0);
        // The work must still get done, so a job that is cut short comes back.
        let again = if kills && factor < 1.0 { ", overrun = 'resubmit'" } else { "" };
        (format!("limits × {factor}"), format!("{{ estimate_scale = {scale:?}{again} }}"))
    });
    let chains =
        CHAINS.map(|pieces| (format!("chains of {pieces}"), format!("{{ split = {pieces} }}")));
    let mut strategies = Vec::new();
    for (label, text) in limits.into_iter().chain(chains) {
        let place = Place::whole(Source { label: "audit".to_owned(), text, round: usize::MAX });
        let value = [Node::value_or_text(&place)?];
        let made = strategies_of(keys, workload, &value, workloads, context).unwrap_or_default();
        strategies.extend(made.into_iter().map(|it| Strategy { label: label.clone(), ..it }));
    }
    Ok(strategies)
}
