//! Internal to `makespan`: plots.
