//! Workflows: tasks that pass files to each other.

mod dax;
mod graph;
mod wfcommons;

use std::borrow::Cow;
use std::path::Path;

use makespan_model::TaskList;

use crate::error::Result;
use crate::text::{Form, line_at, read_text};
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
    let text = read_text(path, Form::Document, options)?;
    let source = Source { path, text: &text };
    let draft = match text.trim_start().chars().next() {
        Some('{') => match wfcommons::parse(source, options)? {
            Some(draft) => draft,
            None => return Log::parse_batsim(&text, path, options).map(WorkflowFile::Jobs),
        },
        Some('<') => dax::parse(source)?,
        _ => {
            let fix = "give a WfCommons JSON file or a Pegasus DAX file";
            return Err(ReadError::new(path, "this is neither JSON nor XML", fix));
        }
    };
    options.limits.check_tasks(draft.steps.len(), path)?;
    graph::build(draft, reference_speed, source, options.rules).map(WorkflowFile::Graph)
}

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
struct Draft<'a> {
    steps: Vec<Step<'a>>,
    /// Parents, each with its child.
    dependencies: Vec<(Mention<'a>, Mention<'a>)>,
    /// Parents with the children that they list.
    listed_children: Vec<(Mention<'a>, Mention<'a>)>,
    /// Whether a task also waits for the one that writes a file which it reads.
    files_make_edges: bool,
}

/// A task's name, at some place in the text.
#[derive(Clone, Default)]
struct Mention<'a> {
    name: Cow<'a, str>,
    offset: Option<usize>,
}

#[derive(Default)]
struct Step<'a> {
    id: Mention<'a>,
    seconds: Option<f64>,
    reads: Vec<Cow<'a, str>>,
    /// Files, with their bytes if stated.
    writes: Vec<(Cow<'a, str>, Option<f64>)>,
    has_several_cores: bool,
    has_memory: bool,
}
