//! Where and when jobs of one kind have room. It is worked out again only for nodes that change.

use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

use makespan_broker::{Decision, Demand, HostSet, Job, JobKind, Resources};
use rustc_hash::FxHashMap;

use super::choice::ignores_room;
use super::cluster::{AT_ONCE, Cluster};
use super::node_set::NodeSet;
use super::site::{Class, Preemptor, Site};

/// The nodes of a host set.
#[derive(Debug)]
pub(super) struct Area {
    pub(super) nodes: NodeSet,
    /// From the first of them to the last.
    pub(super) span: Range<usize>,
    /// A number that areas share if they overlap, directly or through others.
    pub(super) region: Cell<usize>,
    /// The most of each resource that any of them has.
    largest: Resources,
}

#[derive(Debug)]
pub(super) struct Fit {
    pub(super) demand: Demand,
    pub(super) area: Rc<Area>,
    pub(super) preemptor: Option<Preemptor>,
    /// The index of the reservation that its jobs run in.
    pub(super) reservation: Option<usize>,
    /// No fewer nodes will do.
    pub(super) least_nodes: usize,
    /// As [`ignores_room`].
    pub(super) ignores_room: bool,
    /// Each with the count of changes that it has seen.
    usable: RefCell<(NodeSet, usize)>,
    ready: RefCell<(Vec<f64>, usize)>,
}

impl Fit {
    /// The units that a node could take at some time.
    #[inline]
    pub(super) fn offer(&self, cluster: &Cluster, node: usize, time: f64) -> u32 {
        let room = cluster.room(node, time, self.preemptor.as_ref());
        self.demand.offer(room, cluster.nodes[node].capacity)
    }

    /// The nodes that have room for some of a job now, if it preempts all that it may.
    pub(super) fn usable(&self, cluster: &Cluster) -> Ref<'_, NodeSet> {
        // It is up to date while somebody reads it.
        if let Ok(mut state) = self.usable.try_borrow_mut() {
            let (usable, seen) = &mut *state;
            self.catch_up(cluster, seen, |node| {
                usable.set(node, self.offer(cluster, node, AT_ONCE) > 0)
            });
        }
        Ref::map(self.usable.borrow(), |(usable, _)| usable)
    }

    /// For the span of its area, when each node has such room.
    pub(super) fn ready(&self, cluster: &Cluster) -> Ref<'_, [f64]> {
        if let Ok(mut state) = self.ready.try_borrow_mut() {
            let ((ready, seen), span) = (&mut *state, &self.area.span);
            ready.resize(span.len(), f64::INFINITY);
            self.catch_up(cluster, seen, |node| {
                let suffices = |room| self.demand.offer(room, cluster.nodes[node].capacity) > 0;
                ready[node - span.start] = cluster.ready(node, self.preemptor.as_ref(), suffices);
            });
        }
        Ref::map(self.ready.borrow(), |(ready, _)| &ready[..])
    }

    #[inline]
    fn catch_up(&self, cluster: &Cluster, seen: &mut usize, update: impl FnMut(usize)) {
        let nodes = &self.area.nodes;
        match cluster.changes(seen).filter(|changes| changes.len() <= self.area.span.len()) {
            Some(changes) => {
                changes.iter().copied().filter(|&it| nodes.contains(it)).for_each(update)
            }
            None => nodes.iter().for_each(update),
        }
    }

    /// Whether some offers add up to a job, whatever its most nodes.
    #[inline]
    pub(super) fn may_suffice(&self, offers: impl Iterator<Item = u32>) -> bool {
        let (mut nodes, mut units) = (0, 0);
        offers.filter(|&offer| offer > 0).any(|offer| {
            (nodes, units) = (nodes + 1, u32::saturating_add(units, offer));
            nodes >= self.least_nodes && units >= self.demand.units()
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Fits {
    /// By the id of the host set.
    areas: FxHashMap<usize, Rc<Area>>,
    known: FxHashMap<(JobKind, usize, Option<Class>), Rc<Fit>>,
    /// How many were in use when the others were last dropped.
    kept: usize,
}

impl Fits {
    /// So many that no job uses are kept for later ones.
    const SPARE: usize = 256;

    pub(super) fn regions(&self) -> usize {
        self.areas.len()
    }

    pub(super) fn of(
        &mut self,
        (job, demand): (&Job, &Demand),
        (set, class): (&HostSet, Option<Class>),
        (site, cluster): (&Site, &Cluster),
        decision: &Decision<'_>,
    ) -> Rc<Fit> {
        let preemptor = class.and_then(|class| site.preemptor(class));
        let key = (job.kind(), set.id(), class.filter(|_| preemptor.is_some()));
        if let Some(fit) = self.known.get(&key) {
            return Rc::clone(fit);
        }
        if self.known.len() > 2 * self.kept + Self::SPARE {
            self.known.retain(|_, fit| Rc::strong_count(fit) > 1);
            self.kept = self.known.len();
        }
        let area = self.area(set, cluster);
        let by_units = demand.units().div_ceil(demand.offer(area.largest, area.largest).max(1));
        let name = &demand.constraints().reservation;
        let mut reservations = decision.reservations().iter();
        let fit = Rc::new(Fit {
            demand: demand.clone(),
            ignores_room: ignores_room(demand, area.largest.cores()),
            area,
            preemptor,
            reservation: reservations.position(|it| name.is_some() && it.name == *name),
            least_nodes: demand.nodes().0.max(by_units) as usize,
            usable: RefCell::new((NodeSet::new(cluster.len()), 0)),
            ready: RefCell::default(),
        });
        self.known.insert(key, Rc::clone(&fit));
        fit
    }

    fn area(&mut self, set: &HostSet, cluster: &Cluster) -> Rc<Area> {
        if let Some(area) = self.areas.get(&set.id()) {
            return Rc::clone(area);
        }
        let members = set.nodes().iter().filter_map(|&id| cluster.number(id));
        let nodes = NodeSet::of(cluster.len(), members.clone());
        let region = self.areas.len();
        let met = self.areas.values().filter(|other| other.nodes.meets(&nodes));
        let met = Vec::from_iter(met.map(|other| other.region.get()));
        for other in self.areas.values().filter(|other| met.contains(&other.region.get())) {
            other.region.set(region);
        }
        let capacities = members.clone().map(|node| cluster.nodes[node].capacity);
        let area = Rc::new(Area {
            nodes,
            span: members.clone().min().unwrap_or(0)..members.max().map_or(0, |last| last + 1),
            region: Cell::new(region),
            largest: capacities.fold(Resources::NONE, Resources::max),
        });
        self.areas.insert(set.id(), Rc::clone(&area));
        area
    }
}
