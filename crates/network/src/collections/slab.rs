//! A table whose slots are reused.

use std::ops::{Index, IndexMut};

use super::Id;

#[derive(Clone, Debug)]
pub(crate) struct Slab<I, T> {
    slots: Vec<T>,
    vacant: Vec<I>,
}

impl<I, T> Default for Slab<I, T> {
    fn default() -> Self {
        Self { slots: Vec::new(), vacant: Vec::new() }
    }
}

impl<I: Id, T> Slab<I, T> {
    /// The id that the next insertion will return.
    pub(crate) fn next_id(&self) -> I {
        let fresh = I::new(self.slots.len());
        self.vacant.last().copied().unwrap_or(fresh)
    }

    pub(crate) fn insert(&mut self, value: T) -> I {
        let id = self.next_id();
        match self.vacant.pop() {
            Some(_) => self[id] = value,
            None => self.slots.push(value),
        }
        id
    }

    /// Takes a slot as its last owner left it, so that its allocations serve again.
    pub(crate) fn recycle(&mut self) -> I
    where
        T: Default,
    {
        (self.vacant.pop()).unwrap_or_else(|| self.insert(T::default()))
    }

    /// Offers a slot for reuse. Until then it can still be read.
    pub(crate) fn vacate(&mut self, id: I) {
        self.vacant.push(id);
    }
}

impl<I: Id, T> Index<I> for Slab<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.slots[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Slab<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.slots[id.index()]
    }
}
