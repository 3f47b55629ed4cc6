//! Binary min-heaps whose items can be removed or given a new key.
//!
//! Many small heaps share one table of positions, which a general priority queue cannot do.

use super::{Id, entry, push_compactly};

/// Where each item is, in whichever heap holds it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Positions(Vec<u32>);

impl Positions {
    fn get(&self, item: impl Id) -> Option<usize> {
        (*self.0.get(item.index())? as usize).checked_sub(1)
    }

    fn set(&mut self, item: impl Id, position: usize) {
        *entry(&mut self.0, item) = position as u32 + 1;
    }

    fn clear(&mut self, item: impl Id) {
        self.0[item.index()] = 0;
    }
}

/// A heap. Of those that share their [`Positions`], at most one may hold a given item.
#[derive(Clone, Debug)]
pub(crate) struct Heap<I>(Vec<(f64, I)>);

impl<I> Default for Heap<I> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<I: Id> Heap<I> {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn peek(&self) -> Option<(f64, I)> {
        self.0.first().copied()
    }

    /// In no particular order.
    pub(crate) fn items(&self) -> impl Iterator<Item = I> {
        self.0.iter().map(|&(_, item)| item)
    }

    /// Inserts an item, or changes its key.
    pub(crate) fn set(&mut self, item: I, key: f64, positions: &mut Positions) {
        let hole = match positions.get(item) {
            Some(position) => self.sink(position, key, positions),
            None => {
                push_compactly(&mut self.0, (key, item));
                self.0.len() - 1
            }
        };
        self.fill(hole, (key, item), positions);
    }

    /// Removes an item if it is there, and returns its key.
    pub(crate) fn remove(&mut self, item: I, positions: &mut Positions) -> Option<f64> {
        let position = positions.get(item)?;
        let (key, _) = self.0[position];
        let last = self.0.pop()?;
        positions.clear(item);
        if position < self.0.len() {
            let hole = self.sink(position, last.0, positions);
            self.fill(hole, last, positions);
        }
        Some(key)
    }

    /// Moves a hole down until no child is less than `key`.
    fn sink(&mut self, mut hole: usize, key: f64, positions: &mut Positions) -> usize {
        loop {
            let mut child = 2 * hole + 1;
            if let Some([left, right]) = self.0.get(child..child + 2) {
                child += usize::from(right.0 < left.0);
            }
            match self.0.get(child) {
                Some(&least) if least.0 < key => self.put(hole, least, positions),
                _ => return hole,
            }
            hole = child;
        }
    }

    /// Moves a hole up as far as `new` belongs, and puts it there.
    fn fill(&mut self, mut hole: usize, new: (f64, I), positions: &mut Positions) {
        while hole > 0 && new.0 < self.0[(hole - 1) / 2].0 {
            let parent = (hole - 1) / 2;
            self.put(hole, self.0[parent], positions);
            hole = parent;
        }
        self.put(hole, new, positions);
    }

    fn put(&mut self, position: usize, keyed: (f64, I), positions: &mut Positions) {
        self.0[position] = keyed;
        positions.set(keyed.1, position);
    }
}

/// A heap with positions of its own.
#[derive(Clone, Debug)]
pub(crate) struct IndexedHeap<I> {
    heap: Heap<I>,
    positions: Positions,
}

impl<I> Default for IndexedHeap<I> {
    fn default() -> Self {
        Self { heap: Heap::default(), positions: Positions::default() }
    }
}

impl<I: Id> IndexedHeap<I> {
    pub(crate) fn peek(&self) -> Option<(f64, I)> {
        self.heap.peek()
    }

    pub(crate) fn key(&self, item: I) -> Option<f64> {
        Some(self.heap.0[self.positions.get(item)?].0)
    }

    pub(crate) fn set(&mut self, item: I, key: f64) {
        self.heap.set(item, key, &mut self.positions);
    }

    pub(crate) fn remove(&mut self, item: I) -> Option<f64> {
        self.heap.remove(item, &mut self.positions)
    }

    /// Removes the least item, unless its key is above `limit`.
    pub(crate) fn pop_up_to(&mut self, limit: f64) -> Option<(f64, I)> {
        let least = self.peek().filter(|&(key, _)| key <= limit)?;
        self.remove(least.1);
        Some(least)
    }
}
