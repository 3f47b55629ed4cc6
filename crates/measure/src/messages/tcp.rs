//! Pairs over TCP, each led by a thread.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::leader::{Crowd, lead};
use super::{MessagePlan, MessageTimes};
use crate::Fault;
use crate::crew::{Alarm, Crew};
use crate::error::{Result, check_range, check_room};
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
    check_room(2 * pairs as u64 * plan.largest_frame() as u64)?;
    let ends = workers.iter().copied().cycle().take(pairs);
    let crew = Crew::connect(ends, plan.largest_frame(), plan.patience)?;
    let calls = &AtomicUsize::new(0);
    let times = crew.run(|connection, alarm| {
        lead(plan, connection, Threads { pairs, calls, awaited: 0, alarm })
    })?;
    Ok(MessageTimes::new(plan, &times))
}

struct Threads<'a> {
    pairs: usize,
    /// The calls of `meet` by all threads.
    calls: &'a AtomicUsize,
    /// The calls that complete this thread's latest meeting.
    awaited: usize,
    alarm: &'a Alarm,
}

impl Crowd for Threads<'_> {
    fn meet(&mut self, mut meanwhile: impl FnMut() -> Result<(), Fault>) -> Result<(), Fault> {
        self.awaited += self.pairs;
        self.calls.fetch_add(1, Ordering::SeqCst);
        while self.calls.load(Ordering::SeqCst) < self.awaited && !self.has_failed() {
            meanwhile()?;
        }
        Ok(())
    }

    fn has_failed(&self) -> bool {
        self.alarm.is_set()
    }
}
