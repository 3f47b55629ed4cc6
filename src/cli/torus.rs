//! `torus`: latency against load in a wormhole torus, by model and by simulation.

use clap::Args;
use makespan_report::words::number;

use super::context::Context;
use super::progress::Bar;
use super::{Result, ScenarioFile};
use crate::TorusProgress;

const EXAMPLES: &str = "\
Examples:
  makespan init torus-broadcast
  makespan torus torus-broadcast.toml --out out
  makespan torus torus-broadcast.toml --model-only --set torus.radix=16";

/// Find the latency of unicasts and broadcasts against load in a wormhole torus
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Torus {
    #[command(flatten)]
    file: ScenarioFile,
    /// Answer at once from the analytical model, without simulating
    #[arg(long)]
    model_only: bool,
}

impl Torus {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let (subject, folder) = (context.load_subject(&self.file)?, context.folder()?);
        let bar = Bar::with_template("{wide_bar} {msg}");
        let show = |progress| match progress {
            TorusProgress::Searching { rate } => {
                bar.show(format!("looking for saturation near {}", number(rate)), 0, 1);
            }
            TorusProgress::Simulating { done, total } => {
                bar.show(format!("{done} of {total} loads"), done, total);
            }
        };
        let torus = crate::Torus::new(&self.file.scenario, &subject, self.model_only, show)?;
        drop(bar);
        context.report(&torus.0, folder)
    }
}
