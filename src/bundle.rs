//! A scenario as a plain value, to send to another process.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use makespan_scenario::{BundledFile, Rules};

use crate::{Error, Scenario, Simulator};

/// A scenario's text and changes, with the contents of the data files that it has read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    /// What messages call the text.
    pub label: String,
    /// The scenario as written.
    pub text: String,
    /// The changes of each call that made any.
    pub changes: Vec<Vec<String>>,
    /// Each file's name as written, the call that named it (0 for the text), its path and contents.
    pub files: Vec<(String, usize, PathBuf, Vec<u8>)>,
}

impl Scenario {
    /// All that it takes to read it again without its files.
    ///
    /// # Errors
    /// If one of them has changed since it was read.
    pub fn bundle(&self) -> Result<Bundle, Error> {
        let bundle = self.inner.bundle().map_err(Error::of_scenario)?;
        let plain = |file: BundledFile| (file.name, file.round, file.path, file.bytes.to_vec());
        Ok(Bundle {
            label: bundle.label,
            text: bundle.text,
            changes: bundle.overrides,
            files: bundle.files.into_iter().map(plain).collect(),
        })
    }
}

impl Simulator {
    /// The scenario that gave `bundle`. The paths of later changes start from `folder`.
    pub fn unbundle(&self, bundle: Bundle, folder: impl AsRef<Path>) -> Result<Scenario, Error> {
        let file =
            |(name, round, path, bytes)| BundledFile { name, round, path, bytes: Arc::from(bytes) };
        let bundle = makespan_scenario::Bundle {
            label: bundle.label,
            text: bundle.text,
            overrides: bundle.changes,
            files: bundle.files.into_iter().map(file).collect(),
            rules: Rules::Current,
        };
        let (folder, policies) = (folder.as_ref(), &self.infos());
        self.wrap(makespan_scenario::Scenario::from_bundle(&bundle, folder, &[], policies))
    }
}
