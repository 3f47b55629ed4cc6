//! Internal to `makespan`: one simulation run.
