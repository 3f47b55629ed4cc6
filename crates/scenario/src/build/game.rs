//! The game from its keys.

use std::collections::{BTreeMap, HashMap, HashSet, btree_map};

use makespan_model::{Param, Workload};

use super::users::Roster;
use super::workload::Workloads;
use crate::diagnostic::{Place, Result};
use crate::field::{Context, Field, Units, given};
use crate::keys::{GameKeys, ScenarioKeys, UserKeys, WorkloadKeys};
use crate::limits::Tally;
use crate::scalars::to_param;
use crate::tree::{Node, Value};
use crate::{GameSpec, Payoff, Player, Strategy, overrides};

pub(super) const BLOCK: &str = "block";

/// The most strategies of all players together. No game of nearly this size can be solved.
const MOST_STRATEGIES: usize = 1_000_000;

/// A checked game, with the strategies of a group kept once.
pub(super) struct Game {
    /// The game without its players.
    rules: GameSpec,
    /// Each player's user, and that user's entry.
    players: Vec<(usize, usize)>,
    strategies: BTreeMap<usize, Vec<Strategy>>,
    /// Why the game cannot be played, though its scenario can run.
    obstacle: Result<()>,
}

impl Game {
    pub(super) fn spec(&self) -> Result<GameSpec> {
        self.obstacle.clone()?;
        let players = self.players.iter().map(|&(user, entry)| Player {
            user,
            strategies: self.strategies[&entry].clone(),
        });
        Ok(GameSpec {
            players: players.collect(),
            ..self.rules.clone()
        })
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
    roster: Roster,
    workloads: &Workloads,
    context: &mut Context,
) -> Result<Game> {
    let default = GameKeys::read(
        &Node::new(&scenario.users.place, Value::empty_table()),
        context,
    )?;
    let keys = scenario.game.as_ref().unwrap_or(&default);
    let warnings = context.warnings.len();
    check_payoff(scenario, keys)?;
    let players = players(keys, roster)?;
    let mut strategies = BTreeMap::new();
    for &(_, entry) in &players {
        if let btree_map::Entry::Vacant(slot) = strategies.entry(entry) {
            let player = (
                &scenario.users.items[entry],
                roster.entries[entry].0.as_str(),
            );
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
        obstacle: Ok(()),
    };
    game.obstacle = check_size(&game, scenario, roster);
    Ok(game)
}

fn check_payoff(scenario: &ScenarioKeys, keys: &GameKeys) -> Result<()> {
    let mut hosts = scenario.hosts.items.iter();
    let lacking = match *keys.payoff {
        Payoff::Cost if hosts.all(|host| host.price.is_none()) => "price",
        Payoff::Energy if hosts.all(|host| host.power.is_none()) => "power",
        _ => return Ok(()),
    };
    let error = keys
        .payoff
        .error("this payoff is zero whatever the players do");
    Err(error.help(format!("give the hosts a `{lacking}`")))
}

fn check_size(game: &Game, scenario: &ScenarioKeys, roster: Roster) -> Result<()> {
    let players = game.players.iter();
    let choices: usize = players.map(|(_, entry)| game.strategies[entry].len()).sum();
    if choices > MOST_STRATEGIES {
        let message = format!("the players have {choices} strategies in all, which is too many");
        let help = "name fewer users in `game.players`; the others are background load";
        return Err(scenario.users.place.error(message).help(help));
    }
    let playing: HashSet<_> = game.players.iter().map(|&(user, _)| user).collect();
    let mut tasks = Tally::new(
        "tasks",
        "tasks in the game's largest run",
        *scenario.limits.tasks,
    );
    for (entry, (_, members)) in roster.entries.iter().enumerate() {
        let strategies = game.strategies.get(&entry).into_iter().flatten();
        let largest = strategies
            .map(|strategy| strategy.workload.task_count())
            .max();
        for user in members.clone() {
            let chosen = largest.filter(|_| playing.contains(&user));
            let count = chosen.unwrap_or(roster.users[user].workload.task_count());
            tasks.add(count, &scenario.users.items[entry].workload.node.place)?;
        }
    }
    Ok(())
}

/// Each player's user and entry.
fn players(keys: &GameKeys, roster: Roster) -> Result<Vec<(usize, usize)>> {
    let entries = || roster.entries.iter().enumerate();
    let everyone =
        entries().flat_map(|(entry, (_, members))| members.clone().map(move |user| (user, entry)));
    let Some(listed) = &keys.players else {
        return Ok(everyone.collect());
    };
    let groups = entries().map(|(entry, (name, members))| (name, (members.clone(), entry)));
    let singles = everyone.map(|(user, entry)| (&roster.users[user].name, (user..user + 1, entry)));
    let by_name: HashMap<_, _> = groups.chain(singles).collect();
    let (mut players, mut seen) = (Vec::new(), HashSet::new());
    for name in &listed.items {
        let Some((members, entry)) = by_name.get(&**name) else {
            let error = name.error(format!("unknown user `{}`", **name));
            return Err(error.suggest(name, roster.entries.iter().map(|(name, _)| name.as_str())));
        };
        for user in members.clone() {
            if !seen.insert(user) {
                let user = &roster.users[user].name;
                return Err(name.error(format!("the player `{user}` stands twice")));
            }
            players.push((user, *entry));
        }
    }
    if players.is_empty() {
        return Err(listed.place.error("a game needs at least one player"));
    }
    Ok(players)
}

fn choices(
    keys: &GameKeys,
    (user, name): (&UserKeys, &str),
    workloads: &Workloads,
    context: &mut Context,
) -> Result<Vec<Strategy>> {
    let workload = &user.workload;
    let is_block = *keys.vary == BLOCK;
    let size = given(&workload.size);
    let values: Vec<_> = match (user.strategies.as_ref().or(keys.strategies.as_ref()), size) {
        (_, None) if is_block => {
            let message = format!("user `{name}` has no `block` for the game to vary");
            let help =
                "under [game], set `vary` and `strategies`, or leave this user out of `players`";
            return Err(workload.kind.error(message).help(help));
        }
        (Some(list), _) if list.items.is_empty() => {
            return Err(list.place.error("a player needs at least one strategy"));
        }
        (Some(list), _) => list.items.iter().map(|value| value.node.clone()).collect(),
        (None, Some(size)) if is_block => {
            let place = &workload.node.place;
            divisors(size)
                .map(|block| Node::new(place, block as i64))
                .collect()
        }
        (None, _) => return Err(GameKeys::LAYOUT.missing(keys.vary.place(), "strategies")),
    };
    let mut seen: HashMap<String, &Place> = HashMap::new();
    let mut strategies = Vec::new();
    for value in &values {
        let (written, workload) =
            vary(keys, workload, value, workloads, context).map_err(|error| {
                error.related(&workload.node.place, "as a strategy for this workload")
            })?;
        if let Some(first) = seen.insert(written.to_string(), &value.place) {
            let error = value.place.error("this strategy stands twice");
            return Err(error.related(first, "first here"));
        }
        let as_written = value.value.to_toml();
        let label = match as_written.as_str() {
            Some(text) => text.to_owned(),
            None if user.strategies.is_none() && keys.strategies.is_none() => {
                as_written.to_string()
            }
            None => value.place.text().to_owned(),
        };
        let value = to_param(&written).unwrap_or_else(|| Param::Text(label.clone()));
        strategies.push(Strategy {
            value,
            label,
            workload,
        });
    }
    let rank = |strategy: &Strategy| match strategy.value {
        Param::Number(number) => number,
        _ => f64::INFINITY,
    };
    strategies.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    Ok(strategies)
}

/// The workload with the varied key set to `value`, and that value in base units.
fn vary(
    keys: &GameKeys,
    workload: &WorkloadKeys,
    value: &Node,
    workloads: &Workloads,
    context: &mut Context,
) -> Result<(toml::Value, Workload)> {
    let mut node = workload.node.clone();
    overrides::set(&mut node, &keys.vary, keys.vary.place(), value)?;
    let mut varied = WorkloadKeys::read(&node, context)?;
    let workload = workloads.build(&mut varied, context)?;
    let written = varied.write(Units::Base);
    let base = written.as_ref().and_then(|table| {
        keys.vary
            .split('.')
            .try_fold(table, |table, key| table.get(key))
    });
    Ok((
        base.cloned().unwrap_or_else(|| value.value.to_toml()),
        workload,
    ))
}

fn divisors(size: u64) -> impl Iterator<Item = u64> {
    let small = (1..=size.isqrt()).filter(move |divisor| size.is_multiple_of(*divisor));
    small.flat_map(move |divisor| {
        let large = size / divisor;
        std::iter::once(divisor).chain((large != divisor).then_some(large))
    })
}
