//! The tasks that hold cores.

use std::ops::{Index, IndexMut};

use makespan_model::{NodeId, Task, Timeline, UserId};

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

/// The cores that a task holds on one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// The host or VM.
    pub node: NodeId,
    /// How many.
    pub cores: u32,
}

/// One attempt at a task.
#[derive(Clone, Debug)]
pub struct Run {
    /// What it asks for.
    pub task: Task,
    /// Its course so far, which the broker's caller fills in from `start` on.
    pub timeline: Timeline,
    /// The seconds that it computes if nothing slows it.
    pub seconds: f64,
    /// How many runs began before it.
    pub order: u64,
    /// Its first part, where its transfers go.
    pub first: Part,
    /// Whether it has to wait for its parents' results before it begins.
    pub awaits_data: bool,
    /// Whether it holds cores.
    pub active: bool,
    /// Whether a policy queued it on its node.
    pub(crate) planned: bool,
    pub(crate) losses: u32,
    pub(crate) arrival: u64,
}

/// The runs, by id.
#[derive(Debug, Default)]
pub struct Runs {
    slots: Vec<Run>,
    unused: Vec<RunId>,
    /// The parts of the runs that have several.
    spreads: Vec<Vec<Part>>,
}

impl Runs {
    #[inline(always)]
    pub(crate) fn insert(&mut self, run: Run) -> RunId {
        match self.unused.pop() {
            Some(id) => {
                self.slots[id.index()] = run;
                id
            }
            None => {
                self.slots.push(run);
                run_id(self.slots.len() - 1)
            }
        }
    }

    pub(crate) fn set_parts(&mut self, id: RunId, parts: &[Part]) {
        if self.spreads.len() <= id.index() {
            self.spreads.resize(id.index() + 1, Vec::new());
        }
        parts.clone_into(&mut self.spreads[id.index()]);
    }

    #[inline]
    pub(crate) fn recycle(&mut self, id: RunId) {
        self.unused.push(id);
    }

    /// Where a run holds cores.
    #[inline]
    pub fn parts(&self, id: RunId) -> &[Part] {
        let run = &self[id];
        if run.first.cores == run.task.cores {
            std::slice::from_ref(&run.first)
        } else {
            &self.spreads[id.index()]
        }
    }

    /// The runs that hold cores.
    pub fn active(&self) -> impl Iterator<Item = RunId> {
        (0..self.slots.len()).map(run_id).filter(|&id| self[id].active)
    }
}

impl Index<RunId> for Runs {
    type Output = Run;

    #[inline]
    fn index(&self, id: RunId) -> &Run {
        &self.slots[id.index()]
    }
}

impl IndexMut<RunId> for Runs {
    #[inline]
    fn index_mut(&mut self, id: RunId) -> &mut Run {
        &mut self.slots[id.index()]
    }
}

/// A task that holds cores, or has just given them back, as a policy sees it.
#[derive(Clone, Copy, Debug)]
pub struct Running {
    id: RunId,
    user: UserId,
    node: NodeId,
    cores: u32,
    assign: f64,
}

impl Running {
    pub(crate) fn new(id: RunId, run: &Run) -> Self {
        let Timeline { user, cores, assign, .. } = run.timeline;
        Self { id, user, node: run.first.node, cores, assign }
    }

    /// The id that [`Decision::start`](crate::Decision::start) gave.
    pub fn id(&self) -> RunId {
        self.id
    }

    /// Who submitted it.
    pub fn user(&self) -> UserId {
        self.user
    }

    /// Where it runs; the first such host if it spans several.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// The cores that it took.
    pub fn cores(&self) -> u32 {
        self.cores
    }

    /// When it took them.
    pub fn assign(&self) -> f64 {
        self.assign
    }
}
