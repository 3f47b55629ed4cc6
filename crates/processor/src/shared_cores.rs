//! Exact processor sharing on one node, in logarithmic time per event.
//!
//! Every task there advances at the same rate, so one counter stands for all: the *service* that a
//! task present all along would have had. Executions run by that counter in place of the time.

use makespan_kernel::instant_end;

use crate::end_queue::{End, EndQueue};
use crate::processor::slowdown;
use crate::{Execution, SharedTask};

#[derive(Debug)]
pub(crate) struct SharedCores {
    cores: u32,
    demand: u64,
    /// The share of their speed that its host gives its cores.
    share: f64,
    /// In seconds of a whole core, at time `updated`.
    service: f64,
    updated: f64,
    ends: EndQueue,
}

impl SharedCores {
    pub(crate) fn new(cores: u32) -> Self {
        Self { cores, demand: 0, share: 1.0, service: 0.0, updated: 0.0, ends: EndQueue::default() }
    }

    pub(crate) fn start(&mut self, now: f64, task: SharedTask, execution: &mut Execution) {
        self.advance(now);
        execution.resume(self.service);
        self.ends.insert(End::new(execution.end(), task.token, task.cores));
        self.demand += u64::from(task.cores);
    }

    pub(crate) fn stop(&mut self, now: f64, task: SharedTask, execution: &mut Execution) {
        self.advance(now);
        self.demand -= u64::from(task.cores);
        self.ends.remove(End::new(execution.end(), task.token, task.cores));
        execution.stop(self.service);
    }

    pub(crate) fn set_share(&mut self, now: f64, share: f64) {
        if share != self.share {
            self.advance(now);
            self.share = share;
        }
    }

    /// When the next task ends, if nothing changes before.
    pub(crate) fn next_end(&self) -> Option<f64> {
        let needed = (self.ends.first()?.service() - self.service).max(0.0);
        Some(self.updated + needed * self.slowdown())
    }

    /// The token of that task.
    pub(crate) fn next_token(&self) -> Option<u32> {
        self.ends.first().map(End::token)
    }

    /// Removes a task that ends in the instant `now`, if there is one, and gives its token.
    pub(crate) fn pop_ended(&mut self, now: f64) -> Option<u32> {
        self.next_end().filter(|&end| end <= instant_end(now))?;
        let end = self.ends.first()?;
        self.ends.remove(end);
        // Taken from the task, not from the clock, so that equal tasks end at exactly one time.
        self.service = self.service.max(end.service());
        self.updated = self.updated.max(now);
        self.demand -= end.cores();
        Some(end.token())
    }

    fn slowdown(&self) -> f64 {
        slowdown(self.demand, self.cores) / self.share
    }

    fn advance(&mut self, now: f64) {
        if self.ends.first().is_none() {
            self.service = 0.0;
        } else if now > self.updated {
            self.service += (now - self.updated) / self.slowdown();
        }
        self.updated = self.updated.max(now);
    }
}
