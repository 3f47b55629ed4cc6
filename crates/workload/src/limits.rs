//! The sizes past which a file is refused.

use std::path::Path;

use crate::ReadError;
use crate::error::Result;

// These bounds keep every sum of times far from overflow.
pub(crate) const LONGEST_TIME: f64 = 1e15;
pub(crate) const LARGEST_SIZE: f64 = 1e24;
pub(crate) const LARGEST_AMOUNT: f64 = 1e30;

/// The sizes past which a file is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    /// The most tasks in one file: the key `tasks` under `[limits]`.
    pub tasks: u64,
    /// The most bytes in one line, except in a workflow: the key `line_length`.
    pub line_length: u64,
    /// The most bytes in one file, once decompressed: the key `file_size`.
    pub file_size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { tasks: 100_000_000, line_length: 1 << 20, file_size: 1 << 30 }
    }
}

impl Limits {
    #[inline]
    pub(crate) fn check_tasks(&self, count: usize, file: &Path) -> Result<()> {
        // Tasks are indexed by 32 bits.
        let most = self.tasks.min(u32::MAX.into());
        if count as u64 <= most {
            return Ok(());
        }
        Err(exceeded(file, "the file has", most, "tasks", "tasks"))
    }
}

#[cold]
pub(crate) fn exceeded(file: &Path, subject: &str, most: u64, unit: &str, key: &str) -> ReadError {
    ReadError::new(
        file,
        format!("{subject} more than the limit of {most} {unit}"),
        format!("if that is meant, raise `{key}` under [limits], or use --set limits.{key}=N"),
    )
    .past_limit()
}
