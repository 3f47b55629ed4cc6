//! The node counts, partitions and features of tasks in a table or in a scenario.

use std::ops::Range;
use std::path::Path;

use makespan_model::{Constraints, ConstraintsId, JobRecord, Labels, Split, Task, TaskList};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::log::{Members, recorded_mean_wait, unknown_partition};
use crate::offer::unreadable_features;
use crate::{Names, Offer, ReadError, ReadOptions, Request, Unmet, parse_features};

/// Gathers the constraints of a list's tasks, one task after the other.
#[derive(Debug)]
pub struct ListConstraints {
    partitions: Names,
    features: Names,
    ids: FxHashMap<(u32, u32, u32), ConstraintsId>,
    constraints: Vec<Constraints>,
    /// The number of each task's partition.
    partition_of: Vec<u32>,
}

impl Default for ListConstraints {
    fn default() -> Self {
        let mut partitions = Names::default();
        partitions.number("");
        Self {
            partitions,
            features: Names::default(),
            ids: FxHashMap::default(),
            constraints: Vec::new(),
            partition_of: Vec::new(),
        }
    }
}

impl ListConstraints {
    /// Those of the next task. It has no `nodes` if they are 0, and its `partitions` are separated
    /// by commas.
    pub fn add(
        &mut self,
        nodes: u32,
        partitions: &str,
        features: &str,
    ) -> std::result::Result<Option<ConstraintsId>, Unmet> {
        let key = (nodes, self.partitions.number(partitions), self.features.number(features));
        self.partition_of.push(key.1);
        if nodes == 0 && partitions.is_empty() && features.is_empty() {
            return Ok(None);
        }
        if let Some(&id) = self.ids.get(&key) {
            return Ok(Some(id));
        }
        let id = ConstraintsId::new(self.constraints.len());
        self.constraints.push(Constraints {
            split: if nodes == 0 { Split::AsNeeded } else { Split::Even(nodes) },
            partitions: each_of(partitions).map(str::to_owned).collect(),
            features: parse_features(features).ok_or_else(|| unreadable_features(features))?,
            ..Constraints::default()
        });
        self.ids.insert(key, id);
        Ok(Some(id))
    }

    /// Gives them to the list of those tasks.
    pub fn finish(self, list: &mut TaskList) {
        list.constraints = self.constraints;
        if self.partitions.names.len() > 1 {
            let record = |partition| JobRecord { partition, ..JobRecord::EMPTY };
            list.records = self.partition_of.into_iter().map(record).collect();
            list.names = self.partitions.names;
        }
    }
}

fn each_of(partitions: &str) -> impl Iterator<Item = &str> + Clone {
    partitions.split(',').map(str::trim).filter(|name| !name.is_empty())
}

impl Offer {
    /// Checks the constraints that a list's tasks have, and takes away those that do not apply.
    /// As in a log, the node counts of a table do not apply in a pool.
    pub fn admit(&self, list: &mut TaskList, is_table: bool) -> std::result::Result<(), Unmet> {
        let mut uses = vec![0_u64; list.constraints.len()];
        list.tasks.iter().filter_map(|task| task.constraints).for_each(|id| uses[id.index()] += 1);
        let used = || list.constraints.iter().zip(&uses).filter(|(_, uses)| **uses > 0);
        let names = used().flat_map(|(used, _)| used.partitions.iter().map(String::as_str));
        let mut names = Vec::from_iter(names);
        names.sort_unstable();
        names.dedup();
        let has_partitions = self.check_partitions(&names)?;
        let has_nodes = self.has_nodes || !is_table;
        let count = |asks: fn(&Constraints) -> bool| -> u64 {
            used().filter(|(used, _)| asks(used)).map(|(_, uses)| uses).sum()
        };
        let left_out = [
            ("node counts", !has_nodes, count(|used| matches!(used.split, Split::Even(2..)))),
            ("partitions", !has_partitions && names.len() > 1, count(|c| !c.partitions.is_empty())),
        ];
        let left_out = left_out.into_iter().filter(|&(_, is_left, count)| is_left && count > 0);
        list.notes.ignored.extend(left_out.map(|(name, _, count)| (name.to_owned(), count)));

        let (mut kept, mut ids) = (Vec::new(), Vec::new());
        for (asked, uses) in std::mem::take(&mut list.constraints).into_iter().zip(uses) {
            let applied = Constraints {
                split: if has_nodes { asked.split } else { Split::AsNeeded },
                partitions: if has_partitions { asked.partitions } else { Vec::new() },
                features: if uses > 0 { self.check_features(&asked.features)? } else { Vec::new() },
                ..asked
            };
            let is_needed = uses > 0 && applied != Constraints::default();
            ids.push(is_needed.then(|| ConstraintsId::new(kept.len())));
            kept.extend(is_needed.then_some(applied));
        }
        for task in &mut list.tasks {
            task.constraints = task.constraints.and_then(|id| ids[id.index()]);
            if let Some(Split::Even(nodes)) = task.constraints.map(|id| kept[id.index()].split) {
                task.request = task.request.with_cores(task.request.cores().max(nodes));
            }
        }
        list.constraints = kept;
        Ok(())
    }
}

impl Unmet {
    /// The fault of the table in `file`, which was read with these `options`.
    pub fn in_table(self, file: &Path, options: &ReadOptions) -> ReadError {
        let column = match self.request {
            Request::Partitions => "partition",
            other => other.word(),
        };
        self.in_file(file, options.ignore.iter().map(String::as_str).chain([column]))
    }
}

/// The rows of the table in `file` that are in one of the `wanted` partitions; all if none is.
pub fn in_partitions(table: &TaskList, wanted: &[String], file: &Path) -> Result<TaskList> {
    if wanted.is_empty() {
        return Ok(table.clone());
    }
    let known = || table.names.iter().flat_map(|names| each_of(names));
    if let Some(name) = wanted.iter().find(|name| !known().any(|known| known == *name)) {
        return Err(unknown_partition(name, known(), "table", file));
    }
    let is_wanted = |names: &String| each_of(names).any(|name| wanted.iter().any(|w| w == name));
    let is_wanted = Vec::from_iter(table.names.iter().map(is_wanted));
    Ok(kept_rows(table, "other_partition", |row| is_wanted[table.records[row].partition as usize]))
}

/// The rows of a table whose submits lie in a window.
pub fn in_window(table: &TaskList, submits: Range<f64>) -> TaskList {
    kept_rows(table, "outside_window", |row| submits.contains(&table.tasks[row].submit))
}

/// The others are noted as skipped, for that `reason`.
fn kept_rows(table: &TaskList, reason: &'static str, is_kept: impl Fn(usize) -> bool) -> TaskList {
    let (mut tasks, mut records, mut ids) = (Vec::new(), Vec::new(), Labels::default());
    let mut deadlines = Vec::new();
    let mut members = Members::new(&table.members);
    for (row, &task) in table.tasks.iter().enumerate() {
        if is_kept(row) {
            let member = if table.members.is_empty() { 0 } else { members.number(task.member) };
            tasks.push(Task { member, ..task });
            records.extend(table.records.get(row));
            deadlines.extend(table.deadlines.get(row));
            match table.ids.get(row) {
                Some(id) => ids.push(id),
                None => ids.push(&row.to_string()),
            }
        }
    }
    let mut notes = table.notes.clone();
    let others = (table.tasks.len() - tasks.len()) as u64;
    notes.skipped.extend((others > 0).then_some((reason, others)));
    notes.recorded_mean_wait = recorded_mean_wait(&records);
    notes.ignored.iter_mut().for_each(|(_, rows)| *rows = tasks.len() as u64);
    TaskList {
        tasks,
        ids,
        members: members.into_names(),
        constraints: table.constraints.clone(),
        records,
        deadlines,
        names: table.names.clone(),
        notes,
        ..TaskList::default()
    }
}
