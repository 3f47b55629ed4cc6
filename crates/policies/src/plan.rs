//! Carrying out a plan that was made elsewhere: each node runs its tasks in the order of the rows.

use std::collections::VecDeque;

use makespan_broker::{Decision, Job, JobId, NodeId, Params, Refused, Scheduler, TaskId};
use rustc_hash::FxHashMap;

use crate::mapping::too_wide;

#[derive(Debug, Default)]
pub(crate) struct Plan {
    nodes: FxHashMap<TaskId, NodeId>,
    /// For each node, the tasks that are still to be queued there.
    rows: FxHashMap<NodeId, VecDeque<TaskId>>,
    /// The tasks that have come before their turn, without a job if they will never run.
    early: FxHashMap<TaskId, Option<JobId>>,
}

impl Plan {
    pub(crate) fn new(params: &Params<'_>) -> Self {
        let mut plan = Self::default();
        for (task, node) in params.plan() {
            plan.nodes.insert(task, node);
            plan.rows.entry(node).or_default().push_back(task);
        }
        plan
    }

    fn take(&mut self, decision: &mut Decision<'_>, job: &Job) -> Result<(), Refused> {
        let Some(&node) = self.nodes.get(&job.task()) else {
            let task = decision.describe(job);
            return Err(Refused::new(format!("finds no row for {task} in `scheduler.plan`")));
        };
        if !decision.could_fit(job, node) {
            if decision.spans(job) {
                return Err(too_wide(decision, job));
            }
            let (task, host) = (decision.describe(job), decision.node_name(node));
            return Err(Refused::new(format!(
                "is told to put {task} on `{host}`, where it can never fit; change its row"
            )));
        }
        self.early.insert(job.task(), Some(job.id()));
        self.queue_rows(decision, node)
    }

    /// Lets the rows go on past the tasks that were rejected, or failed with a parent.
    fn pass_dropped(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        let with_row = |task| Some((task, *self.nodes.get(&task)?));
        for (task, node) in Vec::from_iter(decision.dropped().filter_map(with_row)) {
            self.early.insert(task, None);
            self.queue_rows(decision, node)?;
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
        self.pass_dropped(decision)?;
        for job in Vec::from_iter(decision.arrivals()) {
            // The rows name single tasks, so identical ones have to be told apart.
            for _ in 0..job.count() {
                if let Some(single) = decision.split_off(&job) {
                    self.take(decision, &single)?;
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
