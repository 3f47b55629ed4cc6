//! Internal to `makespan`: hosts and VMs.
//!
//! [`Machines`] are the hosts and VMs of a run: where each VM is, what tasks hold, and which hosts
//! are down. Like the network they have no clock, and tell their caller when they next change.
//! Tasks see a host and a VM alike, as a [`Node`].
//!
//! [`Energy`] and [`Billing`] keep their accounts. These are fed from events alone, so that a
//! replay gets the same totals without simulating.
//!
//! Where VMs come, go and move, a [`Fleet`] says when, and [`CloudAccounts`] add that up.

mod billing;
mod cloud;
mod draw;
mod energy;
mod failures;
mod host;
mod layout;
mod machines;
mod node;
mod power;
mod shares;

pub use billing::Billing;
pub use cloud::{Census, CloudAccounts, CloudSummary, Fleet, HostView, Stretch, VmView};
pub use draw::{Draw, Drawn};
pub use energy::Energy;
pub use host::{Host, Vm};
pub use layout::Layout;
pub use machines::Machines;
pub use node::Node;
pub use shares::Shares;
