//! A random waiting task to a random free node.

use makespan_model::{NodeId, node_id};

use super::urn::Urn;
use crate::{Decision, Job, Refused, Scheduler};

#[derive(Debug, Default)]
pub(super) struct Random {
    urn: Urn,
}

impl Scheduler for Random {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        decision.arrivals().for_each(|job| self.urn.add(job.id(), job.count()));
        while decision.broker.cluster.has_room()
            && let Some(id) = self.urn.peek(|| decision.chance())
        {
            if let Some(job) = decision.job(id) {
                let Some(node) = random_free(decision, &job) else { break };
                decision.start(&job, node)?;
            }
            self.urn.pop();
        }
        Ok(())
    }
}

fn random_free(decision: &mut Decision<'_>, job: &Job) -> Option<NodeId> {
    // Where many nodes are free, trying a few is as fair as counting them all, and much faster.
    const MANY: usize = 32;
    let (mut free, nodes) = (decision.free_nodes(job).take(MANY).count(), decision.nodes());
    if free == MANY {
        for _ in 0..nodes.len() / MANY {
            let offset = decision.chance().below(nodes.len() as u64) as usize;
            let node = node_id(decision.broker.cluster.offered.start + offset);
            if decision.broker.cluster.fits(&job.task, node)
                && !decision.broker.cluster.spans(&job.task)
            {
                return Some(node);
            }
        }
        free = decision.free_nodes(job).count();
    }
    let pick = if free > 1 { decision.chance().below(free as u64) } else { 0 };
    decision.free_nodes(job).nth(pick as usize)
}
