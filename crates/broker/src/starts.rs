//! Giving tasks their cores.

use makespan_model::{NodeId, Part};
use rustc_hash::FxHashSet;

use crate::allocations::Extent;
use crate::allotment::Holding;
use crate::cluster::Work;
use crate::graph::Waiter;
use crate::{Allocation, Allotment, Broker, Job, JobId, RunId};

impl Broker {
    /// Starts what can start from the queues of the nodes that are to be checked.
    pub(crate) fn dispatch(&mut self) {
        let mut nodes = std::mem::take(&mut self.nodes_to_check);
        for node in nodes.drain(..) {
            while let Some(job) = self.next_queued(node) {
                self.jobs.remove_queued(job.id, 1);
                let is_allotted = job.task.constraints.is_some() && job.task.on.is_none();
                let id = match is_allotted.then(|| self.allot_from(&job, node)).flatten() {
                    Some(allotment) => self.allocate_holdings(&job, &allotment.holdings),
                    None => self.allocate(&job, Part { node, cores: job.cores() }),
                };
                self.allocations[id].was_queued = job.task.on.is_none();
            }
        }
        self.nodes_to_check = nodes;
    }

    /// Takes a task that can start off a node's queue.
    fn next_queued(&mut self, node: NodeId) -> Option<Job> {
        loop {
            let (closed, free) = (self.pinned_but_reserved(node), self.cluster.node(node).free());
            let queue = self.queues.get_mut(&node)?;
            if let Some(pinned) = queue.pop_pinned(free, &closed) {
                return self.jobs.unstarted(pinned);
            }
            if queue.is_empty() {
                self.queues.remove(&node);
                return None;
            }
            // A task that failed with a parent is gone, and only has to be passed.
            let job = self.jobs.unstarted(queue.next_planned()?);
            let fits = |job: &Job| {
                job.request().fits(free)
                    && (!self.needs_allotment(&job.task) || self.allot_from(job, node).is_some())
            };
            if job.is_some_and(|job| !fits(&job) || self.lacks_data(job.name)) {
                return None;
            }
            self.queues.get_mut(&node)?.pop_planned(1);
            if job.is_some() {
                return job;
            }
        }
    }

    /// The tasks that are pinned to a node, and would cross a reservation if they started now.
    #[inline]
    fn pinned_but_reserved(&self, node: NodeId) -> FxHashSet<JobId> {
        let queue = self.queues.get(&node).filter(|_| !self.setup.platform.reservations.is_empty());
        let is_reserved = |&id: &JobId| {
            self.jobs.unstarted(id).is_some_and(|job| self.is_reserved(&job, node, self.now))
        };
        queue.map_or_else(FxHashSet::default, |queue| queue.pinned().filter(is_reserved).collect())
    }

    /// Starts the next task of a waiting job, with its other components, on what has room.
    pub(crate) fn start_allotted(&mut self, job: &Job, allotment: &Allotment) -> RunId {
        let followers = Vec::from_iter(self.followers(job));
        let mut components = allotment.holdings.chunk_by(|a, b| a.component == b.component);
        self.jobs.remove_waiting(job.id, 1);
        let id = self.allocate_holdings(job, components.next().unwrap_or_default());
        self.await_parents(job, id);
        for (follower, holdings) in followers.iter().zip(components) {
            self.jobs.remove_queued(follower.id, 1);
            self.allocate_holdings(follower, holdings);
        }
        id
    }

    fn allocate_holdings(&mut self, job: &Job, holdings: &[Holding]) -> RunId {
        let mut allocation = self.new_allocation(job, holdings[0].part());
        for holding in holdings {
            self.cluster.take(holding.node, holding.resources);
            let seconds = self.work(job).seconds(self.cluster.node(holding.node));
            allocation.seconds = allocation.seconds.max(seconds);
        }
        let id = self.allocations.insert(allocation);
        if holdings.len() > 1 || holdings[0].resources != job.request() {
            self.allocations.set_holdings(id, holdings);
        }
        self.started.push(id);
        id
    }

    fn await_parents(&mut self, job: &Job, id: RunId) {
        if self.graph(job.name).is_some() {
            (self.allocations[id].awaits_data, self.allocations[id].start) = (true, f64::INFINITY);
            self.place(job.name, self.allocations[id].first.node, Waiter::Allocation(id));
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
        if self.needs_allotment(&job.task)
            || self.cluster.spans(&job.task)
            || !self.graphs.is_empty()
        {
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
        if self.needs_allotment(&job.task) {
            let allotment = self.allot_from(job, node).expect("the caller has just found room");
            return self.start_allotted(job, &allotment);
        }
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
        self.await_parents(job, id);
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
            start: f64::NAN,
            extent: Extent::Whole,
            holds_cores: true,
            was_queued: false,
            losses: job.losses,
            arrival: job.arrival,
        }
    }

    #[inline]
    pub(crate) fn work<'a>(&'a self, job: &'a Job) -> Work<'a> {
        let (times, share) = self.jobs.times(job, self.cluster.hosts());
        Work { task: &job.task, times, share }
    }

    /// How long its user says that a task takes, or else its time on the slowest node.
    #[inline]
    pub(crate) fn estimate(&self, job: &Job) -> f64 {
        if job.task.estimate > 0.0 {
            job.task.estimate
        } else {
            self.cluster.longest_time(self.work(job))
        }
    }
}
