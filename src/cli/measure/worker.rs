//! `measure worker`: the other end of both experiments.

use std::io::{self, Read};
use std::net::SocketAddr;
use std::time::Duration;

use clap::Args;
use makespan_measure::{ServeOptions, serve};

use super::{address, bytes, duration, failure};
use crate::cli::Result;

const EXAMPLES: &str = "\
A worker asks for no password and encrypts nothing: allow remote use only on a network you trust.

Examples:
  makespan measure worker --listen 127.0.0.1:7000
  makespan measure worker --listen 0.0.0.0:7000 --allow-remote";

/// Answer experiments that are led with --connect, until interrupted
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Worker {
    /// Where to listen; port 0 is any free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:0", value_parser = address)]
    listen: SocketAddr,
    /// Allow an address other than loopback
    #[arg(long)]
    allow_remote: bool,
    /// Refuse larger frames
    #[arg(long, value_name = "SIZE", default_value = "256MiB", value_parser = bytes)]
    max_frame: usize,
    /// Drop a connection after so long a silence
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    timeout: Duration,
    /// How a local worker ends with the process that started it, even if that is killed.
    #[arg(long, hide = true)]
    until_input_ends: bool,
}

impl Worker {
    pub(super) fn execute(&self) -> Result {
        let &Self { listen, allow_remote, max_frame, timeout, until_input_ends } = self;
        let options = ServeOptions { listen, allow_remote, max_frame, timeout };
        let mut input = io::stdin();
        let lifeline = until_input_ends.then_some(&mut input as &mut dyn Read);
        serve(&options, io::stdout(), lifeline).map_err(failure)
    }
}
