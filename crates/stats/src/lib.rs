//! Internal to `makespan`: probability laws and confidence intervals.
