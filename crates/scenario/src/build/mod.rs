//! From keys to a setup: the checks that involve more than one key.
//!
//! Defaults that depend on other keys are put back into the keys, so that they get written out.

mod carbon;
mod chance;
mod cloud;
mod downtime;
mod estimates;
mod game;
mod inline;
mod law;
mod loads;
mod network;
mod parsed;
mod plan;
mod platform;
mod profile;
mod recorded;
mod routes;
mod scheduler;
mod site;
mod strategies;
mod tables;
mod users;
mod workload;
mod wormhole;

use std::sync::Arc;

use makespan_model::{Directory, Setup};

use self::game::Game;
pub(crate) use self::parsed::Parsed;
pub(crate) use self::recorded::{Written, common_speed};
use self::users::{UserEntry, UserGroups};
use self::workload::WorkloadBuilder;
use crate::diagnostic::Result;
use crate::field::{Context, given};
use crate::keys::{Kind, ScenarioKeys, WorkloadKeys};
use crate::moment::Clock;
use crate::{GameSpec, PolicyInfo};

/// What a scenario's keys amount to.
pub(crate) struct Built {
    pub setup: Setup,
    entries: Vec<UserEntry>,
    clock: Clock,
    /// The game, if the scenario speaks of one. The default game is made only when asked for.
    game: Option<Game>,
}

impl Built {
    pub(crate) fn new(
        keys: &mut ScenarioKeys,
        policies: &[PolicyInfo],
        context: &mut Context,
    ) -> Result<Self> {
        let (mut platform, directory) = platform::build(keys, context)?;
        let undated = WorkloadBuilder::new(&platform, &directory, keys, Clock::default());
        let clock = users::clock(keys, &undated, context)?;
        carbon::build(keys, &mut platform, clock, context)?;
        platform.failures = downtime::failures(&keys.failures, &directory, clock, context)?;
        platform.reservations =
            downtime::reservations(keys, (&platform, &directory), clock, context)?;
        let mut scheduler = scheduler::build(keys, policies, &mut platform, context)?;
        let workloads = WorkloadBuilder::new(&platform, &directory, keys, clock);
        let (mut users, entries) = users::build(keys, &workloads, context)?;
        cloud::check(keys, &platform, &users)?;
        let has_game =
            keys.game.is_some() || keys.users.items.iter().any(|user| user.strategies.is_some());
        let user_groups = UserGroups { users: &users, entries: &entries };
        let mut game =
            has_game.then(|| game::build(keys, user_groups, &workloads, context)).transpose()?;
        if let Some(game) = &game {
            profile::choose(keys, game, &mut users, &workloads, context)?;
        }
        let user_groups = UserGroups { users: &users, entries: &entries };
        routes::check_needed(keys.network.as_ref(), &platform, &directory, user_groups)?;
        if let Some(file) = &keys.scheduler.plan {
            scheduler.plan =
                plan::build(file, given(&keys.scheduler.encoding), &users, &workloads, context)?;
        }
        check_players(keys, user_groups, game.as_ref(), context)?;
        users::check_broadcasts(keys, user_groups, directory.hosts())?;
        game::make_paths_absolute(keys, context)?;
        game.iter_mut().for_each(|game| profile::order_players(keys, game, &mut users));
        let setup = Setup { seed: *keys.seed, platform: Arc::new(platform), scheduler, users };
        carbon::check_times(keys, &setup)?;
        Ok(Self { setup, entries, clock, game })
    }

    pub(crate) fn game(&self, keys: &ScenarioKeys, context: &mut Context) -> Result<GameSpec> {
        if let Some(game) = &self.game {
            return game.spec();
        }
        if self.setup.users.is_empty() {
            return Err(keys
                .node
                .place
                .error("a game needs users, and VMs with a `load` have none"));
        }
        let directory = Directory::new(&self.setup.platform);
        let workloads = WorkloadBuilder::new(&self.setup.platform, &directory, keys, self.clock);
        let user_groups = UserGroups { users: &self.setup.users, entries: &self.entries };
        game::build(keys, user_groups, &workloads, context)?.spec()
    }
}

/// Only players have strategies, and only they may leave `block` out.
fn check_players(
    keys: &ScenarioKeys,
    user_groups: UserGroups,
    game: Option<&Game>,
    context: &mut Context,
) -> Result<()> {
    let users = &keys.users.items;
    let has_default_game =
        user_groups.present().all(|(entry, _)| *users[entry].workload.kind == Kind::Matmul);
    for (entry, _) in user_groups.present() {
        let user = &users[entry];
        let is_player = game.is_some_and(|game| game.is_played_by(entry));
        if let Some(strategies) = user.strategies.as_ref().filter(|_| !is_player) {
            let name = &user_groups.entries[entry].name;
            let message =
                format!("`strategies` has no effect, since `{name}` is not in `game.players`");
            context.warn(strategies.place.error(message));
        }
        if *user.workload.kind == Kind::Matmul && user.workload.block.is_none() {
            let place = &user.workload.node.place;
            if !game.map_or(has_default_game, |game| game.varies(entry, strategies::BLOCK)) {
                return Err(WorkloadKeys::LAYOUT.missing(place, strategies::BLOCK));
            }
            if profile::is_given(keys) {
                continue;
            }
            let warning = place.error("without `block`, the whole product is one task");
            let warning = warning.help("a game chooses the block, but a single run needs one");
            context.warnings.push(warning.into_warning().outside_games());
        }
    }
    Ok(())
}
