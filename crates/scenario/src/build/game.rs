//! The game from its keys.

use std::collections::{BTreeMap, HashMap, HashSet, btree_map};

use makespan_model::{HostKey, Platform};

use super::strategies::{choices, is_table};
use super::users::{UserEntry, UserGroups};
use super::workload::WorkloadBuilder;
use crate::diagnostic::Result;
use crate::field::{Context, Field, Scalar, given, items};
use crate::files::File;
use crate::keys::{GameKeys, ScenarioKeys};
use crate::limits::LimitCounter;
use crate::tree::{Node, Value};
use crate::{GameSpec, Player, Strategy, UserMetric, overrides};

/// The most strategies of all players together. No game of nearly this size can be solved.
const MOST_STRATEGIES: usize = 1_000_000;

/// Where a player is among the users, and among the entries of `[[users]]`.
pub(super) struct PlayerIndex {
    pub user: usize,
    pub entry: usize,
}

/// A checked game, with the strategies of a group kept once.
pub(super) struct Game {
    /// The game without its players.
    rules: GameSpec,
    pub(super) players: Vec<PlayerIndex>,
    strategies: BTreeMap<usize, Vec<Strategy>>,
    /// An error if the game is too large to play, though its scenario can run.
    size_check: Result<()>,
}

impl Game {
    pub(super) fn spec(&self) -> Result<GameSpec> {
        self.size_check.clone()?;
        let players = self.players.iter().map(|&PlayerIndex { user, entry }| Player {
            user,
            strategies: self.strategies[&entry].clone(),
        });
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
    let default = GameKeys::read(&Node::new(&scenario.users.place, Value::empty_table()), context)?;
    let keys = scenario.game.as_ref().unwrap_or(&default);
    let warnings = context.warnings.len();
    check_payoff(workloads.platform, keys)?;
    let players = players(keys, user_groups)?;
    let mut strategies = BTreeMap::new();
    for &PlayerIndex { entry, .. } in &players {
        if let btree_map::Entry::Vacant(slot) = strategies.entry(entry) {
            let player = (&scenario.users.items[entry], user_groups.entries[entry].name.as_str());
            slot.insert(choices(keys, player, workloads, context)?);
        }
    }
    // Each strategy repeats the warnings that its workload has had already.
    context.warnings.truncate(warnings);
    let has_only_tables = strategies.values().flatten().all(|it| it.settings.is_some());
    let mut game = Game {
        rules: GameSpec {
            vary: if has_only_tables { GameSpec::SEVERAL_KEYS } else { &keys.vary }.to_owned(),
            payoff: *keys.payoff,
            metrics: metrics(keys),
            replications: given(&keys.replications).map(|count| count as u32),
            players: Vec::new(),
        },
        players,
        strategies,
        size_check: Ok(()),
    };
    game.size_check = check_size(&game, scenario, user_groups);
    Ok(game)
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

/// Those whom `game.players` names, or else all users.
fn players(keys: &GameKeys, user_groups: UserGroups) -> Result<Vec<PlayerIndex>> {
    let entries = || user_groups.entries.iter().enumerate();
    let everyone = entries().flat_map(|(entry, UserEntry { members, .. })| {
        members.clone().map(move |user| PlayerIndex { user, entry })
    });
    let Some(listed) = &keys.players else {
        return Ok(everyone.collect());
    };
    let groups =
        entries().map(|(entry, UserEntry { name, members })| (name, (members.clone(), entry)));
    let singles = everyone.map(|PlayerIndex { user, entry }| {
        (&user_groups.users[user].name, (user..user + 1, entry))
    });
    let by_name: HashMap<_, _> = groups.chain(singles).collect();
    let (mut players, mut seen) = (Vec::new(), HashSet::new());
    for name in &listed.items {
        let Some((members, entry)) = by_name.get(&**name) else {
            let error = name.error(format!("unknown user `{}`", **name));
            return Err(
                error.suggest(name, user_groups.entries.iter().map(|entry| entry.name.as_str()))
            );
        };
        for user in members.clone() {
            if !seen.insert(user) {
                let user = &user_groups.users[user].name;
                return Err(name.error(format!("the player `{user}` stands twice")));
            }
            players.push(PlayerIndex { user, entry: *entry });
        }
    }
    if players.is_empty() {
        return Err(listed.place.error("a game needs at least one player"));
    }
    Ok(players)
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
