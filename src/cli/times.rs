//! The option of the commands that read a file of times without a scenario.

use clap::Args;
use makespan_workload::{Encoding, ReadOptions};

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
