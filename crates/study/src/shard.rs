//! Splitting a plan among processes that never talk to each other. Each deals it in the same way.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::str::FromStr;

/// One of the parts of a study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Which, from 1.
    pub index: u32,
    /// Of how many.
    pub count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(index, count): (&str, &str)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard = text.split_once('/').and_then(read);
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write it as I/N with I from 1 to N, as in 2/8")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Which of `count` shards gets each trial: the longest first, each to the one with least work.
pub(crate) fn deal(work: &[u64], count: u32) -> Vec<u32> {
    let mut order: Vec<usize> = (0..work.len()).collect();
    order.sort_by_key(|&trial| Reverse(work[trial]));
    let empty = (1..=count).take(work.len()).map(|shard| Reverse((0, 0, shard)));
    let mut shards: BinaryHeap<Reverse<(u128, u64, u32)>> = empty.collect();
    let mut owners = vec![0; work.len()];
    for trial in order {
        let Some(mut least) = shards.peek_mut() else { break };
        let Reverse((load, _, shard)) = *least;
        owners[trial] = shard;
        // Were ties taken in turn, one of two shards would get all runs of the slower policy.
        let tie_breaker = BuildHasherDefault::<DefaultHasher>::new().hash_one(trial);
        *least = Reverse((load + u128::from(work[trial]), tie_breaker, shard));
    }
    owners
}

/// Such as `shards 1-3,7 of 8`.
pub(crate) fn named(shards: &BTreeSet<u32>, count: u32) -> String {
    format!("shard{} {} of {count}", if shards.len() == 1 { "" } else { "s" }, ranges(shards))
}

/// Such as `1-3,7`.
pub(crate) fn ranges(numbers: &BTreeSet<u32>) -> String {
    let numbers = Vec::from_iter(numbers.iter().copied());
    let range = |range: &[u32]| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_of_unequal_trials_get_equal_work() {
        let work = Vec::from_iter((1..=200).map(|size| size * size));
        let mut loads = [0; 7];
        for (work, owner) in work.iter().zip(deal(&work, 7)) {
            loads[owner as usize - 1] += work;
        }
        let even = 200 * 201 * 401 / 6 / 7;
        assert!(loads.iter().all(|load: &u64| load.abs_diff(even) < even / 1000), "{loads:?}");
    }

    #[test]
    fn alternating_trials_are_mixed() {
        let owners = deal(&[5; 400], 2);
        assert_eq!(owners.iter().filter(|&&owner| owner == 1).count(), 200);
        let even_trials = owners.iter().step_by(2).filter(|&&owner| owner == 1).count();
        assert!((70..130).contains(&even_trials), "{even_trials}");
    }
}
