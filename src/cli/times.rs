//! A lone user's measured times.

use std::path::Path;

use clap::Args;
use makespan_workload::{Encoding, ReadOptions};

use super::{Result, warn};
use crate::Error;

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
    let (times, warning) =
        makespan_study::read_block_times(path, &encoding.options()).map_err(Error::of_data)?;
    warning.inspect(|warning| warn(&warning.to_string()));
    Ok(times)
}
