//! Internal to `makespan`: probability laws and confidence intervals.
//!
//! Draws use only a named stream and `libm`, so they are the same on every platform.

mod family;
mod interval;
mod law;

pub use family::Family;
pub use interval::{Difference, Interval, mean_interval, paired_difference};
pub use law::{Law, LawError};
