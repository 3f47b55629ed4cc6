//! The dependencies among one list's tasks, and how far each task has come.

use makespan_model::{Edge, HostId, NodeId, TaskList, TaskRef, UserId};

use crate::{JobId, RunId};

/// A parent's result on its way to a child on another host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeTransfer {
    /// The task that needs it.
    pub child: TaskRef,
    /// Whose task that is.
    pub user: UserId,
    /// The parent's host.
    pub src: HostId,
    /// The child's host.
    pub dst: HostId,
    /// Its size.
    pub bytes: f64,
    /// Which of the child's placements it is for.
    pub(crate) placement: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vertex {
    /// The parents that keep it from being admitted.
    pub(crate) parents_left: u32,
    /// The results that have not reached its node.
    pub(crate) missing: u32,
    /// The number of its latest placement on a node. Results for an earlier one are ignored.
    pub(crate) placement: u32,
    /// The job of a further attempt, if the policy has been shown one.
    pub(crate) retry: Option<JobId>,
    pub(crate) node: Option<NodeId>,
    /// What goes on once nothing is missing.
    pub(crate) waiter: Waiter,
    pub(crate) submitted: bool,
    pub(crate) done: bool,
    /// Whether a task that it needs will never be done.
    pub(crate) is_cut_off: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Waiter {
    /// The queue of its node.
    #[default]
    Queue,
    /// A pinned job, which joins that queue only then.
    Pinned(JobId),
    /// A task that holds its cores already.
    Allocation(RunId),
}

#[derive(Debug)]
pub(crate) struct Graph {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) parents: Adjacency,
    pub(crate) children: Adjacency,
}

impl Graph {
    /// The graph of a list that has dependencies.
    pub(crate) fn new(list: &TaskList) -> Option<Self> {
        if list.edges.is_empty() {
            return None;
        }
        let tasks = list.tasks.len();
        let parents = Adjacency::new(tasks, &list.edges, |edge| edge.child);
        let children = Adjacency::new(tasks, &list.edges, |edge| edge.parent);
        let vertex =
            |task| Vertex { parents_left: parents.of(task).len() as u32, ..Vertex::default() };
        Some(Self { vertices: (0..tasks as u64).map(vertex).collect(), parents, children })
    }
}

/// The edges, grouped by one of their ends.
#[derive(Debug)]
pub(crate) struct Adjacency {
    edges: Vec<Edge>,
    starts: Vec<usize>,
}

impl Adjacency {
    fn new(tasks: usize, edges: &[Edge], end: fn(&Edge) -> u32) -> Self {
        let mut edges = edges.to_vec();
        edges.sort_by_key(end);
        let starts = (0..=tasks)
            .map(|task| edges.partition_point(|edge| (end(edge) as usize) < task))
            .collect();
        Self { edges, starts }
    }

    pub(crate) fn of(&self, task: u64) -> &[Edge] {
        &self.edges[self.starts[task as usize]..self.starts[task as usize + 1]]
    }
}
