//! Nodes and running tasks as a policy sees them.

use makespan_host::Node;
use makespan_model::{NodeId, Resources, UserId};

use crate::{Broker, RunId};

/// A host or VM as a policy sees it.
#[derive(Clone, Copy, Debug)]
pub struct NodeView(pub(super) Node);

impl NodeView {
    /// Flop per second, per core.
    #[inline]
    pub fn speed(&self) -> f64 {
        self.0.processor().speed()
    }

    /// The index of the host that it is or is on, as partitions and reservations count hosts.
    #[inline]
    pub fn host(&self) -> usize {
        self.0.host().index()
    }

    /// The most that a task could take if nothing else ran there.
    #[inline]
    pub fn capacity(&self) -> Resources {
        self.0.capacity()
    }

    /// The most that a new task could take now.
    #[inline]
    pub fn free(&self) -> Resources {
        self.0.free()
    }

    /// How many cores it has.
    #[inline]
    pub fn cores(&self) -> u32 {
        self.capacity().cores()
    }

    /// The cores that tasks hold, which under time-sharing may be more than it has.
    #[inline]
    pub fn held_cores(&self) -> u64 {
        self.0.processor().held()
    }

    /// The most cores that a new task could take: none if it is down, all if it is time-shared.
    #[inline]
    pub fn free_cores(&self) -> u32 {
        self.free().cores()
    }

    /// The bytes of memory that no task holds; infinite if its memory is not stated.
    #[inline]
    pub fn free_memory(&self) -> f64 {
        self.free().memory()
    }

    /// Whether its host works.
    #[inline]
    pub fn is_up(&self) -> bool {
        self.0.is_up()
    }

    /// Whether its tasks share its cores in time.
    #[inline]
    pub fn is_time_shared(&self) -> bool {
        self.0.is_time_shared()
    }
}

/// A task that holds cores, or has just given them back, as a policy sees it.
#[derive(Clone, Copy, Debug)]
pub struct Running {
    id: RunId,
    user: UserId,
    node: NodeId,
    request: Resources,
    assign: f64,
    duration: f64,
    estimate: f64,
}

impl Running {
    #[inline]
    pub(super) fn new(id: RunId, broker: &Broker) -> Self {
        let allocation = &broker.allocations[id];
        let (task, node) = (&allocation.task, allocation.first.node);
        let (input, output) = broker.routes(node).times(task);
        let duration = input + allocation.seconds + output;
        Self {
            id,
            user: allocation.user,
            node,
            request: task.request,
            assign: allocation.assign,
            duration,
            estimate: if task.estimate > 0.0 { task.estimate } else { duration },
        }
    }

    /// The id that [`Decision::start`](crate::Decision::start) gave.
    #[inline]
    pub fn id(&self) -> RunId {
        self.id
    }

    /// Who submitted it.
    #[inline]
    pub fn user(&self) -> UserId {
        self.user
    }

    /// Where it runs; the first such host if it spans several.
    #[inline]
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// What it took, on all hosts together.
    #[inline]
    pub fn request(&self) -> Resources {
        self.request
    }

    /// The cores that it took.
    #[inline]
    pub fn cores(&self) -> u32 {
        self.request.cores()
    }

    /// When it took them.
    #[inline]
    pub fn assign(&self) -> f64 {
        self.assign
    }

    /// How long it holds them, with nothing else in its way.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// How long its user says that it takes, or else its [`duration`](Self::duration).
    #[inline]
    pub fn estimate(&self) -> f64 {
        self.estimate
    }
}
