//! What the use of hosts costs.
//!
//! A time-shared core is paid for once: while tasks hold h of the c cores of a host or VM, each
//! pays for min(1, c / h) of its time. One counter on each node adds up the rest, the time that is
//! not paid for, so a change touches none of its tasks.

use makespan_model::{HostId, NodeId, Part, Sharing, TaskRef, Timeline};
use rustc_hash::FxHashMap;

use crate::Layout;

/// What has been paid for each host.
#[derive(Clone, Debug)]
pub struct Billing {
    costs: Vec<f64>,
    /// For each node; none at all if no node is time-shared.
    counters: Vec<Counter>,
    /// The unpaid time of a task's node when the task took its cores.
    unpaid_before: FxHashMap<(TaskRef, NodeId), f64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Counter {
    held: u64,
    updated: f64,
    unpaid: f64,
}

impl Billing {
    /// Empty accounts, if any host has a price.
    pub fn new(layout: &Layout) -> Option<Self> {
        let platform = layout.platform();
        let hosts = platform.hosts.iter().map(|group| group.capacity);
        let mut nodes = hosts.chain(platform.vms.iter().map(|group| group.capacity));
        let is_shared = nodes.any(|node| node.sharing == Sharing::Time);
        platform.hosts.iter().any(|group| group.price.is_some()).then(|| Self {
            costs: vec![0.0; layout.hosts()],
            counters: vec![Counter::default(); if is_shared { layout.nodes() } else { 0 }],
            unpaid_before: FxHashMap::default(),
        })
    }

    /// What has been paid for each host.
    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    /// Whether some node is time-shared, so that it has to be told of each [`take`](Self::take).
    pub fn shares_time(&self) -> bool {
        !self.counters.is_empty()
    }

    /// A task takes cores.
    pub fn take(&mut self, layout: &Layout, time: f64, task: TaskRef, part: Part) {
        if part.cores > 0 && !self.counters.is_empty() {
            let unpaid = self.change_held(layout, time, part.node, part.cores.into());
            self.unpaid_before.insert((task, part.node), unpaid);
        }
    }

    /// An attempt gives cores back. Charges for them and for `bytes`, and gives the sum.
    pub fn release(&mut self, layout: &Layout, timeline: &Timeline, part: Part, bytes: f64) -> f64 {
        let mut seconds = timeline.finish - timeline.assign;
        if !self.counters.is_empty() {
            let unpaid =
                self.change_held(layout, timeline.finish, part.node, -i64::from(part.cores));
            let before = self.unpaid_before.remove(&(timeline.task, part.node)).unwrap_or(unpaid);
            seconds = (seconds - (unpaid - before)).max(0.0);
        }
        self.charge(
            layout,
            layout.host_of(part.node).0,
            f64::from(part.cores) * seconds / 3600.0,
            bytes,
        )
    }

    /// Charges for the use of a host, and gives the sum.
    pub fn charge(&mut self, layout: &Layout, host: HostId, core_hours: f64, bytes: f64) -> f64 {
        let price = layout.group(host).price.unwrap_or_default();
        let cost = price.core_hour * core_hours + price.byte * bytes;
        self.costs[host.index()] += cost;
        cost
    }

    /// Charges for so many attempts that began on a host, and gives the sum.
    pub fn charge_tasks(&mut self, layout: &Layout, host: HostId, attempts: f64) -> f64 {
        let cost = layout.group(host).price.map_or(0.0, |price| price.task * attempts);
        self.costs[host.index()] += cost;
        cost
    }

    /// Changes the cores that are held on a node, and gives its unpaid time so far.
    fn change_held(&mut self, layout: &Layout, time: f64, node: NodeId, change: i64) -> f64 {
        let (counter, cores) = (&mut self.counters[node.index()], layout.capacity(node).cores());
        if counter.held > cores.into() && time > counter.updated {
            let unpaid_share = 1.0 - f64::from(cores) / counter.held as f64;
            counter.unpaid += (time - counter.updated) * unpaid_share;
        }
        counter.updated = counter.updated.max(time);
        counter.held = counter.held.saturating_add_signed(change);
        counter.unpaid
    }
}
