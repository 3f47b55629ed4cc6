//! Internal to `makespan`: probability laws, models of message times and confidence intervals.
//!
//! A *law* is a probability distribution, as in scenario files.
//!
//! Draws use only a named stream and `libm`, so they are the same on every platform.

mod family;
mod gamma;
mod interval;
mod law;
mod message;
mod tails;
mod time_law;

pub use family::Family;
pub use interval::{
    Difference, Interval, Sample, critical_value, mean_interval, paired_difference,
};
pub use law::{Law, LawError};
pub use message::{CappedLaw, Distribution, Empirical, Line, MessageModel, ModelError, Stalled};
pub use tails::LogTails;
pub use time_law::{LawKind, TimeLaw};
