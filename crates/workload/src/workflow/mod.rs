//! Workflows: tasks that pass files to each other.

mod dax;
mod graph;
mod wfcommons;

use std::borrow::Cow;
use std::path::Path;

use makespan_model::TaskList;

use crate::error::Result;
use crate::text::{TextKind, line_at, read_text};
use crate::{Log, ReadError, ReadOptions};

/// What a file that is given as a workflow holds.
#[derive(Clone, Debug, PartialEq)]
pub enum WorkflowFile {
    /// The tasks and edges of a WfCommons or DAX file.
    Graph(TaskList),
    /// The jobs of a Batsim workload.
    Jobs(Log),
}

/// Reads a workflow, whose recorded times hold at `reference_speed` flop/s.
pub fn read_workflow(
    path: &Path,
    reference_speed: f64,
    options: &ReadOptions,
) -> Result<WorkflowFile> {
    let text = read_text(path, TextKind::Document, options)?;
    let source = Source { path, text: &text };
    let raw = match text.trim_start().chars().next() {
        Some('{') => match wfcommons::parse(source, options)? {
            Some(raw) => raw,
            None => return Log::parse_batsim(&text, path, options).map(WorkflowFile::Jobs),
        },
        Some('<') => dax::parse(source)?,
        _ => {
            let fix = "give a WfCommons JSON file or a Pegasus DAX file";
            return Err(ReadError::new(path, "this is neither JSON nor XML", fix));
        }
    };
    options.limits.check_tasks(raw.steps.len(), path)?;
    graph::build(raw, reference_speed, source, options.rules).map(WorkflowFile::Graph)
}

/// The file that is being read, for messages that name a line.
#[derive(Clone, Copy)]
struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn error(self, offset: Option<usize>, problem: impl Into<String>, fix: &str) -> ReadError {
        let error = ReadError::new(self.path, problem, fix);
        match offset {
            Some(offset) => error.on_line(line_at(self.text.as_bytes(), offset)),
            None => error,
        }
    }
}

/// A workflow in the terms that all formats share, not yet checked.
#[derive(Default)]
struct RawWorkflow<'a> {
    steps: Vec<RawTask<'a>>,
    /// Parents, each with its child.
    dependencies: Vec<(TaskName<'a>, TaskName<'a>)>,
    /// Parents with the children that they list.
    listed_children: Vec<(TaskName<'a>, TaskName<'a>)>,
    /// Whether a task also waits for the one that writes a file which it reads.
    files_make_edges: bool,
}

/// A task's name, at some place in the text.
#[derive(Clone, Default)]
struct TaskName<'a> {
    name: Cow<'a, str>,
    offset: Option<usize>,
}

/// A task as the file describes it.
#[derive(Default)]
struct RawTask<'a> {
    id: TaskName<'a>,
    seconds: Option<f64>,
    reads: Vec<Cow<'a, str>>,
    /// Files, with their bytes if stated.
    writes: Vec<(Cow<'a, str>, Option<f64>)>,
    has_several_cores: bool,
    has_memory: bool,
}
