//! `calibrate`: a scenario fitted to the measured times of a matrix product.

use std::path::PathBuf;

use crate::Error;
use clap::Args;
use makespan_report::results::calibrate::CALIBRATED_FILE;
use makespan_scenario::Warning;
use makespan_study::{Caveat, read_block_times};

use super::context::Context;
use super::progress::Bar;
use super::{Result, ScenarioFile, tell, times};

const EXAMPLES: &str = "\
Examples:
  makespan measure matmul --out real
  makespan calibrate real/experiment.toml real/times.csv --out real
  makespan game real/calibrated.toml";

/// Estimate speed, bandwidth and latency from the measured times of a matrix product
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Calibrate {
    /// A scenario with the workers as hosts, and a matmul workload of the measured size
    scenario: PathBuf,
    /// A lone user's times: a CSV file of block,seconds
    times: PathBuf,
    #[command(flatten)]
    encoding: times::FileEncoding,
}

impl Calibrate {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let file = ScenarioFile { scenario: self.scenario.clone() };
        let scenario = context.load_showing(&file, Warning::applies_to_games)?;
        context.inputs.add(&self.times);
        let read = read_block_times(&self.times, &self.encoding.options());
        let ((times, left_out), folder) = (read.map_err(Error::of_data)?, context.folder()?);
        let mut found =
            context.simulator.wrap(Ok(scenario))?.calibrate_with(&times, &Bar::new())?.0;
        found.caveats.extend(left_out.map(Caveat::of_left_out));
        let written =
            context.report_or_offer(&found, folder, "the calibrated scenario and the plot")?;
        if let Some(path) = written.path_of(CALIBRATED_FILE) {
            tell(&format!("Next: makespan game {}", path.display()));
        }
        Ok(())
    }
}
