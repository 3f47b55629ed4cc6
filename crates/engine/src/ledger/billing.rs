//! Paying once for a core that several tasks hold.
//!
//! While tasks hold h of the c cores of a host or VM, each pays for min(1, c / h) of its time. One
//! counter on each node adds up the rest, the time that is not paid for, so a change touches none
//! of its tasks.

use makespan_broker::Part;
use makespan_model::{NodeId, Sharing, TaskRef};
use rustc_hash::FxHashMap;

use super::machines::Machines;

#[derive(Debug)]
pub(super) struct SharedCores {
    nodes: Vec<Counter>,
    /// The unpaid time of a task's node when the task took its cores.
    unpaid_before: FxHashMap<(TaskRef, NodeId), f64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Counter {
    held: u64,
    updated: f64,
    unpaid: f64,
}

impl SharedCores {
    /// Nothing, unless cores are both priced and time-shared.
    pub(super) fn new(machines: &Machines) -> Option<Self> {
        let platform = &machines.platform;
        let hosts = platform.hosts.iter().map(|group| group.capacity);
        let mut nodes = hosts.chain(platform.vms.iter().map(|group| group.capacity));
        let is_priced = platform.hosts.iter().any(|group| group.price.is_some());
        (is_priced && nodes.any(|node| node.sharing == Sharing::Time)).then(|| Self {
            nodes: vec![Counter::default(); machines.nodes()],
            unpaid_before: FxHashMap::default(),
        })
    }

    pub(super) fn take(&mut self, machines: &Machines, time: f64, task: TaskRef, part: Part) {
        if part.cores > 0 {
            let unpaid = self.change(machines, time, part.node, part.cores.into());
            self.unpaid_before.insert((task, part.node), unpaid);
        }
    }

    /// Gives the seconds of the task's stay for which others pay.
    pub(super) fn release(
        &mut self,
        machines: &Machines,
        time: f64,
        task: TaskRef,
        part: Part,
    ) -> f64 {
        let unpaid = self.change(machines, time, part.node, -i64::from(part.cores));
        self.unpaid_before.remove(&(task, part.node)).map_or(0.0, |before| unpaid - before)
    }

    /// Changes the cores that are held on a node, and gives its unpaid time so far.
    fn change(&mut self, machines: &Machines, time: f64, id: NodeId, change: i64) -> f64 {
        let (node, cores) = (&mut self.nodes[id.index()], u64::from(machines.cores_of(id)));
        if node.held > cores && time > node.updated {
            node.unpaid += (time - node.updated) * (1.0 - cores as f64 / node.held as f64);
        }
        node.updated = node.updated.max(time);
        node.held = node.held.saturating_add_signed(change);
        node.unpaid
    }
}
