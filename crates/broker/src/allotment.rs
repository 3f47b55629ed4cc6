//! What a task would hold on each node.

use makespan_model::{NodeId, Part, Resources};
use smallvec::SmallVec;

use crate::demand::Shape;
use crate::{Job, JobKind};

/// What a task would hold on each node, with the other components if it is a heterogeneous job.
/// [`Decision::start_on`](crate::Decision::start_on) carries it out.
#[derive(Clone, Debug)]
pub struct Allotment {
    /// The jobs that it suits.
    pub(crate) kind: JobKind,
    /// In order of component.
    pub(crate) holdings: SmallVec<[Holding; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Holding {
    pub(crate) node: NodeId,
    pub(crate) component: u32,
    pub(crate) resources: Resources,
}

impl Holding {
    pub(crate) fn part(&self) -> Part {
        Part { node: self.node, cores: self.resources.cores() }
    }
}

/// A node, the units that it could take, and its capacity.
pub(crate) type Offer = (NodeId, u32, Resources);

impl Allotment {
    /// Each node with what is taken of it. Two components may share a node.
    #[inline]
    pub fn holdings(&self) -> impl Iterator<Item = (NodeId, Resources)> + Clone {
        self.holdings.iter().map(|holding| (holding.node, holding.resources))
    }

    /// The first of those nodes.
    #[inline]
    pub fn node(&self) -> NodeId {
        self.holdings[0].node
    }

    #[inline]
    pub(crate) fn empty(job: &Job) -> Self {
        Self { kind: job.kind(), holdings: SmallVec::new() }
    }

    /// What its components leave of a node's `room`.
    #[inline]
    pub(crate) fn left(&self, node: NodeId, mut room: Resources) -> Resources {
        self.holdings().filter(|&(held, _)| held == node).for_each(|(_, taken)| room -= taken);
        room
    }

    /// Divides one more component among the nodes of `offers`, in their order, and says whether
    /// they suffice. Otherwise nothing changes.
    pub(crate) fn divide(&mut self, shape: &Shape, offers: impl Iterator<Item = Offer>) -> bool {
        let known = self.holdings.len();
        let component = self.holdings.last().map_or(0, |last| last.component + 1);
        let mut placed = 0;
        let usable = offers.filter(|&(_, offer, _)| offer > 0);
        for (nodes, (node, offer, capacity)) in (1..=shape.most_nodes).zip(usable) {
            // A unit is kept for each node that it must still take.
            let units = offer.min(shape.units - placed - shape.least_nodes.saturating_sub(nodes));
            let resources = shape.part(placed, units, capacity);
            self.holdings.push(Holding { node, component, resources });
            placed += units;
            if placed == shape.units {
                return true;
            }
        }
        self.holdings.truncate(known);
        false
    }
}
