//! `game`: what self-interested users will do.

use std::path::PathBuf;

use clap::Args;
use makespan_scenario::Warning;
use makespan_study::GameStudy;

use super::context::{Context, Flag};
use super::long::Split;
use super::{Result, ScenarioFile, times};
use crate::{Error, GameOptions};

const EXAMPLES: &str = "\
Examples:
  makespan game scenario.toml --out out
  makespan game scenario.toml --set game.strategies=[60,120,240]
  makespan game --times measured.csv";

/// Find what self-interested users will do, and what it costs them
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("encoding", |option| option.requires("times").conflicts_with("scenario")))]
pub(super) struct Game {
    #[command(flatten)]
    file: ScenarioFile,
    /// Solve the paper's theoretical game from measured times: a CSV file of block,seconds
    #[arg(long, value_name = "CSV")]
    #[arg(conflicts_with_all = ["scenario", "search", "sample", "simulated_times", "shard", "slurm"])]
    times: Option<PathBuf>,
    #[command(flatten)]
    encoding: times::FileEncoding,
    /// Search by best response, simulating only the profiles that are needed
    #[arg(long)]
    search: bool,
    /// Estimate payoffs by sampling, as is always done for over ten players
    #[arg(long, conflicts_with = "search")]
    sample: bool,
    /// Build the theoretical surface from simulated lone times, not from the discrete bound
    #[arg(long)]
    simulated_times: bool,
    #[command(flatten)]
    split: Split,
}

impl Game {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        if let Some(path) = &self.times {
            context.refuse("game --times", &[Flag::Set])?;
            context.inputs.add(path);
            let game = crate::Game::read_times(path, &self.encoding.options())?;
            return context.report(&game.0, context.folder()?);
        }
        let scenario = context.load_showing(&self.file, Warning::applies_to_games)?;
        let folder = context.folder()?;
        let options = GameOptions::new().search(self.search).sample(self.sample);
        let options = options.simulated_times(self.simulated_times).0;
        let study = GameStudy::new(&scenario, options).map_err(Error::of_study)?;
        let game = context.long_study(&scenario, &self.split, &study)?;
        game.map_or(Ok(()), |game| context.report(&game, folder))
    }
}
