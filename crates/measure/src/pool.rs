//! One thread for each connection of an experiment.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::channel::{Channel, FrameKind};
use crate::connection::Connection;
use crate::error::Result;
use crate::{Error, PeerError};

/// Open connections to workers.
pub(crate) struct ConnectionPool(Vec<(SocketAddr, Connection)>);

/// Set once any thread has failed, so that the others need not finish.
#[derive(Default)]
pub(crate) struct FailureFlag(AtomicBool);

impl FailureFlag {
    pub(crate) fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl ConnectionPool {
    /// Frames will have up to `largest` bytes.
    pub(crate) fn connect(
        workers: impl Iterator<Item = SocketAddr>,
        largest: usize,
        timeout: Duration,
    ) -> Result<Self> {
        let open = |worker| match Connection::open(worker, largest, timeout) {
            Ok(connection) => Ok((worker, connection)),
            Err(fault) => Err(Error::Worker(worker, fault)),
        };
        workers.map(open).collect::<Result<_>>().map(Self)
    }

    /// Does `job` on all connections at once, and closes each as soon as its job ends.
    pub(crate) fn run<T: Send>(
        self,
        job: impl Fn(&mut Connection, &FailureFlag) -> Result<T, PeerError> + Sync,
    ) -> Result<Vec<T>> {
        let failed = FailureFlag::default();
        let run_session = |worker, mut connection| {
            let result = job(&mut connection, &failed).inspect_err(|_| failed.set());
            let ended =
                result.and_then(|value| connection.send(FrameKind::Done, &[]).map(|()| value));
            ended.map_err(|fault| Error::Worker(worker, fault))
        };
        thread::scope(|scope| {
            let start = |(worker, connection)| {
                thread::Builder::new().spawn_scoped(scope, move || run_session(worker, connection))
            };
            let threads = self.0.into_iter().map(start).collect::<Result<Vec<_>, _>>();
            let threads = threads.inspect_err(|_| failed.set()).map_err(Error::Start)?;
            let results = threads.into_iter().map(|thread| thread.join());
            results
                .map(|ended| ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }
}
