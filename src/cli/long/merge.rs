//! `merge`: the results of a study from the runs that its shards saved.

use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches};
use makespan_study::Shards;

use super::{Request, notify};
use crate::Error;
use crate::cli::context::{Context, Flag};
use crate::cli::{Arguments, Command, Result, Shared};

const EXAMPLES: &str = "\
Examples:
  makespan game scenario.toml --shard 1/2 --out first
  makespan game scenario.toml --shard 2/2 --out second
  makespan merge first second --out out";

/// Give the results of a study that was split with --shard
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Merge {
    /// The --out folders of the shards
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Merge {
    pub(in crate::cli) fn execute(self, context: Context<'_>) -> Result {
        context.refuse("merge", &[Flag::Set])?;
        let shards = Shards::find(self.folders, &notify).map_err(Error::of_study)?;
        let words = [vec!["makespan".to_owned()], shards.arguments()];
        let matches = Arguments::command().try_get_matches_from(words.concat());
        let matches = matches.map_err(Error::bad_input)?;
        let Arguments { command, shared } =
            Arguments::from_arg_matches(&matches).map_err(Error::bad_input)?;
        let request = Request { merging: Some(shards), ..Request::new(&matches) };
        let context =
            Context { shared: Shared { set: shared.set, ..context.shared }, request, ..context };
        context.finish(match command {
            Command::Game(game) => game.execute(&context),
            Command::Audit(audit) => audit.execute(&context),
            Command::Compare(compare) => compare.execute(&context),
            Command::Sweep(sweep) => sweep.execute(&context),
            Command::Tune(tune) => tune.execute(&context),
            _ => Err(Error::bad_input("these files are not those of a study")),
        })
    }
}
