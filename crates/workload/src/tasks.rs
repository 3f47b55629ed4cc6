//! CSV files of tasks.

use std::path::Path;

use makespan_model::units::Dimension::{Data, Time, Work};
use makespan_model::{Directory, NodeId, Task, TaskList};

use crate::error::Result;
use crate::list::read_list;
use crate::{Column, Limits, ReadError, Table};

const ID: usize = 0;
const WORK: usize = 1;
const SUBMIT: usize = 2;
const CORES: usize = 3;
const MEMORY: usize = 4;
const INPUT: usize = 5;
const OUTPUT: usize = 6;
const ESTIMATE: usize = 7;
const ON: usize = 8;

const COLUMNS: [Column; 9] = [
    Column::new("id").or(&["task"]).optional(),
    Column::new("work").of(Work),
    Column::new("submit").of(Time).optional(),
    Column::new("cores").optional(),
    Column::new("memory").of(Data).optional(),
    Column::new("input").of(Data).optional(),
    Column::new("output").of(Data).optional(),
    Column::new("estimate").of(Time).optional(),
    Column::new("on").optional(),
];

/// Keys of inline tasks that a file cannot hold. Ignoring them would change what is simulated.
const INLINE_ONLY: [&str; 2] = ["after", "times"];

/// Bare memory that stays below this many bytes probably lacks a unit.
const PLAUSIBLE_MEMORY: f64 = 1e5;

/// Bare work that stays below this many flop is probably meant as MI or as seconds.
pub const PLAUSIBLE_WORK: f64 = 1e6;

/// The tasks of a CSV file.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskFile {
    /// The tasks, all of `Nature::PLAIN`.
    pub list: TaskList,
    /// Values that are allowed but probably lack a unit.
    pub warnings: Vec<ReadError>,
    /// The like for `work`, which holds only on hosts of a real speed.
    pub tiny_work: Option<ReadError>,
}

/// Reads a CSV file of tasks. `directory` resolves the column `on`.
pub fn read_tasks(path: &Path, directory: &Directory, limits: &Limits) -> Result<TaskFile> {
    let mut table = Table::open(path, &COLUMNS, limits)?;
    let is_inline_only = |name: &&str| INLINE_ONLY.contains(&name.to_lowercase().as_str());
    if let Some(name) = table.unused_columns().find(is_inline_only) {
        let problem = format!("a file cannot have the column `{name}`");
        let fix = "list the tasks in the scenario, or use a `workflow` or `etc` file";
        return Err(table.header_error(problem, fix));
    }
    let list = read_list(&mut table, ID, path, limits, |row| task(row, directory))?;
    let memory = list.tasks.iter().map(|task| task.memory);
    let warnings = is_small_and_bare(&mut table, MEMORY, memory, PLAUSIBLE_MEMORY)?.then(|| {
        let fix =
            "give the unit in the header, as in `memory [MB]`, or `memory [B]` if that is meant";
        table.cell_error(MEMORY, "is in bytes, which is very little", fix)
    });
    let work = list.tasks.iter().map(|task| task.work);
    let tiny_work = is_small_and_bare(&mut table, WORK, work, PLAUSIBLE_WORK)?.then(|| {
        let fix =
            "give the unit in the header, as in `work [MI]`, or `work [flop]` if that is meant";
        table.cell_error(WORK, "is in flop, and so little is implausible", fix)
    });
    Ok(TaskFile { list, warnings: Vec::from_iter(warnings), tiny_work })
}

/// Whether all of a column is below `plausible`, and its first value above 0 has no unit. If so,
/// the table is left at that row.
fn is_small_and_bare(
    table: &mut Table,
    column: usize,
    mut values: impl Iterator<Item = f64> + Clone,
    plausible: f64,
) -> Result<bool> {
    let is_small = table.has(column) && values.clone().all(|value| value < plausible);
    let Some(row) = is_small.then(|| values.position(|value| value > 0.0)).flatten() else {
        return Ok(false);
    };
    table.return_to(row)?;
    Ok(table.is_bare(column))
}

#[inline]
fn task(row: &Table, directory: &Directory) -> Result<Task> {
    Ok(Task {
        submit: row.optional_number(SUBMIT)?.unwrap_or(0.0),
        cores: cores(row)?,
        memory: row.optional_number(MEMORY)?.unwrap_or(0.0),
        input: row.optional_number(INPUT)?.unwrap_or(0.0),
        output: row.optional_number(OUTPUT)?.unwrap_or(0.0),
        estimate: row.optional_number(ESTIMATE)?.unwrap_or(0.0),
        on: pin(row, directory)?,
        ..Task::new(row.number(WORK)?)
    })
}

#[inline]
fn cores(row: &Table) -> Result<u32> {
    if row.text(CORES).is_empty() {
        return Ok(1);
    }
    match u32::try_from(row.whole(CORES)?) {
        Ok(cores @ 1..) => Ok(cores),
        _ => Err(row.cell_error(CORES, "is out of range", "write 1 to 4294967295")),
    }
}

#[inline]
fn pin(row: &Table, directory: &Directory) -> Result<Option<NodeId>> {
    let name = row.text(ON);
    if name.is_empty() {
        return Ok(None);
    }
    let unknown = || row.cell_error(ON, "is no host or VM", &directory.advice(name));
    directory.find(name).ok_or_else(unknown).map(Some)
}
