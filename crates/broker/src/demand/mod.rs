//! What a task asks for, worked out for the platform: on which nodes, and in which pieces.

mod host_set;
mod shape;

use std::cell::OnceCell;
use std::sync::Arc;

use makespan_model::{Constraints, HostGroup, Resources, Setup, Split};
use rustc_hash::FxHashMap;

use crate::Job;
use crate::cluster::Cluster;
pub use host_set::HostSet;
pub(crate) use host_set::covers;
pub(crate) use shape::Shape;

/// All that a task asks of the nodes, for a policy that chooses them itself.
///
/// Its request is divided into equal *units*: one if it runs on one host, one for each host if it
/// is shared evenly among several, and otherwise its cores or GPUs.
#[derive(Clone, Debug)]
pub struct Demand {
    pub(crate) request: Resources,
    pub(crate) shape: Shape,
    pub(crate) terms: Arc<Terms>,
}

impl Demand {
    /// What it takes, on all hosts together.
    #[inline]
    pub fn request(&self) -> Resources {
        self.request
    }

    /// What else it asks for.
    #[inline]
    pub fn constraints(&self) -> &Constraints {
        &self.terms.constraints
    }

    /// It runs within one of these: there is one for each partition that it names.
    #[inline]
    pub fn host_sets(&self) -> &[HostSet] {
        &self.terms.sets
    }

    /// The least and the most nodes that it takes.
    #[inline]
    pub fn nodes(&self) -> (u32, u32) {
        (self.shape.least_nodes, self.shape.most_nodes)
    }

    /// The number of its units.
    #[inline]
    pub fn units(&self) -> u32 {
        self.shape.units
    }

    /// A node that has less free can take no unit.
    #[inline]
    pub fn least_room(&self) -> Resources {
        self.shape.least_room()
    }

    /// The units that a node of that `capacity` could take, with so much `free`.
    #[inline]
    pub fn offer(&self, free: Resources, capacity: Resources) -> u32 {
        self.shape.offer(free, capacity)
    }
}

/// Constraints, with their names looked up.
#[derive(Debug)]
pub(crate) struct Terms {
    pub(crate) constraints: Constraints,
    pub(crate) sets: Vec<HostSet>,
    /// The index of its reservation.
    pub(crate) reservation: Option<usize>,
}

impl Terms {
    /// The shape of a job's tasks. With `may_span`, one that is wider than any node takes several.
    #[inline]
    pub(crate) fn shape(&self, job: &Job, may_span: bool) -> Shape {
        let (request, split) = (job.request(), self.constraints.split);
        let shape = Shape::of(request, split).unwrap_or_else(|| self.as_needed(job, may_span));
        let shape = shape.under(&self.constraints);
        match split {
            Split::Even(nodes @ 2..) | Split::Free { least_nodes: nodes @ 2.., .. }
                if !self.holds(&shape) =>
            {
                self.on_unequal_hosts(request, nodes).unwrap_or(shape)
            }
            _ => shape,
        }
    }

    fn holds(&self, shape: &Shape) -> bool {
        self.sets.iter().any(|set| set.holds(shape))
    }

    /// A shape for so many hosts that cannot all give the same cores, or else the same GPUs.
    fn on_unequal_hosts(&self, request: Resources, nodes: u32) -> Option<Shape> {
        let (least_nodes, most_nodes) = (nodes, nodes);
        let free = Split::Free { least_nodes, most_nodes, step: 1, is_memory_per_node: false };
        let by_cores =
            Shape::of(request, free).filter(|_| matches!(self.constraints.split, Split::Even(_)));
        let by_gpus =
            (request.gpus() >= nodes).then(|| Shape::uneven(request, request.gpus(), nodes));
        let shapes = by_cores.into_iter().chain(by_gpus);
        shapes.map(|shape| shape.under(&self.constraints)).find(|shape| self.holds(shape))
    }

    fn as_needed(&self, job: &Job, may_span: bool) -> Shape {
        let request = job.request();
        let capacities = self.sets.iter().flat_map(HostSet::capacities);
        let fits_one = capacities.clone().any(|capacity| request.with_memory(0.0).fits(capacity));
        if !may_span || (fits_one && !job.task.nature.spans) {
            return Shape::even(request, 1);
        }
        // Its units are of the resource for which it needs more hosts.
        let needs_gpus_most = |capacity: Resources| {
            u64::from(request.gpus()) * u64::from(capacity.cores())
                >= u64::from(request.cores()) * u64::from(capacity.gpus())
        };
        let richest = capacities.max_by_key(|capacity| capacity.gpus());
        let is_by_gpus = request.gpus() > 0 && richest.is_some_and(needs_gpus_most);
        Shape::anywhere(request, if is_by_gpus { request.gpus() } else { request.cores() })
    }
}

/// The terms of all tasks of a run.
#[derive(Debug, Default)]
pub(crate) struct Demands {
    /// By source, and then by the id of the constraints.
    listed: Vec<Arc<[Arc<Terms>]>>,
    /// Those of a task without constraints. Most runs never ask for them.
    none: OnceCell<Arc<Terms>>,
}

impl Demands {
    pub(crate) fn new(setup: &Setup, cluster: &Cluster) -> Self {
        let lists = || setup.users.iter().map(|user| user.workload.list());
        if lists().flatten().all(|list| list.constraints.is_empty()) {
            return Self::default();
        }
        let groups = setup.platform.each_host().collect();
        let mut resolver = Resolver { setup, cluster, groups, sets: FxHashMap::default() };
        // The users of a group share one list.
        let mut known = FxHashMap::default();
        let listed = lists().map(|list| {
            let all = list.map_or(&[][..], |list| &list.constraints);
            let resolve = || all.iter().map(|one| Arc::new(resolver.terms(one))).collect();
            Arc::clone(known.entry((all.as_ptr(), all.len())).or_insert_with(resolve))
        });
        Self { listed: listed.collect(), none: OnceCell::new() }
    }

    /// Whether no task has constraints.
    pub(crate) fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// The terms of a job that has constraints. Pinning overrides them.
    #[inline]
    pub(crate) fn stated(&self, job: &Job) -> Option<&Arc<Terms>> {
        let id = job.task.constraints.filter(|_| job.task.on.is_none())?;
        Some(&self.listed[job.name.source as usize][id.index()])
    }

    #[inline]
    pub(crate) fn of(&self, job: &Job, cluster: &Cluster) -> &Arc<Terms> {
        let none = || {
            let sets = vec![HostSet::new(0, None, cluster, |_| true)];
            Arc::new(Terms { constraints: Constraints::default(), sets, reservation: None })
        };
        self.stated(job).unwrap_or_else(|| self.none.get_or_init(none))
    }
}

/// A partition, features and a reservation.
type SetKey<'a> = (Option<usize>, &'a [Vec<String>], Option<usize>);

struct Resolver<'a> {
    setup: &'a Setup,
    cluster: &'a Cluster,
    /// By host.
    groups: Vec<&'a HostGroup>,
    sets: FxHashMap<SetKey<'a>, HostSet>,
}

impl<'a> Resolver<'a> {
    fn terms(&mut self, constraints: &'a Constraints) -> Terms {
        let platform = &self.setup.platform;
        let reservation = constraints.reservation.as_ref().and_then(|name| {
            platform.reservations.iter().position(|known| known.name.as_ref() == Some(name))
        });
        let find = |name: &String| platform.partitions.iter().position(|known| known.name == *name);
        let mut partitions =
            Vec::from_iter(constraints.partitions.iter().filter_map(find).map(Some));
        if constraints.partitions.is_empty() || platform.partitions.is_empty() {
            partitions.push(None);
        }
        let set = |partition| self.set((partition, &constraints.features, reservation));
        Terms {
            sets: partitions.into_iter().map(set).collect(),
            constraints: constraints.clone(),
            reservation,
        }
    }

    fn set(&mut self, key: SetKey<'a>) -> HostSet {
        let ((partition, features, reservation), platform) = (key, &self.setup.platform);
        let is_allowed = |host: usize| {
            let has = |wanted: &String| {
                self.groups[host].features.iter().any(|own| own.eq_ignore_ascii_case(wanted))
            };
            partition.is_none_or(|index| covers(&platform.partitions[index].hosts, host))
                && reservation.is_none_or(|index| covers(&platform.reservations[index].hosts, host))
                && features.iter().all(|any| any.iter().any(has))
        };
        // Id 0 is that of all nodes.
        let id = if key == (None, &[][..], None) { 0 } else { self.sets.len() + 1 };
        let new = || HostSet::new(id, partition, self.cluster, is_allowed);
        self.sets.entry(key).or_insert_with(new).clone()
    }
}
