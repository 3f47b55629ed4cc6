//! Containers addressed by small typed indices.

mod heap;
mod slab;

pub(crate) use heap::{Heap, Positions, Queue};
pub(crate) use slab::Slab;

/// A typed index.
pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! id {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(std::num::NonZeroU32);

        impl $crate::collections::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                // One more than the index, so that an `Option` of it takes no more room.
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}
pub(crate) use id;

/// The entry for `id` of a table that grows on demand, so that what is unused takes no room.
#[inline]
pub(crate) fn entry<T: Clone + Default>(table: &mut Vec<T>, id: impl Id) -> &mut T {
    if id.index() >= table.len() {
        table.resize(id.index() + 1, T::default());
    }
    &mut table[id.index()]
}

/// Pushes without the room for four that a `Vec` starts with: there may be millions of tiny lists.
#[inline]
pub(crate) fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len().max(1));
    }
    list.push(item);
}
