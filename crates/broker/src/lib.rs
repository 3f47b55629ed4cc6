//! Internal to `makespan`: waiting tasks, allocations and the scheduler interface.
//!
//! The [`Broker`] holds what waits and what runs, and carries out what is proposed through a
//! [`Decision`], if it is allowed. It has no clock. Its caller tells it what happened, opens and
//! closes a decision, and then takes the new allocations and [`Messages`].
//!
//! The library exports the types that a policy sees, with all their public methods. What only the
//! engine needs of them is a free function.

mod admission;
mod allocations;
mod allotment;
mod broker;
mod cloud;
mod cluster;
mod decision;
mod demand;
mod dependencies;
mod graph;
mod jobs;
mod node_queue;
mod placement;
mod policy;
mod preemption;
mod refused;
mod reservations;
mod returns;
mod standing;
mod starts;
mod supply;

pub use allocations::{Allocation, Allocations, RunId, run_id};
pub use allotment::Allotment;
pub use broker::{Broker, Messages};
pub use cloud::Cloud;
pub use cluster::{NodeChoice, Routes};
pub use decision::{Decision, NodeView, Running, SharedDecision, Ticket};
pub use demand::{Demand, HostSet};
pub use graph::EdgeTransfer;
pub use jobs::{Job, JobId, JobKind, TaskId};
pub use makespan_host::{HostView, VmView};
pub use makespan_kernel::instant_end;
pub use makespan_model::{
    Account, Accounting, Association, Component, Constraints, NO_LIMIT, NodeId, Order, Parameter,
    Partition, PreemptMode, Qos, Reservation, Resources, Split, Throttle, Ties, TresWeights,
    UsageLimit, UserId, VmPhase,
};
pub use policy::{
    Cancellation, Needs, Params, Policy, Scheduler, Trait, bytes_per_task, cancellation_of,
    policy_info, scheduler_of, set_cancellation, task_ref,
};
pub use preemption::{Preempted, Preemption};
pub use refused::{Refused, is_breach};
pub use standing::StandingOrder;
pub use supply::Successor;
