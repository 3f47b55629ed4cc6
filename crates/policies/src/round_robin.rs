//! Tasks dealt to the nodes in turn.

use makespan_broker::{Decision, Job, NodeId, Refused, Scheduler};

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
            if job.count() > 2 * decision.nodes().len() as u64 {
                self.deal_rounds(decision, &job)?;
            }
            let Some(last) = self.last(decision) else { return Ok(()) };
            let working = in_turn(decision, &job, last, true).next();
            let node = if let Some(node) =
                working.or_else(|| in_turn(decision, &job, last, false).next())
            {
                decision.enqueue(&job, node)?;
                node
            } else {
                let free = decision.free_nodes(&job);
                let Some(node) = free.min_by_key(|&node| (node <= last, node)) else {
                    return Ok(());
                };
                decision.start(&job, node)?;
                node
            };
            self.last = Some(node);
        }
        decision.await_news();
        Ok(())
    }
}

impl RoundRobin {
    fn last(&self, decision: &Decision<'_>) -> Option<NodeId> {
        self.last.or(decision.nodes().next_back())
    }

    /// Deals whole rounds of a batch, and leaves at least one task.
    fn deal_rounds(&self, decision: &mut Decision<'_>, job: &Job) -> Result<(), Refused> {
        let Some(last) = self.last(decision) else { return Ok(()) };
        let mut nodes = Vec::from_iter(in_turn(decision, job, last, true));
        if nodes.is_empty() {
            nodes.extend(in_turn(decision, job, last, false));
        }
        let Some(mut left) = (job.count() - 1).checked_div(nodes.len() as u64) else {
            return Ok(());
        };
        let mut rounds = 1;
        while left > 0 {
            let next = decision.job(job.id()).map(|job| job.task());
            nodes.iter().try_for_each(|&node| decision.enqueue_many(job, node, rounds))?;
            left -= rounds;
            // Tasks get their numbers as they start. Once none does, order makes no difference.
            rounds = if decision.job(job.id()).map(|job| job.task()) == next { left } else { 1 };
        }
        Ok(())
    }
}

/// The nodes after `last` that could hold a task of the job, and that work if they `must_work`.
fn in_turn(
    decision: &Decision<'_>,
    job: &Job,
    last: NodeId,
    must_work: bool,
) -> impl Iterator<Item = NodeId> {
    let suits = move |&node: &NodeId| {
        decision.could_fit(job, node) && (!must_work || decision.node(node).is_up())
    };
    decision.nodes_after(last).filter(suits)
}
