//! Tasks dealt to the nodes in turn.

use makespan_broker::{Decision, NodeId, Refused, Scheduler};

use crate::arrival_queue::ArrivalQueue;

#[derive(Debug, Default)]
pub(crate) struct RoundRobin {
    /// A task that spans hosts has no queue to join, so it and those behind it wait here.
    waiting: ArrivalQueue,
    /// The node that got the last task.
    last: Option<NodeId>,
}

impl Scheduler for RoundRobin {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.waiting.add_arrivals(decision);
        while let Some(job) = self.waiting.head(decision) {
            let Some(last) = self.last.or(decision.nodes().next_back()) else { break };
            let in_turn = decision.nodes_after(last);
            let mut fitting = in_turn.filter(|&node| decision.could_fit(&job, node));
            let working = fitting.clone().find(|&node| decision.node(node).is_up());
            let node = if let Some(node) = working.or_else(|| fitting.next()) {
                decision.enqueue(&job, node)?;
                node
            } else {
                let free = decision.free_nodes(&job);
                let Some(node) = free.min_by_key(|&node| (node <= last, node)) else { break };
                decision.start(&job, node)?;
                node
            };
            self.last = Some(node);
        }
        Ok(())
    }
}
