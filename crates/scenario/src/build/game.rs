//! The game from its keys.

use std::collections::{BTreeMap, HashMap, HashSet, btree_map};

use makespan_model::Platform;

use super::strategies::choices;
use super::users::{UserEntry, UserGroups};
use super::workload::WorkloadBuilder;
use crate::diagnostic::Result;
use crate::field::{Context, Field, Scalar, given};
use crate::files::File;
use crate::keys::{GameKeys, ScenarioKeys};
use crate::limits::LimitCounter;
use crate::tree::{Node, Value};
use crate::{GameSpec, Player, Strategy};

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

    pub(super) fn varies(&self, key: &str) -> bool {
        self.rules.vary == key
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
    let mut game = Game {
        rules: GameSpec {
            vary: keys.vary.to_string(),
            payoff: *keys.payoff,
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
    let needed = keys.payoff.metric().needs;
    let Some(lacking) = needed.filter(|&key| !platform.has(key)) else { return Ok(()) };
    let error = keys.payoff.error("this payoff is zero whatever the players do");
    Err(error.help(format!("give the hosts a `{}`", lacking.name())))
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
    let Some(game) = scenario.game.as_mut().filter(|game| *game.vary == "file") else {
        return Ok(());
    };
    let own = scenario.users.items.iter_mut().filter_map(|user| user.strategies.as_mut());
    for strategy in
        own.chain(&mut game.strategies).chain(&mut game.profile).flat_map(|list| &mut list.items)
    {
        let file = File::parse(&strategy.node, context)?;
        strategy.node.value = file.path().to_string_lossy().as_ref().into();
    }
    Ok(())
}
