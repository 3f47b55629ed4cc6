//! Tasks dealt to the nodes in turn.

use makespan_model::node_id;

use crate::jobs::Line;
use crate::{Decision, Refused, Scheduler};

#[derive(Debug, Default)]
pub(super) struct RoundRobin {
    /// A task that spans hosts has no queue to join, so it and those behind it wait here.
    line: Line,
    turn: usize,
}

impl Scheduler for RoundRobin {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.line.take_arrivals(decision);
        let offered = decision.broker.cluster.offered.clone();
        while let Some(id) = self.line.front() {
            let Some(job) = decision.job(id) else {
                self.line.pop();
                continue;
            };
            let turn = self.turn.max(offered.start);
            let in_turn = (turn..offered.end).chain(offered.start..turn).map(node_id);
            let mut fitting = in_turn.filter(|&node| decision.could_fit(&job, node));
            let working = fitting.clone().find(|&node| decision.node(node).is_up());
            let node = if let Some(node) = working.or_else(|| fitting.next()) {
                decision.enqueue(&job, node)?;
                node
            } else {
                let Some(node) =
                    decision.free_nodes(&job).min_by_key(|node| (node.index() < turn, *node))
                else {
                    break;
                };
                decision.start(&job, node)?;
                node
            };
            self.turn = node.index() + 1;
        }
        Ok(())
    }
}
