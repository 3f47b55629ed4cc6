//! Internal to `makespan`: hosts and VMs, with their memory, power and failures.

mod failures;
mod node;
mod placement;
mod power;

pub use failures::{FailureEvent, FailureProcess};
pub use node::Node;
pub use placement::{Layout, place};
pub use power::Meter;
