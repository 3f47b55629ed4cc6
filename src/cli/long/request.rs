//! The command line of a study, as its saved runs record it.

use std::path::PathBuf;
use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, CommandFactory};
use makespan_study::{Header, Shards};

use crate::cli::Arguments;

/// The options that change no result. Any other is taken to.
const IMMATERIAL: [&str; 7] = ["json", "out", "jobs", "verbose", "shard", "slurm", "shards"];

/// The study that this process was asked for.
#[derive(Default)]
pub(in crate::cli) struct Request {
    /// The command and its options, in one order and spelling however they were typed.
    pub(super) arguments: Vec<String>,
    pub(super) path: PathBuf,
    /// Its shards, if it is being merged.
    pub(in crate::cli) merging: Option<Shards<'static>>,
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
