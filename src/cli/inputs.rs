//! The files that a command has read, which its results must not replace.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Result;
use crate::Error;

/// Clones share one list.
#[derive(Clone, Default)]
pub(super) struct Inputs(Arc<Mutex<Vec<PathBuf>>>);

impl Inputs {
    pub(super) fn add(&self, path: impl AsRef<Path>) {
        self.paths().extend(path.as_ref().canonicalize());
    }

    /// For a file that the user named.
    pub(super) fn refuse<'a>(&self, path: &'a Path) -> Result<&'a Path> {
        if self.has(path) {
            let problem = format!("{} is an input, and would be overwritten", path.display());
            return Err(Error::bad_input(format!("{problem}: choose another name")));
        }
        Ok(path)
    }

    /// For a file that we name: `tasks.csv` becomes `tasks.out.csv`.
    pub(super) fn avoid(&self, wanted: &Path) -> PathBuf {
        let (mut path, extension) = (wanted.to_owned(), wanted.extension().unwrap_or_default());
        while self.has(&path) {
            path = path.with_extension("out").with_added_extension(extension);
        }
        path
    }

    fn has(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.paths().contains(&path))
    }

    fn paths(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
