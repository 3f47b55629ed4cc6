//! Internal to `makespan`: probability laws and confidence intervals.

mod law;

pub use law::{Family, Law};
