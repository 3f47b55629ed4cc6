//! Jobs that are split into chains of tasks, and lists in which only some jobs are changed.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use makespan_model::{
    Component, Edge, InputNotes, NO_LIMIT, RandomTasks, Setup, Task, TaskList, Workload,
};

use crate::Generator;

/// The most tasks of a workload that is split. All are held in memory.
pub const MOST_PIECES: u64 = 20_000_000;

/// A list as jobs, each of which is one task or a chain of neighbours.
#[derive(Clone, Debug)]
pub struct Jobs<'a> {
    list: &'a TaskList,
    /// The first task of each job, and then the number of tasks.
    starts: Vec<usize>,
}

impl<'a> Jobs<'a> {
    /// The jobs of `list`.
    pub fn of(list: &'a TaskList) -> Self {
        let ends = (0..list.tasks.len()).filter(|&task| list.continued.get(task) != Some(&true));
        Self { list, starts: std::iter::once(0).chain(ends.map(|last| last + 1)).collect() }
    }

    /// Whether `other` has the same jobs of the same users at the same times, so that a [`blend`]
    /// can take any job from either.
    pub fn are_those_of(&self, other: &Jobs<'_>) -> bool {
        let (ours, theirs) = (self.list, other.list);
        let arrival = |task: &Task| (task.member, task.submit);
        self.count() == other.count()
            && (0..self.count()).all(|job| arrival(self.first(job)) == arrival(other.first(job)))
            && (&ours.members, &ours.names) == (&theirs.members, &theirs.names)
            && (&ours.constraints, &ours.ends) == (&theirs.constraints, &theirs.ends)
            && ours.times.is_empty() == theirs.times.is_empty()
            && ours.notes.covered == theirs.notes.covered
            && self.edges().eq(other.edges())
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn tasks(&self, job: usize) -> Range<usize> {
        self.starts[job]..self.starts[job + 1]
    }

    fn first(&self, job: usize) -> &'a Task {
        &self.list.tasks[self.starts[job]]
    }

    /// The dependencies between jobs, by their numbers.
    fn edges(&self) -> impl Iterator<Item = Edge> {
        let job_of = |task: u32| self.starts.partition_point(|&at| at <= task as usize) as u32 - 1;
        let edges = self.list.edges.iter();
        edges
            .map(move |it| Edge { parent: job_of(it.parent), child: job_of(it.child), ..*it })
            .filter(|edge| edge.parent != edge.child)
    }
}

/// Makes a list job by job, for the jobs of a `base`.
struct Builder<'a> {
    base: &'a Jobs<'a>,
    list: TaskList,
    /// The tasks of each job so far; none for one that is left out.
    jobs: Vec<Range<u32>>,
}

impl<'a> Builder<'a> {
    fn new(base: &'a Jobs<'a>) -> Self {
        let list = TaskList {
            tasks: Vec::with_capacity(base.list.tasks.len()),
            members: base.list.members.clone(),
            constraints: base.list.constraints.clone(),
            names: base.list.names.clone(),
            notes: base.list.notes.clone(),
            ..TaskList::default()
        };
        Self { base, list, jobs: Vec::with_capacity(base.count()) }
    }

    /// Adds the piece with this number, from 0, of so many `pieces` of a task of `from`.
    fn add_piece(&mut self, from: &TaskList, index: usize, piece: u32, pieces: u32) {
        let (list, whole) = (&mut self.list, &from.tasks[index]);
        let (is_first, is_last, parts) = (piece == 0, piece + 1 == pieces, f64::from(pieces));
        list.tasks.push(Task {
            work: whole.work / parts,
            estimate: if whole.estimate == NO_LIMIT { NO_LIMIT } else { whole.estimate / parts },
            input: if is_first { whole.input } else { 0.0 },
            output: if is_last { whole.output } else { 0.0 },
            ..*whole
        });
        let id = from.ids.get(index).map_or_else(|| Cow::Owned(index.to_string()), Cow::Borrowed);
        list.ids.push(&if pieces == 1 { id } else { format!("{id}/{}", piece + 1).into() });
        let hosts = from.times.len() / from.tasks.len();
        list.times.extend(from.times[index * hosts..][..hosts].iter().map(|time| time / parts));
        list.ends.extend(from.ends.get(index));
        list.deadlines.push(from.deadlines.get(index).copied().flatten());
        if let Some(mut record) = from.records.get(index).copied() {
            record.recorded_wait = record.recorded_wait.filter(|_| is_first);
            list.records.push(record);
        }
    }

    /// Chains the tasks that have been added since the last job.
    fn end_job(&mut self) {
        let tasks = self.jobs.last().map_or(0, |last| last.end)..self.list.tasks.len() as u32;
        self.list.continued.extend(tasks.clone().map(|task| task + 1 < tasks.end));
        let links =
            tasks.clone().skip(1).map(|child| Edge { parent: child - 1, child, bytes: 0.0 });
        self.list.edges.extend(links);
        self.jobs.push(tasks);
    }

    fn finish(self) -> TaskList {
        let Self { base, mut list, jobs } = self;
        list.edges.extend(base.edges().filter_map(|edge| {
            let parent = jobs[edge.parent as usize].clone().next_back()?;
            Some(Edge { parent, child: jobs[edge.child as usize].clone().next()?, ..edge })
        }));
        if !list.continued.contains(&true) {
            list.continued = Vec::new();
        }
        if list.deadlines.iter().all(Option::is_none) {
            list.deadlines = Vec::new();
        }
        list
    }
}

/// The list with each task as a chain of so many `pieces`. A job that is already running stays whole,
/// as do the components of a heterogeneous one, which must start together.
pub fn split(list: &TaskList, pieces: u32) -> TaskList {
    let jobs = Jobs::of(list);
    let mut builder = Builder::new(&jobs);
    for job in 0..jobs.count() {
        let constraints = jobs.first(job).constraints.map(|id| &list.constraints[id.index()]);
        let is_fixed =
            constraints.is_some_and(|it| it.is_running || it.component != Component::Whole);
        let pieces = if is_fixed { 1 } else { pieces };
        for index in jobs.tasks(job) {
            (0..pieces).for_each(|piece| builder.add_piece(list, index, piece, pieces));
        }
        builder.end_job();
    }
    builder.finish()
}

/// The jobs of `base`, each as the list has it that `source` names, or else left out. `source` gets
/// the job's first task in `base`, and its lists must [have those jobs](Jobs::are_those_of).
pub fn blend<'a>(base: &Jobs<'_>, source: impl Fn(&Task) -> Option<&'a Jobs<'a>>) -> TaskList {
    let mut builder = Builder::new(base);
    for job in 0..base.count() {
        if let Some(from) = source(base.first(job)) {
            from.tasks(job).for_each(|index| builder.add_piece(from.list, index, 0, 1));
        }
        builder.end_job();
    }
    builder.finish()
}

/// The setup with the random workloads that are split drawn and listed, since only lists have
/// dependencies.
pub fn with_listed_chains(setup: &Setup) -> Cow<'_, Setup> {
    let mut listed = Cow::Borrowed(setup);
    for (index, user) in setup.users.iter().enumerate() {
        if let Workload::Random(tasks) = &user.workload
            && tasks.split > 1
        {
            let whole = drawn(tasks, Generator::new(&user.workload, setup.seed, &user.name));
            let chains = Workload::Listed(Arc::new(split(&whole, tasks.split)));
            listed.to_mut().users[index].workload = chains;
        }
    }
    listed
}

fn drawn(random: &RandomTasks, batches: Option<Generator>) -> TaskList {
    let batches = batches.into_iter().flatten();
    let tasks = Vec::from_iter(batches.flat_map(|it| (0..it.count).map(move |_| it.task)));
    let deadline = random.deadline.as_ref().and_then(|law| law.as_constant());
    let notes = InputNotes { is_drawn: random.vary(), ..InputNotes::default() };
    TaskList { deadlines: vec![deadline; tasks.len()], tasks, notes, ..TaskList::default() }
}
