//! Files that are still being written, under hidden names.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard};

use tempfile::NamedTempFile;

use super::error::naming;
use super::manifest::{Checksum, Summing};
use super::{Result, WriteError, folder_of, lock};

/// The paths of this process's drafts, and of some that are gone.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Tells this machine's drafts from others', whose locks a shared file system may not show here.
static PREFIX: LazyLock<String> = LazyLock::new(|| {
    let machine = hostname::get().unwrap_or_default();
    format!(".draft-makespan-{:08x}-", crc32fast::hash(machine.as_encoded_bytes()))
});

/// Removes this process's drafts and calls `end`, which should end the process.
///
/// Files that are taking their names finish doing so first. No draft is begun while `end` runs.
pub fn discard_drafts(end: impl FnOnce()) {
    let drafts = lock(&DRAFTS);
    for path in drafts.iter() {
        _ = fs::remove_file(path);
    }
    end();
}

/// Makes [`discard_drafts`] wait until the guard is dropped.
pub(super) fn delay_discarding() -> MutexGuard<'static, Vec<PathBuf>> {
    lock(&DRAFTS)
}

/// Removes the drafts that killed processes left in `folder`. A live process has its drafts locked.
pub(super) fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = entry.file_name().to_str().is_some_and(|name| name.starts_with(&*PREFIX))
            && entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_draft
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// A file that is removed when it is dropped, unless it has taken its name.
#[derive(Debug)]
pub(super) struct Draft {
    writer: BufWriter<Summing<NamedTempFile>>,
    path: PathBuf,
}

impl Draft {
    /// Begins the file that is meant for `path`.
    pub(super) fn new(path: &Path) -> Result<Self> {
        let folder = folder_of(path);
        let file = locked_file_in(folder).map_err(|error| WriteError::folder(folder, &error))?;
        let writer = BufWriter::with_capacity(1 << 16, Summing::new(file));
        Ok(Self { writer, path: path.to_owned() })
    }

    pub(super) fn finish(self) -> Result<Finished> {
        let Self { writer, path } = self;
        let summing =
            writer.into_inner().map_err(|error| WriteError::failed(&path, error.error()))?;
        let (file, checksum) = summing.finish();
        Ok(Finished { file, path, checksum })
    }
}

fn locked_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    let mut drafts = lock(&DRAFTS);
    drafts.retain(|path| path.exists());
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    loop {
        let file = builder.prefix(&*PREFIX).tempfile_in(folder)?;
        // Where there are no locks, nobody can take a draft for abandoned either.
        _ = file.as_file().lock();
        // Until it was locked, another process could.
        if file.path().try_exists()? {
            drafts.push(file.path().to_owned());
            return Ok(file);
        }
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| naming(&self.path, &error))
    }

    /// Nobody reads a draft, so that can wait until it is finished.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A draft that is whole, and waits for its name.
#[derive(Debug)]
pub(super) struct Finished {
    file: NamedTempFile,
    /// The name that it is meant for.
    pub(super) path: PathBuf,
    pub(super) checksum: Checksum,
}

impl Finished {
    /// Gives it a name that nothing has.
    pub(super) fn create(self, path: &Path) -> Result {
        let named = self.file.persist_noclobber(path);
        named.map(drop).map_err(|error| WriteError::failed(path, &error.error))
    }

    /// Puts it in the place of a file, which keeps its permissions.
    pub(super) fn replace(self, path: &Path) -> Result {
        if let Ok(earlier) = path.metadata() {
            // Not every file system has permissions.
            _ = self.file.as_file().set_permissions(earlier.permissions());
        }
        self.file.persist(path).map(drop).map_err(|error| WriteError::failed(path, &error.error))
    }
}
