//! The signatures of the readers.

use std::path::Path;

use makespan_model::units::Dimension;
use makespan_model::{Directory, Overrun, TaskList};

use crate::error::Result;
use crate::{Limits, ReadError};

fn unsupported<T>(path: &Path) -> Result<T> {
    Err(ReadError::new(
        path,
        "this format cannot be read yet",
        "list the tasks inline",
    ))
}

/// The tasks of a CSV file.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskFile {
    /// The tasks, all of `Nature::PLAIN`.
    pub list: TaskList,
    /// Values that are allowed but probably lack a unit.
    pub warnings: Vec<ReadError>,
}

/// Reads a CSV file of tasks. `directory` resolves the column `on`.
pub fn read_tasks(path: &Path, _directory: &Directory, _limits: &Limits) -> Result<TaskFile> {
    unsupported(path)
}

/// Reads a CSV file of flows, with the columns `src`, `dst`, `bytes`, and optionally `start`, `id`.
pub fn read_flows(path: &Path, _directory: &Directory, _limits: &Limits) -> Result<TaskList> {
    unsupported(path)
}

/// Reads a WfCommons or DAX workflow, whose recorded times hold at `reference_speed` flop/s.
pub fn read_workflow(path: &Path, _reference_speed: f64, _limits: &Limits) -> Result<TaskList> {
    unsupported(path)
}

/// Reads a matrix of times that has one column for each of `hosts`.
pub fn read_etc(path: &Path, _hosts: usize, _limits: &Limits) -> Result<TaskList> {
    unsupported(path)
}

/// The usable jobs of a log, as recorded. One log serves any number of replays.
#[derive(Clone, Debug, PartialEq)]
pub struct Log(std::path::PathBuf);

impl Log {
    /// Reads a log in the Standard Workload Format.
    pub fn read_swf(path: &Path, _limits: &Limits) -> Result<Self> {
        unsupported(path)
    }

    /// Reads the output of `sacct --parsable2` or `sacct --parsable`.
    pub fn read_sacct(path: &Path, _limits: &Limits) -> Result<Self> {
        unsupported(path)
    }

    /// The tasks of one replay. It is an error if no job is left.
    pub fn tasks(&self, _replay: &Replay) -> Result<TaskList> {
        unsupported(&self.0)
    }
}

/// Which jobs of a log to replay, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// Keeps jobs submitted this many seconds or more after the log's first usable submit.
    pub from: f64,
    /// Keeps jobs submitted less than this many seconds after it.
    pub until: Option<f64>,
    /// Keeps the jobs of these partitions; if empty, of all. SWF partitions are numbers.
    pub partitions: Vec<String>,
    /// Divides the times between submits, so that 2 doubles the load.
    pub load_scale: f64,
    /// The flop/s at which recorded times hold. With none, they hold on any host.
    pub reference_speed: Option<f64>,
    /// Multiplies every estimate.
    pub estimate_scale: f64,
    /// What happens to a job that outlasts its estimate.
    pub overrun: Overrun,
}

impl Default for Replay {
    fn default() -> Self {
        Self {
            from: 0.0,
            until: None,
            partitions: Vec::new(),
            load_scale: 1.0,
            reference_speed: None,
            estimate_scale: 1.0,
            overrun: Overrun::Kill,
        }
    }
}

/// A column that a table is searched for.
#[derive(Clone, Copy, Debug)]
pub struct Column;

impl Column {
    /// A column of names or of plain numbers, which the table must have.
    pub const fn new(_name: &'static str) -> Self {
        Self
    }
    /// The same column, holding quantities: its header and its cells may carry units.
    pub const fn of(self, _dimension: Dimension) -> Self {
        self
    }
    /// The same column, which the table may lack.
    pub const fn optional(self) -> Self {
        self
    }
    /// The same column, which may also go by these names.
    pub const fn or(self, _aliases: &'static [&'static str]) -> Self {
        self
    }
}

/// A CSV file, read row by row. A column is addressed by its index in the list given to `open`.
#[derive(Debug)]
pub struct Table(std::path::PathBuf);

impl Table {
    /// Opens a file and finds its header.
    pub fn open(path: &Path, _columns: &[Column], _limits: &Limits) -> Result<Self> {
        unsupported(path)
    }
    /// Moves to the next row; false at the end. Numbers are certain only once it has said so.
    pub fn next_row(&mut self) -> Result<bool> {
        unsupported(&self.0)
    }
    /// Whether the table has this column.
    pub fn has(&self, _column: usize) -> bool {
        false
    }
    /// The cell, trimmed; empty if the column is absent.
    pub fn text(&self, _column: usize) -> &str {
        ""
    }
    /// The cell, which must not be empty.
    pub fn name(&self, _column: usize) -> Result<&str> {
        unsupported(&self.0)
    }
    /// The cell as a finite number of 0 or more, in base units.
    pub fn number(&self, _column: usize) -> Result<f64> {
        unsupported(&self.0)
    }
    /// As `number`, or none if the cell is empty or the column absent.
    pub fn optional_number(&self, _column: usize) -> Result<Option<f64>> {
        unsupported(&self.0)
    }
    /// The cell as a whole number of 0 or more.
    pub fn whole(&self, _column: usize) -> Result<u64> {
        unsupported(&self.0)
    }
    /// The line of the current row, from 1.
    pub fn line(&self) -> u64 {
        1
    }
    /// A fault of the current row.
    pub fn error(&self, problem: impl Into<String>, fix: impl Into<String>) -> ReadError {
        ReadError::new(&self.0, problem, fix)
    }
}
