//! The VMs of a cloud.

pub use makespan_trace::{VmPhase, VmState};
