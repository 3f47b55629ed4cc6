//! `run`: one simulation.

mod account;
mod batsim;
mod colours;
mod files;

use std::path::{Path, PathBuf};

use clap::Args;
use makespan_engine::{Observer, Summary};
use makespan_model::State;
use makespan_report::Document;
use makespan_report::output::Role;
use makespan_report::words::{counted, sample};
use makespan_scenario::Scenario;
use makespan_trace::{Compression, Recorder};
use serde_json::Value;

use super::caveats::caveats_in;
use super::context::Context;
use super::folder::{begin_file, finish_file};
use super::{Result, ScenarioFile};
use crate::Error;
use crate::run::Names;
pub(super) use account::describe_clocks;
pub(super) use files::Files;

const EXAMPLES: &str = "\
Examples:
  makespan run scenario.toml --out out
  makespan run scenario.toml --set scheduler.policy=easy --json
  makespan run scenario.toml --trace run.jsonl.zst";

/// Simulate a scenario once
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Run {
    #[command(flatten)]
    file: ScenarioFile,
    /// Record every event as JSON Lines, compressed if the name ends in .zst
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Run {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let scenario = context.load(&self.file)?;
        let names = Names::new(scenario.setup());
        let files = Files::new(context.folder()?, &names)?;
        let (summary, files) = match (files, &self.trace) {
            (None, None) => (context.study(|runner| runner.run(scenario.setup(), None))?, None),
            (files, trace) => record(context, &scenario, trace.as_deref(), files)?,
        };
        let findings = Findings::new(&scenario, &names, &summary);
        findings.show(context)?;
        files.map_or(Ok(()), |files| files.finish(&scenario, &findings))?;
        findings.verdict()
    }
}

/// The JSON of a run.
pub(super) fn json(scenario: &Scenario, summary: &Summary) -> Value {
    serde_json::json!(makespan_study::RunResult::new(scenario, summary))
}

/// Runs a scenario before an observer, and writes its trace if there is a path for that.
pub(super) fn record<O: Observer>(
    context: &Context<'_>,
    scenario: &Scenario,
    trace: Option<&Path>,
    observer: O,
) -> Result<(Summary, O)> {
    let policy = context.study(|runner| runner.policy(scenario.setup()).cloned())?;
    let recorder = |path| {
        Recorder::new(
            begin_file(path, Role::Trace, &context.inputs)?,
            Compression::for_path(path),
            scenario,
            &policy,
        )
        .map_err(Error::bad_input)
    };
    let mut observers = (trace.map(recorder).transpose()?, observer);
    let summary = context.study(|runner| runner.run(scenario.setup(), Some(&mut observers)))?;
    if let Some(recorder) = observers.0 {
        finish_file(recorder.finish(&summary))?;
    }
    Ok((summary, observers.1))
}

/// The results of a run, ready to be shown.
pub(super) struct Findings<'a> {
    names: &'a Names,
    summary: &'a Summary,
    pub(super) account: Document,
    pub(super) json: Value,
}

impl<'a> Findings<'a> {
    pub(super) fn new(scenario: &Scenario, names: &'a Names, summary: &'a Summary) -> Self {
        let json = json(scenario, summary);
        let mut account = account::account(names, summary, &json);
        account.caveats(caveats_in(&json));
        Self { names, summary, account, json }
    }

    pub(super) fn show(&self, context: &Context<'_>) -> Result {
        context.show(&self.account, &self.json)
    }

    /// It is an error if the run stalled.
    pub(super) fn verdict(&self) -> Result {
        let total = self.summary.all.stuck;
        if total == 0 {
            return Ok(());
        }
        let stuck = self.summary.unfinished.iter().filter(|(_, state)| *state == State::Stuck);
        Err(Error::failed(format!(
            "the run can go no further, and leaves {}: {}",
            counted(total, "stuck task"),
            sample(stuck.map(|&(task, _)| self.names.setup.describe(task)), total)
        )))
    }
}
