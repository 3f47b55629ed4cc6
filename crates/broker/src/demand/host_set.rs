//! The nodes on which some tasks may run.

use std::ops::Range;
use std::sync::Arc;

use makespan_model::{NodeId, Resources, node_id};

use super::Shape;
use crate::cluster::Cluster;

/// The nodes of one partition that have the features that a task asks for.
#[derive(Clone, Debug)]
pub struct HostSet(Arc<Members>);

#[derive(Debug)]
struct Members {
    id: usize,
    partition: Option<usize>,
    nodes: Vec<NodeId>,
    by_speed: Vec<NodeId>,
    /// By the index of the node.
    is_member: Vec<bool>,
    sizes: Vec<Size>,
}

/// The members that are alike.
#[derive(Debug)]
struct Size {
    capacity: Resources,
    is_time_shared: bool,
    count: u64,
}

impl HostSet {
    /// A small number, which only equal sets share.
    pub fn id(&self) -> usize {
        self.0.id
    }

    /// The index of its partition among [`Params::partitions`](crate::Params::partitions).
    pub fn partition(&self) -> Option<usize> {
        self.0.partition
    }

    /// Its nodes, in file order.
    #[inline]
    pub fn nodes(&self) -> &[NodeId] {
        &self.0.nodes
    }

    /// Whether a node is one of those.
    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.0.is_member.get(node.index()) == Some(&true)
    }

    /// The offered nodes whose hosts are allowed, by their indices.
    pub(super) fn new(
        id: usize,
        partition: Option<usize>,
        cluster: &Cluster,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Self {
        let mut is_member = vec![false; cluster.offered.end];
        let (mut nodes, mut sizes) = (Vec::new(), Vec::<Size>::new());
        for id in cluster.offered.clone().map(node_id) {
            let node = cluster.node(id);
            let (capacity, is_time_shared) = (node.capacity(), node.is_time_shared());
            if capacity.cores() == 0 || !is_allowed(node.host().index()) {
                continue;
            }
            is_member[id.index()] = true;
            nodes.push(id);
            let is_alike = |size: &&mut Size| {
                (size.capacity, size.is_time_shared) == (capacity, is_time_shared)
            };
            match sizes.iter_mut().rev().find(is_alike) {
                Some(size) => size.count += 1,
                None => sizes.push(Size { capacity, is_time_shared, count: 1 }),
            }
        }
        let mut by_speed = nodes.clone();
        by_speed.sort_by_key(|&node| cluster.rank(node));
        Self(Arc::new(Members { id, partition, nodes, by_speed, is_member, sizes }))
    }

    /// Its nodes, the fastest first.
    pub(crate) fn by_speed(&self) -> &[NodeId] {
        &self.0.by_speed
    }

    pub(super) fn capacities(&self) -> impl Iterator<Item = Resources> + Clone {
        self.0.sizes.iter().map(|size| size.capacity)
    }

    /// Whether its nodes could hold a task if nothing else ran.
    pub(crate) fn holds(&self, shape: &Shape) -> bool {
        let usable =
            self.0.sizes.iter().filter(|size| !size.is_time_shared || shape.suits_time_sharing());
        let offers = usable.map(|size| (shape.offer(size.capacity, size.capacity), size.count));
        let mut offers = offers.filter(|&(offer, _)| offer > 0);
        if shape.most_nodes == 1 {
            return offers.next().is_some();
        }
        let mut offers = Vec::from_iter(offers);
        offers.sort_unstable_by(|a, b| b.cmp(a));
        let (mut nodes, mut units) = (0, 0);
        for (offer, count) in offers {
            let count = count.min(u64::from(shape.most_nodes) - nodes);
            (nodes, units) = (nodes + count, units + count * u64::from(offer));
        }
        nodes >= shape.least_nodes.into() && units >= shape.units.into()
    }
}

/// Whether one of some rising ranges has `index`.
#[inline]
pub(crate) fn covers(ranges: &[Range<usize>], index: usize) -> bool {
    let place = ranges.partition_point(|range| range.end <= index);
    ranges.get(place).is_some_and(|range| range.start <= index)
}
