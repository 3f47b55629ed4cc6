//! WfCommons JSON, up to schema 1.5.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Draft, Mention, Source, Step};
use crate::ReadError;
use crate::error::{Result, quoted};

const VERSIONS: [&str; 6] = ["1.0", "1.1", "1.2", "1.3", "1.4", "1.5"];

/// A string that points into the text, unless it has escapes, and so knows its place.
#[derive(Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Document<'a> {
    schema_version: Option<Text<'a>>,
    workflow: Workflow<'a>,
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

pub(super) fn parse(source: Source) -> Result<Draft> {
    let document: Document = serde_json::from_str(source.text).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string().replace(&place, "");
        let problem = format!("{cause}, in column {}", error.column());
        let fix = "give valid JSON in the WfCommons schema, 1.2 to 1.5";
        ReadError::new(source.path, problem, fix).on_line(error.line().max(1) as u64)
    })?;
    if let Some(version) = document.schema_version.map(|text| mention(text, source))
        && !VERSIONS.contains(&version.name.as_ref())
    {
        let problem = format!("the schema version {} is unknown", quoted(&version.name));
        return Err(source.error(version.offset, problem, "use one from 1.2 to 1.5"));
    }
    let workflow = document.workflow;
    match workflow.specification {
        Some(specification) => {
            joined(specification, workflow.execution.unwrap_or_default(), source)
        }
        None => inline(workflow.tasks, source),
    }
}

/// Tasks that hold their own times and files, and go by `name`.
fn inline<'a>(tasks: Vec<Task<'a>>, source: Source<'a>) -> Result<Draft<'a>> {
    let mut draft = Draft::default();
    for mut task in tasks {
        let id = key(task.name.take(), "name", draft.steps.len(), source)?;
        let mut step = measured(id, &task);
        for file in task.files.drain(..) {
            let size = file.size_in_bytes.or(file.size);
            match (file.name.or(file.id), file.link) {
                (Some(name), Some(Link::Input)) => step.reads.push(name.0),
                (Some(name), Some(Link::Output)) => step.writes.push((name.0, size)),
                _ => {
                    let problem = format!("a file of {} is incomplete", quoted(&step.id.name));
                    return Err(source.error(step.id.offset, problem, "give it `name` and `link`"));
                }
            }
        }
        add(&mut draft, step, task, source);
    }
    Ok(draft)
}

/// Tasks that go by `id`, whose times and files are listed apart.
fn joined<'a>(plan: Part<'a>, execution: Part<'a>, source: Source<'a>) -> Result<Draft<'a>> {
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
    let mut draft = Draft::default();
    for mut task in plan.tasks {
        let id = key(task.id.take(), "id", draft.steps.len(), source)?;
        let run = runs.get(id.name.as_ref()).unwrap_or(&task);
        let mut step = measured(id, run);
        step.reads = task.input_files.drain(..).map(|file| file.0).collect();
        for Text(file) in task.output_files.drain(..) {
            let size = sizes.get(&file).copied().flatten();
            step.writes.push((file, size));
        }
        add(&mut draft, step, task, source);
    }
    Ok(draft)
}

fn measured<'a>(id: Mention<'a>, run: &Task) -> Step<'a> {
    Step {
        id,
        seconds: run.runtime_in_seconds.or(run.runtime),
        has_several_cores: run.core_count.or(run.cores) > Some(1.0),
        has_memory: run.memory_in_bytes.or(run.memory) > Some(0.0),
        ..Step::default()
    }
}

fn add<'a>(draft: &mut Draft<'a>, step: Step<'a>, task: Task<'a>, source: Source) {
    for parent in task.parents {
        let dependency = (mention(parent, source), step.id.clone());
        draft.dependencies.push(dependency);
    }
    for child in task.children {
        let listed = (step.id.clone(), mention(child, source));
        draft.listed_children.push(listed);
    }
    draft.steps.push(step);
}

fn key<'a>(text: Option<Text<'a>>, key: &str, index: usize, source: Source) -> Result<Mention<'a>> {
    text.map(|text| mention(text, source)).ok_or_else(|| {
        let problem = format!("task number {} has no `{key}`", index + 1);
        source.error(None, problem, "give every task one")
    })
}

fn mention<'a>(Text(name): Text<'a>, source: Source) -> Mention<'a> {
    let offset = match name {
        Cow::Borrowed(name) => name.as_ptr().addr().checked_sub(source.text.as_ptr().addr()),
        Cow::Owned(_) => None,
    };
    Mention { name, offset }
}
