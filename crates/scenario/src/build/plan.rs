//! The rows of a plan, matched with tasks and hosts.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use makespan_model::{NodeId, PlanStep, User, Workload, did_you_mean};
use makespan_workload::{Column, Encoding, ReadError, ReadOptions, Table};

use super::workload::WorkloadBuilder;
use crate::diagnostic::Result;
use crate::field::Context;
use crate::files::File;

const COLUMNS: [Column; 3] = [
    Column::new("task").or(&["id"]),
    Column::new("host").or(&["vm", "on"]),
    Column::new("user").optional(),
];

pub(super) struct Row {
    line: u64,
    task: String,
    host: String,
    /// Empty if it is not given.
    user: String,
}

/// What is wrong with a row.
struct RowError {
    problem: String,
    fix: String,
}

impl RowError {
    fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { problem: problem.into(), fix: fix.into() }
    }
}

pub(super) fn build(
    file: &File,
    encoding: Option<Encoding>,
    users: &[User],
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<Arc<[PlanStep]>> {
    let (encoding, rules) = (encoding.unwrap_or_default(), context.files.rules);
    let options = ReadOptions { encoding, rules, ..workloads.limits.into() };
    let read = || file.read(|path| read_rows(path, &options));
    let (rows, warning) = file.parsed(context).plans.get_or_make(options.clone(), read)?;
    if let Some(warning) = warning {
        context.warn(file.report(&warning));
    }
    let by_name: HashMap<_, _> =
        users.iter().enumerate().map(|(index, user)| (user.name.as_str(), index)).collect();
    let mut planned_by_user: Vec<_> = users.iter().map(PlannedTasks::new).collect();
    let mut step = |row: &Row| {
        let planned = &mut planned_by_user[find_user(&row.user, &by_name, users)?];
        Ok(PlanStep {
            index: planned.take(&row.task)?,
            user: Arc::clone(&planned.name),
            node: find_node(&row.host, workloads)?,
        })
    };
    let steps = rows.iter().map(|row| {
        step(row)
            .map_err(|RowError { problem, fix }| file.fault(Some(row.line), &problem).help(fix))
    });
    let steps = steps.collect::<Result<_>>()?;
    if let Some((task, user)) =
        planned_by_user.iter().find_map(|planned| Some((planned.first_unplanned()?, &planned.name)))
    {
        let problem = format!("the plan leaves out task `{task}` of user `{user}`");
        return Err(file.fault(None, &problem).help("give every task a row, unless it has `on`"));
    }
    Ok(steps)
}

/// The rows, and a warning of the numbers that are left out.
fn read_rows(
    path: &Path,
    options: &ReadOptions,
) -> std::result::Result<(Arc<[Row]>, Option<ReadError>), ReadError> {
    let mut table = Table::open(path, &COLUMNS, options)?;
    let mut rows = Vec::new();
    while table.next_row()? {
        rows.push(Row {
            line: table.line(),
            task: table.name(0)?.to_owned(),
            host: table.name(1)?.to_owned(),
            user: table.text(2).to_owned(),
        });
    }
    Ok((rows.into(), table.numbers_left_out()))
}

fn find_user(
    name: &str,
    by_name: &HashMap<&str, usize>,
    users: &[User],
) -> std::result::Result<usize, RowError> {
    if name.is_empty() {
        if users.len() == 1 {
            return Ok(0);
        }
        return Err(RowError::new("there are several users", "name the task's in a column `user`"));
    }
    // Results call the users of a log `entry/user`.
    let entries = name.match_indices('/').map(|(slash, _)| &name[..slash]);
    let found = std::iter::once(name).chain(entries).find_map(|name| by_name.get(name));
    found.copied().ok_or_else(|| {
        let advice = did_you_mean(name, users.iter().map(|user| user.name.as_str()));
        RowError::new(
            format!("unknown user `{name}`"),
            advice.unwrap_or("name an entry of [[users]]".into()),
        )
    })
}

fn find_node(name: &str, workloads: &WorkloadBuilder) -> std::result::Result<NodeId, RowError> {
    let directory = workloads.directory;
    match directory.find(name) {
        None => Err(RowError::new(format!("unknown host or VM `{name}`"), directory.advice(name))),
        Some(node) if node.index() < directory.hosts() && workloads.platform.vm_count() > 0 => Err(
            RowError::new(format!("`{name}` is a host, but tasks run on VMs here"), "name a VM"),
        ),
        Some(node) => Ok(node),
    }
}

/// Which of one user's tasks have a row.
struct PlannedTasks<'a> {
    name: Arc<str>,
    workload: &'a Workload,
    /// Empty if tasks go by their index. A log may use an id twice.
    by_id: HashMap<&'a str, Vec<u64>>,
    planned: HashSet<u64>,
}

impl<'a> PlannedTasks<'a> {
    fn new(user: &'a User) -> Self {
        let mut by_id: HashMap<_, Vec<_>> = HashMap::new();
        let ids = user.workload.list().into_iter().flat_map(|list| list.ids.iter());
        for (index, id) in (0..).zip(ids) {
            by_id.entry(id).or_default().push(index);
        }
        by_id.values_mut().for_each(|indices| indices.reverse());
        Self {
            name: user.name.as_str().into(),
            workload: &user.workload,
            by_id,
            planned: HashSet::new(),
        }
    }

    /// Marks a task as planned, and gives its index.
    fn take(&mut self, task: &str) -> std::result::Result<u64, RowError> {
        let count = self.workload.task_count();
        let unknown =
            |fix: String| RowError::new(format!("user `{}` has no task `{task}`", self.name), fix);
        let index = if self.by_id.is_empty() {
            let index = task.parse().ok().filter(|&index| index < count);
            Some(index.ok_or_else(|| unknown(format!("their {count} tasks are numbered from 0")))?)
        } else if let Some(indices) = self.by_id.get_mut(task) {
            indices.pop()
        } else {
            let ids = self.workload.list().into_iter().flat_map(|list| list.ids.iter());
            return Err(unknown(did_you_mean(task, ids).unwrap_or("give the task's `id`".into())));
        };
        index.filter(|&index| self.planned.insert(index)).ok_or_else(|| {
            RowError::new(format!("task `{task}` stands twice"), "remove one of its rows")
        })
    }

    fn first_unplanned(&self) -> Option<String> {
        let bypasses_policy = |index: u64| {
            let task = self.workload.list().map(|list| list.tasks[index as usize]);
            task.is_some_and(|task| task.on.is_some() || task.request.cores() == 0)
        };
        let mut indices = 0..self.workload.task_count();
        let index =
            indices.find(|&index| !self.planned.contains(&index) && !bypasses_policy(index))?;
        Some(self.workload.label(index))
    }
}
