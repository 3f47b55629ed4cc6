//! A lone user's measured times, which calibration and the paper's game start from.

use std::collections::BTreeMap;
use std::path::Path;

use makespan_model::units::Dimension;
use makespan_workload::{Column, ReadError, ReadOptions, Table};

/// Relative errors of shorter times would overflow.
const SHORTEST: f64 = 1e-15;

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
    let mut sums: BTreeMap<u64, (f64, f64)> = BTreeMap::new();
    while table.next_row()? {
        let (block, seconds) = (table.whole(0)?, table.number(1)?);
        if block == 0 || seconds < SHORTEST {
            return Err(table.error(
                "a block size must be above 0, and its time at least 1e-15 s",
                "correct the row or remove it",
            ));
        }
        let (sum, count) = sums.entry(block).or_default();
        (*sum, *count) = (*sum + seconds, *count + 1.0);
    }
    if sums.is_empty() {
        return Err(ReadError::new(
            path,
            "there are no times",
            "add one row of block,seconds for each block size",
        ));
    }
    let means = sums.into_iter().map(|(block, (sum, count))| (block, sum / count));
    Ok((means.collect(), table.numbers_left_out()))
}
