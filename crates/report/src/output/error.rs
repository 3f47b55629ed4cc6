//! Why a file was not written.

use std::io;
use std::path::{Path, PathBuf};

/// Why a file was not written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The folder cannot be made, or takes no files.
    #[error("cannot write to the folder {}: {why}", path.display())]
    Folder {
        /// The folder.
        path: PathBuf,
        /// What the system said.
        why: io::ErrorKind,
    },
    /// Something that must not be lost has the name.
    #[error("{} {why}, so it is not replaced: move it, or choose another name", path.display())]
    Occupied {
        /// The name.
        path: PathBuf,
        /// Such as "is an input".
        why: &'static str,
    },
    /// Something else has the name of the manifest.
    #[error(
        "{} should list the files that makespan wrote there, but is not a list that this version \
         can use: move it, or choose another folder",
        .0.display()
    )]
    Manifest(PathBuf),
    /// Writing began, and failed. The text names the file.
    #[error(transparent)]
    Failed(#[from] io::Error),
}

impl WriteError {
    pub(super) fn failed(path: &Path, error: &io::Error) -> Self {
        Self::Failed(naming(path, error))
    }

    pub(super) fn folder(path: &Path, error: &io::Error) -> Self {
        Self::Folder { path: path.to_owned(), why: error.kind() }
    }
}

/// Writers pass errors on without knowing the file.
pub(super) fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {}", path.display(), error.kind()))
}
