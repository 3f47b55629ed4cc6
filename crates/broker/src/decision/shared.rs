//! Decisions for code that cannot hold a borrow, such as another language's.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use makespan_host::Machines;
use makespan_model::{SchedulerSpec, Setup};

use crate::{Broker, Decision, Needs};

/// A place where a [`Decision`] can be reached without a borrow, for as long as it is lent.
#[derive(Debug)]
pub struct SharedDecision(Mutex<Slot>);

#[derive(Debug)]
struct Slot {
    /// The run's while it is lent, and else an empty one, which takes its place meanwhile.
    broker: Broker,
    is_lent: bool,
}

impl Default for SharedDecision {
    fn default() -> Self {
        let scheduler = SchedulerSpec::named("");
        let setup = Setup { seed: 0, platform: Arc::default(), scheduler, users: Vec::new() };
        let machines = Machines::new(&setup.platform, setup.scheduler.placement);
        let broker = Broker::new(setup, 0.0, machines, Needs::default());
        Self(Mutex::new(Slot { broker, is_lent: false }))
    }
}

impl SharedDecision {
    /// Puts `decision` here while `work` goes on.
    ///
    /// # Panics
    /// If another is here already.
    pub fn lend<T>(&self, decision: &mut Decision<'_>, work: impl FnOnce() -> T) -> T {
        struct Loan<'a>(&'a SharedDecision, &'a mut Broker);
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.0.exchange(self.1, false);
            }
        }

        self.exchange(decision.broker, true);
        let _loan = Loan(self, decision.broker);
        work()
    }

    /// Calls `action` with the decision that is lent, if any. `action` must not use this place.
    pub fn with<T>(&self, action: impl FnOnce(&mut Decision<'_>) -> T) -> Option<T> {
        let mut slot = self.slot();
        slot.is_lent.then(|| action(&mut Decision::new(&mut slot.broker)))
    }

    fn exchange(&self, broker: &mut Broker, is_lent: bool) {
        let mut slot = self.slot();
        assert_ne!(slot.is_lent, is_lent, "one decision is lent at a time");
        std::mem::swap(&mut slot.broker, broker);
        slot.is_lent = is_lent;
    }

    /// The run must get its broker back even after a panic.
    fn slot(&self) -> MutexGuard<'_, Slot> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
