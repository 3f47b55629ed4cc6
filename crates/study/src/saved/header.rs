//! What makes two studies the same one: program, arguments, scenario and data.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use makespan_scenario::Scenario;
use serde::{Deserialize, Serialize};
use sha2::digest::Output;
use sha2::{Digest, Sha256};

use super::format::FORMAT;
use super::program::program;
use crate::{Error, Shard};

/// What a file says of its runs: whose they are, and how to ask for the same study again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// That of the file, which its first line gives.
    #[serde(skip)]
    pub(crate) format: u32,
    /// A digest of all that the results depend on.
    pub(crate) study: String,
    /// The version and the checksum of the program.
    pub(crate) program: String,
    /// The command and the options that decide the results.
    pub(crate) arguments: Vec<String>,
    /// The working directory.
    pub(crate) directory: String,
    /// The scenario's path from there.
    pub(crate) path: String,
    /// The scenario as written.
    pub(crate) scenario: String,
    /// Whether `path` is a trace, which holds that scenario and is one of the `files`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_trace: bool,
    /// Its data files.
    #[serde(default)]
    pub(crate) files: Vec<DataFile>,
    /// How many different trials the plan has, if the study is split.
    #[serde(default)]
    pub(crate) trials: Option<u64>,
    /// If the study is split a round at a time: the round that was submitted, or 0 in a shard.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) round: Option<u32>,
    /// Into how many shards the study is split, if it is.
    pub(crate) shards: Option<u32>,
    /// Which of those this is. The file that records a submission is none of them.
    pub(crate) shard: Option<u32>,
    /// The options with which it was submitted to Slurm, if this file records that.
    pub(crate) slurm: Vec<String>,
    /// When the process began, in microseconds since 1970.
    pub(crate) started: u64,
}

/// A file that a study reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DataFile {
    /// From the scenario's folder.
    name: String,
    /// In hex.
    sha256: String,
}

/// Each data file's path from the scenario's folder, with the digest of its contents.
type Checksums = Vec<(PathBuf, Output<Sha256>)>;

impl Header {
    /// That of the study which `arguments` ask of the `scenario` at `path`. Make the study first,
    /// as it may name more files. The error says why its inputs could not be recognised later.
    pub fn new(arguments: &[String], path: &Path, scenario: &Scenario) -> Result<Self, Error> {
        let directory = std::env::current_dir().map_err(|error| {
            Error::Invalid(format!("the working directory cannot be found: {error}"))
        })?;
        let checksums = checksums(scenario, &directory.join(path))?;
        let file = |(name, sha256): &(PathBuf, Output<Sha256>)| DataFile {
            name: name.to_string_lossy().into_owned(),
            sha256: format!("{sha256:x}"),
        };
        let header = Self {
            format: FORMAT,
            program: program()?,
            arguments: arguments.to_vec(),
            directory: directory.to_string_lossy().into_owned(),
            path: path.to_string_lossy().into_owned(),
            scenario: scenario.text().to_owned(),
            is_trace: crate::is_trace(path),
            files: checksums.iter().map(file).collect(),
            started: now(),
            ..Self::default()
        };
        Ok(Self { study: header.digest(&checksums), ..header })
    }

    /// Format 1 knows its data files only by this, so it must stay as it is.
    fn digest(&self, files: &Checksums) -> String {
        let mut digest = Sha256::new();
        let mut add = |part: &[u8]| digest.update(Sha256::digest(part));
        add(self.program.as_bytes());
        add(self.arguments.join("\0").as_bytes());
        add(self.scenario.as_bytes());
        for (name, contents) in files {
            add(name.as_os_str().as_encoded_bytes());
            add(contents);
        }
        format!("{:.24x}", digest.finalize())
    }

    /// Refuses the `scenario` at `path` unless it has read the same data as these runs.
    pub(crate) fn check_data(&self, scenario: &Scenario, path: &Path) -> Result<(), Error> {
        let found = checksums(scenario, &std::path::absolute(path).unwrap_or_default())?;
        let differs = |file: &&DataFile| {
            let now = found.iter().find(|(name, _)| name.to_string_lossy() == file.name);
            now.is_none_or(|(_, sha256)| format!("{sha256:x}") != file.sha256)
        };
        let suspects: Vec<String> = if self.format == 1 && self.digest(&found) != self.study {
            found.iter().map(|(name, _)| name.display().to_string()).collect()
        } else {
            self.files.iter().filter(differs).map(|file| file.name.clone()).collect()
        };
        if suspects.is_empty() {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "a data file has changed since these shards ran ({}): put it back, or run them again",
            suspects.join(" or ")
        )))
    }

    /// The arguments that ask for this study, with its scenario at `path`.
    pub(crate) fn command(&self, path: &str) -> Vec<String> {
        let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
        let mut arguments = self.arguments.clone();
        arguments.insert(arguments.len().min(1), path);
        arguments
    }

    /// The shard that it belongs to.
    pub(crate) fn part(&self) -> Option<Shard> {
        Some(Shard { index: self.shard?, count: self.shards? })
    }
}

/// In microseconds since 1970.
pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}

/// Names count from the folder of `source`, so that copies of that folder hold the same study.
fn checksums(scenario: &Scenario, source: &Path) -> Result<Checksums, Error> {
    let unknown = || Error::Invalid("a data file is a pipe or has just changed".to_owned());
    let folder = source.parent().unwrap_or(source);
    let mut files = Vec::new();
    for path in scenario.named_files().ok_or_else(unknown)? {
        let mut contents = Sha256::new();
        read(&path, |bytes| contents.update(bytes)).map_err(Error::Invalid)?;
        files.push((path.strip_prefix(folder).unwrap_or(&path).to_owned(), contents.finalize()));
    }
    scenario.named_files().ok_or_else(unknown)?;
    files.sort();
    Ok(files)
}

/// Shows `take` a file piece by piece, and gives its length.
pub(super) fn read(path: &Path, mut take: impl FnMut(&[u8])) -> Result<usize, String> {
    let mut read_all = || -> io::Result<usize> {
        let (mut file, mut length) = (BufReader::with_capacity(1 << 16, File::open(path)?), 0);
        while let piece @ [_, ..] = file.fill_buf()? {
            let size = piece.len();
            take(piece);
            file.consume(size);
            length += size;
        }
        Ok(length)
    };
    read_all().map_err(|error| format!("{} cannot be read: {error}", path.display()))
}
