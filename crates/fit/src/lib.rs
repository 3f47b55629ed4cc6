//! Internal to `makespan`: laws fitted to measured message times.
//!
//! [`read_times`] reads a file of measurements. [`fit`] fits six laws to each size of message, as
//! Grove and Coddington did, and recommends a distribution that holds. [`model_text`] and
//! [`read_model`] carry the result to a scenario. All times are in seconds.

mod advice;
mod fits;
mod likelihood;
mod model_file;
mod plots;
mod ranking;
mod read;
mod sample;
mod warning;

pub use advice::{Candidate, ModelKind};
pub use fits::{Body, FitError, Fits, SizeFit, fit};
pub use model_file::{model_text, parse_model, read_model};
pub use plots::{Histogram, Plots};
pub use ranking::{LawFit, Ranking};
pub use read::{Benchmark, IMPLAUSIBLE_SECONDS, MeanTimes, Measurements, Series, read_times};
pub use sample::{Observed, Unfit};
pub use warning::Warning;
