//! Internal to `makespan`: streams of tasks, and readers of task files.

mod generator;

pub use generator::{Generator, is_random};
