//! The files of a command: [`output`] writes them, and this tells the user what it did.

use std::path::{Path, PathBuf};

use makespan_report::Report;
use makespan_report::output::{self, Inputs, Written};
use makespan_report::words::sample;
use makespan_scenario::Scenario;

use super::signals::discard_drafts_on_signals;
use super::{Result, tell, warn};
use crate::Error;

/// The most files of earlier commands that are named.
const MOST_NAMED: usize = 12;

/// The folder named by `--out`.
pub(super) struct Folder {
    inner: output::Folder,
}

impl Folder {
    pub(super) fn create(path: &Path, inputs: Inputs) -> Result<Self> {
        discard_drafts_on_signals();
        let inner = output::Folder::create(path, inputs).map_err(Error::of_output)?;
        Ok(Self { inner })
    }

    /// Writes a file for later commands to read, and gives its path.
    pub(super) fn data(&self, name: &str, text: &str) -> Result<PathBuf> {
        Ok(self.inner.data(name, text).map_err(Error::of_output)?.path)
    }

    /// Writes a result's files in the place of the earlier results.
    pub(super) fn save(&self, result: &impl Report) -> Result<Written> {
        let written = result.save(&self.inner).map_err(Error::of_output)?;
        announce(self.inner.path(), &written);
        Ok(written)
    }

    /// Removes earlier results, lest they be taken for those of a study that has none yet.
    pub(super) fn clear(&self, scenario: &Scenario) -> Result {
        self.inner.inputs().add_scenario(scenario);
        tell_of_earlier(&self.inner.clear().map_err(Error::of_output)?);
        Ok(())
    }
}

/// Says what was written to `folder`.
pub(super) fn announce(folder: &Path, written: &Written) {
    written.warnings().iter().for_each(|warning| warn(warning));
    let page = written.path_of("report.html").and_then(Path::file_name);
    let (folder, page) = (folder.display(), page.unwrap_or_default().display());
    tell(&format!("Wrote the results to {folder}; start with {page}."));
    tell_of_earlier(written);
}

fn tell_of_earlier(Written { kept, moved_to, .. }: &Written) {
    if let Some(earlier) = moved_to {
        tell(&format!(
            "Moved the earlier results to {}, since nothing shows that they are unchanged.",
            earlier.display()
        ));
    }
    if !kept.is_empty() {
        let some = kept.iter().take(MOST_NAMED).map(|name| format!("{name:?}"));
        let names = sample(some, kept.len() as u64);
        tell(&format!("Kept from earlier commands, and no part of these results: {names}."));
    }
}
