//! The list of the files that makespan wrote in a folder.
//!
//! After its first line, each line is one file in JSON. A line that is lost or damaged costs only
//! the proof that a file is ours. Anybody may have written the list, so its names are only compared
//! with those in the folder, and never used as paths.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Result, WriteError};

pub(super) const NAME: &str = ".makespan-files";
const FIRST_LINE: &str = "makespan files 1\n";
/// Enough for a hundred thousand files.
const MOST_BYTES: u64 = 16 << 20;

/// What a file was written as. It is only ever replaced by one of the same role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// One of a command's results, which all go when the folder gets the next command's.
    Result,
    /// Something for later commands to read, such as measured times or a fitted model.
    Data,
    /// A trace.
    Trace,
    /// A run in Perfetto's format.
    Perfetto,
}

/// Enough to notice that a file has been changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Checksum {
    bytes: u64,
    crc32: u32,
}

impl Checksum {
    /// Whether `path` is a plain file with these contents.
    pub(super) fn matches(self, path: &Path) -> bool {
        let read = || {
            let mut summing = Summing::new(io::sink());
            io::copy(&mut io::BufReader::with_capacity(1 << 16, File::open(path)?), &mut summing)?;
            io::Result::Ok(summing.finish().1)
        };
        path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() == self.bytes)
            && read().is_ok_and(|found| found == self)
    }
}

/// What the system changes whenever a file is written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    identity: (u64, u64),
    bytes: u64,
    changed: (i64, i64),
}

impl Stamp {
    #[cfg(unix)]
    pub(super) fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;

        let found = path.symlink_metadata().ok()?;
        let changed = (found.ctime(), found.ctime_nsec());
        Some(Self { identity: (found.dev(), found.ino()), bytes: found.len(), changed })
    }

    /// Elsewhere a program can set every time of a file back.
    #[cfg(not(unix))]
    pub(super) fn of(_: &Path) -> Option<Self> {
        None
    }
}

/// A writer that keeps the checksum of what passes through it.
#[derive(Debug)]
pub(super) struct Summing<W> {
    inner: W,
    bytes: u64,
    hasher: crc32fast::Hasher,
}

impl<W> Summing<W> {
    pub(super) fn new(inner: W) -> Self {
        Self { inner, bytes: 0, hasher: crc32fast::Hasher::new() }
    }

    pub(super) fn finish(self) -> (W, Checksum) {
        (self.inner, Checksum { bytes: self.bytes, crc32: self.hasher.finalize() })
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Entry {
    name: String,
    role: Role,
    #[serde(flatten)]
    checksum: Checksum,
}

impl Entry {
    pub(super) fn new(path: &Path, role: Role, checksum: Checksum) -> Self {
        Self { name: name_of(path), role, checksum }
    }
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A folder's manifest. Other processes wait for it until it is dropped.
#[derive(Debug)]
pub(super) struct Manifest {
    folder: PathBuf,
    /// `None` if nothing is recorded.
    file: Option<File>,
    entries: BTreeSet<Entry>,
    /// A file that has been found unchanged, and need not be read again.
    pub(super) checked: Option<Stamp>,
}

impl Manifest {
    /// One that lists nothing and records nothing.
    pub(super) fn none(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: None, entries: BTreeSet::new(), checked: None }
    }

    /// That of `folder`, or [`none`](Self::none) if it has none.
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        match path.symlink_metadata() {
            Ok(found) if found.is_file() && found.len() <= MOST_BYTES => {}
            Ok(_) => return Err(WriteError::Manifest(path)),
            Err(_) => return Ok(Self::none(folder)),
        }
        let read = || {
            let mut file = File::options().read(true).write(true).open(&path)?;
            // Without locks, two processes can lose each other's lines, but no file.
            _ = file.lock();
            let mut text = Vec::new();
            file.read_to_end(&mut text)?;
            Ok((file, text))
        };
        let (file, text) = read().map_err(|error| WriteError::failed(&path, &error))?;
        let is_begun = FIRST_LINE.as_bytes().starts_with(&text);
        if !is_begun && !text.starts_with(FIRST_LINE.as_bytes()) {
            return Err(WriteError::Manifest(path));
        }
        let lines = text.split(|&byte| byte == b'\n');
        let entries = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        Ok(Self { folder: folder.to_owned(), file: Some(file), entries, checked: None })
    }

    /// That of `folder`, which is made if it has none.
    pub(super) fn create(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        match File::create_new(&path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                Err(WriteError::failed(&path, &error))
            }
            _ => Self::open(folder),
        }
    }

    fn entries_of(&self, path: &Path) -> impl Iterator<Item = &Entry> {
        let name = name_of(path);
        self.entries.iter().filter(move |entry| entry.name == name)
    }

    /// Whether makespan once wrote a file of this name, whatever has become of it.
    pub(super) fn lists(&self, path: &Path) -> bool {
        self.entries_of(path).next().is_some()
    }

    /// Why what is at `path` must stay. It may go if it was written as `role`, and is unchanged.
    pub(super) fn reason_to_keep(&self, path: &Path, role: Role) -> Option<&'static str> {
        let Ok(found) = path.symlink_metadata() else { return Some("cannot be read") };
        let mut own = self.entries_of(path).filter(|entry| entry.role == role).peekable();
        let is_checked = self.checked.is_some() && self.checked == Stamp::of(path);
        if found.is_symlink() {
            Some("is a link")
        } else if found.is_dir() {
            Some("is a folder")
        } else if !found.is_file() {
            Some("is a pipe, a socket or a device")
        } else if !self.lists(path) {
            Some("is not on makespan's list of the files that it wrote")
        } else if own.peek().is_none() {
            Some("was written as another kind of file")
        } else if !is_checked && !own.any(|entry| entry.checksum.matches(path)) {
            Some("has been changed since makespan wrote it")
        } else if found.permissions().readonly() {
            Some("is read-only")
        } else {
            None
        }
    }

    /// The paths of all that is in the folder, sorted.
    pub(super) fn paths(&self) -> Result<Vec<PathBuf>> {
        let list = || fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.path())).collect();
        let listed: io::Result<Vec<PathBuf>> = list();
        let mut paths = listed.map_err(|error| WriteError::folder(&self.folder, &error))?;
        paths.sort();
        Ok(paths)
    }

    /// Adds files that are about to take their names. Their predecessors stay on the list, so that
    /// after a crash either is known.
    pub(super) fn add(&mut self, entries: &[Entry]) -> Result {
        self.entries.extend(entries.iter().cloned());
        self.save()
    }

    /// Forgets the files that these have replaced, and those that are gone.
    pub(super) fn settle(&mut self, entries: &[Entry]) -> Result {
        if self.file.is_none() {
            return Ok(());
        }
        let mut others: BTreeSet<String> = self.paths()?.iter().map(|path| name_of(path)).collect();
        for entry in entries {
            others.remove(&entry.name);
        }
        self.entries.retain(|entry| others.contains(&entry.name) || entries.contains(entry));
        self.save()
    }

    /// Writes in place, since the lock belongs to this very file.
    fn save(&mut self) -> Result {
        let Some(file) = &mut self.file else { return Ok(()) };
        let mut write = || {
            let mut text = Vec::from(FIRST_LINE);
            for entry in &self.entries {
                serde_json::to_writer(&mut text, entry)?;
                text.push(b'\n');
            }
            file.rewind()?;
            file.write_all(&text)?;
            file.set_len(text.len() as u64)
        };
        write().map_err(|error| WriteError::failed(&self.folder.join(NAME), &error))
    }
}
