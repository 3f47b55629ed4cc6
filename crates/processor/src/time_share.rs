//! Exact processor sharing, in logarithmic time per event.
//!
//! Every running task advances at the same rate, so one counter, the service that each has had,
//! stands for all. A task ends when that counter reaches its value on joining plus the task's need.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_kernel::instant_end;

use crate::cores::stretch;

/// A task's place in a [`TimeShare`]: the service at which it ends, its token and its cores. They
/// are packed into one number, which compares without a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u128);

impl Ticket {
    fn new(ends_at_service: f64, token: u32, cores: u32) -> Self {
        // The bits of non-negative doubles sort as their values do.
        let bits = u128::from(ends_at_service.to_bits());
        Self(bits << 64 | u128::from(token) << 32 | u128::from(cores))
    }

    fn ends_at_service(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    fn token(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn cores(self) -> u64 {
        (self.0 as u32).into()
    }
}

/// Tasks that compute at once on the same cores.
#[derive(Debug)]
pub struct TimeShare {
    cores: u32,
    demand: u64,
    /// The seconds of a whole core that a task present all along has had, at time `updated`.
    service: f64,
    updated: f64,
    tasks: BinaryHeap<Reverse<Ticket>>,
    /// Those of `tasks` that have left early. Each is dropped from both once it comes first.
    left: BinaryHeap<Reverse<Ticket>>,
}

impl TimeShare {
    /// Idle cores.
    pub fn new(cores: u32) -> Self {
        let (tasks, left) = Default::default();
        Self { cores, demand: 0, service: 0.0, updated: 0.0, tasks, left }
    }

    /// Starts a task that would take `seconds` alone on `cores`. Its `token` must be unique here.
    pub fn join(&mut self, now: f64, seconds: f64, cores: u32, token: u32) -> Ticket {
        self.advance(now);
        let ticket = Ticket::new(self.service + seconds, token, cores);
        self.tasks.push(Reverse(ticket));
        self.demand += u64::from(cores);
        ticket
    }

    /// Stops a task early, and gives the seconds that it would still need alone.
    pub fn leave(&mut self, now: f64, ticket: Ticket) -> f64 {
        self.advance(now);
        self.demand -= ticket.cores();
        self.left.push(Reverse(ticket));
        self.forget_left();
        (ticket.ends_at_service() - self.service).max(0.0)
    }

    /// When the next task ends, if nothing changes before.
    pub fn next_end(&self) -> Option<f64> {
        let Reverse(ticket) = self.tasks.peek()?;
        let needed = (ticket.ends_at_service() - self.service).max(0.0);
        Some(self.updated + needed * stretch(self.demand, self.cores))
    }

    /// Removes a task that ends in the instant `now`, if there is one, and gives its token.
    pub fn pop_ended(&mut self, now: f64) -> Option<u32> {
        self.next_end().filter(|&end| end <= instant_end(now))?;
        let Reverse(ticket) = self.tasks.pop()?;
        self.forget_left();
        // Taken from the ticket, not from the clock, so that equal tasks end at exactly one time.
        self.service = self.service.max(ticket.ends_at_service());
        self.updated = self.updated.max(now);
        self.demand -= ticket.cores();
        Some(ticket.token())
    }

    fn forget_left(&mut self) {
        while !self.left.is_empty() && self.left.peek() == self.tasks.peek() {
            self.left.pop();
            self.tasks.pop();
        }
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
