//! The command line. Each command has a module, with its arguments and what it shows.

mod about;
mod audit;
mod calibrate;
mod check;
mod compare;
mod context;
mod diff;
mod fit;
mod folder;
mod game;
mod init;
mod long;
mod measure;
mod plain;
mod progress;
mod replay;
mod run;
mod signals;
mod sweep;
mod times;
mod torus;
mod tune;

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{Error, Simulator};
use context::Context;

type Result<T = ()> = std::result::Result<T, Error>;

const EXAMPLES: &str = "\
Examples:
  makespan init                          write a starter, scenario.toml
  makespan run --out out                 run it, and write timelines, plots and report.html
  makespan game --out out                find what its users will do
  makespan compare --policies fcfs,mct   rank some policies on it

Exit status: 0 done, 1 a failed check or a stalled run, 2 bad input.";

/// An exact, fast cluster simulator that also finds what self-interested users will do
#[derive(Debug, Parser)]
#[command(name = "makespan", version, after_help = EXAMPLES, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Shared options")]
struct Shared {
    /// Override a key of the scenario, as in hosts.xeon.count=20
    #[arg(long, global = true, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Print one JSON object in base units
    #[arg(long, global = true)]
    json: bool,
    /// Write files, plots and report.html to this folder
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use so many threads [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Log to standard error; more if repeated
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Debug, Args)]
struct ScenarioFile {
    /// The scenario file, or a trace, which holds one
    #[arg(default_value = init::DEFAULT_FILE)]
    scenario: PathBuf,
}

#[derive(Debug, Subcommand)]
enum Command {
    Init(init::Init),
    Check(check::Check),
    Run(run::Run),
    Game(game::Game),
    Audit(audit::Audit),
    Compare(compare::Compare),
    Sweep(sweep::Sweep),
    Tune(tune::Tune),
    Merge(long::Merge),
    Torus(torus::Torus),
    Replay(replay::Replay),
    Diff(diff::Diff),
    Measure(measure::Measure),
    Fit(fit::Fit),
    Calibrate(calibrate::Calibrate),
    /// List the scheduling policies
    #[command(after_help = "Examples:\n  makespan policies\n  makespan policies --json")]
    Policies,
    /// Print the JSON Schema of scenario files, for completion in editors
    #[command(after_help = "Examples:\n  makespan schema > makespan.schema.json")]
    Schema,
    Completions(about::Completions),
}

/// Runs a command line, and gives its exit status.
pub(crate) fn main(simulator: &Simulator, words: Vec<OsString>) -> u8 {
    let parsed = Arguments::command().try_get_matches_from(words).and_then(|matches| {
        Ok((Arguments::from_arg_matches(&matches)?, long::Request::new(&matches)))
    });
    let (Arguments { command, shared }, request) = match parsed {
        Ok(parsed) => parsed,
        Err(usage) => {
            _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    let done = Context::new(simulator, shared, request).and_then(|context| match command {
        Command::Init(init) => init.execute(&context),
        Command::Check(check) => check.execute(&context),
        Command::Run(run) => run.execute(&context),
        Command::Game(game) => context.finish(game.execute(&context)),
        Command::Audit(audit) => context.finish(audit.execute(&context)),
        Command::Compare(compare) => context.finish(compare.execute(&context)),
        Command::Sweep(sweep) => context.finish(sweep.execute(&context)),
        Command::Tune(tune) => context.finish(tune.execute(&context)),
        Command::Merge(merge) => merge.execute(context),
        Command::Torus(torus) => torus.execute(&context),
        Command::Replay(replay) => replay.execute(&context),
        Command::Diff(diff) => diff.execute(&context),
        Command::Measure(measure) => measure.execute(&context),
        Command::Fit(fit) => fit.execute(&context),
        Command::Calibrate(calibrate) => calibrate.execute(&context),
        Command::Policies => about::policies(&context),
        Command::Schema => about::schema(&context),
        Command::Completions(completions) => completions.execute(&context),
    });
    done.map_or_else(
        |error| {
            tell(&error.coloured());
            error.exit_status()
        },
        |()| 0,
    )
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
fn tell(line: &str) {
    _ = writeln!(anstream::stderr(), "{line}");
}

fn warn(message: &str) {
    tell(&format!("warning: {message}"));
}
