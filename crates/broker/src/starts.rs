//! Giving tasks their cores.

use makespan_model::{NodeId, Part};

use crate::cluster::Work;
use crate::graph::Waiter;
use crate::{Allocation, Broker, Job, JobId, RunId};

impl Broker {
    /// Starts what can start from the queues of the nodes that are to be checked.
    pub(crate) fn dispatch(&mut self) {
        let mut nodes = std::mem::take(&mut self.nodes_to_check);
        for node in nodes.drain(..) {
            while let Some(job) = self.next_queued(node) {
                self.jobs.remove_queued(job.id, 1);
                let id = self.allocate(&job, Part { node, cores: job.cores() });
                self.allocations[id].was_queued = job.task.on.is_none();
            }
        }
        self.nodes_to_check = nodes;
    }

    /// Takes a task that can start off a node's queue.
    fn next_queued(&mut self, node: NodeId) -> Option<Job> {
        loop {
            let (queue, free) = (self.queues.get_mut(&node)?, self.cluster.node(node).free());
            if let Some(pinned) = queue.pop_pinned(free) {
                return self.jobs.unstarted(pinned);
            }
            if queue.is_empty() {
                self.queues.remove(&node);
                return None;
            }
            // A task that failed with a parent is gone, and only has to be passed.
            let job = self.jobs.unstarted(queue.next_planned()?);
            if job.is_some_and(|job| !job.request().fits(free) || self.lacks_data(job.name)) {
                return None;
            }
            self.queues.get_mut(&node)?.pop_planned();
            if job.is_some() {
                return job;
            }
        }
    }

    /// Gives the next task of a job the cores of its first part. The caller removes it from the job.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, job: &Job, first: Part) -> RunId {
        let allocation = self.new_allocation(job, first);
        let id = self.allocations.insert(allocation);
        self.cluster.take(first.node, job.request().share(first.cores));
        self.started.push(id);
        id
    }

    /// Starts the next task of a waiting job on a node that it fits, or from which it can spread.
    #[inline(always)]
    pub(crate) fn start(&mut self, job: &Job, node: NodeId) -> RunId {
        if self.cluster.spans(&job.task) || !self.graphs.is_empty() {
            return self.start_wide_or_dependent(job.id, node);
        }
        let id = self.allocate(job, Part { node, cores: job.cores() });
        self.jobs.remove_waiting(job.id, 1);
        id
    }

    /// It looks the job up again, so that the job can stay in registers on the usual path.
    #[inline(never)]
    fn start_wide_or_dependent(&mut self, job: JobId, node: NodeId) -> RunId {
        let job = &self.jobs.waiting(job).expect("the caller has just found it waiting");
        let mut parts = std::mem::take(&mut self.spare_parts);
        self.cluster.spread(&job.task, node, &mut parts);
        self.jobs.remove_waiting(job.id, 1);
        let id = self.allocate(job, parts[0]);
        for &part in &parts[1..] {
            self.cluster.take(part.node, job.request().share(part.cores));
            let seconds = self.work(job).seconds(self.cluster.node(part.node));
            self.allocations[id].seconds = self.allocations[id].seconds.max(seconds);
        }
        if parts.len() > 1 {
            self.allocations.set_parts(id, &parts);
        }
        self.spare_parts = parts;
        if self.graph(job.name).is_some() {
            self.allocations[id].awaits_data = true;
            self.place(job.name, node, Waiter::Allocation(id));
        }
        id
    }

    #[inline(always)]
    pub(crate) fn new_allocation(&mut self, job: &Job, first: Part) -> Allocation {
        self.allocated += 1;
        Allocation {
            task: job.task,
            name: job.name,
            user: job.user,
            attempt: job.attempt,
            assign: self.now,
            seconds: self.work(job).seconds(self.cluster.node(first.node)),
            order: self.allocated - 1,
            first,
            awaits_data: false,
            holds_cores: true,
            was_queued: false,
            losses: job.losses,
            arrival: job.arrival,
        }
    }

    #[inline]
    pub(crate) fn work<'a>(&'a self, job: &'a Job) -> Work<'a> {
        Work { task: &job.task, times: self.jobs.times(job, self.cluster.hosts()) }
    }
}
