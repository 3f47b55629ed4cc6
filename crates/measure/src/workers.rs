//! Workers on this machine.

use std::io::{self, BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::Error;
use crate::error::{Result, check_range};
use crate::server::{ANNOUNCEMENT, MOST_CONNECTIONS};

/// Local workers, which end when this is dropped.
#[derive(Debug, Default)]
pub struct Workers {
    addresses: Vec<SocketAddr>,
    children: Vec<Child>,
}

impl Workers {
    /// Runs `command` `count` times. It must call [`serve`](crate::serve) with its standard output
    /// and input, within `timeout`.
    pub fn spawn(command: &mut Command, count: usize, timeout: Duration) -> Result<Self> {
        check_range("the number of workers", count, 1, MOST_CONNECTIONS)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut workers = Self::default();
        for _ in 0..count {
            let mut child = command.spawn().map_err(Error::Start)?;
            let output = child.stdout.take();
            workers.children.push(child);
            workers.addresses.push(announced(output, timeout).map_err(Error::Start)?);
        }
        Ok(workers)
    }

    /// Where they listen.
    pub fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        for child in &mut self.children {
            // It may have ended already.
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// Reads a worker's address on another thread, since a pipe has no timeout.
fn announced(output: Option<ChildStdout>, timeout: Duration) -> io::Result<SocketAddr> {
    const LONGEST_OUTPUT: u64 = 1 << 16;
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut lines =
            BufReader::new(output?.take(LONGEST_OUTPUT)).lines().map_while(io::Result::ok);
        sender.send(lines.find_map(|line| line.strip_prefix(ANNOUNCEMENT)?.parse().ok())?).ok()
    })?;
    receiver.recv_timeout(timeout).map_err(|error| match error {
        mpsc::RecvTimeoutError::Timeout => {
            io::Error::other(format!("it told no address in {timeout:?}"))
        }
        mpsc::RecvTimeoutError::Disconnected => {
            io::Error::other("it ended without telling its address")
        }
    })
}
