//! Pairs over TCP, each led by a thread.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::leader::{Barrier, lead};
use super::{MessagePlan, MessageTimes};
use crate::PeerError;
use crate::error::{Result, check_free_memory, check_range};
use crate::pool::{ConnectionPool, FailureFlag};
use crate::server::MOST_CONNECTIONS;

/// Times messages from here to `workers`, on `pairs` connections at once, given to them in turn.
pub fn measure_messages(
    plan: &MessagePlan,
    workers: &[SocketAddr],
    pairs: usize,
) -> Result<MessageTimes> {
    check_range("the number of pairs", pairs, 1, MOST_CONNECTIONS)?;
    check_range("the number of workers", workers.len(), 1, MOST_CONNECTIONS)?;
    plan.check(pairs)?;
    // Each pair holds a message and its echo.
    check_free_memory(2 * pairs as u64 * plan.largest_frame() as u64)?;
    let ends = workers.iter().copied().cycle().take(pairs);
    let pool = ConnectionPool::connect(ends, plan.largest_frame(), plan.timeout)?;
    let calls = &AtomicUsize::new(0);
    let times = pool.run(|connection, failed| {
        lead(plan, connection, ThreadBarrier { pairs, calls, awaited: 0, failed })
    })?;
    Ok(MessageTimes::new(plan, &times))
}

struct ThreadBarrier<'a> {
    pairs: usize,
    /// The calls of `wait` by all threads.
    calls: &'a AtomicUsize,
    /// The calls that complete this thread's latest wait.
    awaited: usize,
    failed: &'a FailureFlag,
}

impl Barrier for ThreadBarrier<'_> {
    fn wait(
        &mut self,
        mut meanwhile: impl FnMut() -> Result<(), PeerError>,
    ) -> Result<(), PeerError> {
        self.awaited += self.pairs;
        self.calls.fetch_add(1, Ordering::SeqCst);
        while self.calls.load(Ordering::SeqCst) < self.awaited && !self.has_failed() {
            meanwhile()?;
        }
        Ok(())
    }

    fn has_failed(&self) -> bool {
        self.failed.is_set()
    }
}
