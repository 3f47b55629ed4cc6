//! The identical tasks that will start next without a decision, so that they can be counted off.

use makespan_model::Task;

use crate::allocations::Extent;
use crate::{Broker, Job, RunId};

/// What will take the place of a running task when it is done.
#[derive(Clone, Copy, Debug)]
pub enum Successor {
    /// A task of the standing order.
    Standing,
    /// A task of this job, whose count is that of those at the head of the node's queue.
    Queued(Job),
}

impl Broker {
    /// Whether the policy is not asked when tasks end.
    pub fn runs_unattended(&self) -> bool {
        self.standing.is_unattended()
    }

    /// The jobs that take turns at the head of the standing order, in that order, if their tasks
    /// are identical.
    pub fn standing_turn(&self) -> Vec<Job> {
        let turn = self.standing.turn(&self.jobs);
        let are_alike = turn.iter().all(|job| are_identical(&job.task, &turn[0].task));
        if are_alike { turn } else { Vec::new() }
    }

    /// What follows a running task, if that is sure to be an identical one in just its place.
    /// `head` is the first of the [`standing_turn`](Self::standing_turn).
    ///
    /// Between decisions the next task fits nowhere, so when this one ends it fits only there.
    pub fn successor(&self, id: RunId, head: Option<&Job>) -> Option<Successor> {
        let allocation = &self.allocations[id];
        let (task, node) = (&allocation.task, allocation.first.node);
        if allocation.extent != Extent::Whole
            || self.needs_allotment(task)
            || self.cluster.spans(task)
        {
            return None;
        }
        let Some(queue) = self.queues.get(&node) else {
            return are_identical(task, &head?.task).then_some(Successor::Standing);
        };
        let (job, count) = queue.next_in_a_row()?;
        let job = Job { count, ..self.jobs.unstarted(job)? };
        are_identical(task, &job.task).then_some(Successor::Queued(job))
    }

    /// Takes so many tasks off the standing order as if they had run. Each job of its turn must
    /// keep at least one.
    pub fn skip_standing(&mut self, turn: &[Job], tasks: u64) {
        let jobs = turn.len() as u64;
        for (place, job) in (0..).zip(turn) {
            self.jobs.remove_waiting(job.id, (tasks + jobs - 1 - place) / jobs);
        }
        self.standing.pass_turn(tasks);
        self.allocated += tasks;
    }

    /// The same for the queue in which a running task has its [`Successor::Queued`].
    pub fn skip_queued(&mut self, id: RunId, job: &Job, tasks: u64) {
        if let Some(queue) = self.queues.get_mut(&self.allocations[id].first.node) {
            queue.pop_planned(tasks);
            self.jobs.remove_queued(job.id, tasks);
            self.allocated += tasks;
        }
    }
}

fn are_identical(a: &Task, b: &Task) -> bool {
    Task { submit: b.submit, ..*a } == *b
}
