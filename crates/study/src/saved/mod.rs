//! Finished runs on disk, by which a study resumes and its shards are merged.

mod format;
mod journal;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Shard};
use format::{Reader, encode};
use journal::Journal;

const EXTENSION: &str = ".runs";

/// What a file says of its runs: whose they are, and how to ask for the same study again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// A digest of all that the results depend on.
    pub study: String,
    /// The version and the checksum of the program.
    pub program: String,
    /// The command and the options that decide the results.
    pub arguments: Vec<String>,
    /// The working directory.
    pub directory: String,
    /// The scenario's path from there.
    pub path: String,
    /// The scenario as written.
    pub scenario: String,
    /// Into how many shards the study is split, if it is.
    pub shards: Option<u32>,
    /// Which of those this is. The file that records a submission is none of them.
    pub shard: Option<u32>,
    /// The options with which it was submitted to Slurm, if this file records that.
    pub slurm: Vec<String>,
    /// When the process began, in microseconds since 1970.
    pub started: u64,
}

impl Header {
    /// The headers of the files in `folder`.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>, Error> {
        let read = |name: &String| Ok(Reader::open(&folder.join(name))?.map(|(header, _)| header));
        names_in(folder)?.iter().map(read).filter_map(Result::transpose).collect()
    }

    /// How the name of its file starts.
    fn prefix(&self) -> String {
        match (self.shard, self.shards) {
            (Some(index), Some(count)) => format!("{}-{index}of{count}-", self.study),
            (None, Some(_)) => format!("{}-submitted-", self.study),
            (_, None) => format!("{}-whole-", self.study),
        }
    }

    /// A shard passes over the others' files, of which a thousand may share its folder.
    fn needs(&self, name: &str) -> bool {
        let is_sibling = self.shard.and(self.shards).is_some_and(|count| {
            name.contains(&format!("of{count}-")) && !name.starts_with(&self.prefix())
        });
        name.starts_with(&self.study) && !is_sibling
    }

    /// The shard that it belongs to.
    pub fn part(&self) -> Option<Shard> {
        Some(Shard { index: self.shard?, count: self.shards? })
    }
}

/// The saved runs of one study.
#[derive(Debug)]
pub struct Saved {
    runs: HashMap<Vec<u8>, Vec<u8>>,
    journal: Option<Mutex<Journal>>,
    simulated: AtomicUsize,
}

impl Saved {
    /// Reads the study's runs from the folders `from`, and will add new ones to the folder `to`.
    pub fn open(header: &Header, from: &[PathBuf], to: Option<&Path>) -> Result<Self, Error> {
        let mut runs = HashMap::new();
        for folder in from {
            for name in names_in(folder)?.iter().filter(|name| header.needs(name)) {
                let file = Reader::open(&folder.join(name))?;
                if let Some((_, mut file)) = file.filter(|(own, _)| own.study == header.study) {
                    while let Some([key, result]) = file.run()? {
                        runs.insert(key, result);
                    }
                }
            }
        }
        let journal = to.map(|folder| Mutex::new(Journal::new(folder.to_owned(), header)));
        Ok(Self { runs, journal, simulated: AtomicUsize::new(0) })
    }

    /// Whether `folder` has files of other studies than `study`.
    pub fn has_others(folder: &Path, study: &str) -> Result<bool, Error> {
        Ok(names_in(folder)?.iter().any(|name| !name.starts_with(study)))
    }

    /// Removes the files of a study that has its results, but for those of shards.
    pub fn remove(folder: &Path, header: &Header) {
        // What stays does no harm.
        let names = names_in(folder).unwrap_or_default();
        for name in names.iter().filter(|name| name.starts_with(&header.prefix())) {
            _ = fs::remove_file(folder.join(name));
        }
        _ = fs::remove_dir(folder);
    }

    /// How many runs were read.
    pub fn found(&self) -> usize {
        self.runs.len()
    }

    /// How many runs have been simulated since.
    pub fn simulated(&self) -> usize {
        self.simulated.load(Ordering::Relaxed)
    }

    /// Makes sure that the header and all runs are on the disk.
    pub fn sync(&self) -> Result<(), Error> {
        self.journal().map_or(Ok(()), |mut journal| journal.sync())
    }

    pub(crate) fn flush(&self) -> Result<(), Error> {
        self.journal().map_or(Ok(()), |mut journal| journal.flush())
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: &impl Serialize) -> Option<T> {
        rmp_serde::from_slice(self.result(key)?).ok()
    }

    pub(crate) fn has(&self, key: &impl Serialize) -> bool {
        self.result(key).is_some()
    }

    fn result(&self, key: &impl Serialize) -> Option<&Vec<u8>> {
        if self.runs.is_empty() { None } else { self.runs.get(&encode(key)) }
    }

    /// Does `run`, and saves its result under `key`.
    pub(crate) fn keep<T: Serialize>(
        &self,
        key: &impl Serialize,
        run: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let start = Instant::now();
        let result = run()?;
        let record = format::run(key, &result);
        self.simulated.fetch_add(1, Ordering::Relaxed);
        let work = start.elapsed();
        self.journal().map_or(Ok(()), |mut journal| journal.add(&record, work))?;
        Ok(result)
    }

    fn journal(&self) -> Option<MutexGuard<'_, Journal>> {
        Some(self.journal.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The names of the files of runs in a folder, which need not exist.
fn names_in(folder: &Path) -> Result<Vec<String>, Error> {
    let names = fs::read_dir(folder).and_then(|entries| {
        entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()
    });
    let names = match names {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        names => names.map_err(|error| format::unreadable(folder, &error))?,
    };
    let names = names.into_iter().filter_map(|name| name.into_string().ok());
    Ok(names.filter(|name| name.ends_with(EXTENSION)).collect())
}

#[cfg(test)]
mod tests;
