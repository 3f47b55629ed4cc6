//! `audit`: who gains by gaming.

use clap::Args;
use makespan_study::{AuditOptions, AuditStudy};

use super::context::Context;
use super::long::Split;
use super::{Result, ScenarioFile};
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  makespan audit scenario.toml --out out
  makespan audit scenario.toml --users 30 --set game.payoff=mean_bounded_slowdown
  makespan audit scenario.toml --set 'game.players=[\"log/ada\"]'";

/// Find which users gain by gaming the scheduler, how, and what the others lose
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Audit {
    #[command(flatten)]
    file: ScenarioFile,
    /// How many of the heaviest users to audit [default: 10]
    #[arg(long, value_name = "N")]
    users: Option<usize>,
    /// How many replays measure each user's best strategy [default: 20]
    #[arg(long, value_name = "N")]
    replications: Option<u32>,
    #[command(flatten)]
    split: Split,
}

impl Audit {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let scenario = context.load_showing(&self.file, |_| true)?;
        let folder = context.folder()?;
        let options = AuditOptions { users: self.users, replications: self.replications };
        let study = AuditStudy::new(&scenario, options).map_err(Error::of_study)?;
        let audit = context.long_study(&scenario, &self.split, &study)?;
        audit.map_or(Ok(()), |audit| context.report(&audit, folder))
    }
}
