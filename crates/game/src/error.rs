//! Why a game, or a question about one, is refused.

use crate::cost::LARGEST;
use crate::shape::{MAX_PLAYERS, MOST_TABULATED, Profile};
use crate::theory::MAX_SIZES;

/// Input that does not describe a game, or does not fit the game at hand.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// There are no players, or too many.
    #[error("a game has 1 to {MAX_PLAYERS} players, not {0}")]
    Players(usize),
    /// There are too many players for a table or a search.
    #[error("a game of {0} players can only be sampled: a search takes at most {MOST_TABULATED}")]
    Crowd(usize),
    /// The class with this index lacks players or strategies.
    #[error("class {0} needs at least one player and one strategy")]
    EmptyClass(usize),
    /// A list has the wrong length.
    #[error("expected {expected} {what}, found {found}")]
    Count {
        /// What the list holds.
        what: &'static str,
        /// The length that the game calls for.
        expected: u128,
        /// The length given.
        found: usize,
    },
    /// A cost is not a number, is `-∞`, or is so large that sums of costs could overflow.
    #[error("a cost must be +infinity or within ±{LARGEST:e}, not {0:e}")]
    Cost(f64),
    /// A lone time is negative.
    #[error("a time cannot be negative, but one is {0}")]
    NegativeTime(f64),
    /// There are so many lone times that their table would not fit in memory.
    #[error("a theoretical game has at most {MAX_SIZES} sizes, not {0}")]
    Sizes(usize),
    /// The mix of the player with this index is not a probability distribution.
    #[error("the probabilities of player {0} must be at least 0 and sum to 1")]
    Mix(usize),
    /// A profile does not give each player one of their strategies.
    #[error("{0:?} is not a profile of this game")]
    Profile(Profile),
}

pub(crate) fn check_count(what: &'static str, expected: u128, found: usize) -> Result<(), Error> {
    if expected == found as u128 { Ok(()) } else { Err(Error::Count { what, expected, found }) }
}
