//! VMs that come, go and move, and hosts that sleep.
//!
//! The [`Fleet`] decides what happens and when, and tells it as events. [`CloudAccounts`] adds
//! those up, and knows nothing else but the platform, so that a replay gets the same totals.

mod accounts;
mod autoscaler;
mod consolidation;
mod demands;
mod fleet;
mod inventory;
mod monitor;

pub use accounts::{Census, CloudAccounts, CloudSummary, Stretch};
pub use fleet::{Fleet, HostView, VmView};

/// Utilisations, watts and R² that differ by no more than this are equal. Exact ties are common.
const TOLERANCE: f64 = 1e-9;
/// The most samples of a VM's history.
const WINDOW: usize = 30;
