//! Who plays: users, groups, and the users within a log or table.

use std::collections::{HashMap, HashSet};

use makespan_model::{Task, Timing, User, Workload};
use makespan_workload::Generator;

use crate::build::users::{UserEntry, UserGroups};
use crate::build::workload::WorkloadBuilder;
use crate::diagnostic::{Error, Place, Result};
use crate::keys::GameKeys;
use crate::{Player, Strategy, has_same_jobs};

/// So many play, or are audited, unless more are named.
pub(super) const HEAVIEST: usize = 10;

/// Where a player is among the users, and among the entries of `[[users]]`.
#[derive(Clone)]
pub(in crate::build) struct PlayerIndex {
    pub user: usize,
    pub entry: usize,
    /// Which of a log's or table's users, unless all play as one.
    pub member: Option<u32>,
    pub name: String,
}

impl PlayerIndex {
    pub(super) fn with(&self, strategies: Vec<Strategy>) -> Player {
        Player { user: self.user, member: self.member, name: self.name.clone(), strategies }
    }

    /// The users of this log or table, each on their own.
    pub(super) fn members(&self, users: &[User]) -> impl Iterator<Item = Self> {
        let names = users[self.user].workload.members().iter().filter(|_| self.member.is_none());
        (0..).zip(names).map(|(member, name)| Self {
            member: Some(member),
            name: format!("{}/{name}", self.name),
            ..*self
        })
    }
}

/// Those whom `game.players` names, or else all users.
pub(super) fn named(keys: &GameKeys, user_groups: UserGroups) -> Result<Vec<PlayerIndex>> {
    let UserGroups { users, entries } = user_groups;
    let groups = entries.iter().enumerate().map(|(entry, UserEntry { name, members })| {
        let player =
            |user: usize| PlayerIndex { user, entry, member: None, name: users[user].name.clone() };
        (name.clone(), Vec::from_iter(members.clone().map(player)))
    });
    let everyone = groups.clone().flat_map(|(_, players)| players);
    let Some(listed) = &keys.players else {
        return Ok(everyone.collect());
    };
    let members = Vec::from_iter(everyone.clone().flat_map(|it| Vec::from_iter(it.members(users))));
    let singles = members.iter().cloned().chain(everyone).map(|it| (it.name.clone(), vec![it]));
    let by_name: HashMap<_, _> = groups.chain(singles).collect();
    let (mut players, mut seen) = (Vec::new(), HashMap::<usize, HashSet<_>>::new());
    for name in &listed.items {
        let Some(named) = by_name.get(&**name) else {
            let error = name.error(format!("unknown user `{}`", **name));
            let in_a_log = members.iter().find(|it| it.name.ends_with(&format!("/{}", **name)));
            let known =
                entries.iter().map(|it| &*it.name).chain(members.iter().map(|it| &*it.name));
            return Err(match in_a_log {
                Some(member) => error.help(format!("did you mean `{}`?", member.name)),
                None => error.suggest(name, known),
            });
        };
        for player in named {
            let others = seen.entry(player.user).or_default();
            let overlaps =
                others.contains(&None) || (player.member.is_none() && !others.is_empty());
            if overlaps || !others.insert(player.member) {
                return Err(name.error(format!("the player `{}` stands twice", player.name)));
            }
            players.push(player.clone());
        }
    }
    if players.is_empty() {
        return Err(listed.place.error("a game needs at least one player"));
    }
    Ok(players)
}

/// Whether one user of the player's log or table can follow `strategies` while the others do not.
pub(super) fn leave_others_alone(
    user_groups: UserGroups,
    player: &PlayerIndex,
    strategies: Option<&Vec<Strategy>>,
) -> bool {
    let recorded = &user_groups.users[player.user].workload;
    strategies.into_iter().flatten().all(|strategy| has_same_jobs(recorded, &strategy.workload))
}

/// The refusal of a strategy at `place` that does not.
pub(in crate::build) fn not_alone(place: &Place, player: &PlayerIndex) -> Error {
    let message = format!(
        "a strategy changes which jobs there are or when they come, so `{}` cannot choose it alone",
        player.name
    );
    place.error(message).help("a user of a log can set `estimate_scale`, `overrun` and `split`")
}

/// The players with each log or table of several users replaced by its heaviest, up to ten players.
pub(super) fn with_heaviest(
    players: Vec<PlayerIndex>,
    user_groups: UserGroups,
    workloads: &WorkloadBuilder,
    can_play_alone: impl Fn(&PlayerIndex) -> bool,
) -> Vec<PlayerIndex> {
    let users = user_groups.users;
    let (logs, mut players): (Vec<_>, Vec<_>) = players
        .into_iter()
        .partition(|it| users[it.user].workload.members().len() > 1 && can_play_alone(it));
    let members = logs.iter().flat_map(|log| log.members(users)).collect();
    let room = HEAVIEST.saturating_sub(players.len()).max(1);
    players.extend(heaviest(members, room, users, workloads));
    players.sort_by_key(|player| (player.user, player.member));
    players
}

/// So many of `players`, beginning with the one whose measured tasks take most core-seconds.
pub(super) fn heaviest(
    players: Vec<PlayerIndex>,
    count: usize,
    users: &[User],
    workloads: &WorkloadBuilder,
) -> Vec<PlayerIndex> {
    let mut by_user = HashMap::new();
    let usage = |player: PlayerIndex| {
        let workload = &users[player.user].workload;
        let all = by_user.entry(player.entry).or_insert_with(|| usages(workload, workloads));
        let usage =
            player.member.map_or_else(|| Some(all.iter().flatten().sum()), |at| all[at as usize]);
        Some((usage?, player))
    };
    let mut weighed: Vec<(f64, _)> = players.into_iter().filter_map(usage).collect();
    weighed.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.name.cmp(&b.1.name)));
    weighed.into_iter().take(count).map(|(_, player)| player).collect()
}

/// The core-seconds of each user of a workload who has measured tasks.
fn usages(workload: &Workload, workloads: &WorkloadBuilder) -> Vec<Option<f64>> {
    let usage = |task: &Task| {
        let speed = if task.nature.timing == Timing::Seconds { 1.0 } else { workloads.least_speed };
        task.work / speed * f64::from(task.request.cores())
    };
    let mut usages = vec![None; workload.members().len().max(1)];
    match workload {
        Workload::Matmul(_) => {
            let batches = Generator::new(workload, 0, "").into_iter().flatten();
            usages[0] = Some(batches.map(|batch| usage(&batch.task) * batch.count as f64).sum());
        }
        Workload::Random(tasks) => {
            let mut mean = Task { request: tasks.request, ..Task::new(tasks.work.mean()) };
            mean.nature.timing = tasks.timing;
            usages[0] = Some(usage(&mean) * tasks.count as f64);
        }
        Workload::Listed(list) => {
            for (index, task) in (0..).zip(&list.tasks) {
                if workload.record(index).is_measured {
                    *usages[task.member as usize].get_or_insert(0.0) += usage(task);
                }
            }
        }
    }
    usages
}
