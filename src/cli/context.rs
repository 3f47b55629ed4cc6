//! What all commands share: their options, the scenario, and standard output.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use makespan_report::output::{Inputs, Written, write_json};
use makespan_report::{Document, Report};
use makespan_scenario::{Scenario, Subject, Warning};
use makespan_study::{CaveatKind, Runner, is_trace, load_scenario};
use serde_json::Value;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::folder::Folder;
use super::long::Request;
use super::progress::Bar;
use super::{Result, ScenarioFile, Shared, init, tell, warn};
use crate::{Error, Simulator};

/// A shared option that not every command can use.
pub(super) enum Flag {
    Set,
    Json,
    Out,
}

pub(super) struct Context<'a> {
    pub(super) simulator: &'a Simulator,
    pub(super) shared: Shared,
    pub(super) request: Request,
    pub(super) inputs: Inputs,
}

impl<'a> Context<'a> {
    pub(super) fn new(simulator: &'a Simulator, shared: Shared, request: Request) -> Result<Self> {
        start_log(shared.verbose);
        // A caller that has put this in a pool of its own has chosen the number of threads.
        if let Some(jobs) = shared.jobs.filter(|_| rayon::current_thread_index().is_none()) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get().into());
            pool.build_global().map_err(|error| {
                Error::bad_input(format!("cannot start {jobs} threads: {error}"))
            })?;
        }
        Ok(Self { simulator, shared, request, inputs: Inputs::default() })
    }

    /// Reads the scenario with its overrides, and shows its warnings.
    pub(super) fn load(&self, file: &ScenarioFile) -> Result<Scenario> {
        self.load_showing(file, |_| true)
    }

    pub(super) fn load_showing(
        &self,
        file: &ScenarioFile,
        shown: impl Fn(&Warning) -> bool,
    ) -> Result<Scenario> {
        let (set, policies) = (&self.shared.set, self.simulator.infos());
        let path = &file.scenario;
        self.inputs.add(path);
        if let Some(shards) = &self.request.merging {
            return self.keep(shards.scenario(set, &policies));
        }
        let scenario = self.keep(load_scenario(file.path()?, set, &policies))?;
        scenario
            .warnings()
            .iter()
            .filter(|warning| shown(warning))
            .for_each(|warning| tell(&warning.coloured()));
        tracing::info!(path = %path.display(), "read the scenario");
        Ok(scenario)
    }

    /// Keeps the data files of a scenario from being overwritten.
    fn keep(&self, read: std::result::Result<Scenario, makespan_study::Error>) -> Result<Scenario> {
        let scenario = read.map_err(Error::of_study)?;
        scenario.input_files().iter().for_each(|file| self.inputs.add(file));
        Ok(scenario)
    }

    /// As [`load`](Self::load), where the file may also be a study of a torus.
    pub(super) fn load_subject(&self, file: &ScenarioFile) -> Result<Subject> {
        if is_trace(&file.scenario) {
            return self.load(file).map(Subject::Cluster);
        }
        self.inputs.add(&file.scenario);
        let subject = Subject::load(file.path()?, &self.shared.set, &self.simulator.infos())
            .map_err(Error::of_scenario)?;
        subject.warnings().iter().for_each(|warning| tell(&warning.coloured()));
        Ok(subject)
    }

    /// Refuses those shared options that `command` has no use for, if they were given.
    pub(super) fn refuse(&self, command: &str, useless: &[Flag]) -> Result {
        let Shared { set, json, out, .. } = &self.shared;
        let given = useless.iter().find_map(|flag| match flag {
            Flag::Set => set.first().map(|set| format!("reads no scenario, so --set {set}")),
            Flag::Json => json.then(|| "has no results to print, so --json".to_owned()),
            Flag::Out => out.as_ref().map(|_| "writes no files, so --out".to_owned()),
        });
        given.map_or(Ok(()), |given| {
            Err(Error::bad_input(format!("`{command}` {given} would have no effect")))
        })
    }

    /// The folder for `--out`. Ask for it before the work, so that a bad one is found at once.
    pub(super) fn folder(&self) -> Result<Option<Folder>> {
        self.shared.out.as_deref().map(|out| Folder::create(out, self.inputs.clone())).transpose()
    }

    /// Does a study under a progress bar.
    pub(super) fn study<T>(
        &self,
        study: impl FnOnce(Runner<'_>) -> std::result::Result<T, makespan_study::Error>,
    ) -> Result<T> {
        study(Runner::new(&self.simulator.policies, &Bar::new())).map_err(Error::of_study)
    }

    /// Prints a result in the form that was asked for.
    pub(super) fn print_result(&self, result: &impl Report) -> Result {
        if self.shared.json {
            warn_of_caveats(result);
            print(|out| write_json(out, result))
        } else {
            print(|out| write!(out, "{}", result.document()))
        }
    }

    /// Prints a result, and saves it if there is a folder.
    pub(super) fn report(&self, result: &impl Report, folder: Option<Folder>) -> Result {
        self.print_result(result)?;
        folder.map_or(Ok(()), |folder| folder.save(result).map(drop))
    }

    /// The same for a command whose `files` matter most: without a folder, it says how to get them.
    pub(super) fn report_or_offer(
        &self,
        result: &impl Report,
        folder: Option<Folder>,
        files: &str,
    ) -> Result<Written> {
        self.print_result(result)?;
        if folder.is_none() && !self.shared.json {
            print(|out| writeln!(out, "\nAdd --out DIR to write {files}."))?;
        }
        folder.map_or(Ok(Written::default()), |folder| folder.save(result))
    }

    /// Prints what a command without results has to say, in the form that was asked for.
    pub(super) fn show(&self, document: &Document, json: &Value) -> Result {
        print(
            |out| if self.shared.json { write_json(out, json) } else { write!(out, "{document}") },
        )
    }
}

/// For when standard output is meant for a program. A scenario's warnings were shown as it was read.
pub(super) fn warn_of_caveats(result: &impl Report) {
    for caveat in result.caveats().iter().filter(|caveat| caveat.kind != CaveatKind::Scenario) {
        warn(&caveat.message.replace(char::is_control, "\u{fffd}"));
    }
}

/// Logs to standard error as much as the number of `-v` asks, or without any as `RUST_LOG` does.
fn start_log(verbosity: u8) {
    let everything_at = |level| Targets::new().with_default(level);
    let filter = match verbosity {
        0 => {
            let asked = std::env::var("RUST_LOG").ok().and_then(|filter| filter.parse().ok());
            asked.unwrap_or_else(|| everything_at(LevelFilter::WARN))
        }
        1 => everything_at(LevelFilter::INFO),
        2 => everything_at(LevelFilter::DEBUG),
        _ => everything_at(LevelFilter::TRACE),
    };
    // The time of day would be taken for the simulated time, which decisions give.
    let lines = tracing_subscriber::fmt::layer().without_time().with_target(false);
    let log = lines.with_writer(io::stderr).with_filter(filter);
    // A program that embeds the command line may have a subscriber of its own.
    _ = tracing_subscriber::registry().with(log).try_init();
}

impl ScenarioFile {
    fn path(&self) -> Result<&Path> {
        let path = &self.scenario;
        if path.as_os_str() == init::DEFAULT_FILE && !path.exists() {
            let advice = "name a scenario file, or write a starter with `makespan init`";
            return Err(Error::bad_input(format!("there is no {} here: {advice}", path.display())));
        }
        Ok(path)
    }
}

/// Writes to standard output.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut out = BufWriter::new(io::stdout().lock());
    printed(write(&mut out).and_then(|()| out.flush()))
}

/// A reader who has seen enough and closed the pipe is no error.
pub(super) fn printed(result: io::Result<()>) -> Result {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("cannot print the results: {error}")))
        }
        _ => Ok(()),
    }
}
