//! A lone user's measured times, which calibration and the paper's game start from.

use std::collections::BTreeMap;
use std::path::Path;

use makespan_model::units::Dimension;
use makespan_workload::{Column, ReadError, ReadOptions, Table};

use crate::Error;

/// Relative errors of shorter times would overflow.
const SHORTEST: f64 = 1e-15;
const VALID: &str = "a block size must be above 0, and its time at least 1e-15 s";

/// Each block size with its seconds, ascending.
pub type BlockTimes = Vec<(u64, f64)>;

/// Reads a table of block sizes and seconds. Repeated measurements of a size give their mean.
/// The second value warns of columns of numbers that were left out.
pub fn read_block_times(
    path: &Path,
    options: &ReadOptions,
) -> Result<(BlockTimes, Option<ReadError>), ReadError> {
    let columns = [
        Column::new("block").or(&["block_size", "n"]),
        Column::new("seconds").of(Dimension::Time).or(&["time"]),
    ];
    let mut table = Table::open(path, &columns, options)?;
    let mut times = Vec::new();
    while table.next_row()? {
        let (block, seconds) = (table.whole(0)?, table.number(1)?);
        if !is_valid(block, seconds) {
            return Err(table.error(VALID, "correct the row or remove it"));
        }
        times.push((block, seconds));
    }
    if times.is_empty() {
        return Err(ReadError::new(
            path,
            "there are no times",
            "add one row of block,seconds for each block size",
        ));
    }
    Ok((means(&times), table.numbers_left_out()))
}

/// The same from pairs of a block size and its seconds, in any order.
pub fn mean_block_times(times: &[(u64, f64)]) -> Result<BlockTimes, Error> {
    if times.is_empty() {
        return Err(Error::Invalid("there are no times".to_owned()));
    }
    match times.iter().find(|&&(block, seconds)| !is_valid(block, seconds)) {
        Some((block, seconds)) => {
            Err(Error::Invalid(format!("blocks of {block} cannot take {seconds} s: {VALID}")))
        }
        None => Ok(means(times)),
    }
}

fn is_valid(block: u64, seconds: f64) -> bool {
    block > 0 && seconds.is_finite() && seconds >= SHORTEST
}

fn means(times: &[(u64, f64)]) -> BlockTimes {
    let mut sums: BTreeMap<u64, (f64, f64)> = BTreeMap::new();
    for &(block, seconds) in times {
        let (sum, count) = sums.entry(block).or_default();
        (*sum, *count) = (*sum + seconds, *count + 1.0);
    }
    sums.into_iter().map(|(block, (sum, count))| (block, sum / count)).collect()
}
