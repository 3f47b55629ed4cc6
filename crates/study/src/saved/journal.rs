//! The file that this process adds its runs to. No other writes to it, so no lock is needed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::{EXTENSION, Header, format};
use crate::Error;

/// Short runs wait until they stand for so much work, since a write costs more than one of them.
const WORTH_A_WRITE: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub(super) struct Journal {
    folder: PathBuf,
    prefix: String,
    /// It is made by the first write.
    file: Option<File>,
    waiting: Vec<u8>,
    waiting_work: Duration,
    /// Why a write failed. Records behind a torn one would never be read, so that is final.
    failure: Option<io::Error>,
}

impl Journal {
    pub(super) fn new(folder: PathBuf, header: &Header) -> Self {
        Self {
            folder,
            prefix: header.prefix(),
            file: None,
            waiting: format::opening(header),
            waiting_work: Duration::ZERO,
            failure: None,
        }
    }

    pub(super) fn add(&mut self, record: &[u8], work: Duration) -> Result<(), Error> {
        self.waiting.extend_from_slice(record);
        self.waiting_work += work;
        if self.waiting_work < WORTH_A_WRITE { Ok(()) } else { self.write() }
    }

    /// Writes the runs that wait, if any.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        if self.waiting_work.is_zero() { Ok(()) } else { self.write() }
    }

    /// Writes all, and waits for the disk: a network file system may report a failure only then.
    pub(super) fn sync(&mut self) -> Result<(), Error> {
        self.write()?;
        self.failure = self.file.as_ref().and_then(|file| file.sync_all().err());
        self.outcome()
    }

    fn write(&mut self) -> Result<(), Error> {
        if self.failure.is_none() {
            self.failure = self.append().err();
        }
        self.waiting.clear();
        self.waiting_work = Duration::ZERO;
        self.outcome()
    }

    fn outcome(&self) -> Result<(), Error> {
        self.failure.as_ref().map_or(Ok(()), |error| {
            Err(Error::Unsaved { folder: self.folder.clone(), why: error.kind() })
        })
    }

    fn append(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            // Another process that ends its study may remove the folder while it is empty.
            None => self.file.insert(self.create().or_else(|_| self.create())?),
        };
        file.write_all(&self.waiting)
    }

    fn create(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(&self.prefix).suffix(EXTENSION);
        Ok(builder.make_in(&self.folder, |path| File::create_new(path))?.keep()?.0)
    }
}
