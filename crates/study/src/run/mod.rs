//! One run, and its result.

mod figures;
mod result;

pub use figures::Figures;
pub use result::{
    Bottleneck, HostGroupResult, InputSummary, LowerBounds, RunResult, UserResult, VmPlacement,
};
