//! `measure`: real experiments, on this machine or on several.

mod matmul;
mod messages;
mod worker;

use std::net::{SocketAddr, ToSocketAddrs};
use std::process::Command;
use std::time::Duration;

use clap::{Args, Subcommand};
use makespan_measure::{ServeOptions, Workers};
use makespan_model::units::{self, Dimension};

use super::context::{Context, Flag};
use super::folder::Folder;
use super::{Result, warn};
use crate::Error;

/// How long a local worker may take to start, whatever the timeout of the experiment.
const START: Duration = Duration::from_secs(60);

const EXAMPLES: &str = "\
Examples:
  makespan measure messages --out real
  makespan measure matmul --out real";

/// Time real messages, or a real matrix product
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Measure {
    #[command(subcommand)]
    experiment: Experiment,
}

#[derive(Debug, Subcommand)]
enum Experiment {
    Messages(messages::Messages),
    Matmul(matmul::Matmul),
    Worker(worker::Worker),
}

impl Measure {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("measure", &[Flag::Set])?;
        match &self.experiment {
            Experiment::Messages(messages) => messages.execute(context),
            Experiment::Matmul(matmul) => matmul.execute(context),
            Experiment::Worker(worker) => {
                context.refuse("measure worker", &[Flag::Json, Flag::Out])?;
                worker.execute()
            }
        }
    }
}

/// Who answers an experiment.
#[derive(Debug, Args)]
struct Peers {
    /// Use workers started by `measure worker`, not local ones
    #[arg(long, value_name = "HOST:PORT,…", value_delimiter = ',', value_parser = address)]
    connect: Vec<SocketAddr>,
    /// Give up on a worker after so long a silence
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    timeout: Duration,
}

impl Peers {
    /// Does an experiment with the workers named, or else with `local` ones, started for frames of
    /// up to `largest` bytes.
    fn with<T>(
        &self,
        local: usize,
        largest: usize,
        experiment: impl FnOnce(&[SocketAddr]) -> std::result::Result<T, makespan_measure::Error>,
    ) -> Result<T> {
        if !self.connect.is_empty() {
            return experiment(&self.connect).map_err(failure);
        }
        let program = makespan_study::program_command().map_err(Error::failed)?;
        let limit = largest.clamp(ServeOptions::default().max_frame, u32::MAX as usize);
        let mut command = Command::new(&program[0]);
        command.args(&program[1..]).args(["measure", "worker", "--until-input-ends"]);
        command.arg(format!("--max-frame={limit}"));
        command.arg(format!("--timeout={}", self.timeout.max(START).as_secs()));
        let workers = Workers::spawn(&mut command, local, START).map_err(failure)?;
        experiment(workers.addresses()).map_err(failure)
    }
}

/// Says so before a long experiment, not after it, if its times will not be kept.
fn folder(context: &Context<'_>) -> Result<Option<Folder>> {
    if context.shared.out.is_none() && !context.shared.json {
        warn("the times are only shown: add --out DIR to keep them as CSV");
    }
    context.folder()
}

fn failure(error: makespan_measure::Error) -> Error {
    use makespan_measure::Error::{Listen, NotLoopback, Setting, Worker};
    use makespan_measure::PeerError::Limited;
    match error {
        NotLoopback(_) => Error::bad_input(format!("{error}, with --allow-remote")),
        Worker(_, Limited { .. }) => Error::bad_input(format!("{error} with --max-frame")),
        Setting(_) | Listen(..) => Error::bad_input(error),
        _ => Error::failed(error),
    }
}

fn address(text: &str) -> std::result::Result<SocketAddr, String> {
    let advice = "write a host and a port, as in node1:7000";
    let found = text.trim().to_socket_addrs().map_err(|error| format!("{error}: {advice}"))?;
    // `localhost` may name an IPv6 address first, but workers listen on IPv4 by default.
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| advice.to_owned())
}

fn duration(text: &str) -> std::result::Result<Duration, String> {
    let seconds = units::parse(text, Dimension::Time).map_err(|error| error.to_string())?;
    Duration::try_from_secs_f64(seconds).map_err(|_| "this time is out of range".to_owned())
}

fn bytes(text: &str) -> std::result::Result<usize, String> {
    let bytes = units::parse(text, Dimension::Data).map_err(|error| error.to_string())?;
    let whole = Some(bytes as usize).filter(|&whole| whole as f64 == bytes);
    whole.ok_or_else(|| "this is not a whole number of bytes".to_owned())
}
