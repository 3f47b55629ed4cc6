//! `fit`: laws fitted to measured message times, and a network model made of them.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use makespan_model::units::{Dimension, Unit};
use makespan_report::results::fit::MODEL_FILE;

use super::context::{Context, Flag};
use super::times::FileEncoding;
use super::{Result, tell};
use crate::{Error, ModelKind};

const EXAMPLES: &str = "\
Examples:
  makespan fit messages.csv --out out
  makespan fit column.txt --unit us
  makespan fit osu_latency.txt";

/// Fit laws to measured message times, and write a network model
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Fit {
    /// A CSV file of bytes,seconds, one column of times, or output of osu_latency or IMB PingPong
    file: PathBuf,
    /// The unit of times that the file gives without one [default: s]
    #[arg(long, value_parser = |text: &str| Unit::parse(text, Dimension::Time))]
    unit: Option<Unit>,
    /// What the model draws from [default: for each size, the simplest that holds]
    #[arg(long)]
    model: Option<Model>,
    #[command(flatten)]
    encoding: FileEncoding,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Model {
    /// The best law
    Law,
    /// The best law of the body, and the stalls as they were seen
    Stalls,
    /// The times as they were seen
    Empirical,
}

impl Fit {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("fit", &[Flag::Set])?;
        let folder = context.folder()?;
        let model = self.model.map(|model| match model {
            Model::Law => ModelKind::Law,
            Model::Stalls => ModelKind::Stalls,
            Model::Empirical => ModelKind::Empirical,
        });
        let fit = makespan_study::fit(&self.file, self.unit, model, &self.encoding.options());
        let fit = fit.map_err(Error::of_study)?;
        let written = context.report_or_offer(&fit, folder, "the network model and the plots")?;
        if let Some(path) = written.path_of(MODEL_FILE) {
            tell(&format!("A scenario here uses the model with model = {path:?} under [network]."));
        }
        Ok(())
    }
}
