//! The tasks that hold cores.

use std::ops::{Index, IndexMut};

use makespan_model::{Part, State, Task, TaskRef, Timeline, UserId};
use slab::Slab;

/// Names a task while it holds cores. Once it has been shown as a completion, its id is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(u32);

/// The id with this index.
#[inline]
pub fn run_id(index: usize) -> RunId {
    RunId(index as u32)
}

impl RunId {
    /// A small number, below the most tasks that have run at once, for tables of one's own.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The resources that one attempt at a task has been given.
#[derive(Clone, Debug)]
pub struct Allocation {
    /// What the task asks for.
    pub task: Task,
    /// Which task it is.
    pub name: TaskRef,
    /// Whose it is.
    pub user: UserId,
    /// How many attempts came before this one.
    pub attempt: u32,
    /// When it took its cores.
    pub assign: f64,
    /// The seconds that it computes if nothing slows it.
    pub seconds: f64,
    /// How many allocations came before it.
    pub order: u64,
    /// Its first part, where its transfers go.
    pub first: Part,
    /// Whether it has to wait for its parents' results before it begins.
    pub awaits_data: bool,
    pub(crate) holds_cores: bool,
    /// Whether a policy queued it on its node.
    pub(crate) was_queued: bool,
    pub(crate) losses: u32,
    pub(crate) arrival: u64,
}

impl Allocation {
    /// Its timeline, with no time after the assignment.
    #[inline]
    pub fn timeline(&self, state: State) -> Timeline {
        Timeline {
            node: Some(self.first.node),
            attempt: self.attempt,
            assign: self.assign,
            ..Timeline::waiting(self.name, self.user, &self.task, state)
        }
    }
}

/// The allocations, by id. One that has ended can be read until the next decision is closed.
#[derive(Debug, Default)]
pub struct Allocations {
    all: Slab<Allocation>,
    /// By id, the parts of those that span hosts.
    parts: Vec<Vec<Part>>,
}

impl Allocations {
    #[inline(always)]
    pub(crate) fn insert(&mut self, allocation: Allocation) -> RunId {
        run_id(self.all.insert(allocation))
    }

    pub(crate) fn set_parts(&mut self, id: RunId, parts: &[Part]) {
        if self.parts.len() <= id.index() {
            self.parts.resize(id.index() + 1, Vec::new());
        }
        parts.clone_into(&mut self.parts[id.index()]);
    }

    #[inline]
    pub(crate) fn remove(&mut self, id: RunId) {
        self.all.try_remove(id.index());
    }

    /// An allocation, if the id is in use.
    #[inline]
    pub fn get(&self, id: RunId) -> Option<&Allocation> {
        self.all.get(id.index())
    }

    /// Where a task holds cores.
    #[inline]
    pub fn parts(&self, id: RunId) -> &[Part] {
        self.task_and_parts(id).1
    }

    /// What a task asks for, and where it holds cores.
    #[inline(always)]
    pub fn task_and_parts(&self, id: RunId) -> (&Task, &[Part]) {
        let Allocation { task, first, .. } = &self[id];
        let is_whole = first.cores == task.request.cores();
        (task, if is_whole { std::slice::from_ref(first) } else { &self.parts[id.index()] })
    }

    /// Those that hold cores.
    pub fn running(&self) -> impl Iterator<Item = RunId> {
        self.all.iter().filter(|(_, allocation)| allocation.holds_cores).map(|(id, _)| run_id(id))
    }
}

impl Index<RunId> for Allocations {
    type Output = Allocation;

    #[inline]
    fn index(&self, id: RunId) -> &Allocation {
        &self.all[id.index()]
    }
}

impl IndexMut<RunId> for Allocations {
    #[inline]
    fn index_mut(&mut self, id: RunId) -> &mut Allocation {
        &mut self.all[id.index()]
    }
}
