//! From a workflow's steps and files to tasks and edges.

use std::borrow::Cow;

use makespan_model::{Edge, Nature, Task, TaskList};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{RawTask, RawWorkflow, Source, TaskName};
use crate::error::{Result, quoted};
use crate::limits::{LARGEST_SIZE, LONGEST_TIME};
use crate::{Rules, check_acyclic};

pub(super) fn build(
    mut raw: RawWorkflow,
    reference_speed: f64,
    source: Source,
    rules: Rules,
) -> Result<TaskList> {
    if raw.steps.is_empty() {
        return Err(source.error(None, "the workflow has no tasks", "add at least one"));
    }
    for step in &mut raw.steps {
        step.reads.sort();
        step.reads.dedup();
        step.writes.sort_by(|a, b| a.0.cmp(&b.0));
        step.writes.dedup_by(|a, b| a.0 == b.0);
    }
    let mut list = TaskList::default();
    let mut indices = FxHashMap::default();
    for (index, step) in (0_u32..).zip(&raw.steps) {
        let TaskName { name, offset } = &step.id;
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

    let index = |task_name: &TaskName| indices.get(task_name.name.as_ref()).copied();
    let known = |task_name: &TaskName| {
        index(task_name).ok_or_else(|| {
            let problem = format!("a dependency names {}, but no task", quoted(&task_name.name));
            let fix = "add the task, or remove the dependency";
            source.error(task_name.offset, problem + " is called that", fix)
        })
    };
    let mut edges = Edges { steps: &raw.steps, pairs: FxHashSet::default(), all: Vec::new() };
    for (parent, child) in &raw.dependencies {
        edges.add(known(parent)?, known(child)?);
    }
    let mut unknown_children = 0;
    for (parent, child) in &raw.listed_children {
        match index(parent).zip(index(child)) {
            Some(pair) if edges.pairs.contains(&pair) => {}
            Some((parent, child)) if rules == Rules::Current => edges.add(parent, child),
            _ => unknown_children += 1,
        }
    }
    let declared = edges.all.len();
    let mut unclear_files = 0;
    if raw.files_make_edges && rules == Rules::Current {
        unclear_files = edges.add_implied();
    }
    list.edges = edges.all;
    check_acyclic(&list).map_err(|cycle| {
        let offset = raw.steps[cycle.tasks[0] as usize].id.offset;
        let fix = if list.edges.len() > declared {
            "remove one of them; a task also waits for the one that writes a file which it reads"
        } else {
            "remove one of them"
        };
        source.error(offset, cycle.to_string(), fix)
    })?;
    list.notes.ignored = ignored(&raw.steps, unknown_children, unclear_files);
    Ok(list)
}

/// Which task writes a file.
#[derive(PartialEq)]
enum Writer {
    One(u32),
    Several,
}

/// The edges between some steps, each once.
struct Edges<'s, 'a> {
    steps: &'s [RawTask<'a>],
    pairs: FxHashSet<(u32, u32)>,
    all: Vec<Edge>,
}

impl Edges<'_, '_> {
    fn add(&mut self, parent: u32, child: u32) {
        if self.pairs.insert((parent, child)) {
            let bytes = bytes_between(&self.steps[parent as usize], &self.steps[child as usize]);
            self.all.push(Edge { parent, child, bytes });
        }
    }

    /// Adds an edge from the writer of each file to its readers. Where several tasks write a file,
    /// only declared parents can say whose is meant: this counts the reads that have no such
    /// parent.
    fn add_implied(&mut self) -> usize {
        let steps = self.steps;
        let mut writers: FxHashMap<&str, Writer> = FxHashMap::default();
        for (index, step) in (0..).zip(steps) {
            for (file, _) in &step.writes {
                let writer = writers.entry(file).or_insert(Writer::One(index));
                if *writer != Writer::One(index) {
                    *writer = Writer::Several;
                }
            }
        }
        let mut unclear = FxHashSet::default();
        for (reader, step) in (0..).zip(steps) {
            for file in &step.reads {
                match writers.get(file.as_ref()) {
                    Some(&Writer::One(writer)) if writer != reader => self.add(writer, reader),
                    Some(Writer::Several) => {
                        unclear.insert((reader, file.as_ref()));
                    }
                    _ => {}
                }
            }
        }
        for edge in &self.all {
            if unclear.is_empty() {
                break;
            }
            let (parent, child) = (&steps[edge.parent as usize], &steps[edge.child as usize]);
            for (file, _) in shared_files(parent, child) {
                unclear.remove(&(edge.child, file.as_ref()));
            }
        }
        unclear.len()
    }
}

fn task(step: &RawTask, reference_speed: f64, source: Source) -> Result<Task> {
    let Some(seconds) = step.seconds.filter(|&seconds| seconds <= LONGEST_TIME) else {
        let problem = format!("the task {} has no usable run time", quoted(&step.id.name));
        let fix =
            "give it `runtimeInSeconds` or `runtime`, which in DAX is an attribute or a profile";
        return Err(source.error(step.id.offset, problem, fix));
    };
    Ok(Task {
        nature: Nature { staged: false, ..Nature::PLAIN },
        ..Task::new(seconds.max(0.0).abs() * reference_speed)
    })
}

/// The parent's sizes of the files that it writes and the child reads.
fn bytes_between(parent: &RawTask, child: &RawTask) -> f64 {
    shared_files(parent, child).fold(0.0, |sum, (_, size)| sum + size.unwrap_or(0.0).max(0.0))
}

/// The files that the parent writes and the child reads. Both lists are sorted.
fn shared_files<'s, 'a>(
    parent: &'s RawTask<'a>,
    child: &'s RawTask<'a>,
) -> impl Iterator<Item = &'s (Cow<'a, str>, Option<f64>)> {
    let (writes, reads) = (&parent.writes, &child.reads);
    // Walking the shorter list keeps a wide split or join from taking quadratic time.
    let (few_writes, few_reads) =
        if writes.len() <= reads.len() { (&writes[..], &[][..]) } else { (&[][..], &reads[..]) };
    let written = |read| writes.binary_search_by(|(file, _)| file.cmp(read)).ok();
    let by_write = few_writes.iter().filter(|(file, _)| reads.binary_search(file).is_ok());
    by_write.chain(few_reads.iter().filter_map(written).map(|position| &writes[position]))
}

fn ignored(steps: &[RawTask], unknown_children: usize, unclear_files: usize) -> Vec<(String, u64)> {
    let count = |applies: fn(&RawTask) -> bool| steps.iter().filter(|step| applies(step)).count();
    let is_negative = |value: Option<f64>| value.is_some_and(|value| value < 0.0);
    let sizes = || steps.iter().flat_map(|step| &step.writes).map(|file| file.1);
    let times = steps.iter().map(|step| step.seconds);
    let counts = [
        ("several cores", count(|step| step.has_several_cores)),
        ("memory", count(|step| step.has_memory)),
        ("negative run times", times.filter(|&time| is_negative(time)).count()),
        ("negative file sizes", sizes().filter(|&size| is_negative(size)).count()),
        ("files without a size", sizes().filter(Option::is_none).count()),
        ("children that are no tasks", unknown_children),
        ("inputs with several writers, none a parent", unclear_files),
    ];
    let present = counts.into_iter().filter(|(_, count)| *count > 0);
    present.map(|(name, count)| (name.to_owned(), count as u64)).collect()
}
