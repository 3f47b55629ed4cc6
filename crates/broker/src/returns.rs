//! Tasks that wait again: those that are lost or killed, and those queued on a host that fails.

use makespan_host::Node;
use makespan_model::{Overrun, State, TaskRef};

use crate::graph::Waiter;
use crate::{Allocation, Broker, Job, JobId, RunId};

impl Broker {
    /// Lets the task of an attempt that was lost or killed wait again, and says whether it may.
    pub(crate) fn try_again(&mut self, id: RunId, state: State) -> bool {
        let Allocation {
            mut task,
            name,
            user,
            attempt,
            first,
            was_queued,
            mut losses,
            arrival,
            ..
        } = self.allocations[id];
        match state {
            State::Failed if losses < self.setup.platform.failures.retries => losses += 1,
            State::Killed if task.nature.overrun == Overrun::Resubmit => task.estimate *= 2.0,
            _ => return false,
        }
        let id = JobId::listed(name);
        let retry = Job { id, task, name, user, attempt: attempt + 1, losses, count: 1, arrival };
        let job = self.jobs.add_extra(retry);
        self.unplace(name);
        let is_lost = state == State::Failed;
        let keeps_its_queue = was_queued && (self.needs.binds_to_hosts || !is_lost);
        // A killed task is submitted anew. But one that stays at the head of its queue keeps its
        // place, as a lost one does, so that a failure sends it back ahead of its children.
        if !is_lost && !keeps_its_queue {
            self.jobs.show(job);
        }
        if keeps_its_queue {
            self.jobs.queue(job, 1);
            self.queues.entry(first.node).or_default().plan_first(job);
            self.nodes_to_check.push(first.node);
            self.place(name, first.node, Waiter::Queue);
        } else if task.on.is_none() && is_lost {
            self.return_job(job, name);
        } else if task.on.is_none() {
            self.arrivals.push(job, 1);
            self.note_retry(job, name);
        } else if self.graph(name).is_some() {
            self.place(name, first.node, Waiter::Pinned(job));
        } else {
            self.pin(job, first.node);
        }
        true
    }

    /// Shows the policy the tasks that were lost, and those that it queued on hosts that are down.
    #[cold]
    pub(crate) fn return_displaced(&mut self) {
        if !self.needs.binds_to_hosts {
            self.return_queued(|node| !node.is_up());
            // A task must not be queued behind one that needs it, so the whole plan is made anew.
            if self.needs.plans_ahead && !self.returned.is_empty() {
                self.return_queued(|_| true);
            }
        }
        self.returned.sort_by_cached_key(|&id| self.jobs.unstarted(id).map(|job| job.arrival));
        self.returned.dedup();
        self.returned.iter().rev().for_each(|&id| self.arrivals.push_front(id));
    }

    fn return_queued(&mut self, is_wanted: impl Fn(&Node) -> bool) {
        let queues =
            self.queues.iter_mut().filter(|(node, _)| is_wanted(self.cluster.node(**node)));
        let queued: Vec<_> = queues.flat_map(|(_, queue)| queue.take_planned()).collect();
        self.queues.retain(|_, queue| !queue.is_empty());
        for (id, count) in queued {
            if let Some(job) = self.jobs.unstarted(id) {
                self.jobs.unqueue(id, count);
                self.return_job(id, job.name);
            }
        }
    }

    fn return_job(&mut self, id: JobId, name: TaskRef) {
        self.returned.push(id);
        self.note_retry(id, name);
    }

    /// Makes the task's children name this job as their parent.
    pub(crate) fn note_retry(&mut self, id: JobId, name: TaskRef) {
        if let Some(vertex) = self.vertex(name) {
            vertex.retry = Some(id);
        }
    }
}
