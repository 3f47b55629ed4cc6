//! Internal to `makespan`: links, topologies, routes and flows.
//!
//! A [`Network`] carries flows between endpoints. A flow waits out its route's latency using no
//! bandwidth, then moves at its exact max-min fair rate until its last byte has arrived. The
//! network has no event queue: it tells its caller when it next needs to be advanced.
//!
//! The `topology` module finds routes, `flows` follows each flow from start to finish, and
//! `sharing` divides the links among those that move. [`Traffic`] counts bytes along the same
//! routes.

mod collections;
mod flows;
mod link;
mod network;
mod sharing;
mod topology;
mod traffic;

pub use link::LinkId;
pub use network::Network;
pub use sharing::{FlowId, Method, Shortcuts};
pub use traffic::{LinkLoad, Traffic};
