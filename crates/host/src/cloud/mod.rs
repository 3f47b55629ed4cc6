//! VMs that come, go and move, and hosts that sleep.
//!
//! The [`Fleet`] decides what happens and when, and tells it as events. [`CloudAccounts`] adds
//! those up, and knows nothing else but the platform, so that a replay gets the same totals.

mod accounts;
mod autoscaler;
mod consolidation;
mod fleet;
mod inventory;

pub use accounts::{Census, CloudAccounts, CloudSummary, Stretch};
pub use fleet::Fleet;

/// Utilisations, watts and R² that differ by no more than this are equal. Exact ties are common.
const TOLERANCE: f64 = 1e-9;
