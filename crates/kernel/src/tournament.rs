//! A tournament tree: the least of a fixed number of scores that keep changing.

/// The entry of a slot without a score.
const EMPTY: u128 = u128::MAX;

/// Slots with a score each, or none. Setting one takes logarithmic time at most.
#[derive(Debug)]
pub struct Tournament {
    /// A binary tree of the least entry, with the root at 1. An entry is a score and then a slot,
    /// in one number, which compares without a branch.
    matches: Vec<u128>,
}

impl Tournament {
    /// So many slots, none with a score.
    pub fn new(slots: usize) -> Self {
        Self { matches: vec![EMPTY; 2 * slots.next_power_of_two()] }
    }

    /// The least score, and the first slot that has it.
    #[inline]
    pub fn winner(&self) -> Option<(u64, usize)> {
        let best = self.matches[1];
        // Testing all 128 bits would be one wide load, which has to wait for the two stores.
        let (score, slot) = ((best >> 64) as u64, best as u64);
        (slot != u64::MAX).then_some((score, slot as usize))
    }

    /// Sets the score of a slot, and says whether that changes the winner.
    #[inline]
    pub fn set(&mut self, slot: usize, score: Option<u64>) -> bool {
        let mut best = score.map_or(EMPTY, |score| u128::from(score) << 64 | slot as u128);
        let matches = &mut self.matches[..];
        let mut place = matches.len() / 2 + slot;
        while place > 0 && matches[place] != best {
            matches[place] = best;
            best = best.min(matches[place ^ 1]);
            place /= 2;
        }
        place == 0
    }
}
