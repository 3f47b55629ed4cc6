//! The tasks of a time-shared node, by when they end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A heap of up to this many ends takes only a few cache lines.
const SMALL_HEAP: usize = 32;

/// The service at which a task ends, its token and its cores.
/// They are packed into one number, which compares without a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct End(u128);

impl End {
    pub(crate) fn new(service: f64, token: u32, cores: u32) -> Self {
        // The bits of non-negative doubles sort as their values do.
        let bits = u128::from(service.to_bits());
        Self(bits << 64 | u128::from(token) << 32 | u128::from(cores))
    }

    pub(crate) fn service(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    pub(crate) fn token(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub(crate) fn cores(self) -> u64 {
        (self.0 as u32).into()
    }
}

/// A priority queue that keeps most of its ends in a sorted list. With many nodes each is out of
/// the cache when its turn comes, and the end of a list is one miss where a deep heap is several.
#[derive(Debug, Default)]
pub(crate) struct EndQueue {
    /// From the latest end to the earliest, so that the next is quick to remove.
    sorted: Vec<Reverse<End>>,
    recent: BinaryHeap<Reverse<End>>,
    /// Those that have come since one last left, with the first of them. Many often come together.
    unsorted: Vec<Reverse<End>>,
    first_unsorted: Option<Reverse<End>>,
    /// The ends among those that have been removed. Each leaves once it comes first.
    removed: BinaryHeap<Reverse<End>>,
}

impl EndQueue {
    pub(crate) fn first(&self) -> Option<End> {
        self.sorted
            .last()
            .max(self.recent.peek())
            .max(self.first_unsorted.as_ref())
            .map(|first| first.0)
    }

    pub(crate) fn insert(&mut self, end: End) {
        self.unsorted.push(Reverse(end));
        self.first_unsorted = self.first_unsorted.max(Some(Reverse(end)));
    }

    /// Removes an end that is here.
    pub(crate) fn remove(&mut self, end: End) {
        if self.first() != Some(end) {
            return self.removed.push(Reverse(end));
        }
        self.drop_first();
        while self.removed.peek().is_some_and(|removed| Some(removed.0) == self.first()) {
            self.removed.pop();
            self.drop_first();
        }
    }

    fn drop_first(&mut self) {
        // The list at least doubles, so sorting costs a logarithm for each end.
        if self.recent.len() + self.unsorted.len() > SMALL_HEAP.max(self.sorted.len()) {
            let mut all = std::mem::take(&mut self.unsorted);
            all.extend(self.recent.drain().chain(self.sorted.drain(..)));
            all.sort_unstable();
            self.sorted = all;
        }
        if self.first_unsorted.take().is_some() {
            self.recent.extend(self.unsorted.drain(..));
        }
        if self.recent.peek() > self.sorted.last() {
            self.recent.pop();
        } else {
            self.sorted.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use makespan_kernel::Stream;

    use super::*;

    #[test]
    fn the_first_is_that_of_a_plain_list() {
        let mut stream = Stream::new(1, "ends");
        let (mut fast, mut plain) = (EndQueue::default(), Vec::new());
        for _ in 0..200 {
            for _ in 0..stream.below(150) {
                // So few values that an end often comes again after it was removed.
                let end = End::new(stream.below(60) as f64, stream.below(8) as u32, 1);
                if let Err(place) = plain.binary_search(&end) {
                    plain.insert(place, end);
                    fast.insert(end);
                }
            }
            for _ in 0..stream.below(150).min(plain.len() as u64) {
                let place = stream.below(2) * stream.below(plain.len() as u64);
                fast.remove(plain.remove(place as usize));
                assert_eq!(fast.first(), plain.first().copied());
            }
        }
    }
}
