//! The executions on all time-shared nodes.

use makespan_kernel::Tournament;
use makespan_model::{NodeId, node_id};
use rustc_hash::FxHashMap;

use crate::shared_cores::SharedCores;
use crate::{Execution, Processor};

/// A task on a time-shared node.
#[derive(Clone, Copy, Debug)]
pub struct SharedTask {
    /// The caller's number for it, which no other running task has.
    pub token: u32,
    /// Its node.
    pub node: NodeId,
    /// The cores that it asks for.
    pub cores: u32,
}

/// The executions that share their cores. Like the network it has no event queue: it tells its
/// caller when it next needs to be advanced.
#[derive(Debug)]
pub struct TimeSharing {
    /// The nodes that have had tasks.
    nodes: FxHashMap<NodeId, SharedCores>,
    /// The bits of each node's next end, which sort as the times do.
    ends: Tournament,
}

impl TimeSharing {
    /// Idle nodes, whose indices are below `nodes`.
    pub fn new(nodes: usize) -> Self {
        Self { nodes: FxHashMap::default(), ends: Tournament::new(nodes) }
    }

    /// Starts or resumes an execution on `processor`, that of the task's node. Says whether that
    /// changes the [`next_event`](Self::next_event).
    pub fn start(
        &mut self,
        now: f64,
        task: SharedTask,
        processor: &Processor,
        execution: &mut Execution,
    ) -> bool {
        let node =
            self.nodes.entry(task.node).or_insert_with(|| SharedCores::new(processor.cores()));
        node.start(now, task, execution);
        self.ends.set(task.node.index(), node.next_end().map(f64::to_bits))
    }

    /// Stops an execution that has not ended. It keeps the work that is left.
    pub fn stop(&mut self, now: f64, task: SharedTask, execution: &mut Execution) {
        if let Some(node) = self.nodes.get_mut(&task.node) {
            node.stop(now, task, execution);
            self.ends.set(task.node.index(), node.next_end().map(f64::to_bits));
        }
    }

    /// Lets the cores of a node run at a `share` of their speed, which is above 0. One that has
    /// never had a task must be told again once it has.
    pub fn set_share(&mut self, now: f64, id: NodeId, share: f64) {
        if let Some(node) = self.nodes.get_mut(&id) {
            node.set_share(now, share);
            self.ends.set(id.index(), node.next_end().map(f64::to_bits));
        }
    }

    /// When [`advance`](Self::advance) must next be called, or `None` if nothing runs.
    #[inline]
    pub fn next_event(&self) -> Option<f64> {
        self.ends.winner().map(|(bits, _)| f64::from_bits(bits))
    }

    /// Moves one node to the time that [`next_event`](Self::next_event) gave, and appends the
    /// tokens of the tasks that end there. Gives the token of the next to end on that node.
    pub fn advance(&mut self, now: f64, ended: &mut Vec<u32>) -> Option<u32> {
        let (_, index) = self.ends.winner()?;
        let node = self.nodes.get_mut(&node_id(index))?;
        ended.extend(std::iter::from_fn(|| node.pop_ended(now)));
        self.ends.set(index, node.next_end().map(f64::to_bits));
        node.next_token()
    }
}
