//! Internal to `makespan`: studies of many runs.
//!
//! A [`Lab`] runs them on all cores, with results that do not depend on how many there are. On it
//! stand games, comparisons, sweeps and calibrations. Replication `r` of anything uses the seed
//! plus `r`, so all alternatives meet the same random draws.

mod bounds;
mod calibrate;
mod caveat;
mod compare;
mod error;
mod game;
mod lab;
mod saved;
mod shard;
mod sweep;
pub mod words;

pub use bounds::{Bounds, bounds_of};
pub use calibrate::{ASSUMED_ERROR, BlockTime, Calibration, FEWEST_TO_HOLD_OUT, Fitted, Parameter};
pub use caveat::{Caveat, CaveatKind};
pub use compare::{
    Comparison, Contrast, Estimate, Metric, Standing, WAIT_QUANTILES, compare, compare_equilibria,
};
pub use error::Error;
pub use game::{Analysis, Cell, Choice, Game, GameOptions, Lone, Theoretical, TimeSource};
pub use lab::{Lab, Progress};
pub use saved::{Header, Saved};
pub use shard::{Plan, Shard};
pub use sweep::{Setting, Sweep, Variation};
