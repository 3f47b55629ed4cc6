//! Internal to `makespan`: the vocabulary that the other crates share.
