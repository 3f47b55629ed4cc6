//! `run`: one simulation.

use std::path::PathBuf;

use clap::Args;
use makespan_report::Report;
use makespan_report::output::Placed;
use makespan_study::FinishedRun;

use super::context::Context;
use super::folder::announce;
use super::signals::discard_drafts_on_signals;
use super::{Result, ScenarioFile, warn};
use crate::outputs::OpenOutputs;
use crate::{Error, Outputs};

const EXAMPLES: &str = "\
Examples:
  makespan run scenario.toml --out out
  makespan run scenario.toml --set scheduler.policy=easy --json
  makespan run scenario.toml --trace run.jsonl.zst";

/// Past so many tasks, files could fill a disk before the user suspects it.
const MANY_ROWS: u64 = 100_000_000;
const BYTES_PER_ROW: u64 = 100;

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
        let scenario = context.simulator.wrap(Ok(context.load(&self.file)?))?;
        let mut outputs = scenario.open_outputs(&context.outputs(self.trace.clone(), None))?;
        let tasks = scenario.inner.setup().task_count();
        if tasks > MANY_ROWS && outputs.observer().is_some() {
            let gigabytes = tasks / (1_000_000_000 / BYTES_PER_ROW);
            warn(&format!(
                "the files list each of the {tasks} tasks, which takes {gigabytes} GB or more unless they are \
                 compressed; without --out and --trace, only the totals are worked out"
            ));
        }
        let run = scenario.run_observed(outputs.observer())?.0;
        context.report_run(&run, &run, outputs, || context.print_result(&run))?;
        fail_if_stalled(&run)
    }
}

pub(super) fn fail_if_stalled(run: &FinishedRun) -> Result {
    run.stall().map_or(Ok(()), |stall| Err(Error::failed(stall)))
}

impl Context<'_> {
    /// What a run is to write.
    pub(super) fn outputs(&self, trace: Option<PathBuf>, perfetto: Option<PathBuf>) -> Outputs {
        let folder = self.shared.out.clone();
        if folder.is_some() || trace.is_some() || perfetto.is_some() {
            discard_drafts_on_signals();
        }
        Outputs { folder, trace, perfetto, keeps_tasks: false }
    }

    /// Completes the files of a run. Its result is printed before the slow plots are drawn.
    pub(super) fn report_run(
        &self,
        result: &impl Report,
        run: &FinishedRun,
        mut outputs: OpenOutputs,
        print: impl FnOnce() -> Result,
    ) -> Result {
        let single_files = outputs.finish_single_files(&run.summary)?;
        single_files.iter().filter_map(Placed::warning).for_each(|warning| warn(&warning));
        print()?;
        let written = outputs.finish_folder(result, &run.summary)?;
        if let Some((folder, written)) = self.shared.out.as_ref().zip(written) {
            announce(folder, &written);
        }
        Ok(())
    }
}
