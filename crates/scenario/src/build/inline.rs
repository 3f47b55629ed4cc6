//! Tasks and flows that are listed in the scenario itself.

use std::collections::HashMap;

use makespan_model::{Directory, Edge, Labels, Nature, NodeId, Resources, Task, TaskList, Timing};
use makespan_workload::{ListConstraints, Names, check_acyclic};

use super::routes::endpoint;
use super::workload::{WorkloadBuilder, refusal};
use crate::diagnostic::{Place, Result};
use crate::field::{At, List, ValueOr, given, items};
use crate::keys::{FlowKeys, TaskKeys};
use crate::limits::LimitCounter;
use crate::names::unique;
use crate::quantities::{Amount, Time};
use crate::scalars::Name;

/// The speed at which a task's mean time counts as its work.
const NOMINAL_SPEED: f64 = 1e9;

/// Each entry's id, or else its index.
struct Ids<'a> {
    all: Vec<(String, &'a Place)>,
    any_is_written: bool,
}

impl<'a> Ids<'a> {
    fn new(entries: impl Iterator<Item = (&'a Option<At<Name>>, &'a Place)>) -> Self {
        let mut any_is_written = false;
        let all = entries.enumerate().map(|(index, (id, place))| match id {
            Some(id) => {
                any_is_written = true;
                (id.to_string(), id.place())
            }
            None => (index.to_string(), place),
        });
        Self { all: all.collect(), any_is_written }
    }

    fn positions(&self) -> Result<HashMap<&str, usize>> {
        unique("id", self.all.iter().map(|(id, place)| (id.as_str(), *place)))
    }

    fn labels(&self) -> Labels {
        let mut labels = Labels::default();
        if self.any_is_written {
            self.all.iter().for_each(|(id, _)| labels.push(id));
        }
        labels
    }
}

pub(super) fn tasks(keys: &List<TaskKeys>, workloads: &WorkloadBuilder) -> Result<TaskList> {
    let entries = &keys.items;
    let ids = Ids::new(entries.iter().map(|task| (&task.id, &task.node.place)));
    let mut users = Names::default();
    let mut constraints = ListConstraints::default();
    let tasks = entries.iter().map(|keys| {
        let member = users.number(keys.user.as_ref().map_or("", |name| name));
        let nodes = given(&keys.nodes).unwrap_or(0) as u32;
        let partition = keys.partition.as_ref().map_or("", |name| name);
        let features = items(&keys.features).iter().map(|feature| format!("({})", **feature));
        let constraints = constraints.add(nodes, partition, &Vec::from_iter(features).join("&"));
        let constraints =
            constraints.map_err(|unmet| refusal(unmet, keys.node.place_of("features")))?;
        Ok(Task { member, constraints, ..task(keys, workloads)? })
    });
    let mut list = TaskList {
        tasks: tasks.collect::<Result<_>>()?,
        members: users.into_members(),
        ids: ids.labels(),
        edges: edges(entries, &ids)?,
        times: times(keys, workloads)?,
        ..TaskList::default()
    };
    if entries.iter().any(|task| task.deadline.is_some()) {
        list.deadlines = entries.iter().map(|task| given(&task.deadline)).collect();
    }
    constraints.finish(&mut list);
    workloads.offer.admit(&mut list, false).map_err(|unmet| refusal(unmet, &keys.place))?;
    check_acyclic(&list).map_err(|cycle| {
        let place = entries[cycle.tasks[0] as usize].node.place_of("after");
        place.error(cycle.to_string()).help("take one of these tasks out of the next one's `after`")
    })?;
    Ok(list)
}

fn task(keys: &TaskKeys, workloads: &WorkloadBuilder) -> Result<Task> {
    let (work, timing) = match (&keys.work, &keys.duration, &keys.times) {
        (Some(work), None, None) => (**work, Timing::Flop),
        (None, Some(duration), None) => (**duration, Timing::Seconds),
        (None, None, Some(times)) => {
            let total: f64 = times.items.iter().map(|time| **time).sum();
            (total / times.items.len() as f64 * NOMINAL_SPEED, Timing::PerHost)
        }
        (None, None, None) => return Err(TaskKeys::LAYOUT.missing(&keys.node.place, "work")),
        _ => {
            let first = if keys.work.is_some() { "work" } else { "duration" };
            let second = if keys.times.is_some() { "times" } else { "duration" };
            let message = format!("a task has either `{first}` or `{second}`");
            let error = keys.node.place_of(second).error(message);
            return Err(error
                .related(keys.node.place_of(first), "the other")
                .help("remove one of them"));
        }
    };
    Ok(Task {
        submit: *keys.submit,
        input: *keys.input,
        output: *keys.output,
        estimate: given(&keys.estimate).unwrap_or(0.0),
        request: Resources::NONE
            .with_cores(*keys.cores as u32)
            .with_gpus(workloads.gpus(&keys.gpus)?)
            .with_memory(*keys.memory),
        on: keys.on.as_ref().map(|name| pin(name, workloads.directory)).transpose()?,
        nature: Nature { timing, ..Nature::PLAIN },
        ..Task::new(work)
    })
}

fn pin(name: &At<Name>, directory: &Directory) -> Result<NodeId> {
    directory.find(name).ok_or_else(|| {
        name.error(format!("unknown host or VM `{}`", **name)).help(directory.advice(name))
    })
}

fn edges(entries: &[TaskKeys], ids: &Ids) -> Result<Vec<Edge>> {
    let positions = ids.positions()?;
    let mut edges = Vec::new();
    for (child, task) in entries.iter().enumerate() {
        let parents = items(&task.after).iter().map(|parent| match parent {
            ValueOr::Value(id) => (id, 0.0),
            ValueOr::Table(parent) => (&parent.task, *parent.bytes),
        });
        unique("task", parents.clone().map(|(id, _)| (id.as_str(), id.place())))?;
        for (id, bytes) in parents {
            let Some(&parent) = positions.get(id.as_str()) else {
                let error = id.error(format!("unknown task `{}`", **id));
                return Err(error.suggest(id, ids.all.iter().map(|(id, _)| id.as_str())));
            };
            edges.push(Edge { parent: parent as u32, child: child as u32, bytes });
        }
    }
    Ok(edges)
}

fn times(keys: &List<TaskKeys>, workloads: &WorkloadBuilder) -> Result<Vec<f64>> {
    let hosts = workloads.directory.hosts();
    let rows = || keys.items.iter().map(|task| task.times.as_ref());
    let Some(first) = rows().flatten().next() else {
        return Ok(Vec::new());
    };
    workloads.refuse_vms("`times`", &first.place)?;
    if let Some(row) = rows().flatten().find(|row| row.items.len() != hosts) {
        let message =
            format!("`times` has {} values, but there are {hosts} hosts", row.items.len());
        return Err(row.place.error(message).help("give one time for each host, in file order"));
    }
    let bytes = (keys.items.len() as u64).saturating_mul((hosts * size_of::<f64>()) as u64);
    LimitCounter::new("file_size", "bytes of times", workloads.limits.file_size)
        .add(bytes, &keys.place)?;
    let values = |row: Option<&List<Amount<Time>>>| match row {
        Some(row) => row.items.iter().map(|time| **time).collect(),
        None => vec![0.0; hosts],
    };
    Ok(rows().flat_map(values).collect())
}

pub(super) fn flows(keys: &List<FlowKeys>, directory: &Directory) -> Result<TaskList> {
    let ids = Ids::new(keys.items.iter().map(|flow| (&flow.id, &flow.node.place)));
    ids.positions()?;
    let mut list = TaskList { ids: ids.labels(), ..TaskList::default() };
    for flow in &keys.items {
        list.ends.push((endpoint(&flow.src, directory)?, endpoint(&flow.dst, directory)?));
        list.tasks.push(Task {
            submit: *flow.start,
            input: *flow.bytes,
            request: Resources::NONE,
            nature: Nature { staged: false, ..Nature::PLAIN },
            ..Task::new(0.0)
        });
    }
    Ok(list)
}
