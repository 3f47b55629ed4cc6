//! Exact processor sharing, in logarithmic time per event.
//!
//! Every running task advances at the same rate, so one counter, the service that each has had,
//! stands for all. A task ends when that counter reaches its value on joining plus the task's need.

use std::collections::BTreeMap;

use makespan_kernel::instant_end;
use ordered_float::OrderedFloat;

use crate::cores::stretch;

/// A task's place in a [`TimeShare`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    ends_at_service: OrderedFloat<f64>,
    token: u32,
}

/// Tasks that compute at once on the same cores.
#[derive(Debug)]
pub struct TimeShare {
    cores: u32,
    demand: u64,
    /// The seconds of a whole core that a task present all along has had, at time `updated`.
    service: f64,
    updated: f64,
    /// The cores that each task asks for.
    tasks: BTreeMap<Ticket, u32>,
}

impl TimeShare {
    /// Idle cores.
    pub fn new(cores: u32) -> Self {
        Self { cores, demand: 0, service: 0.0, updated: 0.0, tasks: BTreeMap::new() }
    }

    /// Starts a task that would take `seconds` alone on `cores`. Its `token` must be unique here.
    pub fn join(&mut self, now: f64, seconds: f64, cores: u32, token: u32) -> Ticket {
        self.advance(now);
        let ticket = Ticket { ends_at_service: OrderedFloat(self.service + seconds), token };
        self.tasks.insert(ticket, cores);
        self.demand += u64::from(cores);
        ticket
    }

    /// Stops a task early, and gives the seconds that it would still need alone.
    pub fn leave(&mut self, now: f64, ticket: Ticket) -> f64 {
        self.advance(now);
        self.demand -= self.tasks.remove(&ticket).map_or(0, u64::from);
        (ticket.ends_at_service.0 - self.service).max(0.0)
    }

    /// When the next task ends, if nothing changes before.
    pub fn next_end(&self) -> Option<f64> {
        let (ticket, _) = self.tasks.first_key_value()?;
        let needed = (ticket.ends_at_service.0 - self.service).max(0.0);
        Some(self.updated + needed * stretch(self.demand, self.cores))
    }

    /// Removes a task that ends in the instant `now`, if there is one, and gives its token.
    pub fn pop_ended(&mut self, now: f64) -> Option<u32> {
        self.next_end().filter(|&end| end <= instant_end(now))?;
        let (ticket, cores) = self.tasks.pop_first()?;
        // Taken from the ticket, not from the clock, so that equal tasks end at exactly one time.
        self.service = self.service.max(ticket.ends_at_service.0);
        self.updated = self.updated.max(now);
        self.demand -= u64::from(cores);
        Some(ticket.token)
    }

    fn advance(&mut self, now: f64) {
        if self.tasks.is_empty() {
            self.service = 0.0;
        } else if now > self.updated {
            self.service += (now - self.updated) / stretch(self.demand, self.cores);
        }
        self.updated = self.updated.max(now);
    }
}
