//! Exact processor sharing, in logarithmic time per event.
//!
//! Every running task advances at the same rate, so one counter, the service that each has had,
//! stands for all. A task ends when that counter reaches its value on joining plus the task's need.

use makespan_kernel::instant_end;

use crate::cores::stretch;
use crate::tickets::{Ticket, Tickets};

/// Tasks that compute at once on the same cores.
#[derive(Debug)]
pub struct TimeShare {
    cores: u32,
    demand: u64,
    /// The seconds of a whole core that a task present all along has had, at time `updated`.
    service: f64,
    updated: f64,
    tasks: Tickets,
}

impl TimeShare {
    /// Idle cores.
    pub fn new(cores: u32) -> Self {
        Self { cores, demand: 0, service: 0.0, updated: 0.0, tasks: Tickets::default() }
    }

    /// Starts a task that would take `seconds` alone on `cores`. Its `token` must be unique here.
    pub fn join(&mut self, now: f64, seconds: f64, cores: u32, token: u32) -> Ticket {
        self.advance(now);
        let ticket = Ticket::new(self.service + seconds, token, cores);
        self.tasks.insert(ticket);
        self.demand += u64::from(cores);
        ticket
    }

    /// Stops a task early, and gives the seconds that it would still need alone.
    pub fn leave(&mut self, now: f64, ticket: Ticket) -> f64 {
        self.advance(now);
        self.demand -= ticket.cores();
        self.tasks.remove(ticket);
        (ticket.ends_at_service() - self.service).max(0.0)
    }

    /// When the next task ends, if nothing changes before.
    pub fn next_end(&self) -> Option<f64> {
        let ticket = self.tasks.first()?;
        let needed = (ticket.ends_at_service() - self.service).max(0.0);
        Some(self.updated + needed * stretch(self.demand, self.cores))
    }

    /// The token of that task.
    pub fn next_token(&self) -> Option<u32> {
        self.tasks.first().map(Ticket::token)
    }

    /// Removes a task that ends in the instant `now`, if there is one, and gives its token.
    pub fn pop_ended(&mut self, now: f64) -> Option<u32> {
        self.next_end().filter(|&end| end <= instant_end(now))?;
        let ticket = self.tasks.first()?;
        self.tasks.remove(ticket);
        // Taken from the ticket, not from the clock, so that equal tasks end at exactly one time.
        self.service = self.service.max(ticket.ends_at_service());
        self.updated = self.updated.max(now);
        self.demand -= ticket.cores();
        Some(ticket.token())
    }

    fn advance(&mut self, now: f64) {
        if self.tasks.first().is_none() {
            self.service = 0.0;
        } else if now > self.updated {
            self.service += (now - self.updated) / stretch(self.demand, self.cores);
        }
        self.updated = self.updated.max(now);
    }
}
