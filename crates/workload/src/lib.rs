//! Internal to `makespan`: streams of tasks, and readers of task files.

mod cycle;
mod error;
mod generator;
mod limits;
mod readers;

pub use cycle::{Cycle, check_acyclic};
pub use error::ReadError;
pub use generator::{Generator, is_random};
pub use limits::Limits;
pub use readers::{
    Column, Log, Replay, Table, TaskFile, read_etc, read_flows, read_tasks, read_workflow,
};
