//! What makes two studies the same one: program, arguments, scenario and data.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, CommandFactory};
use makespan_scenario::Scenario;
use makespan_study::Header;
use sha2::{Digest, Sha256};

use super::merge::Shards;
use crate::cli::Arguments;

/// The options that change no result. Any other is taken to.
const IMMATERIAL: [&str; 7] = ["json", "out", "jobs", "verbose", "shard", "slurm", "shards"];

/// The study that this process was asked for.
#[derive(Debug, Default)]
pub(in crate::cli) struct Request {
    /// The command and its options, in one order and spelling however they were typed.
    arguments: Vec<String>,
    path: PathBuf,
    pub(super) merging: Option<Shards>,
    /// The study, once all its runs are done.
    pub(super) finished: OnceLock<Header>,
}

impl Request {
    pub(in crate::cli) fn new(matches: &ArgMatches) -> Self {
        let program = Arguments::command();
        let Some((name, given)) = matches.subcommand() else { return Self::default() };
        let own = program.find_subcommand(name).into_iter().flat_map(clap::Command::get_arguments);
        let options = own.chain(program.get_arguments()).flat_map(|option| spelled(option, given));
        let path = given.try_get_one::<PathBuf>("scenario").ok().flatten();
        Self {
            arguments: std::iter::once(name.to_owned()).chain(options).collect(),
            path: path.cloned().unwrap_or_default(),
            ..Self::default()
        }
    }

    /// The scenario's text, if it comes from the shards that are being merged.
    pub(in crate::cli) fn saved_scenario(&self) -> Option<&str> {
        Some(&self.merging.as_ref()?.header.scenario)
    }

    /// The header of the whole study, or why its inputs cannot be recognised later.
    pub(super) fn header(&self, scenario: &Scenario) -> Result<Header, String> {
        let program = program()?;
        let directory = std::env::current_dir()
            .map_err(|error| format!("the working directory cannot be found: {error}"))?;
        let mut digest = Sha256::new();
        let mut add = |part: &[u8]| digest.update(Sha256::digest(part));
        add(program.as_bytes());
        add(self.arguments.join("\0").as_bytes());
        add(scenario.text().as_bytes());

        // Names count from the scenario's folder, so that copies of it hold the same study.
        let source = directory.join(&self.path);
        let folder = source.parent().unwrap_or(&source);
        let mut files = Vec::new();
        let named = || scenario.named_files().ok_or("a data file is a pipe or has just changed");
        for path in named()? {
            let mut contents = Sha256::new();
            read(&path, |bytes| contents.update(bytes))?;
            files
                .push((path.strip_prefix(folder).unwrap_or(&path).to_owned(), contents.finalize()));
        }
        named()?;
        files.sort();
        for (name, contents) in files {
            add(name.as_os_str().as_encoded_bytes());
            add(&contents);
        }
        let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Ok(Header {
            study: format!("{:.24x}", digest.finalize()),
            program,
            arguments: self.arguments.clone(),
            directory: directory.to_string_lossy().into_owned(),
            path: self.path.to_string_lossy().into_owned(),
            scenario: scenario.text().to_owned(),
            started: since_1970.as_micros() as u64,
            ..Header::default()
        })
    }
}

/// An option as `--name` or `--name=value`, once for each value that it was given.
fn spelled(option: &Arg, given: &ArgMatches) -> Vec<String> {
    let id = option.get_id().as_str();
    let matters =
        !IMMATERIAL.contains(&id) && given.value_source(id) == Some(ValueSource::CommandLine);
    let Some(long) = option.get_long().filter(|_| matters) else { return Vec::new() };
    if !option.get_action().takes_values() {
        return vec![format!("--{long}")];
    }
    let values = given.get_raw(id).into_iter().flatten();
    values.map(|value| format!("--{long}={}", value.display())).collect()
}

/// The version, and a checksum of the executable, which holds the code of a user's own policies.
pub(super) fn program() -> Result<String, String> {
    static PROGRAM: OnceLock<Result<String, String>> = OnceLock::new();
    let identify = || {
        let mut checksum = crc32fast::Hasher::new();
        let length = read(&executable()?, |bytes| checksum.update(bytes))?;
        Ok(format!("{}+{length:x}.{:08x}", env!("CARGO_PKG_VERSION"), checksum.finalize()))
    };
    PROGRAM.get_or_init(identify).clone()
}

pub(super) fn executable() -> Result<PathBuf, String> {
    std::env::current_exe().map_err(|error| format!("this program's file cannot be found: {error}"))
}

/// Shows `take` a file piece by piece, and gives its length.
fn read(path: &Path, mut take: impl FnMut(&[u8])) -> Result<usize, String> {
    let mut pour = || -> io::Result<usize> {
        let (mut file, mut length) = (BufReader::with_capacity(1 << 16, File::open(path)?), 0);
        while let piece @ [_, ..] = file.fill_buf()? {
            let size = piece.len();
            take(piece);
            file.consume(size);
            length += size;
        }
        Ok(length)
    };
    pour().map_err(|error| format!("{} cannot be read: {error}", path.display()))
}

/// The arguments that ask for the study of `header`, with its scenario at `path`.
pub(super) fn arguments(header: &Header, path: &str) -> Vec<String> {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    let mut arguments = header.arguments.clone();
    arguments.insert(arguments.len().min(1), path);
    arguments
}
