//! A scenario with everything that it reads, as one plain value.

use std::path::PathBuf;
use std::sync::Arc;

use makespan_workload::Rules;

/// All that it takes to build a scenario again once its files are gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    /// What messages call the scenario: the name of its file, without folders.
    pub label: String,
    /// The scenario as written.
    pub text: String,
    /// The overrides, in rounds: one for each call that gave any. A later round that switches the
    /// policy tolerates the keys of earlier ones, so rounds must be kept apart.
    pub overrides: Vec<Vec<String>>,
    /// The data files.
    pub files: Vec<BundledFile>,
    /// The rules by which they were read.
    pub rules: Rules,
}

/// A data file of a [`Bundle`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BundledFile {
    /// Its path as written.
    pub name: String,
    /// Where that was written: 0 in the text, or else the round of overrides, from 1.
    pub round: usize,
    /// The absolute path that it was read from. It is shown, but never opened.
    pub path: PathBuf,
    /// Its contents, still compressed if they were.
    pub bytes: Arc<[u8]>,
}
