//! WfCommons JSON: the layout up to schema 1.4, and the one since 1.5.

use std::borrow::Cow;

use makespan_model::units::Unit;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{RawTask, RawWorkflow, Source, TaskName};
use crate::error::{Result, quoted};
use crate::{ReadError, ReadOptions, Rules};

const SCHEMA: &str = "give valid JSON in the WfCommons schema, 1.2 or later";

/// A string that points into the text, unless it has escapes, and so knows its place.
#[derive(Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Document<'a> {
    schema_version: Option<Text<'a>>,
    workflow: Option<Workflow<'a>>,
    /// What ran the workflow.
    #[serde(default)]
    wms: serde_json::Value,
    /// Only a Batsim workload has these.
    profiles: Option<IgnoredAny>,
}

/// Up to 1.4 it lists the tasks itself. From 1.5 it has a specification and an execution.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Workflow<'a> {
    #[serde(default, alias = "jobs")]
    tasks: Vec<Task<'a>>,
    specification: Option<Part<'a>>,
    execution: Option<Part<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    tasks: Vec<Task<'a>>,
    #[serde(default)]
    files: Vec<File<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Task<'a> {
    name: Option<Text<'a>>,
    id: Option<Text<'a>>,
    parents: Vec<Text<'a>>,
    children: Vec<Text<'a>>,
    files: Vec<File<'a>>,
    input_files: Vec<Text<'a>>,
    output_files: Vec<Text<'a>>,
    runtime: Option<f64>,
    runtime_in_seconds: Option<f64>,
    cores: Option<f64>,
    core_count: Option<f64>,
    memory: Option<f64>,
    memory_in_bytes: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct File<'a> {
    name: Option<Text<'a>>,
    id: Option<Text<'a>>,
    link: Option<Link>,
    size: Option<f64>,
    size_in_bytes: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Link {
    Input,
    Output,
}

/// None if the file is a Batsim workload.
pub(super) fn parse<'a>(
    source: Source<'a>,
    options: &ReadOptions,
) -> Result<Option<RawWorkflow<'a>>> {
    let document: Document = serde_json::from_str(source.text)
        .map_err(|error| ReadError::of_json(source.path, &error, SCHEMA))?;
    let workflow = match document.workflow {
        Some(workflow) => workflow,
        None if document.profiles.is_some() => return Ok(None),
        None => return Err(source.error(None, "the JSON has no `workflow`", SCHEMA)),
    };
    // This layout has its units in its keys, so a later version cannot change them unnoticed.
    if let Some(specification) = workflow.specification {
        return joined(specification, workflow.execution.unwrap_or_default(), source).map(Some);
    }
    if let Some(version) = document.schema_version.map(|text| task_name(text, source))
        && !version.name.starts_with("1.")
    {
        let problem = format!("the layout of schema version {} is unknown", quoted(&version.name));
        return Err(source.error(
            version.offset,
            problem,
            "give one with `workflow.specification`",
        ));
    }
    // The schema has `size` in kB, but the traces of Pegasus have it in bytes.
    let system = document.wms["name"].as_str().unwrap_or_default().to_lowercase();
    let is_in_bytes = system.contains("pegasus") || options.rules == Rules::Release1;
    let size_unit = options.size_unit.or(is_in_bytes.then_some(Unit::BASE));
    inline(workflow.tasks, size_unit, source).map(Some)
}

/// The bytes of a file that `task` writes.
fn size(file: &File, unit: Option<Unit>, task: &TaskName, source: Source) -> Result<Option<f64>> {
    match (file.size_in_bytes, file.size, unit) {
        (None, Some(size), Some(unit)) => Ok(Some(unit.to_base(size))),
        (None, Some(size), None) if size > 0.0 => {
            let problem = "a file's `size` is in kB by the schema, but many programs wrote bytes";
            let fix = "give the workload size_unit = \"kB\" or size_unit = \"B\"";
            Err(source.error(task.offset, problem, fix))
        }
        (bytes, size, _) => Ok(bytes.or(size)),
    }
}

/// Tasks that hold their own times and files, and go by `name`.
fn inline<'a>(
    tasks: Vec<Task<'a>>,
    unit: Option<Unit>,
    source: Source<'a>,
) -> Result<RawWorkflow<'a>> {
    let mut raw = RawWorkflow::default();
    for mut task in tasks {
        let id = key(task.name.take(), "name", raw.steps.len(), source)?;
        let mut step = measured(id, &task);
        for file in task.files.drain(..) {
            let size = size(&file, unit, &step.id, source);
            match (file.name.or(file.id), file.link) {
                (Some(name), Some(Link::Input)) => step.reads.push(name.0),
                (Some(name), Some(Link::Output)) => step.writes.push((name.0, size?)),
                _ => {
                    let problem = format!("a file of {} is incomplete", quoted(&step.id.name));
                    return Err(source.error(step.id.offset, problem, "give it `name` and `link`"));
                }
            }
        }
        add(&mut raw, step, task, source);
    }
    Ok(raw)
}

/// Tasks that go by `id`, whose times and files are listed apart.
fn joined<'a>(plan: Part<'a>, execution: Part<'a>, source: Source<'a>) -> Result<RawWorkflow<'a>> {
    let size = |file: File<'a>| Some((file.id?.0, file.size_in_bytes));
    let sizes: FxHashMap<_, _> = plan.files.into_iter().filter_map(size).collect();
    let mut runs = FxHashMap::default();
    for mut run in execution.tasks {
        let id = key(run.id.take(), "id", runs.len(), source)?;
        if runs.insert(id.name.clone(), run).is_some() {
            let problem = format!("the task {} has more than one execution", quoted(&id.name));
            return Err(source.error(id.offset, problem, "keep one"));
        }
    }
    let mut raw = RawWorkflow::default();
    for mut task in plan.tasks {
        let id = key(task.id.take(), "id", raw.steps.len(), source)?;
        let run = runs.get(id.name.as_ref()).unwrap_or(&task);
        let mut step = measured(id, run);
        step.reads = task.input_files.drain(..).map(|file| file.0).collect();
        for Text(file) in task.output_files.drain(..) {
            let size = sizes.get(&file).copied().flatten();
            step.writes.push((file, size));
        }
        add(&mut raw, step, task, source);
    }
    Ok(raw)
}

fn measured<'a>(id: TaskName<'a>, run: &Task) -> RawTask<'a> {
    RawTask {
        id,
        seconds: run.runtime_in_seconds.or(run.runtime),
        has_several_cores: run.core_count.or(run.cores) > Some(1.0),
        has_memory: run.memory_in_bytes.or(run.memory) > Some(0.0),
        ..RawTask::default()
    }
}

fn add<'a>(raw: &mut RawWorkflow<'a>, step: RawTask<'a>, task: Task<'a>, source: Source) {
    for parent in task.parents {
        let dependency = (task_name(parent, source), step.id.clone());
        raw.dependencies.push(dependency);
    }
    for child in task.children {
        let listed = (step.id.clone(), task_name(child, source));
        raw.listed_children.push(listed);
    }
    raw.steps.push(step);
}

fn key<'a>(
    text: Option<Text<'a>>,
    key: &str,
    index: usize,
    source: Source,
) -> Result<TaskName<'a>> {
    text.map(|text| task_name(text, source)).ok_or_else(|| {
        let problem = format!("task number {} has no `{key}`", index + 1);
        source.error(None, problem, "give every task one")
    })
}

fn task_name<'a>(Text(name): Text<'a>, source: Source) -> TaskName<'a> {
    let offset = match name {
        Cow::Borrowed(name) => name.as_ptr().addr().checked_sub(source.text.as_ptr().addr()),
        Cow::Owned(_) => None,
    };
    TaskName { name, offset }
}
