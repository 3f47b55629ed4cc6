//! How one request is divided among hosts.

use makespan_model::{Constraints, Resources, Split};

/// A request as equal *units*, of which each host takes some.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    /// What the units share between them.
    divided: Resources,
    /// What each host gives besides.
    per_node: Resources,
    pub(crate) units: u32,
    most_per_node: u32,
    pub(crate) least_nodes: u32,
    pub(crate) most_nodes: u32,
    is_exclusive: bool,
    takes_all_memory: bool,
}

impl Shape {
    /// An equal share on each of so many hosts.
    #[inline]
    pub(crate) fn even(request: Resources, nodes: u32) -> Self {
        Self {
            most_per_node: 1,
            least_nodes: nodes,
            most_nodes: nodes,
            ..Self::anywhere(request, nodes)
        }
    }

    /// So many units, on any hosts.
    #[inline]
    pub(crate) fn anywhere(request: Resources, units: u32) -> Self {
        Self {
            divided: request,
            per_node: Resources::NONE,
            units,
            most_per_node: units,
            least_nodes: 1,
            most_nodes: units,
            is_exclusive: false,
            takes_all_memory: false,
        }
    }

    /// The shape that `split` prescribes, if it does.
    #[inline]
    pub(crate) fn of(request: Resources, split: Split) -> Option<Self> {
        let Split::Free { least_nodes, most_nodes, step, is_memory_per_node } = split else {
            let Split::Even(nodes) = split else { return None };
            return Some(Self::even(request, nodes.max(1)));
        };
        let least_nodes = least_nodes.max(1);
        let step = if request.cores().is_multiple_of(step) { step } else { 1 };
        let memory = if is_memory_per_node { request.memory() } else { 0.0 };
        let divided = request.with_gpus(0).with_memory(request.memory() - memory);
        Some(Self {
            per_node: Resources::NONE
                .with_gpus(request.gpus().div_ceil(least_nodes))
                .with_memory(memory / f64::from(least_nodes)),
            least_nodes,
            most_nodes: most_nodes.max(least_nodes),
            ..Self::anywhere(divided, (request.cores() / step.max(1)).max(least_nodes))
        })
    }

    /// So many units, on exactly so many hosts, which must not be more.
    pub(crate) fn uneven(request: Resources, units: u32, nodes: u32) -> Self {
        Self { least_nodes: nodes, most_nodes: nodes, ..Self::anywhere(request, units) }
    }

    /// The same, with as much of each host as `constraints` claim.
    #[inline]
    pub(crate) fn under(self, constraints: &Constraints) -> Self {
        let Constraints { is_exclusive, takes_all_memory, .. } = *constraints;
        Self { is_exclusive, takes_all_memory, ..self }
    }

    /// Whether it can share the cores of a node in time.
    #[inline]
    pub(crate) fn suits_time_sharing(&self) -> bool {
        self.most_nodes == 1 && !self.is_exclusive
    }

    /// A node with less free is of no use.
    #[inline]
    pub(crate) fn least_room(&self) -> Resources {
        /// More than rounding can take off a share of memory.
        const ROUNDING: f64 = 1e-12;
        let mut unit = self.divided;
        if self.most_nodes > 1 {
            unit = Resources::NONE
                .with_cores(unit.cores().div_ceil(self.units))
                .with_gpus(unit.gpus().div_ceil(self.units))
                .with_memory(unit.memory() / f64::from(self.units) * (1.0 - ROUNDING));
        }
        unit.max(self.per_node.with_cores(1))
    }

    /// The units that a node could take.
    #[inline]
    pub(crate) fn offer(&self, mut free: Resources, capacity: Resources) -> u32 {
        let least_cores = if self.is_exclusive { capacity.cores().max(1) } else { 1 };
        let lacks_memory = self.takes_all_memory && free.memory() < capacity.memory();
        if free.cores() < least_cores || lacks_memory || !self.per_node.fits(free) {
            return 0;
        }
        free -= self.per_node;
        if self.divided.fits(free) {
            return self.most_per_node;
        } else if self.most_nodes == 1 {
            return 0;
        }
        let within = |free: u32, needed: u32| {
            (u64::from(free) * u64::from(self.units)).checked_div(needed.into()).unwrap_or(u64::MAX)
        };
        let by_memory = match self.divided.memory() {
            0.0 => u64::MAX,
            memory => (free.memory() / memory * f64::from(self.units)) as u64,
        };
        within(free.cores(), self.divided.cores())
            .min(within(free.gpus(), self.divided.gpus()))
            .min(by_memory)
            .min(self.most_per_node.into()) as u32
    }

    /// What a node gives for so many `units`, when other nodes have taken `before`.
    #[inline]
    pub(crate) fn part(&self, before: u32, units: u32, capacity: Resources) -> Resources {
        let mut part = self.divided;
        if units < self.units {
            let share = |all: u32| {
                let up_to =
                    |units: u32| (u64::from(all) * u64::from(units)).div_ceil(self.units.into());
                (up_to(before + units) - up_to(before)) as u32
            };
            part = Resources::NONE
                .with_cores(share(part.cores()).max(1))
                .with_gpus(share(part.gpus()))
                .with_memory(part.memory() / f64::from(self.units) * f64::from(units));
        }
        part += self.per_node;
        if self.takes_all_memory && capacity.memory().is_finite() {
            part = part.with_memory(capacity.memory());
        }
        if self.is_exclusive { capacity.with_memory(part.memory()) } else { part }
    }
}
