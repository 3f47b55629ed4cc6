//! Internal to `makespan`: the vocabulary that the other crates share.
//!
//! A [`Setup`] describes one run, and a [`Timeline`] what became of one [`Task`] in it. These are
//! plain data, already checked. Every quantity is an `f64` in base units: seconds, bytes, flop,
//! bytes per second, flop per second or watts.

mod accounting;
mod bins;
mod carbon;
mod clock;
mod cloud;
mod constraints;
mod deadlines;
mod event;
mod ids;
mod metrics;
mod names;
mod network;
mod partition;
mod platform;
mod policy;
mod progression;
mod resources;
mod setup;
mod task;
mod timeline;
pub mod units;
mod workload;

pub use accounting::{Account, Accounting, Association, PreemptMode, Qos, TresWeights, UsageLimit};
pub use bins::Bins;
pub use carbon::Carbon;
pub use clock::Timestamp;
pub use cloud::{
    Cloud, CloudEvent, CloudTally, Consolidation, Detector, HostRole, Load, Rent, Samples, Scale,
    Selector, Sleep, VmPhase, VmRole,
};
pub use constraints::{Component, Constraints, ConstraintsId, JobRecord, Split, Throttle};
pub use deadlines::{Lateness, tardiness};
pub use event::{Event, Part, Transfer};
pub use ids::{Endpoint, HostId, NodeId, UserId, host_id, node_id, user_id};
pub use metrics::{HostKey, METRICS, Metric, Progress, Tally, Totals, Utilisation, Waits};
pub use names::{Directory, Naming, closest, did_you_mean};
pub use network::{Chance, CustomLink, Link, LinkSharing, NetworkSpec, Route, Topology, Wormhole};
pub use partition::{NO_LIMIT, Partition, Reservation, partition};
pub use platform::{
    Capacity, Failures, HostGroup, Outage, Platform, PowerCurve, Price, Reliability, Sharing,
    VmGroup,
};
pub use policy::{
    Order, Param, Parameter, ParameterKind, Placement, PlanStep, PolicyInfo, SchedulerSpec, Ties,
};
pub use progression::Progression;
pub use resources::{Resources, dominant_amount, shortage};
pub use setup::{DEFAULT_SEED, Setup, User};
pub use task::{Batch, Nature, Overrun, Task, Timing};
pub use timeline::{State, TaskRef, Timeline};
pub use workload::{Edge, InputNotes, Labels, Matmul, RandomTasks, Site, TaskList, Workload};
