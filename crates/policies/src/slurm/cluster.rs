//! The nodes, and until when running jobs hold them. Nodes are numbered from the first on offer.

use std::ops::Range;
use std::rc::Rc;

use makespan_broker::{Decision, NodeId, Resources, RunId, TaskId};

use super::node_set::NodeSet;
use super::site::{Exposure, Preemptor, Site, Standing};

/// A time before the end of any running job, even of one that has outlasted its limit.
pub(super) const AT_ONCE: f64 = f64::NEG_INFINITY;

/// A running job.
#[derive(Debug)]
pub(super) struct Run {
    pub(super) id: RunId,
    pub(super) task: TaskId,
    pub(super) start: f64,
    /// When it reaches its time limit.
    pub(super) end: f64,
    pub(super) billing: f64,
    pub(super) standing: Rc<Standing>,
    pub(super) exposure: Option<Exposure>,
    pub(super) holdings: Vec<(NodeId, Resources)>,
}

/// What a running job holds of one node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tenant {
    pub(super) run: RunId,
    end: f64,
    held: Resources,
    /// What is free once it has ended.
    room: Resources,
}

#[derive(Debug)]
pub(super) struct Node {
    pub(super) id: NodeId,
    pub(super) weight: u32,
    pub(super) capacity: Resources,
    pub(super) free: Resources,
    pub(super) is_up: bool,
    /// In the order of their ends.
    pub(super) tenants: Vec<Tenant>,
    host: usize,
}

impl Node {
    /// What would be free without some of its jobs.
    #[inline]
    pub(super) fn room_without(&self, is_gone: impl Fn(&Tenant) -> bool) -> Resources {
        let (mut room, mut gone) = (self.free, 0);
        for tenant in self.tenants.iter().filter(|tenant| is_gone(tenant)) {
            room += tenant.held;
            gone += 1;
        }
        // A sum could miss the whole by rounding.
        if gone > 0 && gone == self.tenants.len() { self.capacity } else { room }
    }
}

/// When a running job gives a node back at the latest.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub(super) time: f64,
    pub(super) node: u32,
    pub(super) run: RunId,
}

#[derive(Debug)]
pub(super) struct Cluster {
    pub(super) nodes: Vec<Node>,
    /// The nodes of each partition, and then all.
    pub(super) partitions: Vec<NodeSet>,
    /// In order of time.
    pub(super) ends: Vec<End>,
    pub(super) has_down_nodes: bool,
    first: usize,
    /// By the index of the id.
    runs: Vec<Option<Run>>,
    /// The nodes that changed last, and the number of earlier changes.
    changes: Vec<usize>,
    forgotten: usize,
}

impl Cluster {
    pub(super) fn new(site: &Site, decision: &Decision<'_>) -> Self {
        let node = |id: NodeId| {
            let view = decision.node(id);
            Node {
                id,
                weight: site.weights[id.index()],
                capacity: view.capacity(),
                free: view.free(),
                is_up: view.is_up(),
                tenants: Vec::new(),
                host: view.host(),
            }
        };
        let nodes = Vec::from_iter(decision.nodes().map(node));
        let mut cluster = Self {
            first: nodes.first().map_or(0, |node| node.id.index()),
            has_down_nodes: nodes.iter().any(|node| !node.is_up),
            nodes,
            partitions: Vec::new(),
            ends: Vec::new(),
            runs: Vec::new(),
            changes: Vec::new(),
            forgotten: 1,
        };
        cluster.partitions = site.partitions.iter().map(|it| cluster.on_hosts(&it.hosts)).collect();
        cluster.partitions.push(NodeSet::of(cluster.len(), 0..cluster.len()));
        cluster
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The number of a node that is on offer.
    #[inline]
    pub(super) fn number(&self, id: NodeId) -> Option<usize> {
        id.index().checked_sub(self.first).filter(|&node| node < self.len())
    }

    pub(super) fn on_hosts(&self, hosts: &[Range<usize>]) -> NodeSet {
        let is_in =
            |&node: &usize| hosts.iter().any(|range| range.contains(&self.nodes[node].host));
        NodeSet::of(self.len(), (0..self.len()).filter(is_in))
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().flatten()
    }

    #[inline]
    pub(super) fn run(&self, id: RunId) -> Option<&Run> {
        self.runs.get(id.index())?.as_ref()
    }

    pub(super) fn add(&mut self, run: Run, decision: &Decision<'_>) {
        let (id, end) = (run.id, run.end);
        let mut ends = Vec::with_capacity(run.holdings.len());
        for &(node, held) in &run.holdings {
            let Some(node) = self.number(node) else { continue };
            let tenants = &mut self.nodes[node].tenants;
            tenants.insert(
                tenants.partition_point(|it| it.end <= end),
                Tenant { run: id, end, held, room: held },
            );
            ends.push(End { time: end, node: node as u32, run: id });
            self.update(node, decision);
        }
        let place = self.ends.partition_point(|other| (other.time, other.run) < (end, id));
        self.ends.splice(place..place, ends);
        if self.runs.len() <= id.index() {
            self.runs.resize_with(id.index() + 1, || None);
        }
        self.runs[id.index()] = Some(run);
    }

    pub(super) fn remove(&mut self, id: RunId, decision: &Decision<'_>) -> Option<Run> {
        for (node, _) in decision.holdings(id) {
            let Some(node) = self.number(node) else { continue };
            self.nodes[node].tenants.retain(|tenant| tenant.run != id);
            self.update(node, decision);
        }
        let run = self.runs.get_mut(id.index())?.take()?;
        let place = self.ends.partition_point(|other| (other.time, other.run) < (run.end, id));
        let count = self.ends[place..].iter().take_while(|end| end.run == id).count();
        self.ends.drain(place..place + count);
        Some(run)
    }

    /// Finds the nodes that have gone up or down.
    pub(super) fn update_health(&mut self, decision: &Decision<'_>) {
        for node in 0..self.len() {
            if self.nodes[node].is_up != decision.node(self.nodes[node].id).is_up() {
                self.update(node, decision);
            }
        }
        self.has_down_nodes = self.nodes.iter().any(|node| !node.is_up);
    }

    fn update(&mut self, number: usize, decision: &Decision<'_>) {
        let node = &mut self.nodes[number];
        let view = decision.node(node.id);
        (node.free, node.is_up) = (view.free(), view.is_up());
        let mut room = node.free;
        for tenant in &mut node.tenants {
            room += tenant.held;
            tenant.room = room;
        }
        if let Some(last) = node.tenants.last_mut() {
            last.room = node.capacity;
        }
        // Whoever is further behind does better to look at all nodes.
        if self.changes.len() >= 2 * self.len() {
            self.forgotten += self.changes.drain(..self.nodes.len()).len();
        }
        self.changes.push(number);
    }

    /// The nodes that have changed since the count of changes was `seen`, unless that is long ago
    /// or 0. It brings the count up to date.
    #[inline]
    pub(super) fn changes(&self, seen: &mut usize) -> Option<&[usize]> {
        let before = std::mem::replace(seen, self.forgotten + self.changes.len());
        Some(&self.changes[before.checked_sub(self.forgotten)?..])
    }

    /// The room that a job finds on a node at some time, if it preempts all that it may.
    #[inline]
    pub(super) fn room(&self, node: usize, time: f64, preemptor: Option<&Preemptor>) -> Resources {
        let node = &self.nodes[node];
        match preemptor {
            None => {
                let ended = node.tenants.iter().take_while(|tenant| tenant.end <= time);
                ended.last().map_or(node.free, |tenant| tenant.room)
            }
            Some(preemptor) => self.room_by_force(node, time, preemptor),
        }
    }

    #[inline(never)]
    fn room_by_force(&self, node: &Node, time: f64, preemptor: &Preemptor) -> Resources {
        node.room_without(|tenant| tenant.end <= time || self.yields(tenant, preemptor))
    }

    /// The first time at which that room `suffices`.
    #[inline]
    pub(super) fn ready(
        &self,
        node: usize,
        preemptor: Option<&Preemptor>,
        suffices: impl Fn(Resources) -> bool,
    ) -> f64 {
        if suffices(self.room(node, AT_ONCE, preemptor)) {
            return AT_ONCE;
        }
        let node = &self.nodes[node];
        let last = node.tenants.iter().find(|tenant| {
            suffices(preemptor.map_or(tenant.room, |by| self.room_by_force(node, tenant.end, by)))
        });
        last.map_or(f64::INFINITY, |tenant| tenant.end)
    }

    fn yields(&self, tenant: &Tenant, preemptor: &Preemptor) -> bool {
        let exposure = self.run(tenant.run).and_then(|run| run.exposure.as_ref());
        exposure.is_some_and(|exposure| preemptor.against(exposure).is_some())
    }
}
