//! From a workflow's steps and files to tasks and edges.

use makespan_model::{Edge, Nature, Task, TaskList};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Draft, Mention, Source, Step};
use crate::check_acyclic;
use crate::error::{Result, quoted};
use crate::limits::{LARGEST_SIZE, LONGEST_TIME};

pub(super) fn build(mut draft: Draft, reference_speed: f64, source: Source) -> Result<TaskList> {
    if draft.steps.is_empty() {
        return Err(source.error(None, "the workflow has no tasks", "add at least one"));
    }
    for step in &mut draft.steps {
        step.reads.sort();
        step.reads.dedup();
        step.writes.sort_by(|a, b| a.0.cmp(&b.0));
        step.writes.dedup_by(|a, b| a.0 == b.0);
    }
    let mut list = TaskList::default();
    let mut indices = FxHashMap::default();
    for (index, step) in (0_u32..).zip(&draft.steps) {
        let Mention { name, offset } = &step.id;
        if indices.insert(name.as_ref(), index).is_some() {
            let problem = format!("there is more than one task {}", quoted(name));
            return Err(source.error(*offset, problem, "give each task a name of its own"));
        }
        if let Some((file, _)) = step.writes.iter().find(|file| file.1 > Some(LARGEST_SIZE)) {
            let problem = format!("the size of {} is out of range", quoted(file));
            return Err(source.error(*offset, problem, "give it in bytes"));
        }
        list.ids.push(name);
        list.tasks.push(task(step, reference_speed, source)?);
    }

    let index = |mention: &Mention| indices.get(mention.name.as_ref()).copied();
    let known = |mention: &Mention| {
        index(mention).ok_or_else(|| {
            let problem = format!("a dependency names {}, but no task", quoted(&mention.name));
            let fix = "add the task, or remove the dependency";
            source.error(mention.offset, problem + " is called that", fix)
        })
    };
    let mut pairs = FxHashSet::default();
    for (parent, child) in &draft.dependencies {
        let (parent, child) = (known(parent)?, known(child)?);
        if pairs.insert((parent, child)) {
            let bytes = bytes_between(&draft.steps[parent as usize], &draft.steps[child as usize]);
            list.edges.push(Edge { parent, child, bytes });
        }
    }
    check_acyclic(&list).map_err(|cycle| {
        let offset = draft.steps[cycle.tasks[0] as usize].id.offset;
        source.error(offset, cycle.to_string(), "remove one of them")
    })?;

    let one_sided = draft.listed_children.iter().filter(|(parent, child)| {
        let pair = index(parent).zip(index(child));
        !pair.is_some_and(|pair| pairs.contains(&pair))
    });
    list.notes.ignored = ignored(&draft.steps, one_sided.count());
    Ok(list)
}

fn task(step: &Step, reference_speed: f64, source: Source) -> Result<Task> {
    let Some(seconds) = step.seconds.filter(|&seconds| seconds <= LONGEST_TIME) else {
        let problem = format!("the task {} has no usable run time", quoted(&step.id.name));
        let fix = "give it `runtime` or `runtimeInSeconds`, as the format has it";
        return Err(source.error(step.id.offset, problem, fix));
    };
    Ok(Task {
        nature: Nature { staged: false, ..Nature::PLAIN },
        ..Task::new(seconds.max(0.0).abs() * reference_speed)
    })
}

/// The parent's sizes of the files that it writes and the child reads. Both lists are sorted.
fn bytes_between(parent: &Step, child: &Step) -> f64 {
    let (writes, reads) = (&parent.writes, &child.reads);
    let add = |sum: f64, size: Option<f64>| sum + size.unwrap_or(0.0).max(0.0);
    // Walking the shorter list keeps a wide split or join from taking quadratic time.
    if writes.len() <= reads.len() {
        let shared = writes.iter().filter(|(file, _)| reads.binary_search(file).is_ok());
        shared.map(|(_, size)| *size).fold(0.0, add)
    } else {
        let position = |read| writes.binary_search_by(|(file, _)| file.cmp(read)).ok();
        let shared = reads.iter().filter_map(position);
        shared.map(|position| writes[position].1).fold(0.0, add)
    }
}

fn ignored(steps: &[Step], one_sided_children: usize) -> Vec<(String, u64)> {
    let count = |applies: fn(&Step) -> bool| steps.iter().filter(|step| applies(step)).count();
    let is_negative = |value: Option<f64>| value.is_some_and(|value| value < 0.0);
    let sizes = || steps.iter().flat_map(|step| &step.writes).map(|file| file.1);
    let times = steps.iter().map(|step| step.seconds);
    let counts = [
        ("several cores", count(|step| step.has_several_cores)),
        ("memory", count(|step| step.has_memory)),
        ("negative run times", times.filter(|&time| is_negative(time)).count()),
        ("negative file sizes", sizes().filter(|&size| is_negative(size)).count()),
        ("files without a size", sizes().filter(Option::is_none).count()),
        ("children that do not name their parent", one_sided_children),
    ];
    let present = counts.into_iter().filter(|(_, count)| *count > 0);
    present.map(|(name, count)| (name.to_owned(), count as u64)).collect()
}
