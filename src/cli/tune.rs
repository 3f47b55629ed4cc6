//! `tune`: the best setting of some keys.

use clap::Args;
use makespan_study::{TuneOptions, TuneStudy};

use super::context::Context;
use super::long::Split;
use super::{Result, ScenarioFile};
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  makespan tune scenario.toml --policy score --by mean_wait --require \"max_wait<=3d\" --out out
  makespan tune --vary hosts.xeon.price.task=0..0.05 --equilibrium --by finish";

/// Search keys for the best value of a metric, and check the gain on what the search never saw
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Tune {
    #[command(flatten)]
    file: ScenarioFile,
    /// A key, and a range or a list of its values [default: the policy's parameters]
    #[arg(long, value_name = "KEY=LOW..HIGH")]
    vary: Vec<String>,
    /// Search under this policy; the baseline keeps the scenario's own
    #[arg(long, value_name = "NAME")]
    policy: Option<String>,
    /// The metric to improve [default: as for `compare`]
    #[arg(long, value_name = "METRIC")]
    by: Option<String>,
    /// A limit on a metric, such as "max_wait<=3d" or "cost<=1.1*baseline"
    #[arg(long, value_name = "LIMIT")]
    require: Vec<String>,
    /// Judge each setting by what the users get once they have adapted to it
    #[arg(long)]
    equilibrium: bool,
    /// The most settings to try [default: 400, or 60 with --equilibrium]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    evaluations: Option<u32>,
    /// How many seeds each is tried with if chance matters [default: 5, or 1 with --equilibrium]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    replications: Option<u32>,
    #[command(flatten)]
    split: Split,
}

impl Tune {
    pub(super) fn execute(self, context: &Context<'_>) -> Result {
        let Self { file, vary, policy, by, require, equilibrium, evaluations, replications, split } =
            self;
        let scenario = context.load(&file)?;
        let options =
            TuneOptions { vary, policy, by, require, equilibrium, evaluations, replications };
        let study = TuneStudy::new(&scenario, &options).map_err(Error::of_study)?;
        let folder = context.folder()?;
        let tuning = context.long_study(&scenario, &split, &study)?;
        tuning.map_or(Ok(()), |tuning| context.report(&tuning, folder))
    }
}
