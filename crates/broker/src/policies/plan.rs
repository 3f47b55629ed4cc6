//! Carrying out a plan that was made elsewhere: each node runs its tasks in the order of the rows.

use std::collections::VecDeque;

use makespan_model::{Directory, NodeId, TaskRef};
use rustc_hash::FxHashMap;

use super::too_wide;
use crate::{Decision, Job, JobId, Refused, Scheduler};

#[derive(Debug, Default)]
pub(super) struct Plan {
    read: bool,
    nodes: FxHashMap<TaskRef, NodeId>,
    /// For each node, the tasks that are still to be queued there.
    rows: FxHashMap<NodeId, VecDeque<TaskRef>>,
    /// The tasks that have come before their turn, without a job if they will never run.
    early: FxHashMap<TaskRef, Option<JobId>>,
}

impl Plan {
    fn read(&mut self, decision: &Decision<'_>) {
        let setup = &decision.broker.setup;
        let sources: FxHashMap<&str, u32> =
            setup.users.iter().map(|user| user.name.as_str()).zip(0..).collect();
        for step in setup.scheduler.plan.iter() {
            let Some(&source) = sources.get(&*step.user) else { continue };
            let task = TaskRef { source, index: step.index };
            let listed = setup.users[source as usize]
                .workload
                .list()
                .and_then(|list| list.tasks.get(step.index as usize));
            // Pinned tasks and flows never reach the policy, and must not hold up the rows below it.
            if listed.is_none_or(|task| task.on.is_none() && task.cores > 0) {
                self.nodes.insert(task, step.node);
                self.rows.entry(step.node).or_default().push_back(task);
            }
        }
        self.read = true;
    }

    fn take(&mut self, decision: &mut Decision<'_>, job: &Job) -> Result<(), Refused> {
        let Some(&node) = self.nodes.get(&job.name) else {
            return Err(Refused::new(format!(
                "finds no row for {} in `scheduler.plan`",
                decision.describe(job)
            )));
        };
        if decision.broker.cluster.spans(&job.task) && !decision.could_fit(job, node) {
            return Err(too_wide(decision, job));
        }
        if !decision.could_fit(job, node) {
            let host = Directory::new(&decision.broker.setup.platform).name(node);
            let task = decision.describe(job);
            return Err(Refused::new(format!(
                "is told to put {task} on `{host}`, where it can never fit; change its row"
            )));
        }
        self.early.insert(job.name, Some(job.id()));
        self.queue_rows(decision, node)
    }

    /// Lets the rows go on past the tasks that were rejected, or failed with a parent.
    fn pass_dropped(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        for (first, count) in decision.broker.outbox.dropped.clone() {
            for index in first.task.index..first.task.index + count {
                let task = TaskRef { index, ..first.task };
                let Some(&node) = self.nodes.get(&task) else { break };
                self.early.insert(task, None);
                self.queue_rows(decision, node)?;
            }
        }
        Ok(())
    }

    /// Queues the node's rows as far as their tasks have come.
    fn queue_rows(&mut self, decision: &mut Decision<'_>, node: NodeId) -> Result<(), Refused> {
        let rows = self.rows.entry(node).or_default();
        while let Some(id) = rows.front().and_then(|task| self.early.remove(task)) {
            rows.pop_front();
            if let Some(job) = id.and_then(|id| decision.job(id)) {
                decision.enqueue(&job, node)?;
            }
        }
        Ok(())
    }
}

impl Scheduler for Plan {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        if !self.read {
            self.read(decision);
        }
        self.pass_dropped(decision)?;
        for id in decision.broker.arrivals.clone().iter() {
            while let Some(job) = decision.job(id) {
                // The rows name single tasks, so identical ones have to be told apart.
                let single = decision.broker.jobs.split_first(&job);
                self.take(decision, &single)?;
                if single.id() == id {
                    break;
                }
            }
        }
        Ok(())
    }

    fn plans_ahead(&self) -> bool {
        true
    }

    fn binds_to_hosts(&self) -> bool {
        true
    }
}
