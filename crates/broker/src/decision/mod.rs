//! What a policy sees of a run. The built-in policies see this and no more.

mod actions;
mod allotments;
mod shared;
mod views;

use makespan_model::{Directory, Endpoint, NodeId, Resources, TaskRef, node_id};

use crate::allocations::Extent;
use crate::cluster::Extreme;
use crate::dependencies::sibling;
use crate::placement::Room;
use crate::{Broker, Job, JobId, NodeChoice, RunId, TaskId};
pub use allotments::Ticket;
pub use shared::SharedDecision;
pub use views::{NodeView, Running};

/// One instant of a run, after all of its events: what has changed, what there is, and the means
/// to start tasks. Times are in seconds from the first submit of the run.
///
/// A *node* is a VM if the scenario has any, and else a host.
///
/// # Panics
/// A question about a [`NodeId`] or a [`Job`] of another run may panic. An action never does.
#[derive(Debug)]
pub struct Decision<'a> {
    pub(crate) broker: &'a mut Broker,
}

/// What has changed since the last decision.
impl<'a> Decision<'a> {
    #[inline]
    pub(crate) fn new(broker: &'a mut Broker) -> Self {
        Self { broker }
    }

    /// The time.
    #[inline]
    pub fn now(&self) -> f64 {
        self.broker.now
    }

    /// The user's time of the first submit, from which the times here count.
    pub fn origin(&self) -> f64 {
        self.broker.origin
    }

    /// The jobs that came in this instant, in order. The [`returned`](Self::returned) come first.
    #[inline]
    pub fn arrivals(&self) -> impl Iterator<Item = Job> {
        self.broker.arrivals.iter().filter_map(|id| self.job(id))
    }

    /// The arrivals that a failure has sent back: tasks that were lost, and those that were queued
    /// on a host that is down. For a policy that plans ahead, all that it queued come back.
    pub fn returned(&self) -> impl Iterator<Item = Job> {
        self.broker.returned.iter().filter_map(|&id| self.job(id))
    }

    /// The tasks that gave their cores back in this instant. They are in the order in which they
    /// took them, unless the policy has [delegated](Self::delegate_arrivals).
    pub fn completions(&self) -> impl Iterator<Item = Running> {
        self.broker.completions.iter().map(|&id| Running::new(id, self.broker))
    }

    /// The tasks that took cores in this instant: pinned and queued ones, and then the policy's.
    pub fn started(&self) -> impl DoubleEndedIterator<Item = Running> {
        self.broker.started.iter().map(|&id| Running::new(id, self.broker))
    }

    /// The tasks that were given up in this instant: rejected, or failed with a parent.
    pub fn dropped(&self) -> impl Iterator<Item = TaskId> {
        self.broker.messages.dropped.iter().flat_map(|(first, count)| {
            let first = first.task;
            (0..*count).map(move |step| TaskId(TaskRef { index: first.index + step, ..first }))
        })
    }

    /// Whether a host has gone up or down in this instant, or a reservation has begun or ended.
    #[inline]
    pub fn hosts_changed(&self) -> bool {
        self.broker.hosts_changed
    }
}

/// Jobs and running tasks.
impl Decision<'_> {
    /// The job as it is now, or `None` once all of its tasks have been started or queued.
    #[inline(always)]
    pub fn job(&self, id: JobId) -> Option<Job> {
        self.broker.jobs.waiting(id)
    }

    /// All jobs that wait for the policy, in order of arrival. Each call goes through them all.
    pub fn waiting(&self) -> Vec<Job> {
        let mut shown = self.broker.shown.borrow_mut();
        let mut jobs: Vec<Job> = match &*shown {
            Some(ids) => ids.iter().filter_map(|&id| self.job(id)).collect(),
            None => self.broker.jobs.all_waiting().collect(),
        };
        jobs.sort_by_key(Job::arrival);
        jobs.dedup_by_key(|job| job.id);
        *shown = Some(jobs.iter().map(Job::id).collect());
        jobs
    }

    /// The tasks that hold cores.
    pub fn running(&self) -> impl Iterator<Item = Running> {
        self.broker.allocations.running().map(|id| Running::new(id, self.broker))
    }

    /// One of those, or of this instant's completions.
    #[inline]
    pub fn run(&self, id: RunId) -> Option<Running> {
        self.broker.allocations.get(id).map(|_| Running::new(id, self.broker))
    }

    /// What such a task holds on each node.
    pub fn holdings(&self, id: RunId) -> impl Iterator<Item = (NodeId, Resources)> {
        let allocations = &self.broker.allocations;
        allocations.get(id).into_iter().flat_map(move |_| allocations.holdings(id))
    }

    /// The cores of those, which may be more than it asked for.
    #[inline]
    pub fn held_cores(&self, id: RunId) -> u32 {
        match self.broker.allocations.get(id) {
            Some(allocation) if allocation.extent != Extent::Allotted => {
                allocation.task.request.cores()
            }
            _ => self.holdings(id).map(|(_, held)| held.cores()).fold(0, u32::saturating_add),
        }
    }

    /// The job that such a task came from, as it was when it started. It cannot be started again.
    pub fn job_of(&self, id: RunId) -> Option<Job> {
        self.broker.allocations.get(id).map(|allocation| allocation.job())
    }

    /// How long its user says that a task takes, or else its time on the slowest node.
    #[inline]
    pub fn estimate(&self, job: &Job) -> f64 {
        self.broker.estimate(job)
    }

    /// The time by which the job's tasks should be done, if they have a deadline.
    pub fn deadline(&self, job: &Job) -> Option<f64> {
        Some(job.submit() + self.broker.setup.deadline(job.name)?)
    }

    /// Whether a task of the job may take its cores from several hosts.
    #[inline]
    pub fn spans(&self, job: &Job) -> bool {
        if self.broker.needs_allotment(&job.task) {
            return self.broker.terms_and_shape(job).1.most_nodes > 1
                || self.components(job).next().is_some();
        }
        self.broker.cluster.spans(&job.task)
    }

    /// Whether a task of the job could not start before a host is repaired, even if nothing ran.
    pub fn awaits_repair(&self, job: &Job) -> bool {
        let Broker { cluster, .. } = &*self.broker;
        if !self.broker.needs_allotment(&job.task) {
            return !cluster.could_run_unrepaired(&job.task);
        }
        let working = |id| {
            if cluster.node(id).is_up() { cluster.node(id).capacity() } else { Resources::NONE }
        };
        !cluster.is_all_up()
            && self.broker.allot(job, self.broker.search(Room::Imagined(&working))).is_none()
    }

    /// The jobs whose results this one needs, each with the bytes of that result.
    pub fn parents(&self, job: &Job) -> impl Iterator<Item = (JobId, f64)> {
        let graph = self.broker.graph(job.name);
        let edges = graph.map_or(&[][..], |graph| graph.parents.of(job.name.index));
        edges.iter().map(move |edge| {
            let retry = graph.and_then(|graph| graph.vertices[edge.parent as usize].retry);
            (retry.unwrap_or(JobId::listed(sibling(job.name, edge.parent))), edge.bytes)
        })
    }

    /// Whether some task needs the result of this one.
    pub fn has_children(&self, job: &Job) -> bool {
        self.broker
            .graph(job.name)
            .is_some_and(|graph| !graph.children.of(job.name.index).is_empty())
    }

    /// One of the [`parents`](Self::parents), if it has not started, whoever is to start it.
    pub fn unstarted(&self, parent: JobId) -> Option<Job> {
        self.broker.jobs.unstarted(parent)
    }

    /// The job's next task as messages name it.
    pub fn describe(&self, job: &Job) -> String {
        self.broker.setup.describe(job.name)
    }
}

/// Nodes.
impl Decision<'_> {
    /// The nodes, in file order.
    pub fn nodes(
        &self,
    ) -> impl ExactSizeIterator<Item = NodeId> + DoubleEndedIterator + Clone + use<> {
        self.broker.cluster.offered.clone().map(node_id)
    }

    /// The nodes that follow `node` in file order, and then the others, ending with itself.
    pub fn nodes_after(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone + use<> {
        let offered = &self.broker.cluster.offered;
        let next = (node.index() + 1).clamp(offered.start, offered.end);
        (next..offered.end).chain(offered.start..next).map(node_id)
    }

    /// Whether a node is one of those. Beside VMs, a host runs only what is pinned to it.
    #[inline]
    pub fn offers(&self, node: NodeId) -> bool {
        self.broker.cluster.offered.contains(&node.index())
    }

    /// One node as it is now.
    #[inline]
    pub fn node(&self, node: NodeId) -> NodeView {
        NodeView(*self.broker.cluster.node(node))
    }

    /// A node's name in the scenario.
    pub fn node_name(&self, node: NodeId) -> String {
        Directory::new(&self.broker.setup.platform).name(node)
    }

    /// A number that nodes share if they have one speed and equal routes to the broker.
    #[inline]
    pub fn speed_class(&self, node: NodeId) -> usize {
        self.broker.cluster.class(node)
    }

    /// Whether any task is queued on the node, or pinned there and waiting.
    pub fn has_queue(&self, node: NodeId) -> bool {
        self.broker.queues.contains_key(&node)
    }

    /// The free cores of all space-shared nodes.
    #[inline]
    pub fn free_cores(&self) -> u64 {
        self.broker.cluster.free_cores()
    }

    /// The cores of all nodes that work.
    pub fn working_cores(&self) -> u64 {
        self.broker.cluster.working_cores()
    }

    /// The nodes on which a task of the job could start now.
    pub fn free_nodes(&self, job: &Job) -> impl Iterator<Item = NodeId> {
        let is_allotted = self.broker.needs_allotment(&job.task);
        let allotted = is_allotted.then(|| self.broker.first_nodes(*job));
        let plain = (!is_allotted).then(|| self.broker.cluster.free_nodes(&job.task));
        allotted.into_iter().flatten().chain(plain.into_iter().flatten())
    }

    /// Of the free nodes, the one on which the task would take least time; the first of equals.
    #[inline(always)]
    pub fn fastest_free(&self, job: &Job) -> Option<NodeId> {
        self.broker.choose_extreme(job, Extreme::Fastest)
    }

    /// Of the free nodes, the one on which the task would take most time; the first of equals.
    pub fn slowest_free(&self, job: &Job) -> Option<NodeId> {
        self.broker.choose_extreme(job, Extreme::Slowest)
    }

    /// Of the free nodes, the one that `choice` picks.
    #[inline]
    pub fn choose(&mut self, job: &Job, choice: NodeChoice) -> Option<NodeId> {
        self.broker.choose(job, choice)
    }

    /// Whether a task of the job would fit on the node if nothing else ran there.
    #[inline]
    pub fn could_fit(&self, job: &Job, node: NodeId) -> bool {
        job.request().fits(self.broker.cluster.node(node).capacity())
            && (!job.has_constraints() || self.broker.could_hold_alone(job, node))
    }

    /// How long a task of the job holds its cores on the node, with nothing else in its way.
    #[inline]
    pub fn time_on(&self, job: &Job, node: NodeId) -> f64 {
        self.broker.cluster.time_on(self.broker.work(job), node)
    }

    /// How long `bytes` take between two nodes, with nothing else in their way.
    #[inline]
    pub fn transfer_time(&self, from: NodeId, to: NodeId, bytes: f64) -> f64 {
        let [from, to] =
            [from, to].map(|node| Endpoint::Host(self.broker.cluster.node(node).host()));
        if from == to {
            0.0
        } else {
            self.broker.network.path(from, to).map_or(f64::INFINITY, |path| path.time(bytes))
        }
    }

    /// The mean of that over all pairs of different hosts, as a function of the bytes.
    pub fn mean_transfer_time(&self) -> impl Fn(f64) -> f64 + Send + use<> {
        let path = self.broker.network.mean_host_path();
        move |bytes| path.time(bytes)
    }
}
