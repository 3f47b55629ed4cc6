//! Users from their keys, with groups expanded.

use std::ops::Range;

use makespan_model::{User, Workload};

use super::workload::WorkloadBuilder;
use crate::diagnostic::Result;
use crate::field::{Context, given, items};
use crate::keys::{ScenarioKeys, UserKeys};
use crate::limits::LimitCounter;
use crate::moment::Clock;
use crate::names::{Namespace, default_names};

/// An entry of `[[users]]`, which makes `count` users.
pub(super) struct UserEntry {
    pub name: String,
    /// The indices of its users.
    pub members: Range<usize>,
}

/// All users, and the entries of `[[users]]` that they come from.
#[derive(Clone, Copy)]
pub(super) struct UserGroups<'a> {
    pub users: &'a [User],
    pub entries: &'a [UserEntry],
}

impl<'a> UserGroups<'a> {
    /// The index and first user of each entry that makes any.
    pub(super) fn present(self) -> impl Iterator<Item = (usize, &'a User)> {
        let groups = self.entries.iter().map(move |entry| &self.users[entry.members.clone()]);
        groups.enumerate().filter_map(|(entry, group)| Some((entry, group.first()?)))
    }
}

/// The clock that starts at the first submit of any dated workload.
pub(super) fn clock(
    keys: &ScenarioKeys,
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<Clock> {
    let mut firsts = Vec::new();
    for user in keys.users.items.iter().filter(|user| given(&user.count) != Some(0)) {
        firsts.extend(workloads.first_date(&user.workload, context)?);
    }
    Ok(Clock { epoch: firsts.into_iter().reduce(f64::min) })
}

/// What is added to the submits of a user's `workload`.
fn start(user: &UserKeys, workload: &Workload, clock: Clock) -> Result<f64> {
    let start = clock.seconds(&user.start)?;
    if start < 0.0 {
        let error = user.start.error("this is before the first submit of the dated workloads");
        return Err(error.help("the clock starts there, so choose a later date"));
    }
    let notes = workload.list().map(|list| &list.notes).filter(|notes| notes.is_dated);
    let own_epoch = notes.and_then(|notes| notes.offset);
    Ok(start + own_epoch.zip(clock.epoch).map_or(0.0, |(own, shared)| own - shared))
}

pub(super) fn build(
    keys: &mut ScenarioKeys,
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<(Vec<User>, Vec<UserEntry>)> {
    let mut names = Namespace::default();
    let mut defaults = default_names("users");
    let mut people = LimitCounter::new("users", "users", *keys.limits.users);
    let mut tasks = LimitCounter::new("tasks", "tasks in one run", *keys.limits.tasks);
    let (mut users, mut entries) = (Vec::new(), Vec::new());
    for user in &mut keys.users.items {
        let naming = names.add(&mut user.name, given(&user.count), &user.node.place, &mut defaults);
        let (first, count) = (users.len(), naming.members() as u64);
        if count == 0 {
            entries.push(UserEntry { name: naming.name, members: first..first });
            continue;
        }
        let workload = workloads.build(&mut user.workload, context)?;
        let start = start(user, &workload, workloads.clock)?;
        let each = workload.members().len().max(1) as u64;
        people.add(count.saturating_mul(each), user.node.place_of("count"))?;
        tasks.add_tasks(&workload, count, &user.workload.node.place)?;
        users.extend((0..naming.members()).map(|index| User {
            name: naming.member(index),
            start,
            workload: workload.clone(),
        }));
        entries.push(UserEntry { name: naming.name, members: first..users.len() });
    }
    names.check()?;
    if users.is_empty() && items(&keys.vms).iter().all(|vm| vm.load.is_none()) {
        if keys.node.get("users").is_none() {
            return Err(ScenarioKeys::LAYOUT.missing(&keys.node.place, "users"));
        }
        let error = keys.users.place.error("there are no users");
        return Err(error.help("give an entry of [[users]] a `count` of 1 or more"));
    }
    Ok((users, entries))
}

/// Every copy of a broadcast matrix may be under way at once, and takes memory as a host does.
pub(super) fn check_broadcasts(
    keys: &ScenarioKeys,
    user_groups: UserGroups,
    hosts: usize,
) -> Result<()> {
    let mut copies = LimitCounter::new("hosts", "copies of broadcast matrices", *keys.limits.hosts);
    keys.users.items.iter().zip(user_groups.entries).try_for_each(
        |(entry, UserEntry { members, .. })| {
            let users = user_groups.users[members.clone()].iter();
            let senders = users.filter(|user| user.workload.broadcast().is_some()).count();
            copies.add(
                (senders as u64).saturating_mul(hosts as u64),
                entry.workload.broadcast.place(),
            )
        },
    )
}
