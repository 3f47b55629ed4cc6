//! The game from its keys.

mod audit;
mod players;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use makespan_model::{HostKey, Platform};
use makespan_workload::Rules;

use self::players::PlayerIndex;
pub(super) use self::players::not_alone;
use super::strategies::{choices, has_choices, is_table};
use super::users::{UserEntry, UserGroups};
use super::workload::WorkloadBuilder;
use crate::diagnostic::Result;
use crate::field::{Context, Field, Scalar, given, items};
use crate::files::File;
use crate::keys::{GameKeys, ScenarioKeys};
use crate::limits::LimitCounter;
use crate::tree::{Node, Value};
use crate::{GameSpec, Strategy, UserMetric, overrides};

/// The most strategies of all players together. No game of nearly this size can be solved.
const MOST_STRATEGIES: usize = 1_000_000;

/// A checked game, with the strategies of a group kept once.
pub(super) struct Game {
    /// The game without its players.
    rules: GameSpec,
    pub(super) players: Vec<PlayerIndex>,
    strategies: BTreeMap<usize, Vec<Strategy>>,
    /// An error if the game is too large or has no strategies, though its scenario can run.
    is_playable: Result<()>,
}

impl Game {
    pub(super) fn spec(&self) -> Result<GameSpec> {
        self.is_playable.clone()?;
        let players = self.players.iter().map(|it| it.with(self.strategies[&it.entry].clone()));
        Ok(GameSpec { players: players.collect(), ..self.rules.clone() })
    }

    pub(super) fn is_played_by(&self, entry: usize) -> bool {
        self.strategies.contains_key(&entry)
    }

    /// Whether every strategy of an entry's players sets `key`.
    pub(super) fn varies(&self, entry: usize, key: &str) -> bool {
        let sets = |strategy: &Strategy| match &strategy.settings {
            Some(settings) => settings.iter().any(|(path, _)| path == key),
            None => self.rules.vary == key,
        };
        self.strategies.get(&entry).is_some_and(|strategies| strategies.iter().all(sets))
    }
}

pub(super) fn build(
    scenario: &ScenarioKeys,
    user_groups: UserGroups,
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<Game> {
    let default = default_keys(scenario, context)?;
    let keys = scenario.game.as_ref().unwrap_or(&default);
    let warnings = context.warnings.len();
    check_payoff(workloads.platform, keys)?;
    let mut players = players::named(keys, user_groups)?;
    let (mut strategies, mut is_playable) = (BTreeMap::new(), Ok(()));
    for entry in BTreeSet::from_iter(players.iter().map(|player| player.entry)) {
        let user = &scenario.users.items[entry];
        match choices(keys, (user, &user_groups.entries[entry].name), workloads, context) {
            Ok(choices) => drop(strategies.insert(entry, choices)),
            // An audit has strategies of its own.
            Err(error) if !has_choices(keys, user) && keys.profile.is_none() => {
                is_playable = is_playable.and(Err(error));
            }
            Err(error) => return Err(error),
        }
    }
    // Each strategy repeats the warnings that its workload has had already.
    context.warnings.truncate(warnings);
    let can_play_alone = |player: &PlayerIndex| {
        players::leave_others_alone(user_groups, player, strategies.get(&player.entry))
    };
    if let Some(player) = players.iter().find(|it| it.member.is_some() && !can_play_alone(it)) {
        let listed =
            scenario.users.items[player.entry].strategies.as_ref().or(keys.strategies.as_ref());
        return Err(not_alone(listed.map_or(&keys.node.place, |list| &list.place), player));
    }
    let profile_is_of_entries =
        keys.profile.as_ref().is_some_and(|it| it.items.len() == players.len());
    if keys.players.is_none() && !profile_is_of_entries && context.files.rules == Rules::Current {
        players = players::with_heaviest(players, user_groups, workloads, can_play_alone);
    }
    let rules = rules(keys, strategies.values().flatten());
    let mut game = Game { rules, players, strategies, is_playable };
    if game.is_playable.is_ok() {
        game.is_playable = check_size(&game, scenario, user_groups);
    }
    Ok(game)
}

fn default_keys(scenario: &ScenarioKeys, context: &mut Context) -> Result<GameKeys> {
    GameKeys::read(&Node::new(&scenario.users.place, Value::empty_table()), context)
}

/// The game without its players.
fn rules<'a>(keys: &GameKeys, mut strategies: impl Iterator<Item = &'a Strategy>) -> GameSpec {
    let has_only_tables = strategies.all(|strategy| strategy.settings.is_some());
    GameSpec {
        vary: if has_only_tables { GameSpec::SEVERAL_KEYS } else { &keys.vary }.to_owned(),
        payoff: *keys.payoff,
        metrics: metrics(keys),
        replications: given(&keys.replications).map(|count| count as u32),
        players: Vec::new(),
    }
}

fn check_payoff(platform: &Platform, keys: &GameKeys) -> Result<()> {
    let what = if keys.payoff.single().is_some() { "this payoff" } else { "a part of this payoff" };
    let weighed = keys.payoff.terms().map(|(metric, _)| (metric, keys.payoff.place(), what));
    let listed = items(&keys.metrics).iter().map(|it| (**it, it.place(), "this metric"));
    for (metric, place, what) in weighed.chain(listed) {
        if let Some(lacking) = metric.metric().needs.filter(|&key| !platform.has(key)) {
            let error = place.error(format!("{what} is zero whatever the players do"));
            let whom =
                if matches!(lacking, HostKey::Load | HostKey::Cloud) { "VMs" } else { "hosts" };
            return Err(error.help(format!("give the {whom} a `{}`", lacking.name())));
        }
    }
    Ok(())
}

/// Those that a sum weighs and those that are listed, each once.
fn metrics(keys: &GameKeys) -> Vec<UserMetric> {
    let weighed = keys.payoff.terms().filter(|_| keys.payoff.single().is_none());
    let mut metrics = Vec::from_iter(weighed.map(|(metric, _)| metric));
    for metric in items(&keys.metrics) {
        if !metrics.contains(metric) {
            metrics.push(**metric);
        }
    }
    metrics
}

fn check_size(game: &Game, scenario: &ScenarioKeys, user_groups: UserGroups) -> Result<()> {
    let players = game.players.iter();
    let choices: usize = players.map(|player| game.strategies[&player.entry].len()).sum();
    if choices > MOST_STRATEGIES {
        let message = format!("the players have {choices} strategies in all, which is too many");
        let help = "name fewer users in `game.players`; the others are background load";
        return Err(scenario.users.place.error(message).help(help));
    }
    let playing: HashSet<_> = game.players.iter().map(|player| player.user).collect();
    let mut tasks =
        LimitCounter::new("tasks", "tasks in the game's largest run", *scenario.limits.tasks);
    for (entry, UserEntry { members, .. }) in user_groups.entries.iter().enumerate() {
        let strategies = game.strategies.get(&entry).into_iter().flatten();
        let largest =
            strategies.map(|strategy| &strategy.workload).max_by_key(|it| it.task_count());
        for user in members.clone() {
            let chosen = largest.filter(|_| playing.contains(&user));
            let workload = chosen.unwrap_or(&user_groups.users[user].workload);
            let place = &scenario.users.items[entry].workload.node.place;
            tasks.add_tasks(workload, 1, place).map_err(|error| {
                error
                    .help("list smaller `strategies` under [game], or raise `tasks` under [limits]")
            })?;
        }
    }
    Ok(())
}

/// Strategies that name files are written back as absolute paths, like every other path.
pub(super) fn make_paths_absolute(
    scenario: &mut ScenarioKeys,
    context: &mut Context,
) -> Result<()> {
    let varies_file = scenario.game.as_ref().is_some_and(|game| *game.vary == "file");
    let own = scenario.users.items.iter_mut().filter_map(|user| user.strategies.as_mut());
    let shared =
        scenario.game.iter_mut().flat_map(|game| [&mut game.strategies, &mut game.profile]);
    for strategy in own.chain(shared.flatten()).flat_map(|list| &mut list.items) {
        let mut absolute = |node: &Node| {
            let file = File::parse(node, context)?;
            Ok(Node::new(&node.place, file.path().to_string_lossy().as_ref()))
        };
        if let Some(file) = strategy.node.get("file") {
            let file = absolute(file)?;
            overrides::set(&mut strategy.node, "file", &file.place, &file)?;
        } else if varies_file && !is_table(&strategy.node) {
            strategy.node = absolute(&strategy.node)?;
        }
    }
    Ok(())
}
