//! A list that grows at the back and is forgotten from the front, so that no slot is used twice.

use std::collections::VecDeque;

#[derive(Debug)]
pub(super) struct Ring<T> {
    forgotten: u64,
    items: VecDeque<T>,
}

impl<T> Ring<T> {
    pub(super) fn with_capacity(items: usize) -> Self {
        Self { forgotten: 0, items: VecDeque::with_capacity(items) }
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    /// Adds an item, and gives its slot: the number of items before it, modulo 2³².
    #[inline]
    pub(super) fn push(&mut self, item: T) -> u32 {
        self.items.push_back(item);
        (self.forgotten + self.items.len() as u64 - 1) as u32
    }

    /// The item in a slot, with the number of items before it.
    #[inline]
    pub(super) fn get(&self, slot: u32) -> Option<(u64, &T)> {
        let offset = slot.wrapping_sub(self.forgotten as u32);
        Some((self.forgotten + u64::from(offset), self.items.get(offset as usize)?))
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.items.get_mut(slot.wrapping_sub(self.forgotten as u32) as usize)
    }

    #[inline]
    pub(super) fn forget_while(&mut self, spent: impl Fn(&T) -> bool) {
        while self.items.front().is_some_and(&spent) {
            self.items.pop_front();
            self.forgotten += 1;
        }
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = u32> + use<T> {
        (self.forgotten..self.forgotten + self.items.len() as u64).map(|number| number as u32)
    }
}
