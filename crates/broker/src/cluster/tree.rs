//! A binary tree over ranked nodes, in which each cell sums up the nodes below it.

use std::ops::Range;

pub(super) trait Summary: Copy + PartialEq {
    /// That of no nodes.
    const EMPTY: Self;

    fn join(self, other: Self) -> Self;
}

#[derive(Debug)]
pub(super) struct Tree<S> {
    /// The root is at 1, and the leaves are the second half.
    cells: Vec<S>,
}

impl<S: Summary> Tree<S> {
    pub(super) fn new(leaves: impl ExactSizeIterator<Item = S>) -> Self {
        let width = leaves.len().next_power_of_two();
        let mut cells = vec![S::EMPTY; width];
        cells.extend(leaves);
        cells.resize(2 * width, S::EMPTY);
        for place in (1..width).rev() {
            cells[place] = cells[2 * place].join(cells[2 * place + 1]);
        }
        Self { cells }
    }

    pub(super) fn set(&mut self, rank: usize, mut summary: S) {
        let mut place = self.cells.len() / 2 + rank;
        while place > 0 && self.cells[place] != summary {
            self.cells[place] = summary;
            summary = summary.join(self.cells[place ^ 1]);
            place /= 2;
        }
    }

    /// The first rank from `from` on that passes a test, which the cells above it must pass too.
    pub(super) fn first(&self, from: usize, passes: impl Fn(&S) -> bool) -> Option<usize> {
        let width = self.cells.len() / 2;
        if from >= width {
            return None;
        }
        let highest_from = |place: usize| place >> place.trailing_zeros();
        let mut place = highest_from(width + from);
        loop {
            if !passes(&self.cells[place]) {
                place = Some(highest_from(place + 1)).filter(|&next| next > 1)?;
            } else if place < width {
                place *= 2;
            } else {
                return Some(place - width);
            }
        }
    }

    /// The least key of a leaf, by branch and bound. A cell's key must not exceed any below it, and
    /// may be `None` only if they all are.
    pub(super) fn least<K: Ord + Copy>(
        &self,
        key: impl Fn(&S, Range<usize>) -> Option<K>,
    ) -> Option<K> {
        let width = self.cells.len() / 2;
        let key = |place: usize| {
            let height = width.ilog2() - place.ilog2();
            let first = (place << height) - width;
            Some((key(&self.cells[place], first..first + (1 << height))?, place))
        };
        let mut best = None;
        self.descend(key(1)?, &key, &mut best);
        best
    }

    fn descend<K: Ord + Copy>(
        &self,
        (bound, place): (K, usize),
        key: &impl Fn(usize) -> Option<(K, usize)>,
        best: &mut Option<K>,
    ) {
        if best.is_some_and(|best| best <= bound) {
            return;
        }
        if place >= self.cells.len() / 2 {
            return *best = Some(bound);
        }
        match (key(2 * place), key(2 * place + 1)) {
            (Some(left), Some(right)) => {
                let (better, worse) = if left.0 <= right.0 { (left, right) } else { (right, left) };
                self.descend(better, key, best);
                self.descend(worse, key, best);
            }
            (Some(only), None) | (None, Some(only)) => self.descend(only, key, best),
            (None, None) => {}
        }
    }
}
