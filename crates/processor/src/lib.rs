//! Internal to `makespan`: how cores turn work into time.
//!
//! An [`Execution`] is one task's computing. On cores of its own it runs by the clock of the
//! simulation. [`TimeSharing`] runs those that slow each other down, each by a clock of its node's,
//! which counts the service that one task there has had. A [`Processor`] describes a node's cores.

mod end_queue;
mod execution;
mod processor;
mod shared_cores;
mod time_sharing;

pub use execution::Execution;
pub use processor::Processor;
pub use time_sharing::{SharedTask, TimeSharing};
