//! One cell of a game, as a run of its own.

use std::collections::BTreeMap;

use makespan_model::User;

use super::game::{Game, not_alone};
use super::strategies::{Setting, settings, vary};
use super::workload::WorkloadBuilder;
use crate::diagnostic::Result;
use crate::field::Context;
use crate::keys::{GameKeys, ScenarioKeys};
use crate::limits::LimitCounter;
use crate::tree::Node;
use crate::{has_same_jobs, overrides, with_members};

/// Gives each player the workload that `game.profile` chooses, if that key is given.
pub(super) fn choose(
    scenario: &ScenarioKeys,
    game: &Game,
    users: &mut [User],
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<()> {
    let Some(keys) = &scenario.game else { return Ok(()) };
    let Some(profile) = &keys.profile else { return Ok(()) };
    let (players, values) = (game.players.len(), profile.items.len());
    if players != values {
        const NAMED: usize = 8;
        let names = game.players.iter().take(NAMED).map(|player| player.name.as_str());
        let names = Vec::from_iter(names.chain((players > NAMED).then_some("…"))).join(", ");
        let message =
            format!("a profile has one value for each player: {players} here, not {values}");
        return Err(profile
            .place
            .error(message)
            .help(format!("list `{}` for {names}", *keys.vary)));
    }
    let warnings = context.warnings.len();
    let mut members: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (player, value) in game.players.iter().zip(&profile.items) {
        let workload = &scenario.users.items[player.entry].workload;
        refuse_cancelling(keys, &workload.node, &value.node, &player.name)?;
        let (_, chosen) = vary(keys, workload, &value.node, workloads, context)?;
        let Some(member) = player.member else {
            users[player.user].workload = chosen;
            continue;
        };
        if !has_same_jobs(&users[player.user].workload, &chosen) {
            return Err(not_alone(value.place(), player));
        }
        members.entry(player.user).or_default().push((member, chosen));
    }
    for (user, chosen) in members {
        let chosen = Vec::from_iter(chosen.iter().map(|(member, it)| (*member, Some(it))));
        users[user].workload = with_members(&users[user].workload, &chosen);
    }
    // Each value repeats the warnings that its workload has had already.
    context.warnings.truncate(warnings);
    let mut tasks = LimitCounter::new("tasks", "tasks in one run", *scenario.limits.tasks);
    users.iter().try_for_each(|user| tasks.add_tasks(&user.workload, 1, &profile.place))
}

/// Refuses an override of a key that the profile's `strategy` would undo.
fn refuse_cancelling(keys: &GameKeys, workload: &Node, strategy: &Node, user: &str) -> Result<()> {
    for Setting { path, place, value } in settings(keys, strategy) {
        let replaced = overrides::set(&mut workload.clone(), &path, place, value)?;
        let mut changed =
            replaced.iter().filter(|node| node.value.to_toml() != value.value.to_toml());
        if let Some(place) = changed.find_map(|node| node.overridden_since(value.place.round())) {
            let message =
                format!("this would have no effect: `game.profile` gives `{user}` their `{path}`");
            let error = place.error(message).related(&value.place, "their value");
            return Err(error.help("change `game.profile` instead"));
        }
    }
    Ok(())
}

/// Puts two players in the order of `game.players`. A game runs each cell with either player
/// first, and this lets `game.profile` repeat both runs.
pub(super) fn order_players(scenario: &ScenarioKeys, game: &mut Game, users: &mut [User]) {
    if let [first, second] = &mut game.players[..]
        && first.user > second.user
        && is_given(scenario)
    {
        users.swap(first.user, second.user);
        std::mem::swap(&mut first.user, &mut second.user);
    }
}

pub(super) fn is_given(scenario: &ScenarioKeys) -> bool {
    scenario.game.as_ref().is_some_and(|game| game.profile.is_some())
}
