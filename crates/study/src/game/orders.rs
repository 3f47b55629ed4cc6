//! The orders in which users can stand in a scenario.
//!
//! An order gives the *role* in each place. Users of one role are interchangeable, so orders that
//! only swap them are one.

use makespan_kernel::Stream;

/// How many distinct orders ascending `roles` have, if that is at most `most`.
pub(super) fn count(roles: &[usize], most: usize) -> Option<usize> {
    let (mut orders, mut placed) = (1, 0);
    for alike in roles.chunk_by(|a, b| a == b) {
        for among_alike in 1..=alike.len() {
            placed += 1;
            orders = Some(orders * placed / among_alike).filter(|&orders| orders <= most)?;
        }
    }
    Some(orders)
}

/// Every distinct order of ascending `roles`, beginning with that one.
pub(super) fn all(roles: Vec<usize>) -> impl Iterator<Item = Vec<usize>> {
    std::iter::successors(Some(roles), |order| {
        let rise = order.windows(2).rposition(|pair| pair[0] < pair[1])?;
        let larger = order.iter().rposition(|&role| role > order[rise])?;
        let mut next = order.clone();
        next.swap(rise, larger);
        next[rise + 1..].reverse();
        Some(next)
    })
}

/// A random order and its reverse, so that of any two users each is once ahead of the other.
pub(super) fn drawn(roles: Vec<usize>, seed: u64) -> [Vec<usize>; 2] {
    let order = shuffled(roles, seed);
    let reversed = order.iter().rev().copied().collect();
    [order, reversed]
}

/// A random order.
pub(super) fn shuffled(mut roles: Vec<usize>, seed: u64) -> Vec<usize> {
    let mut stream = Stream::new(seed, "order of users");
    for last in (1..roles.len()).rev() {
        roles.swap(last, stream.below(last as u64 + 1) as usize);
    }
    roles
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn distinct_orders_number_as_the_multinomial_says() {
        for (roles, orders) in [(vec![7], 1), (vec![0, 1, 2, 3], 24), (vec![0, 0, 1, 2, 2], 30)] {
            assert_eq!((count(&roles, orders), count(&roles, orders - 1)), (Some(orders), None));
            assert_eq!(all(roles.clone()).count(), orders);
            assert_eq!(BTreeSet::from_iter(all(roles)).len(), orders);
        }
    }

    #[test]
    fn every_order_is_drawn_as_often() {
        let mut counts = BTreeMap::new();
        for seed in 0..2400 {
            let [order, _] = drawn(vec![0, 1, 2, 3], seed);
            *counts.entry(order).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 24);
        assert!(counts.values().all(|count| (65..135).contains(count)), "{counts:?}");
    }
}
