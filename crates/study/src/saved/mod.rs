//! Finished runs on disk, by which a study resumes and its shards are merged.

mod format;
mod header;
mod journal;
mod program;
mod records;
mod release_one;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{fs, io};

use makespan_scenario::Scenario;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Caveat, CaveatKind, Error};
use format::{Label, Reader};
pub use header::Header;
pub(crate) use header::now;
use journal::Journal;
pub use program::{Program, declare_program, program_command};
pub(crate) use program::{program, typed_command};
pub use records::Records;
pub(crate) use records::{
    AuditRecord, CrowdRecord, Fared, GameRecord, Key, POLICY_KEY, PointRecord, PolicyRecord, Values,
};

const EXTENSION: &str = ".runs";

/// The headers of the files in `folder`.
pub(crate) fn headers_in(folder: &Path) -> Result<Vec<Header>, Error> {
    let read = |name: &String| Ok(Reader::open(&folder.join(name))?.map(|(header, _)| header));
    names_in(folder)?.iter().map(read).filter_map(Result::transpose).collect()
}

impl Header {
    /// How the name of its file starts.
    fn prefix(&self) -> String {
        match (self.shard, self.shards) {
            (Some(index), Some(count)) => format!("{}-{index}of{count}-", self.study),
            (None, Some(_)) => format!("{}-submitted-", self.study),
            (_, None) => format!("{}-whole-", self.study),
        }
    }

    /// A shard passes over the others' files, of which a thousand may share its folder, unless it
    /// needs their earlier rounds.
    fn needs(&self, name: &str) -> bool {
        let is_sibling =
            self.shard.and(self.shards).filter(|_| self.round.is_none()).is_some_and(|count| {
                name.contains(&format!("of{count}-")) && !name.starts_with(&self.prefix())
            });
        name.starts_with(&self.study) && !is_sibling
    }

    /// The records of this study in some folders. Its digest keeps out those of other builds.
    fn records(&self, folders: &[PathBuf]) -> Result<Vec<Vec<u8>>, Error> {
        let is_own = |other: &Self| other.study == self.study && other.format == self.format;
        let mut records = Vec::new();
        for folder in folders {
            for name in names_in(folder)?.iter().filter(|name| self.needs(name)) {
                let file = Reader::open(&folder.join(name))?;
                if let Some((_, mut file)) = file.filter(|(header, _)| is_own(header)) {
                    while let Some(record) = file.record()? {
                        records.push(record);
                    }
                }
            }
        }
        Ok(records)
    }
}

impl Records {
    /// All that another build planned for the study of `header`, or else [`Error::MissingRuns`].
    pub(crate) fn read(
        header: &Header,
        folders: &[PathBuf],
        scenario: &Scenario,
    ) -> Result<Self, Error> {
        let records = Header { shard: None, ..header.clone() }.records(folders)?;
        let (trials, mut shortcomings) = if header.format == 1 {
            let migrated = release_one::migrate(header, scenario, &records)?;
            (migrated.trials, migrated.shortcomings)
        } else {
            (planned(header, records)?, Vec::new())
        };
        if records::lack_replications(&trials) {
            shortcomings.push("It made only one replication of some runs in which chance matters.");
        }
        let origin = format!("Another build of makespan, {}, made these runs.", header.program);
        let advice = "Run the study again for the figures of this build.";
        let message = [vec![origin.as_str()], shortcomings, vec![advice]].concat().join(" ");
        Ok(Self { trials, caveat: Caveat::new(CaveatKind::OtherBuild, message) })
    }
}

/// The records of a plan, if they are as many as `header` says.
fn planned(header: &Header, records: Vec<Vec<u8>>) -> Result<BTreeMap<Key, Vec<u8>>, Error> {
    let mut trials = BTreeMap::new();
    for record in records {
        let Label { trial, planned } = format::label(&record)?;
        if planned {
            trials.insert(trial, record);
        }
    }
    if header.trials == Some(trials.len() as u64) { Ok(trials) } else { Err(Error::MissingRuns) }
}

/// The runs that this build has saved for one study.
#[derive(Debug, Default)]
pub(crate) struct Saved {
    runs: HashMap<Key, Vec<u8>>,
    journal: Option<Mutex<Journal>>,
    simulated: AtomicUsize,
}

impl Saved {
    /// Reads the study's runs from the folders `from`, and will add new ones to the folder `to`.
    pub(crate) fn open(
        header: &Header,
        from: &[PathBuf],
        to: Option<&Path>,
    ) -> Result<Self, Error> {
        let keyed = |record: Vec<u8>| Ok((format::label(&record)?.trial, record));
        let runs = header.records(from)?.into_iter().map(keyed).collect::<Result<_, Error>>()?;
        let journal = to.map(|folder| Mutex::new(Journal::new(folder.to_owned(), header)));
        Ok(Self { runs, journal, simulated: AtomicUsize::new(0) })
    }

    /// Whether `folder` has files of other studies than `study`.
    pub(crate) fn has_others(folder: &Path, study: &str) -> Result<bool, Error> {
        Ok(names_in(folder)?.iter().any(|name| !name.starts_with(study)))
    }

    /// Removes the files of a study that has its results, but for those of shards.
    pub(crate) fn remove(folder: &Path, header: &Header) {
        // What stays does no harm.
        let names = names_in(folder).unwrap_or_default();
        for name in names.iter().filter(|name| name.starts_with(&header.prefix())) {
            _ = fs::remove_file(folder.join(name));
        }
        _ = fs::remove_dir(folder);
    }

    /// How many runs were read.
    pub(crate) fn found(&self) -> usize {
        self.runs.len()
    }

    /// How many runs have been simulated since.
    pub(crate) fn simulated(&self) -> usize {
        self.simulated.load(Ordering::Relaxed)
    }

    /// Makes sure that the header and all runs are on the disk.
    pub(crate) fn sync(&self) -> Result<(), Error> {
        self.journal().map_or(Ok(()), |mut journal| journal.sync())
    }

    pub(crate) fn flush(&self) -> Result<(), Error> {
        self.journal().map_or(Ok(()), |mut journal| journal.flush())
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        format::result(self.runs.get(key)?).ok()
    }

    pub(crate) fn has(&self, key: &Key) -> bool {
        self.runs.contains_key(key)
    }

    /// Does `run`, and saves its result under `key`.
    pub(crate) fn keep<T: Serialize>(
        &self,
        key: &Key,
        planned: bool,
        run: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let start = Instant::now();
        let result = run()?;
        let record = format::framed(&format::encode(key, planned, &result));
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
