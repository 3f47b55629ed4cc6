//! A waiting task as a policy sees it.

use makespan_model::{
    ConstraintsId, NodeId, Resources, State, Task, TaskRef, Timeline, Timing, UserId,
};

/// Names a [`Job`]. Within one user's file, ids are ordered as the lines are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId {
    pub(super) store: u32,
    pub(super) slot: u32,
}

impl JobId {
    #[inline]
    pub(crate) fn listed(task: TaskRef) -> Self {
        Self { store: task.source, slot: task.index as u32 }
    }

    #[inline]
    pub(crate) fn plus(self, steps: u32) -> Self {
        Self { slot: self.slot.wrapping_add(steps), ..self }
    }
}

/// Names a task through all its attempts. Ids are ordered by user, and then as the lines are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub(crate) TaskRef);

/// What jobs share if they differ in nothing but their work, so that the one with less takes no
/// longer on any node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct JobKind {
    request: Resources,
    /// The bits of its input and output, if it has any transfers.
    data: Option<[u64; 2]>,
    is_in_seconds: bool,
    spans: bool,
    /// With the source in whose list they are.
    constraints: Option<(u32, ConstraintsId)>,
    /// A task with a time on each host is like no other.
    with_own_times: Option<TaskRef>,
}

impl JobKind {
    /// What jobs share if the one with less work takes no longer on any node, whatever they ask for.
    #[must_use]
    pub fn without_request(self) -> Self {
        Self { request: Resources::NONE, spans: false, constraints: None, ..self }
    }
}

/// One waiting task, or several identical ones, such as the blocks of a matrix product.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub(crate) id: JobId,
    /// Its `submit` counts from the start of the run.
    pub(crate) task: Task,
    /// The task that starts next.
    pub(crate) name: TaskRef,
    pub(crate) user: UserId,
    pub(crate) attempt: u32,
    /// The attempts that were lost to failures.
    pub(crate) losses: u32,
    pub(crate) count: u64,
    /// How many tasks came before the one that starts next.
    pub(crate) arrival: u64,
}

impl Job {
    /// Its id, which is small enough to keep in a queue.
    #[inline]
    pub fn id(&self) -> JobId {
        self.id
    }

    /// How many of its tasks were neither started nor queued when it was looked up; at least one.
    #[inline]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Its place in the order of arrival. A task that comes back after a failure keeps its place.
    #[inline]
    pub fn arrival(&self) -> u64 {
        // That of its last task, so that those that started earlier stay ahead of the rest.
        self.arrival + self.count.saturating_sub(1)
    }

    /// The task that starts next.
    #[inline]
    pub fn task(&self) -> TaskId {
        TaskId(self.name)
    }

    /// Who submitted it.
    #[inline]
    pub fn user(&self) -> UserId {
        self.user
    }

    /// When it was first submitted.
    #[inline]
    pub fn submit(&self) -> f64 {
        self.task.submit
    }

    /// What each task holds while it runs.
    #[inline]
    pub fn request(&self) -> Resources {
        self.task.request
    }

    /// The cores that each task takes.
    #[inline]
    pub fn cores(&self) -> u32 {
        self.request().cores()
    }

    /// The GPUs that each task takes.
    #[inline]
    pub fn gpus(&self) -> u32 {
        self.request().gpus()
    }

    /// Whether it asks for more than amounts, such as a partition or a number of hosts.
    #[inline]
    pub fn has_constraints(&self) -> bool {
        self.task.constraints.is_some()
    }

    /// The bytes of memory that each task takes.
    #[inline]
    pub fn memory(&self) -> f64 {
        self.request().memory()
    }

    /// The flop per core of each task. Where the input gives times, they count at 1 Gflop/s.
    #[inline]
    pub fn work(&self) -> f64 {
        match self.task.nature.timing {
            Timing::Seconds => self.task.work * 1e9,
            _ => self.task.work,
        }
    }

    /// Whether its input gives a time on each host, in place of work.
    #[inline]
    pub fn has_times_per_host(&self) -> bool {
        self.task.nature.timing == Timing::PerHost
    }

    /// The node that it is pinned to. Such a job never arrives, but may be the parent of one.
    #[inline]
    pub fn pinned_to(&self) -> Option<NodeId> {
        self.task.on
    }

    /// Its kind, by which similar jobs can be grouped.
    #[inline]
    pub fn kind(&self) -> JobKind {
        let Task { input, output, nature, .. } = self.task;
        JobKind {
            request: self.request(),
            data: nature.staged.then(|| [input, output].map(f64::to_bits)),
            is_in_seconds: nature.timing == Timing::Seconds,
            spans: nature.spans,
            constraints: self.task.constraints.map(|id| (self.name.source, id)),
            with_own_times: self.has_times_per_host().then_some(self.name),
        }
    }

    /// The timeline of its next task, with no time but the submit.
    #[inline]
    pub(crate) fn timeline(&self, state: State) -> Timeline {
        Timeline {
            attempt: self.attempt,
            ..Timeline::waiting(self.name, self.user, &self.task, state)
        }
    }
}
