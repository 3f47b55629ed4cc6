//! Internal to `makespan`: the wormhole torus, flit by flit, and its latency model.
//!
//! One simulator has two drivers. [`latency_curve`] loads it with random traffic and sets the
//! analytical [`Model`] beside the results; a [`Network`] carries the messages that its caller
//! sends. Time is counted in cycles, and routers are numbered with the first dimension fastest.
//!
//! The terms are those of wormhole switching. A message is a *worm* of *flits*, led by its header
//! and ended by its tail. Each channel is divided into *lanes* (virtual channels), and a worm holds
//! one lane on each channel that it spans. A *credit* tells the sender that a buffer has room.

mod config;
mod curve;
mod error;
mod fabric;
mod load;
mod model;
mod network;
mod shape;
mod switching;
mod tree;

pub use config::{Config, Settings, Traffic};
pub use curve::{Curve, Point, Progress, latency_curve, model_curve};
pub use error::{ConfigError, NetworkError};
pub use fabric::Delivery;
pub use load::{Estimate, Latencies, Simulated, find_saturation, simulate};
pub use model::{Inapplicable, Model};
pub use network::Network;
pub use switching::{Ports, Routing, Switching};
pub use tree::broadcast_tree;
