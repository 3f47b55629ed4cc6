//! The tasks that hold cores.

use std::ops::{Index, IndexMut};

use makespan_model::{NodeId, Part, Resources, State, Task, TaskRef, Timeline, UserId};
use slab::Slab;

use crate::allotment::Holding;
use crate::{Job, JobId};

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
    /// When it begins to compute; NaN if that follows from its route.
    pub(crate) start: f64,
    pub(crate) extent: Extent,
    pub(crate) holds_cores: bool,
    /// Whether a policy queued it on its node.
    pub(crate) was_queued: bool,
    pub(crate) losses: u32,
    pub(crate) arrival: u64,
}

/// Where the rest of an allocation is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// There is none: it holds its request on one node.
    Whole,
    /// In its parts, each with the share of its request that goes with the cores.
    Spread,
    /// In its parts and their amounts.
    Allotted,
}

impl Allocation {
    /// The job that it came from.
    pub(crate) fn job(&self) -> Job {
        let Self { task, name, user, attempt, losses, arrival, .. } = *self;
        Job { id: JobId::listed(name), task, name, user, attempt, losses, count: 1, arrival }
    }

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
    /// By id, what those that were allotted hold on each of their parts.
    amounts: Vec<Vec<Resources>>,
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
        self[id].extent = Extent::Spread;
    }

    pub(crate) fn set_holdings(&mut self, id: RunId, holdings: &[Holding]) {
        self.parts.resize(self.parts.len().max(id.index() + 1), Vec::new());
        self.amounts.resize(self.parts.len(), Vec::new());
        let (parts, amounts) = (&mut self.parts[id.index()], &mut self.amounts[id.index()]);
        parts.clear();
        parts.extend(holdings.iter().map(Holding::part));
        amounts.clear();
        amounts.extend(holdings.iter().map(|holding| holding.resources));
        self[id].extent = Extent::Allotted;
    }

    /// What a task holds on each node.
    #[inline(always)]
    pub(crate) fn holdings(&self, id: RunId) -> impl Iterator<Item = (NodeId, Resources)> {
        let (task, parts) = self.task_and_parts(id);
        let amounts = (self[id].extent == Extent::Allotted).then(|| &self.amounts[id.index()]);
        parts.iter().enumerate().map(move |(place, part)| {
            (part.node, amounts.map_or_else(|| task.request.share(part.cores), |all| all[place]))
        })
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
        let Allocation { task, first, extent, .. } = &self[id];
        let is_whole = *extent == Extent::Whole;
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
