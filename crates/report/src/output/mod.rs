//! Writing results to disk without losing any other file.
//!
//! Each file is written as a draft, and takes its name only once it is whole. A manifest in its
//! folder then lists its length and checksum. Only a file that still matches the manifest is ever
//! replaced or removed, and only if the command has not read it.

mod draft;
mod error;
mod folder;
mod inputs;
mod manifest;
mod named;
mod place;
mod release_one;
mod sheet;
mod table;

pub use draft::discard_drafts;
pub use error::WriteError;
pub use folder::{Folder, Written, write_json};
pub use inputs::Inputs;
pub use manifest::Role;
pub use named::{NamedFile, write_new};
pub use place::Placed;
pub use sheet::{Sheet, cell, finite};
pub use table::{Cells, Column, Table};

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

type Result<T = ()> = std::result::Result<T, WriteError>;

/// The folder that holds the file at `path`.
fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."))
}

/// What these locks guard is whole at every step, so a panic elsewhere spoils nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
