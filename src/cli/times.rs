//! A lone user's measured times.

use std::collections::BTreeMap;
use std::path::Path;

use clap::Args;
use makespan_model::units::Dimension;
use makespan_workload::{Column, Encoding, ReadError, ReadOptions, Table};

use super::{Result, warn};
use crate::Error;

/// Relative errors of shorter times would overflow.
const SHORTEST: f64 = 1e-15;

/// The option of the commands that read a data file without a scenario.
#[derive(Debug, Args)]
pub(super) struct FileEncoding {
    /// The encoding of the file of times, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl FileEncoding {
    pub(super) fn options(&self) -> ReadOptions {
        ReadOptions { encoding: self.encoding.unwrap_or_default(), ..ReadOptions::default() }
    }
}

/// Each block size with its seconds, ascending. Repeated measurements of a size give their mean.
pub(super) fn read(path: &Path, encoding: &FileEncoding) -> Result<Vec<(u64, f64)>> {
    read_table(path, &encoding.options())
        .map_err(|error| Error::bad_input(error.without_scenario()))
}

fn read_table(
    path: &Path,
    options: &ReadOptions,
) -> std::result::Result<Vec<(u64, f64)>, ReadError> {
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
    if let Some(warning) = table.numbers_left_out() {
        warn(&warning.to_string());
    }
    Ok(sums.into_iter().map(|(block, (sum, count))| (block, sum / count)).collect())
}
