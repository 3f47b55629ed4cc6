//! Choosing by user, host, task and time.

use std::collections::BTreeSet;
use std::ops::Range;

use makespan_model::{
    Endpoint, Event, HostId, NodeId, Part, Reservation, Setup, TaskRef, Transfer, User, UserId,
    closest, host_id, node_id, user_id,
};
use rustc_hash::FxHashSet;

use super::instant_end;
use crate::Error;
use crate::names::Names;

/// What to show. Something must meet every part that is given, and any name of a list will do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Users, groups of them, or logs.
    pub users: Vec<String>,
    /// Hosts, VMs or groups. A host takes in its VMs.
    pub hosts: Vec<String>,
    /// The ids of tasks, or their indices if they have none.
    pub tasks: Vec<String>,
    /// The partitions of tasks.
    pub partitions: Vec<String>,
    /// The earliest time.
    pub from: Option<f64>,
    /// The latest time.
    pub until: Option<f64>,
}

/// A filter whose names have been looked up. An empty set lets everything through.
pub(super) struct Selection {
    users: FxHashSet<UserId>,
    nodes: Vec<Range<usize>>,
    tasks: BTreeSet<TaskRef>,
    partitions: Vec<String>,
    origin: f64,
    from: f64,
    until: f64,
}

impl Selection {
    pub(super) fn new(filter: &Filter, names: &Names) -> Result<Self, Error> {
        let nodes = filter.hosts.iter().map(|name| {
            let advice = || format!("the run has no host `{name}`: {}", names.nodes.advice(name));
            names.nodes.find_all(name).ok_or_else(|| Error::UnknownName(advice()))
        });
        let mut selection = Self {
            users: FxHashSet::default(),
            nodes: nodes.collect::<Result<_, _>>()?,
            tasks: BTreeSet::new(),
            partitions: filter.partitions.clone(),
            origin: names.origin,
            from: filter.from.unwrap_or(0.0),
            until: filter.until.map_or(f64::INFINITY, |until| instant_end(names.origin, until)),
        };
        for name in &filter.users {
            selection.users.extend(find_users(name, names)?);
        }
        for id in &filter.tasks {
            selection.tasks.extend(find_tasks(id, names)?);
        }
        filter.partitions.iter().try_for_each(|name| check_partition(name, names))?;
        Ok(selection)
    }

    pub(super) fn has_times(&self, from: f64, until: f64) -> bool {
        from <= self.until && instant_end(self.origin, until) >= self.from
    }

    pub(super) fn has_task(&self, names: &Names, task: TaskRef) -> bool {
        let is_its_partition = |name: &String| names.partition(task) == Some(name);
        (self.partitions.is_empty() || self.partitions.iter().any(is_its_partition))
            && (self.tasks.is_empty() || self.tasks.contains(&task))
            && (self.users.is_empty() || self.users.contains(&names.owner(task)))
    }

    /// The first and last task of each chosen range among some consecutive tasks of one user and
    /// partition.
    pub(super) fn tasks_within(
        &self,
        names: &Names,
        first: TaskRef,
        last: TaskRef,
    ) -> impl Iterator<Item = (TaskRef, TaskRef)> {
        let singles = self.tasks.range(first..=last).map(|&task| (task, task));
        let whole = self.tasks.is_empty().then_some((first, last));
        singles.chain(whole).filter(|&(first, _)| self.has_task(names, first))
    }

    pub(super) fn has_any(&self, names: &Names, nodes: impl IntoIterator<Item = NodeId>) -> bool {
        let is_named = |node: NodeId| self.nodes.iter().any(|nodes| nodes.contains(&node.index()));
        let is_chosen =
            |node| is_named(node) || names.host_of(node).is_some_and(|host| is_named(host.node()));
        self.nodes.is_empty() || nodes.into_iter().any(is_chosen)
    }

    /// Whether the host is chosen, or a VM on it.
    fn has_host(&self, names: &Names, host: HostId) -> bool {
        let vms = |nodes: &Range<usize>| nodes.start.max(names.nodes.hosts())..nodes.end;
        self.has_any(names, [host.node()])
            || self.nodes.iter().flat_map(vms).any(|vm| names.host_of(node_id(vm)) == Some(host))
    }

    pub(super) fn has_transfer(&self, names: &Names, transfer: &Transfer) -> bool {
        let is_chosen = |end| match end {
            Endpoint::Host(host) => self.has_host(names, host),
            Endpoint::Broker => self.nodes.is_empty(),
        };
        self.has_task(names, transfer.task) && (is_chosen(transfer.src) || is_chosen(transfer.dst))
    }

    /// A filter by user or task leaves out all outages, and one by partition those of other hosts.
    pub(super) fn has_outage(&self, names: &Names, host: HostId) -> bool {
        let chosen = names
            .setup
            .platform
            .partitions
            .iter()
            .filter(|partition| self.partitions.contains(&partition.name));
        let mut hosts = chosen.flat_map(|partition| &partition.hosts);
        (self.partitions.is_empty() || hosts.any(|hosts| hosts.contains(&host.index())))
            && self.users.is_empty()
            && self.tasks.is_empty()
            && self.has_host(names, host)
    }

    /// Whether what a cloud does with these hosts and VMs is shown. VMs move, so only names count.
    pub(super) fn has_machine(&self, nodes: impl IntoIterator<Item = NodeId>) -> bool {
        let is_named = |node: NodeId| self.nodes.iter().any(|nodes| nodes.contains(&node.index()));
        (self.nodes.is_empty() || nodes.into_iter().any(is_named))
            && self.users.is_empty()
            && self.tasks.is_empty()
            && self.partitions.is_empty()
    }

    /// The hosts of a reservation that are shown.
    pub(super) fn reserved_hosts<'a>(
        &'a self,
        names: &'a Names,
        reservation: &'a Reservation,
    ) -> impl Iterator<Item = HostId> + 'a {
        let hosts = reservation.hosts.iter().cloned().flatten().map(host_id);
        hosts.filter(|&host| self.has_outage(names, host))
    }

    pub(super) fn has_event(&self, names: &Names, event: &Event, parts: &[Part]) -> bool {
        match *event {
            Event::Submit(name, _, task) => {
                self.has_task(names, name) && self.has_any(names, task.on)
            }
            Event::Assign(name, _)
            | Event::Start(name)
            | Event::End(name, _)
            | Event::Finish(name, ..)
            | Event::Drop(name, _) => {
                self.has_task(names, name)
                    && self.has_any(names, parts.iter().map(|part| part.node))
            }
            Event::Send(transfer) | Event::Arrive(transfer) => self.has_transfer(names, &transfer),
            Event::Host(host, _) => self.has_outage(names, host),
            Event::Cloud(event) => {
                let (_, vm, host) = event.parts();
                self.has_machine(vm.into_iter().chain(host.map(HostId::node)))
            }
        }
    }
}

/// The user called `name`, or else the members of the log or group that is.
fn find_users(name: &str, names: &Names) -> Result<Vec<UserId>, Error> {
    let all_with = |is_suffix: fn(&str) -> bool| {
        let is_meant =
            |index: &usize| names.users[*index].strip_prefix(name).is_some_and(is_suffix);
        let found = Vec::from_iter((0..names.users.len()).filter(is_meant).map(user_id));
        (!found.is_empty()).then_some(found)
    };
    let is_member = |suffix: &str| {
        let group = suffix.split('/').next().unwrap_or_default();
        group.is_empty() || group.strip_prefix('-').is_some_and(|n| n.parse::<u64>().is_ok())
    };
    all_with(str::is_empty).or_else(|| all_with(is_member)).ok_or_else(|| {
        let users = || names.users.iter().map(String::as_str);
        let in_log = users().find(|user| user.split_once('/').is_some_and(|split| split.1 == name));
        let hint = in_log.or_else(|| closest(name, users()));
        let hint = hint.map(|meant| format!(": did you mean `{meant}`?")).unwrap_or_default();
        Error::UnknownName(format!("the run has no user `{name}`{hint}"))
    })
}

fn check_partition(name: &str, names: &Names) -> Result<(), Error> {
    let Setup { platform, users, .. } = &names.setup;
    let mut known = BTreeSet::from_iter(platform.partitions.iter().map(|it| it.name.as_str()));
    for User { workload, .. } in users {
        let records = workload.list().map_or(0, |list| list.records.len() as u64);
        known.extend(
            (0..records).map(|index| workload.partition(index)).filter(|name| !name.is_empty()),
        );
    }
    if known.contains(name) {
        return Ok(());
    }
    let hint = closest(name, known).map(|meant| format!(": did you mean `{meant}`?"));
    Err(Error::UnknownName(format!(
        "the run has no partition `{name}`{}",
        hint.unwrap_or_default()
    )))
}

fn find_tasks(id: &str, names: &Names) -> Result<Vec<TaskRef>, Error> {
    let mut found = Vec::new();
    for (source, user) in (0..).zip(&names.setup.users) {
        let task = |index| TaskRef { source, index };
        if let Some(list) = user.workload.list().filter(|list| list.ids.get(0).is_some()) {
            let bearers = (0..).zip(list.ids.iter()).filter(|&(_, own)| own == id);
            found.extend(bearers.map(|(index, _)| task(index)));
        } else {
            let index = id.parse().ok().filter(|&index| index < user.workload.task_count());
            found.extend(index.map(task));
        }
    }
    if found.is_empty() {
        return Err(Error::UnknownName(format!("the run has no task `{id}`")));
    }
    Ok(found)
}
