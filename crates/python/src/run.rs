//! The run that Python's decisions belong to.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use makespan::SharedDecision;
use pyo3::prelude::*;

use crate::call::Call;
use crate::errors::Error;
use crate::views::RunNumber;

/// What the decisions of one run share.
pub(crate) struct Run {
    pub(crate) number: RunNumber,
    /// How many there have been. Only the last can be open.
    decisions: AtomicU64,
    pub(crate) source: Source,
    pub(crate) call: Arc<Call>,
}

pub(crate) enum Source {
    /// By the library, while a policy decides.
    Lent(Box<SharedDecision>),
    Stepped(Box<Mutex<makespan::Simulation>>),
}

impl Run {
    pub(crate) fn new(source: Source, call: &Arc<Call>) -> Arc<Self> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let (number, call) = (RUNS.fetch_add(1, Relaxed), Arc::clone(call));
        Arc::new(Self { number, decisions: AtomicU64::new(0), source, call })
    }

    /// Counts one more decision, and gives its place among them.
    pub(crate) fn count_decision(&self) -> u64 {
        self.decisions.fetch_add(1, Relaxed) + 1
    }

    #[inline]
    pub(crate) fn is_latest(&self, place: u64) -> bool {
        self.decisions.load(Relaxed) == place
    }
}

/// To wait here with the GIL could be to wait for ever.
pub(crate) fn idle<T>(simulation: &Mutex<T>) -> PyResult<MutexGuard<'_, T>> {
    simulation.try_lock().map_err(|_| Error::new_err("the simulation is being advanced"))
}
