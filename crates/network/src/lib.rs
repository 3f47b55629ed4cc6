//! Internal to `makespan`: links, topologies, routes and flows.
//!
//! A [`Network`] carries flows between endpoints. A flow waits out its route's latency using no
//! bandwidth, then moves at its exact max-min fair rate until its last byte has arrived. The network
//! has no event queue: it tells its caller when it next needs to be advanced.
//!
//! The `topology` module finds routes, and the `flows` module shares the links among them.

mod flows;
mod link;
mod network;
mod topology;

pub use flows::FlowId;
pub use link::{LinkId, LinkLoad};
pub use network::Network;
