//! Internal to `makespan`: streams of tasks, and readers of task files.
