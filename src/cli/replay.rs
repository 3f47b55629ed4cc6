//! `replay`: a run rebuilt from its trace, checked, or varied.

use std::io::stdout;
use std::path::PathBuf;

use clap::Args;
use makespan_model::units::{self, Dimension};
use makespan_study::ReplayResult;
use makespan_trace::Style;

use super::context::{Context, printed, warn_of_caveats};
use super::run::fail_if_stalled;
use super::{Result, tell};
use crate::replay::event_list;
use crate::{Error, Filter, ReplayOptions};

const EXAMPLES: &str = "\
Examples:
  makespan replay run.jsonl.zst --out out
  makespan replay run.jsonl.zst --at 90 --user alice
  makespan replay run.jsonl.zst --verify
  makespan replay run.jsonl.zst --set scheduler.policy=sjf";

/// Rebuild a run from its trace, look inside it, check it, or vary it with --set
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Replay {
    /// The trace, from `run --trace`
    #[arg(value_name = "TRACE")]
    file: PathBuf,
    /// Simulate again, and compare event by event
    #[arg(long)]
    verify: bool,
    /// Record the varied run
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Show the cluster at this time: who runs where, what waits, what is in flight
    #[arg(long, value_name = "T", value_parser = time)]
    #[arg(conflicts_with_all = ["events", "from", "until"])]
    at: Option<f64>,
    /// List the events; with --json, one object on each line. A filter alone does so too
    #[arg(long)]
    events: bool,
    /// Write the run in the JSON of Chrome and Perfetto
    #[arg(long, value_name = "FILE")]
    perfetto: Option<PathBuf>,
    /// Only this user
    #[arg(long, help_heading = "Filters")]
    user: Vec<String>,
    /// Only this host, VM or group
    #[arg(long, help_heading = "Filters")]
    host: Vec<String>,
    /// Only this task
    #[arg(long, help_heading = "Filters")]
    task: Vec<String>,
    /// Only the tasks of this partition
    #[arg(long, help_heading = "Filters")]
    partition: Vec<String>,
    /// Only from this time on
    #[arg(long, value_name = "T", value_parser = time, help_heading = "Filters")]
    from: Option<f64>,
    /// Only up to this time
    #[arg(long, value_name = "T", value_parser = time, help_heading = "Filters")]
    until: Option<f64>,
}

fn time(text: &str) -> std::result::Result<f64, String> {
    let seconds = units::parse(text, Dimension::Time).map_err(|error| error.to_string())?;
    if seconds >= 0.0 { Ok(seconds) } else { Err("a time is not negative".to_owned()) }
}

impl Replay {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let (simulator, options) = (context.simulator, self.options(context));
        let is_varied = !options.set.is_empty();
        if self.verify && is_varied {
            return Err(Error::bad_input(
                "--verify checks the run as it was recorded, so it does not go with --set",
            ));
        }
        let outputs = context.outputs(self.trace.clone(), self.perfetto.clone());
        let (replayer, mut outputs) =
            simulator.open_trace_writing(&self.file, &options, &outputs)?;
        if is_varied {
            replayer.scenario().warnings().iter().for_each(|warning| tell(&warning.coloured()));
        }
        let style = if context.shared.json { Style::Json } else { Style::Text };
        let mut events = None;
        if self.lists_events(&options.filter) {
            events = Some(event_list(&replayer, &options.filter, style, stdout())?);
        }
        if self.verify {
            self.require_same_events(context)?;
        }

        let mut observers = (outputs.observer(), &mut events);
        let replay =
            simulator.replay_opened(&self.file, replayer, &options, Some(&mut observers))?;
        let result = ReplayResult { verified: self.verify, ..replay.0 };
        context.report_run(&result, &result.run, outputs, || match events {
            Some(events) => {
                warn_of_caveats(&result);
                printed(events.finish().map(drop))
            }
            None => context.print_result(&result),
        })?;
        result.require_whole(&self.file).map_err(Error::of_study)?;
        fail_if_stalled(&result.run)
    }

    fn options(&self, context: &Context<'_>) -> ReplayOptions {
        let (users, hosts, tasks) = (self.user.clone(), self.host.clone(), self.task.clone());
        let partitions = self.partition.clone();
        let filter = Filter { users, hosts, tasks, partitions, from: self.from, until: self.until };
        ReplayOptions { set: context.shared.set.clone(), at: self.at, filter, partial: true }
    }

    fn lists_events(&self, filter: &Filter) -> bool {
        let has_other_view = self.at.is_some() || self.perfetto.is_some();
        self.events || (*filter != Filter::default() && !has_other_view)
    }

    fn require_same_events(&self, context: &Context<'_>) -> Result {
        let verification = context.simulator.verify(&self.file)?.0;
        if verification.first_difference.is_none() {
            return Ok(());
        }
        context.print_result(&verification)?;
        let trace = self.file.display();
        Err(Error::failed(format!("simulating again does not give the events of {trace}")))
    }
}
