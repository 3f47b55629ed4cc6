//! Internal to `makespan`: waiting tasks, allocations and the scheduler interface.
//!
//! The [`Broker`] holds what waits and what runs, and carries out what is proposed through a
//! [`Decision`], if it is allowed. It has no clock. Its caller tells it what happened, opens and
//! closes a decision, and then takes the new allocations and [`Messages`].
//!
//! The library exports the types that a policy sees, with all their public methods. What only the
//! engine needs of them is a free function.

mod allocations;
mod broker;
mod cluster;
mod decision;
mod dependencies;
mod graph;
mod jobs;
mod node_queue;
mod policy;
mod refused;
mod returns;
mod standing;
mod starts;

pub use allocations::{Allocation, Allocations, RunId, run_id};
pub use broker::{Broker, Messages};
pub use cluster::{NodeChoice, Routes};
pub use decision::{Decision, NodeView, Running};
pub use graph::EdgeTransfer;
pub use jobs::{Job, JobId, JobKind, TaskId};
pub use makespan_kernel::instant_end;
pub use makespan_model::{NodeId, Order, Parameter, Resources, Ties, UserId};
pub use policy::{Needs, Params, Policy, Scheduler, Trait, policy_info, scheduler_of};
pub use refused::{Refused, is_breach};
pub use standing::StandingOrder;
