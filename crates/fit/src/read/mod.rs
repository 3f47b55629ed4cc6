//! Files of measured message times.

mod benchmark;
mod table;

use std::path::Path;

use makespan_model::units::Unit;
use makespan_workload::{ReadError, ReadOptions, read_lines};

pub use self::benchmark::{Benchmark, MeanTimes};

/// A median message that takes longer was most likely not timed in seconds.
pub const IMPLAUSIBLE_SECONDS: f64 = 0.5;

/// What a file of measurements holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Measurements {
    /// The time of each message, by rising size.
    Messages(Vec<Series>),
    /// Only a mean for each size.
    Means(MeanTimes),
}

/// The times of the messages of one size.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// The size; 0 if the file gives none.
    pub bytes: u64,
    /// One-way times, in the order of measurement.
    pub seconds: Vec<f64>,
}

/// Reads a table of `bytes` and `seconds`, one bare column of times, or the output of
/// `osu_latency` or of IMB's PingPong; plain or gzipped.
///
/// Times are in seconds, unless the table names a unit, as in `time [us]` or `microseconds`.
/// A `unit` says instead what the numbers of a bare, `seconds` or `time` column are in. It is
/// refused if every time has another. Times without any unit are refused if, at every size, most
/// are over [`IMPLAUSIBLE_SECONDS`].
///
/// The measurements come with a warning if a column of numbers is left out.
pub fn read_times(
    path: &Path,
    unit: Option<Unit>,
    options: &ReadOptions,
) -> Result<(Measurements, Option<ReadError>), ReadError> {
    let text = read_lines(path, options)?;
    if let Some(means) = benchmark::read(&text, path)? {
        return Ok((Measurements::Means(means), None));
    }
    let (series, warning) = table::read(&text, path, unit)?;
    Ok((Measurements::Messages(series), warning))
}
