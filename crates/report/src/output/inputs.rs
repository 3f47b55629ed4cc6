//! The files that a command uses, which its results must not replace.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use makespan_scenario::Scenario;

use super::{folder_of, lock};

/// The files that a command has read, and those that it was told to write. Clones share one list.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    read: Arc<Mutex<Vec<PathBuf>>>,
    reserved: Arc<Mutex<Vec<PathBuf>>>,
}

impl Inputs {
    /// Adds a file that was read.
    pub fn add(&self, path: impl AsRef<Path>) {
        lock(&self.read).extend(path.as_ref().canonicalize());
    }

    /// Adds a scenario's file, and the data files that it and its variants have read.
    pub fn add_scenario(&self, scenario: &Scenario) {
        let named = scenario.named_files().unwrap_or_default();
        scenario.input_files().iter().chain(&named).for_each(|file| self.add(file));
        scenario.file().into_iter().for_each(|file| self.add(file));
    }

    /// Adds a file that will be written, and need not exist yet.
    pub(super) fn reserve(&self, path: &Path) {
        lock(&self.reserved).extend(resolved(path));
    }

    /// How the command uses the file at `path`, if it does.
    pub(super) fn use_of(&self, path: &Path) -> Option<&'static str> {
        if path.canonicalize().is_ok_and(|path| lock(&self.read).contains(&path)) {
            Some("is an input")
        } else if resolved(path).is_some_and(|path| lock(&self.reserved).contains(&path)) {
            Some("is already another output of this command")
        } else {
            None
        }
    }
}

fn resolved(path: &Path) -> Option<PathBuf> {
    Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?))
}
