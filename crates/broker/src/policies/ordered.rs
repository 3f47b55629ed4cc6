//! A sorted queue whose head nobody passes.

use super::backlog::{Backlog, Rank};
use crate::{Decision, Refused, Scheduler};

#[derive(Debug)]
pub(super) struct Ordered(Backlog);

impl Ordered {
    pub(super) fn new(rank: Rank) -> Self {
        Self(Backlog::new(rank))
    }
}

impl Scheduler for Ordered {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.0.update(decision);
        self.0.start_heads(decision, |_, _| {}).map(drop)
    }
}
