//! Containers addressed by small typed indices.

mod heap;

pub(crate) use heap::{Heap, IndexedHeap, Positions};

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

/// Lets the slab of one kind of item be indexed by that kind's id.
macro_rules! slab_index {
    ($id:ty => $item:ty) => {
        impl std::ops::Index<$id> for slab::Slab<$item> {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self[$crate::collections::Id::index(id)]
            }
        }

        impl std::ops::IndexMut<$id> for slab::Slab<$item> {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self[$crate::collections::Id::index(id)]
            }
        }
    };
}
pub(crate) use slab_index;

/// The entry for `id` of a table that grows on demand, so that what is unused takes no room.
#[inline]
pub(crate) fn entry<T: Clone + Default>(table: &mut Vec<T>, id: impl Id) -> &mut T {
    if id.index() >= table.len() {
        table.resize(id.index() + 1, T::default());
    }
    &mut table[id.index()]
}

/// Pushes, growing from a capacity of one and not four: there may be millions of tiny lists.
#[inline]
pub(crate) fn push_compactly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len().max(1));
    }
    list.push(item);
}
