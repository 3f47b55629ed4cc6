//! The description of a user's tasks.

use std::sync::Arc;

use makespan_stats::Law;

use crate::{Constraints, Endpoint, JobRecord, Link, Resources, Task, Timing};

/// A user's tasks.
#[derive(Clone, Debug, PartialEq)]
pub enum Workload {
    /// The blocks of a matrix product.
    Matmul(Matmul),
    /// Tasks drawn from laws.
    Random(Arc<RandomTasks>),
    /// Tasks that are listed one by one, shared between runs.
    Listed(Arc<TaskList>),
}

impl Workload {
    /// The number of tasks, saturating.
    pub fn task_count(&self) -> u64 {
        match self {
            Self::Matmul(matmul) => matmul.size.div_ceil(matmul.block).saturating_pow(2),
            Self::Random(random) => random.count.saturating_mul(random.split.into()),
            Self::Listed(list) => list.tasks.len() as u64,
        }
    }

    /// How many of its tasks come at once and each have their own draws.
    pub fn drawn_at_once(&self) -> u64 {
        match self {
            Self::Random(tasks) if tasks.come_at_once() && tasks.vary() => tasks.count,
            _ => 0,
        }
    }

    /// Whether some of its jobs are split into chains of tasks.
    pub fn has_chains(&self) -> bool {
        match self {
            Self::Matmul(_) => false,
            Self::Random(random) => random.split > 1,
            Self::Listed(list) => !list.continued.is_empty(),
        }
    }

    /// Whether the next task goes on with the job of the one at `index`.
    pub fn is_continued(&self, index: u64) -> bool {
        match self {
            Self::Matmul(_) => false,
            Self::Random(random) => !(index + 1).is_multiple_of(random.split.into()),
            Self::Listed(list) => list.continued.get(index as usize) == Some(&true),
        }
    }

    /// The list, if the tasks are listed.
    pub fn list(&self) -> Option<&TaskList> {
        match self {
            Self::Listed(list) => Some(list),
            _ => None,
        }
    }

    /// The bytes that every host gets once, before any of the tasks can begin there.
    pub fn broadcast(&self) -> Option<f64> {
        let Self::Matmul(Matmul { size, element, broadcast: true, .. }) = *self else {
            return None;
        };
        Some(size as f64 * size as f64 * element)
    }

    /// The users of a log; none for other workloads.
    pub fn members(&self) -> &[String] {
        self.list().map_or(&[], |list| &list.members)
    }

    /// What the input records of a task.
    pub fn record(&self, index: u64) -> &JobRecord {
        self.list().and_then(|list| list.records.get(index as usize)).unwrap_or(&JobRecord::EMPTY)
    }

    /// The partition that results count a task under; empty if it has none.
    pub fn partition(&self, index: u64) -> &str {
        let name = self.record(index).partition as usize;
        self.list().and_then(|list| list.names.get(name)).map_or("", String::as_str)
    }

    /// What results call a task: the input's id, else its index.
    pub fn label(&self, index: u64) -> String {
        let id = self.list().and_then(|list| list.ids.get(index as usize));
        id.map_or_else(|| index.to_string(), str::to_owned)
    }
}

/// The product of two square matrices, one task for each block of the result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matmul {
    /// Rows of each matrix; at least one.
    pub size: u64,
    /// Rows of a full block, from 1 to `size`.
    pub block: u64,
    /// Bytes per element.
    pub element: f64,
    /// Whether the right matrix goes to every host once, so that a task carries only rows of the
    /// left.
    pub broadcast: bool,
}

/// Tasks drawn from laws.
#[derive(Clone, Debug, PartialEq)]
pub struct RandomTasks {
    /// How many.
    pub count: u64,
    /// Into a chain of how many each is split; at least one.
    pub split: u32,
    /// Flop per core, or seconds.
    pub work: Law,
    /// Which of the two it is.
    pub timing: Timing,
    /// Bytes of input.
    pub input: Law,
    /// Bytes of output.
    pub output: Law,
    /// Seconds between one submit and the next. The first task comes at the user's start.
    pub interarrival: Law,
    /// Seconds from a task's submit to its deadline.
    pub deadline: Option<Law>,
    /// What each task holds while it runs.
    pub request: Resources,
    /// With a factor, each task's estimate is its longest time at `sites` times that factor.
    pub estimate_scale: Option<f64>,
    /// Sites of which one is the slowest for any task; none without `estimate_scale`.
    pub sites: Vec<Site>,
    /// What happens to a task that outlasts its estimate.
    pub overrun: crate::Overrun,
}

impl RandomTasks {
    /// Whether all are submitted at the user's start.
    pub fn come_at_once(&self) -> bool {
        self.interarrival.as_constant() == Some(0.0)
    }

    /// Whether the seed has any effect on them.
    pub fn vary(&self) -> bool {
        let laws = [&self.work, &self.input, &self.output, &self.interarrival];
        laws.into_iter().chain(&self.deadline).any(|law| law.as_constant().is_none())
    }
}

/// What decides how long a task takes on a host or VM.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// Flop per second of a core.
    pub speed: f64,
    /// The route from the broker.
    pub inward: Link,
    /// The route back.
    pub outward: Link,
}

impl Site {
    /// The task's input, `seconds` of computing and its output, with nothing else in the way.
    #[inline]
    pub fn time(&self, task: &Task, seconds: f64) -> f64 {
        self.inward.time(task.input) + seconds + self.outward.time(task.output)
    }

    /// The time at the slowest of `sites` of a task whose work is in flop or in seconds.
    #[inline]
    pub fn longest_time(sites: &[Self], task: &Task) -> f64 {
        if task.nature.timing == Timing::Seconds {
            return sites.iter().map(|site| site.time(task, task.work)).fold(task.work, f64::max);
        }
        sites.iter().map(|site| site.time(task, task.work / site.speed)).fold(0.0, f64::max)
    }
}

/// Tasks in file order, which need not be the order of their submit times.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskList {
    /// The tasks; fewer than 2³².
    pub tasks: Vec<Task>,
    /// The input's id of each task, or none at all.
    pub ids: Labels,
    /// The names that `Task::member` indexes, or none at all.
    pub members: Vec<String>,
    /// Dependencies, without cycles or repeats.
    pub edges: Vec<Edge>,
    /// For each task, whether the next goes on with the same job; none at all if no job is split.
    pub continued: Vec<bool>,
    /// Each task's seconds on each host, task by task, or none at all. Only the rows of tasks
    /// with `Timing::PerHost` are read.
    pub times: Vec<f64>,
    /// Each task's source and destination if the tasks are flows, else none at all.
    pub ends: Vec<(Endpoint, Endpoint)>,
    /// The seconds from each task's submit to its deadline, or none at all.
    pub deadlines: Vec<Option<f64>>,
    /// What `Task::constraints` indexes.
    pub constraints: Vec<Constraints>,
    /// Each task's record, or none at all.
    pub records: Vec<JobRecord>,
    /// The names that the records index, of which the first is empty; or none at all.
    pub names: Vec<String>,
    /// What the file said that the tasks do not.
    pub notes: InputNotes,
}

/// A task's need for another's result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// The index of the task that comes first.
    pub parent: u32,
    /// The index of the task that needs it.
    pub child: u32,
    /// The bytes that travel between their hosts.
    pub bytes: f64,
}

/// What a file said that its tasks do not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputNotes {
    /// Records left out, counted by reason.
    pub skipped: Vec<(&'static str, u64)>,
    /// What records asked for that a replay ignores, with the number of records.
    pub ignored: Vec<(String, u64)>,
    /// What was inferred or left unmeasured, each as a clause about the file.
    pub remarks: Vec<String>,
    /// The log's own time of its first usable submit, which is time 0 here.
    pub offset: Option<f64>,
    /// Whether `offset` is a Unix time.
    pub is_dated: bool,
    /// The stretch of time in which the log has every job, and over which utilisation is measured,
    /// counted as its submits are. Its end may be infinite.
    pub covered: Option<(f64, f64)>,
    /// Whether the tasks were drawn, so that another seed gives others.
    pub is_drawn: bool,
    /// For a log: the time that its `window` would give a submit of 0, and what a second counts there.
    pub window_clock: Option<(f64, f64)>,
    /// The mean of the waits that the log records for the tasks kept.
    pub recorded_mean_wait: Option<f64>,
}

/// Many short strings in one allocation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    text: String,
    ends: Vec<usize>,
}

impl Labels {
    /// Adds a label.
    pub fn push(&mut self, label: &str) {
        self.text.push_str(label);
        self.ends.push(self.text.len());
    }

    /// The label at `index`.
    pub fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.text[start..end])
    }

    /// The labels in order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).filter_map(|index| self.get(index))
    }
}
