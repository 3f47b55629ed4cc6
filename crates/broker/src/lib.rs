//! Internal to `makespan`: waiting tasks, the scheduler interface and the policies.
//!
//! The [`Broker`] holds what waits and what runs, and carries out what a [`Scheduler`] proposes
//! through a [`Decision`], if it is allowed. It has no clock: its caller tells it what happened,
//! asks it to decide, and takes the new runs and transfers from its [`Outbox`].

mod broker;
mod cluster;
mod decision;
mod dependencies;
mod graph;
mod jobs;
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
pub use policy::{Params, Policy, Scheduler};
pub use refused::Refused;
pub use runs::{Part, Run, RunId, Running, Runs};
