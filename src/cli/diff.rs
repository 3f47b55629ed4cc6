//! `diff`: where two runs part, and who gained and lost.

use std::path::PathBuf;

use clap::Args;

use super::Result;
use super::context::{Context, Flag};

/// Show where two traces first part, and which users and tasks gained or lost most
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  makespan diff run.jsonl.zst varied.jsonl.zst")]
pub(super) struct Diff {
    /// The first trace
    a: PathBuf,
    /// The second, whose gains and losses are shown
    b: PathBuf,
}

impl Diff {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("diff", &[Flag::Set])?;
        [&self.a, &self.b].into_iter().for_each(|trace| context.inputs.add(trace));
        let folder = context.folder()?;
        context.report(&context.simulator.diff(&self.a, &self.b)?.0, folder)
    }
}
