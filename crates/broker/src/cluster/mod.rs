//! The hosts and VMs, indexed for the questions that policies ask.

mod bits;
mod choice;
mod classes;
mod free;
mod search;
mod shared;
mod sizes;
mod tree;

use std::ops::Range;

use makespan_host::{Machines, Node};
use makespan_kernel::InvalidTime;
use makespan_model::{HostId, NodeId, Resources, Task, Timing, node_id};
use makespan_network::Network;

pub(crate) use choice::Extreme;
pub use choice::NodeChoice;
use classes::Classes;
pub use classes::Routes;
pub(crate) use classes::Work;
use free::FreeNodes;
pub(crate) use search::Wanted;
use shared::SharedNodes;
use sizes::{Among, Sizes};

/// The machines, with indices that are kept up to date as tasks come and go.
#[derive(Debug)]
pub(crate) struct Cluster {
    machines: Machines,
    /// The nodes that policies may use: the VMs if there are any, else the hosts.
    pub(crate) offered: Range<usize>,
    classes: Classes,
    free: FreeNodes,
    shared: SharedNodes,
    sizes: Sizes,
    /// Offered nodes of which one is the slowest for any task whose time follows from its class.
    slowest: Vec<NodeId>,
    equal_links: bool,
    /// The most of each resource that one node has.
    largest: Resources,
    /// The cores over which a task can spread: those of space-shared hosts, if there are no VMs.
    pool: u64,
}

impl Cluster {
    pub(crate) fn new(machines: Machines, network: &Network) -> Self {
        let (nodes, hosts) = (machines.nodes(), machines.hosts().len());
        let offered = if hosts < nodes.len() { hosts..nodes.len() } else { 0..hosts };
        let classes = Classes::new(nodes, network);
        let usable = || {
            offered.clone().map(node_id).filter(|node| nodes[node.index()].capacity().cores() > 0)
        };
        let (time, space) = usable().partition(|node| nodes[node.index()].is_time_shared());
        let free = FreeNodes::new(space, nodes, &classes);

        let (mut sizes, mut examples) = (Sizes::default(), vec![None; classes.len()]);
        for id in usable() {
            sizes.add(&nodes[id.index()]);
            examples[classes.number(id)] = Some(id);
        }
        let mut slowest: Vec<NodeId> = examples.into_iter().flatten().collect();
        let equal_links =
            slowest.windows(2).all(|pair| classes.of(pair[0]).routes == classes.of(pair[1]).routes);
        if equal_links {
            slowest.sort_by(|&a, &b| classes.of(a).speed.total_cmp(&classes.of(b).speed));
            slowest.truncate(1);
        } else {
            slowest = classes.without_outdone(slowest);
        }
        Self {
            largest: sizes.largest(),
            pool: if offered.start == 0 { free.cores() } else { 0 },
            sizes,
            shared: SharedNodes::new(time),
            offered,
            classes,
            free,
            slowest,
            equal_links,
            machines,
        }
    }

    #[inline]
    pub(crate) fn machines(&self) -> &Machines {
        &self.machines
    }

    #[inline]
    pub(crate) fn hosts(&self) -> usize {
        self.machines.hosts().len()
    }

    #[inline]
    pub(crate) fn node(&self, node: NodeId) -> &Node {
        self.machines.node(node)
    }

    #[inline]
    pub(crate) fn routes(&self, node: NodeId) -> &Routes {
        &self.classes.of(node).routes
    }

    /// A number that nodes share if they have one speed and equal routes to the broker.
    pub(crate) fn class(&self, node: NodeId) -> usize {
        self.classes.number(node)
    }

    /// The free cores of the space-shared nodes on offer.
    #[inline]
    pub(crate) fn free_cores(&self) -> u64 {
        self.free.cores()
    }

    /// The cores of the offered nodes that work.
    pub(crate) fn working_cores(&self) -> u64 {
        self.sizes.working_cores()
    }

    #[inline]
    pub(crate) fn largest(&self) -> Resources {
        self.largest
    }

    /// Whether every offered node works.
    pub(crate) fn is_all_up(&self) -> bool {
        self.sizes.are_all_working()
    }

    /// Whether any task at all might start now.
    #[inline]
    pub(crate) fn has_room(&self) -> bool {
        self.free.cores() > 0 || self.offers_time_sharing()
    }

    #[inline]
    fn offers_time_sharing(&self) -> bool {
        !self.shared.members.is_empty()
    }

    /// Whether the task takes its cores wherever they are free.
    #[inline]
    pub(crate) fn spans(&self, task: &Task) -> bool {
        task.request.cores() > 1
            && (task.nature.spans || task.request.cores() > self.largest.cores())
            && u64::from(task.request.cores()) <= self.pool
            && task.on.is_none()
    }

    #[inline]
    pub(crate) fn fits(&self, task: &Task, node: NodeId) -> bool {
        task.request.fits(self.node(node).free())
    }

    /// Whether the task could start if nothing else ran.
    #[inline]
    pub(crate) fn could_run(&self, task: &Task) -> bool {
        match task.on {
            Some(node) => task.request.fits(self.node(node).capacity()),
            None => self.could_hold(task, Among::All),
        }
    }

    /// Whether a task that is not pinned could start if nothing else ran and nothing were repaired.
    pub(crate) fn could_run_unrepaired(&self, task: &Task) -> bool {
        self.could_hold(task, Among::Working)
    }

    #[inline]
    fn could_hold(&self, task: &Task, among: Among) -> bool {
        if self.spans(task) {
            self.sizes.hold_together(task.request, among)
        } else {
            self.sizes.hold(task.request, among)
        }
    }

    /// The seconds from assignment to finish on a node, with nothing else in the way.
    #[inline]
    pub(crate) fn time_on(&self, work: Work<'_>, node: NodeId) -> f64 {
        let (input, output) = self.routes(node).times(work.task);
        input + work.seconds(self.node(node)) + output
    }

    /// The most that `time_on` gives for an offered node that can be reached.
    pub(crate) fn longest_time(&self, work: Work<'_>) -> f64 {
        let longer = |longest: f64, node| {
            Some(self.time_on(work, node))
                .filter(|time| time.is_finite())
                .map_or(longest, |time| longest.max(time))
        };
        match work.task.nature.timing {
            Timing::PerHost => self.offered.clone().map(node_id).fold(0.0, longer),
            _ => self.slowest.iter().copied().fold(0.0, longer),
        }
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, node: NodeId, request: Resources) {
        let free_before = self.node(node).free().cores();
        self.machines.take(node, request);
        self.update_index(node, free_before);
    }

    #[inline(always)]
    pub(crate) fn release(&mut self, node: NodeId, request: Resources) {
        let free_before = self.node(node).free().cores();
        self.machines.release(node, request);
        self.update_index(node, free_before);
    }

    pub(crate) fn open_vm(&mut self, vm: NodeId, is_open: bool) {
        let free_before = self.node(vm).free().cores();
        self.machines.open_vm(vm, is_open);
        self.update_index(vm, free_before);
        self.sizes.count_working(self.machines.node(vm));
    }

    pub(crate) fn move_vm(&mut self, vm: NodeId, host: HostId) {
        self.machines.move_vm(vm, host);
    }

    pub(crate) fn next_outage_event(&mut self) -> Option<f64> {
        self.machines.next_event()
    }

    pub(crate) fn advance_outages(
        &mut self,
        changes: &mut Vec<(HostId, bool)>,
    ) -> Result<(), InvalidTime> {
        let known = changes.len();
        self.machines.advance(changes)?;
        for &(host, is_up) in &changes[known..] {
            for id in Vec::from_iter(self.machines.nodes_on(host)) {
                let node = *self.node(id);
                self.update_index(id, if is_up { 0 } else { node.processor().free() });
                if self.offered.contains(&id.index()) {
                    self.sizes.count_working(&node);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn update_index(&mut self, id: NodeId, free_cores_before: u32) {
        let node = self.machines.node(id);
        if node.is_time_shared() {
            self.shared.update(id, node);
        } else {
            self.free.update(id, free_cores_before, node, &self.classes);
        }
    }
}
