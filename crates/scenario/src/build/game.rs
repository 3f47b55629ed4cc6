//! The game from its keys.

use std::collections::{BTreeMap, HashMap, HashSet, btree_map};

use super::strategies::choices;
use super::users::Roster;
use super::workload::Workloads;
use crate::diagnostic::Result;
use crate::field::{Context, Field, Scalar, given};
use crate::files::File;
use crate::keys::{GameKeys, ScenarioKeys};
use crate::limits::Tally;
use crate::tree::{Node, Value};
use crate::{GameSpec, Player, Strategy};

/// The most strategies of all players together. No game of nearly this size can be solved.
const MOST_STRATEGIES: usize = 1_000_000;

/// A checked game, with the strategies of a group kept once.
pub(super) struct Game {
    /// The game without its players.
    rules: GameSpec,
    /// Each player's user, and that user's entry.
    pub(super) players: Vec<(usize, usize)>,
    strategies: BTreeMap<usize, Vec<Strategy>>,
    /// Why the game cannot be played, though its scenario can run.
    obstacle: Result<()>,
}

impl Game {
    pub(super) fn spec(&self) -> Result<GameSpec> {
        self.obstacle.clone()?;
        let players = self
            .players
            .iter()
            .map(|&(user, entry)| Player { user, strategies: self.strategies[&entry].clone() });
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
    roster: Roster,
    workloads: &Workloads,
    context: &mut Context,
) -> Result<Game> {
    let default = GameKeys::read(&Node::new(&scenario.users.place, Value::empty_table()), context)?;
    let keys = scenario.game.as_ref().unwrap_or(&default);
    let warnings = context.warnings.len();
    check_payoff(scenario, keys)?;
    let players = players(keys, roster)?;
    let mut strategies = BTreeMap::new();
    for &(_, entry) in &players {
        if let btree_map::Entry::Vacant(slot) = strategies.entry(entry) {
            let player = (&scenario.users.items[entry], roster.entries[entry].0.as_str());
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
    let Some(needed) = keys.payoff.metric().needs else { return Ok(()) };
    let lacking = needed.name();
    if hosts.any(|host| host.node.get(lacking).is_some()) {
        return Ok(());
    }
    let error = keys.payoff.error("this payoff is zero whatever the players do");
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
    let mut tasks = Tally::new("tasks", "tasks in the game's largest run", *scenario.limits.tasks);
    for (entry, (_, members)) in roster.entries.iter().enumerate() {
        let strategies = game.strategies.get(&entry).into_iter().flatten();
        let largest = strategies.map(|strategy| strategy.workload.task_count()).max();
        for user in members.clone() {
            let chosen = largest.filter(|_| playing.contains(&user));
            let count = chosen.unwrap_or(roster.users[user].workload.task_count());
            let place = &scenario.users.items[entry].workload.node.place;
            tasks.add(count, place).map_err(|error| {
                error
                    .help("list smaller `strategies` under [game], or raise `tasks` under [limits]")
            })?;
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

/// Strategies that name files are written back as absolute paths, like every other path.
pub(super) fn anchor_files(scenario: &mut ScenarioKeys, context: &mut Context) -> Result<()> {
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
