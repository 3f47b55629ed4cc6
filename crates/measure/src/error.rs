//! Why an experiment failed.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an experiment or a worker failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of its range.
    #[error("{0}")]
    Setting(String),
    /// A worker was to listen beyond loopback, which was not allowed.
    #[error(
        "{0} is not a loopback address: anyone who reaches a worker can use it, \
         so remote connections must be allowed explicitly"
    )]
    NotLoopback(SocketAddr),
    /// The address cannot be listened on.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// A process or a thread did not start.
    #[error("cannot start a worker: {0}")]
    Start(io::Error),
    /// The exchange with a worker failed.
    #[error("the worker at {0} {1}")]
    Worker(SocketAddr, PeerError),
    /// The workers' product is not the product of the matrices.
    #[error("the product computed with blocks of {0} is wrong")]
    WrongProduct(usize),
}

/// What the other end did wrong.
#[derive(Debug, thiserror::Error)]
pub enum PeerError {
    /// It did not answer in time.
    #[error("was silent for {0:?}")]
    Silent(Duration),
    /// It went away.
    #[error("closed the connection")]
    Closed,
    /// The system could not reach it.
    #[error("cannot be reached: {0}")]
    Io(io::Error),
    /// It sent something out of place.
    #[error("does not follow this version of makespan's protocol")]
    Protocol,
    /// It sent too much at once.
    #[error("sent a frame of {size} bytes, but the limit is {limit}")]
    Oversized {
        /// The bytes announced.
        size: u64,
        /// The most allowed.
        limit: u64,
    },
    /// It would refuse what the experiment must send.
    #[error("takes frames of up to {limit} bytes, but {size} are needed: raise its limit")]
    Limited {
        /// The bytes needed.
        size: u64,
        /// The most it allows.
        limit: u64,
    },
    /// It gave up, with this reason.
    #[error("gave up, because this end {0}")]
    Refused(String),
}

/// Checks that a count is from `least` to `most`.
pub(crate) fn check_range(name: &str, value: usize, least: usize, most: usize) -> Result<()> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::Setting(format!("{name} must be from {least} to {most}, not {value}")))
}

pub(crate) fn check_timeout(timeout: Duration) -> Result<()> {
    if timeout.is_zero() {
        return Err(Error::Setting("the time to wait for a peer must be above 0".to_owned()));
    }
    Ok(())
}

pub(crate) fn check_free_memory(bytes: u64) -> Result<()> {
    makespan_kernel::check_memory(bytes)
        .map_err(|lack| Error::Setting(format!("an experiment of this size {lack}")))
}
