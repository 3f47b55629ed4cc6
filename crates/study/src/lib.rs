//! Internal to `makespan`: studies made of many runs.
