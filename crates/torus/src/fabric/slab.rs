//! Storage whose places are used again.

use std::ops::{Index, IndexMut};

#[derive(Clone, Debug)]
pub(super) struct Slab<T> {
    items: Vec<T>,
    vacant: Vec<u32>,
}

impl<T> Slab<T> {
    pub(super) fn new() -> Self {
        Self { items: Vec::new(), vacant: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.items.len() - self.vacant.len()
    }

    pub(super) fn insert(&mut self, item: T) -> u32 {
        if let Some(place) = self.vacant.pop() {
            self[place] = item;
            return place;
        }
        self.items.push(item);
        self.items.len() as u32 - 1
    }

    pub(super) fn remove(&mut self, place: u32) {
        self.vacant.push(place);
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    fn index(&self, place: u32) -> &T {
        &self.items[place as usize]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    fn index_mut(&mut self, place: u32) -> &mut T {
        &mut self.items[place as usize]
    }
}
