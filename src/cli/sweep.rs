//! `sweep`: a scenario at every combination of some keys' values.

use clap::Args;

use super::context::Context;
use super::long::Split;
use super::{Result, ScenarioFile};
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  makespan sweep scenario.toml --vary hosts.xeon.count=1..16 --out out
  makespan sweep --vary network.latency=10..1000us:x10 --vary scheduler.policy=fcfs,mct";

/// Run a scenario at every combination of some keys' values
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Sweep {
    #[command(flatten)]
    file: ScenarioFile,
    /// A key and its values: a list, or a range such as 1..8, 0..1:0.25 or 1..1024:x2
    #[arg(long, required = true, value_name = "KEY=A,B,C")]
    vary: Vec<String>,
    /// How many seeds each random point runs with [default: 20, or 1 if `seed` is varied]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    replications: Option<u32>,
    /// The metric to rank by [default: makespan if all tasks come at once, else mean_response]
    #[arg(long, value_name = "METRIC")]
    by: Option<String>,
    #[command(flatten)]
    split: Split,
}

impl Sweep {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let scenario = context.load(&self.file)?;
        let by = self.by.as_deref();
        let sweep = makespan_study::Sweep::new(&scenario, &self.vary, self.replications, by);
        let mut sweep = sweep.map_err(Error::of_study)?;
        if !context.shared.json && context.shared.out.is_none() {
            sweep = sweep.without_details();
        }
        let folder = context.folder()?;
        let results = context.long_study(&scenario, &self.split, &sweep)?;
        results.map_or(Ok(()), |results| context.report(&results, folder))
    }
}
