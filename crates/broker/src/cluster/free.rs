//! The space-shared nodes that have free cores, fastest first.

use std::cell::{Cell, RefCell, RefMut};

use makespan_host::Node;
use makespan_model::NodeId;

use super::bits::Bits;
use super::classes::Classes;
use super::search::Trees;

const UNRANKED: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct FreeNodes {
    /// By falling speed, then by class, then by index.
    ranked: Vec<NodeId>,
    rank_of: Vec<u32>,
    /// Level `k` has the ranks of the nodes with at least `2^k` free cores.
    levels: Vec<Bits>,
    /// For each class, its first rank and the one past its last.
    spans: Vec<(usize, usize)>,
    cores: u64,
    pub(super) trees: RefCell<Trees>,
    /// The ranks from this one on need more than the usual update: all of them once there are
    /// trees. So runs without any pay for no extra test.
    unusual_from: Cell<u32>,
}

impl FreeNodes {
    pub(super) fn new(mut ranked: Vec<NodeId>, nodes: &[Node], classes: &Classes) -> Self {
        ranked.sort_by(|&a, &b| {
            let faster = classes.of(b).speed.total_cmp(&classes.of(a).speed);
            faster.then(classes.number(a).cmp(&classes.number(b)))
        });
        let widest =
            ranked.iter().map(|node| nodes[node.index()].free().cores()).max().unwrap_or(0);
        let mut free = Self {
            ranked: Vec::new(),
            rank_of: vec![UNRANKED; nodes.len()],
            levels: vec![Bits::empty(ranked.len()); levels_of(widest)],
            spans: vec![(usize::MAX, 0); classes.len()],
            cores: 0,
            trees: RefCell::default(),
            unusual_from: Cell::new(UNRANKED),
        };
        for (rank, &node) in ranked.iter().enumerate() {
            free.rank_of[node.index()] = rank as u32;
            let span = &mut free.spans[classes.number(node)];
            *span = (span.0.min(rank), rank + 1);
            free.update(node, 0, &nodes[node.index()], classes);
        }
        Self { ranked, ..free }
    }

    #[inline(always)]
    pub(super) fn update(&mut self, id: NodeId, free_before: u32, node: &Node, classes: &Classes) {
        let rank = self.rank_of[id.index()];
        if rank >= self.unusual_from.get() {
            return self.update_with_trees(id, free_before, node, classes);
        }
        self.update_levels(rank, free_before, node.free().cores());
    }

    #[cold]
    #[inline(never)]
    fn update_with_trees(&mut self, id: NodeId, free_before: u32, node: &Node, classes: &Classes) {
        let rank = self.rank_of[id.index()];
        if rank != UNRANKED {
            self.update_levels(rank, free_before, node.free().cores());
            self.trees.get_mut().update(rank as usize, id, node, classes);
        }
    }

    #[inline(always)]
    fn update_levels(&mut self, rank: u32, free_before: u32, free_now: u32) {
        self.cores = self.cores + u64::from(free_now) - u64::from(free_before);
        let (before, now) = (levels_of(free_before), levels_of(free_now));
        match (before, now) {
            (0, 1) => self.levels[0].insert(rank as usize),
            (1, 0) => self.levels[0].remove(rank as usize),
            _ => self.shift(rank as usize, before, now),
        }
    }

    /// Out of line, since setting up these loops would double the cost for nodes of one core.
    #[inline(never)]
    fn shift(&mut self, rank: usize, levels_before: usize, levels_now: usize) {
        (levels_before..levels_now).for_each(|level| self.levels[level].insert(rank));
        (levels_now..levels_before).for_each(|level| self.levels[level].remove(rank));
    }

    /// A node's place in the ranking. One that has none comes last.
    pub(super) fn rank(&self, node: NodeId) -> u32 {
        self.rank_of[node.index()]
    }

    pub(super) fn ranked(&self) -> &[NodeId] {
        &self.ranked
    }

    /// The trees, which are kept up to date from now on.
    pub(super) fn use_trees(&self) -> RefMut<'_, Trees> {
        self.unusual_from.set(0);
        self.trees.borrow_mut()
    }

    pub(super) fn has_trees(&self) -> bool {
        self.unusual_from.get() == 0
    }

    /// The free cores of all of them.
    #[inline]
    pub(super) fn cores(&self) -> u64 {
        self.cores
    }

    /// From rank `from` on, every node with `cores` free and some with over half as many.
    #[inline]
    pub(super) fn candidates(&self, cores: u32, mut from: usize) -> impl Iterator<Item = NodeId> {
        std::iter::from_fn(move || self.next_candidate(cores, &mut from))
    }

    /// The first of those, past which `from` is moved.
    #[inline(always)]
    pub(super) fn next_candidate(&self, cores: u32, from: &mut usize) -> Option<NodeId> {
        let rank = self.level(cores)?.next(*from)?;
        *from = rank + 1;
        Some(self.ranked[rank])
    }

    /// The last of the candidates.
    pub(super) fn slowest_candidate(&self, cores: u32) -> Option<NodeId> {
        Some(self.ranked[self.level(cores)?.last()?])
    }

    /// The first rank of a class, and the one past its last.
    pub(super) fn span(&self, class: usize) -> (usize, usize) {
        self.spans[class]
    }

    #[inline]
    fn level(&self, cores: u32) -> Option<&Bits> {
        self.levels.get(cores.checked_ilog2()? as usize)
    }
}

#[inline]
fn levels_of(free_cores: u32) -> usize {
    (u32::BITS - free_cores.leading_zeros()) as usize
}
