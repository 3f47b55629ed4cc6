//! Internal to `makespan`: waiting tasks, the scheduler interface and the policies.
//!
//! The [`Broker`] holds what waits and what runs, and carries out what a [`Scheduler`] proposes
//! through a [`Decision`], if it is allowed. It has no clock: its caller tells it what happened,
//! asks it to decide, and takes the new runs and transfers from its [`Outbox`].
//!
//! The library exports the types that a policy sees, with all their public methods. What only the
//! other crates need of them is a free function.

mod broker;
mod cluster;
mod decision;
mod dependencies;
mod graph;
mod jobs;
mod lineup;
mod policies;
mod policy;
mod queues;
mod refused;
mod runs;

pub use broker::{Broker, Outbox};
pub use cluster::{Cluster, Reach};
pub use decision::{Decision, NodeView};
pub use graph::Transfer;
pub use jobs::{Job, JobId};
pub use policies::built_in;
pub use policy::{Params, Policy, Scheduler, policy_info, scheduler_of};
pub use refused::{Refused, is_breach};
pub use runs::{Part, Run, RunId, Running, Runs, run_id};
