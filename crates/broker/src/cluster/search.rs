//! Searching many nodes for room, or for the least time.
//!
//! Each tree is built when it is first needed, so a run that never asks does not pay for its upkeep.

use std::ops::Range;

use makespan_host::Node;
use makespan_model::{Link, NodeId, Placement, Resources, Task, Timing, dominant_amount, node_id};
use ordered_float::OrderedFloat;

use super::classes::Classes;
use super::tree::{Summary, Tree};
use super::{Cluster, Extreme, Routes};

/// A look at so many nodes is as quick as a tree.
pub(super) const FEW_NODES: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Trees {
    /// The most that is free of each resource.
    room: Option<Tree<Resources>>,
    /// By [`Extreme`].
    bounds: [Option<Tree<Bounds>>; 2],
}

impl Trees {
    pub(super) fn update(&mut self, rank: usize, id: NodeId, node: &Node, classes: &Classes) {
        if let Some(tree) = &mut self.room {
            tree.set(rank, room(node));
        }
        for extreme in [Extreme::Fastest, Extreme::Slowest] {
            if let Some(tree) = &mut self.bounds[extreme as usize] {
                tree.set(rank, Bounds::of(id, node, classes, extreme));
            }
        }
    }
}

fn room(node: &Node) -> Resources {
    if node.free().cores() > 0 { node.free() } else { Resources::NONE }
}

impl Summary for Resources {
    const EMPTY: Self = Self::NONE;

    #[inline]
    fn join(self, other: Self) -> Self {
        self.max(other)
    }
}

/// The best of each trait among some nodes that have a free core.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bounds {
    most_free: Resources,
    least_free: Resources,
    /// [`Class::costs`](super::classes::Class::costs), as scores of which the least wins.
    scores: [f64; 5],
    first: u32,
}

impl Bounds {
    fn of(id: NodeId, node: &Node, classes: &Classes, extreme: Extreme) -> Self {
        if node.free().cores() == 0 {
            return Self::EMPTY;
        }
        Self {
            most_free: node.free(),
            least_free: node.free(),
            scores: classes.of(id).costs().map(|cost| extreme.score(cost)),
            first: id.index() as u32,
        }
    }

    /// The task's time on a node with all those traits. It is rounded as that on a real one is.
    #[inline]
    fn time(&self, task: &Task, extreme: Extreme) -> f64 {
        let costs = self.scores.map(|score| extreme.score(score));
        let link = |at: usize| Link { latency: costs[at], bandwidth: -costs[at + 1] };
        let (input, output) = Routes { inward: link(1), outward: link(3) }.times(task);
        let speed = if task.nature.timing == Timing::Flop { -costs[0] } else { 1.0 };
        input + task.work / speed + output
    }
}

impl Summary for Bounds {
    const EMPTY: Self = Self {
        most_free: Resources::NONE,
        least_free: Resources::NONE
            .with_cores(u32::MAX)
            .with_gpus(u32::MAX)
            .with_memory(f64::INFINITY),
        scores: [f64::INFINITY; 5],
        first: u32::MAX,
    };

    #[inline]
    fn join(self, other: Self) -> Self {
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        Self {
            most_free: self.most_free.max(other.most_free),
            least_free: self.least_free.min(other.least_free),
            scores: std::array::from_fn(|at| lesser(self.scores[at], other.scores[at])),
            first: self.first.min(other.first),
        }
    }
}

/// Which nodes a search is about.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    /// What must be free there, which includes a core.
    pub(crate) room: Resources,
    /// In order of rank, unless any will do.
    pub(crate) among: Option<&'a [NodeId]>,
}

impl Cluster {
    /// Whether any search has gone through a tree.
    pub(crate) fn has_trees(&self) -> bool {
        self.free.has_trees()
    }

    /// The space-shared nodes that are wanted, the fastest first, and then all time-shared ones.
    pub(crate) fn with_room(&self, wanted: Wanted<'_>) -> impl Iterator<Item = NodeId> {
        let mut from = 0;
        let next = move || loop {
            let node = self.first_with_room(wanted.room, from)?;
            let rank = self.rank(node) as usize;
            from = self.next_rank_among(wanted.among, rank)?;
            if from == rank {
                from += 1;
                return Some(node);
            }
        };
        std::iter::from_fn(next).chain(self.shared.members.iter().copied())
    }

    /// The first space-shared node from rank `from` on that has so much free.
    #[inline(always)]
    pub(super) fn first_with_room(&self, request: Resources, mut from: usize) -> Option<NodeId> {
        let node = self.free.next_candidate(request.cores(), &mut from)?;
        if request.fits(self.node(node).free()) {
            return Some(node);
        }
        self.search_for_room(request, from)
    }

    #[inline(never)]
    fn search_for_room(&self, request: Resources, from: usize) -> Option<NodeId> {
        if self.free.trees.borrow().room.is_none() {
            let mut candidates = self.free.candidates(request.cores(), from);
            for _ in 0..FEW_NODES {
                let node = candidates.next()?;
                if request.fits(self.node(node).free()) {
                    return Some(node);
                }
            }
        }
        let ranked = self.free.ranked();
        let build = || Tree::new(ranked.iter().map(|&id| room(self.node(id))));
        let mut trees = self.free.use_trees();
        let rank = trees.room.get_or_insert_with(build).first(from, |&free| request.fits(free))?;
        Some(ranked[rank])
    }

    /// Whether [`search_by_time`](Self::search_by_time) covers all nodes, and beats a look at each.
    pub(crate) fn is_worth_searching(&self, task: &Task) -> bool {
        self.shared.members.is_empty()
            && self.free.ranked().len() > FEW_NODES
            && task.nature.timing != Timing::PerHost
    }

    /// Of the space-shared nodes that are wanted and that the caller `accepts`, the one on which a
    /// task without times of its own takes least time, or most; among equals, by the `rule`.
    pub(crate) fn search_by_time(
        &self,
        task: &Task,
        wanted: Wanted<'_>,
        (extreme, rule): (Extreme, Placement),
        accepts: impl Fn(NodeId) -> bool,
    ) -> Option<NodeId> {
        let amount = |free| dominant_amount(task.request, self.largest, free);
        let key = |bounds: &Bounds, ranks: Range<usize>| {
            let may_have_one = wanted.room.fits(bounds.most_free)
                && self.next_rank_among(wanted.among, ranks.start)? < ranks.end
                && (ranks.len() > 1 || accepts(node_id(bounds.first as usize)));
            may_have_one.then(|| {
                let left = match rule {
                    Placement::FirstFit => 0.0,
                    Placement::BestFit => amount(bounds.least_free.max(wanted.room)),
                    Placement::WorstFit => -amount(bounds.most_free),
                };
                let score = extreme.score(bounds.time(task, extreme));
                (OrderedFloat(score), OrderedFloat(left), bounds.first)
            })
        };
        let leaf = |&id: &NodeId| Bounds::of(id, self.node(id), &self.classes, extreme);
        let build = || Tree::new(self.free.ranked().iter().map(leaf));
        let mut trees = self.free.use_trees();
        let (.., node) = trees.bounds[extreme as usize].get_or_insert_with(build).least(key)?;
        Some(node_id(node as usize))
    }

    #[inline]
    fn next_rank_among(&self, among: Option<&[NodeId]>, from: usize) -> Option<usize> {
        let Some(nodes) = among else { return Some(from) };
        let rank = |&node: &NodeId| self.rank(node) as usize;
        nodes.get(nodes.partition_point(|node| rank(node) < from)).map(rank)
    }
}
