//! The hosts and VMs, indexed for the questions that policies ask.

mod bits;
mod choice;
mod classes;
mod free;
mod shared;
mod sizes;

use std::ops::Range;

use makespan_host::{Layout, Node};
use makespan_model::{NodeId, Task, Timing, node_id};
use makespan_network::Network;

pub(crate) use choice::Pace;
use classes::Classes;
pub(crate) use classes::Demand;
pub use classes::Reach;
use free::FreeNodes;
use shared::SharedNodes;
use sizes::{Among, Sizes};

use crate::Part;

/// The hosts and VMs, and what tasks hold of them.
#[derive(Debug)]
pub struct Cluster {
    nodes: Vec<Node>,
    /// The nodes that policies may use: the VMs if there are any, else the hosts.
    pub(crate) offered: Range<usize>,
    pub(crate) hosts: usize,
    classes: Classes,
    free: FreeNodes,
    shared: SharedNodes,
    sizes: Sizes,
    /// Offered nodes of which one is the slowest for any task whose time follows from its class.
    laggards: Vec<NodeId>,
    equal_links: bool,
    widest: u32,
    /// The cores over which a task can spread: those of space-shared hosts, if there are no VMs.
    pool: u64,
}

impl Cluster {
    pub(crate) fn new(layout: Layout, network: &Network) -> Self {
        let nodes = layout.nodes;
        let hosts = nodes.len() - layout.vm_hosts.len();
        let offered = if hosts < nodes.len() { hosts..nodes.len() } else { 0..hosts };
        let classes = Classes::new(&nodes, network);
        let usable =
            || offered.clone().map(node_id).filter(|node| nodes[node.index()].cores().count() > 0);
        let (time, space) = usable().partition(|node| nodes[node.index()].is_time_shared());
        let free = FreeNodes::new(space, &nodes, &classes);

        let (mut sizes, mut examples) = (Sizes::default(), vec![None; classes.len()]);
        for id in usable() {
            sizes.add(&nodes[id.index()]);
            examples[classes.number(id)] = Some(id);
        }
        let mut laggards: Vec<NodeId> = examples.into_iter().flatten().collect();
        let equal_links =
            laggards.windows(2).all(|pair| classes.of(pair[0]).reach == classes.of(pair[1]).reach);
        if equal_links {
            laggards.sort_by(|&a, &b| classes.of(a).speed.total_cmp(&classes.of(b).speed));
            laggards.truncate(1);
        }
        Self {
            widest: sizes.widest(),
            pool: if offered.start == 0 { free.cores() } else { 0 },
            sizes,
            shared: SharedNodes::new(time),
            nodes,
            offered,
            hosts,
            classes,
            free,
            laggards,
            equal_links,
        }
    }

    /// The hosts, then the VMs.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// One host or VM.
    #[inline]
    pub fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }

    /// The routes between the broker and a node.
    #[inline]
    pub fn reach(&self, node: NodeId) -> &Reach {
        &self.classes.of(node).reach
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

    /// Whether any task at all might start now.
    #[inline]
    pub(crate) fn has_room(&self) -> bool {
        self.free.cores() > 0 || self.offers_time_sharing()
    }

    #[inline]
    pub(crate) fn offers_time_sharing(&self) -> bool {
        !self.shared.members.is_empty()
    }

    /// Whether the task takes its cores wherever they are free.
    #[inline]
    pub(crate) fn spans(&self, task: &Task) -> bool {
        task.cores > 1
            && (task.nature.spans || task.cores > self.widest)
            && u64::from(task.cores) <= self.pool
            && task.on.is_none()
    }

    #[inline]
    pub(crate) fn fits(&self, task: &Task, node: NodeId) -> bool {
        self.node(node).fits(task.cores, task.memory)
    }

    /// Whether the task could start if nothing else ran.
    #[inline]
    pub(crate) fn could_run(&self, task: &Task) -> bool {
        match task.on {
            Some(node) => self.node(node).could_fit(task.cores, task.memory),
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
            self.sizes.hold_together(task, among)
        } else {
            self.sizes.hold(task, among)
        }
    }

    /// The seconds from assignment to finish on a node, with nothing else in the way.
    #[inline]
    pub(crate) fn time_on(&self, demand: Demand<'_>, node: NodeId) -> f64 {
        let (input, output) = self.reach(node).times(demand.task);
        input + demand.seconds(self.node(node)) + output
    }

    /// The most that `time_on` gives for an offered node that can be reached.
    pub(crate) fn longest_time(&self, demand: Demand<'_>) -> f64 {
        let longer = |longest: f64, node| {
            Some(self.time_on(demand, node))
                .filter(|time| time.is_finite())
                .map_or(longest, |time| longest.max(time))
        };
        match demand.task.nature.timing {
            Timing::PerHost => self.offered.clone().map(node_id).fold(0.0, longer),
            _ => self.laggards.iter().copied().fold(0.0, longer),
        }
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, task: &Task, part: Part) {
        self.change(part.node, |node| node.take(part.cores, memory_of(task, part)));
    }

    #[inline(always)]
    pub(crate) fn release(&mut self, task: &Task, part: Part) {
        self.change(part.node, |node| node.release(part.cores, memory_of(task, part)));
    }

    pub(crate) fn set_up(&mut self, node: NodeId, up: bool) {
        let was_up = self.node(node).is_up();
        self.change(node, |node| node.set_up(up));
        if self.offered.contains(&node.index()) && was_up != up {
            self.sizes.count_working(&self.nodes[node.index()]);
        }
    }

    #[inline(always)]
    fn change(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) {
        let node = &mut self.nodes[id.index()];
        let free_before = node.free_cores();
        change(node);
        if node.is_time_shared() {
            self.shared.update(id, node);
        } else {
            self.free.update(id, free_before, node.free_cores());
        }
    }
}

/// A task that spans hosts spreads its memory as it does its cores.
#[inline]
pub(crate) fn memory_of(task: &Task, part: Part) -> f64 {
    if part.cores == task.cores {
        task.memory
    } else {
        task.memory / f64::from(task.cores) * f64::from(part.cores)
    }
}

/// How many of `cores` a task that spans hosts can use within `memory`.
pub(crate) fn cores_within(task: &Task, cores: u32, memory: f64) -> u32 {
    if task.memory == 0.0 {
        cores
    } else {
        cores.min((memory / task.memory * f64::from(task.cores)) as u32)
    }
}
