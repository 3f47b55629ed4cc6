//! What a policy sees of a run, and what it may do.

use makespan_host::Node;
use makespan_kernel::Stream;
use makespan_model::{Directory, Endpoint, NodeId, node_id};

use crate::cluster::Pace;
use crate::dependencies::sibling;
use crate::graph::Waiter;
use crate::{Broker, Job, JobId, Part, Refused, RunId, Running};

/// One instant of a run, after all of its events: what has changed, what there is, and the means
/// to start tasks. Times are in seconds from the first submit of the run.
///
/// A *node* is a VM if the scenario has any, and else a host. A [`NodeId`] must come from this run.
#[derive(Debug)]
pub struct Decision<'a> {
    pub(crate) broker: &'a mut Broker,
}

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

    /// The jobs that came in this instant, in order. First come those that a failure sends back:
    /// tasks that were lost, and those that were queued on a host that is down.
    pub fn arrivals(&self) -> impl Iterator<Item = Job> {
        self.broker.arrivals.iter().filter_map(|id| self.job(id))
    }

    /// The tasks that gave their cores back in this instant, in the order in which they took them.
    pub fn completions(&self) -> impl Iterator<Item = Running> {
        self.broker.completions.iter().map(|&id| Running::new(id, &self.broker.runs[id]))
    }

    /// The tasks that hold cores.
    pub fn running(&self) -> impl Iterator<Item = Running> {
        self.broker.runs.active().map(|id| Running::new(id, &self.broker.runs[id]))
    }

    /// The job as it is now, or `None` once all of its tasks have been started or queued.
    #[inline(always)]
    pub fn job(&self, id: JobId) -> Option<Job> {
        self.broker.jobs.waiting(id)
    }

    /// The nodes, in file order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + Clone + use<> {
        self.broker.cluster.offered.clone().map(node_id)
    }

    /// One node as it is now.
    #[inline]
    pub fn node(&self, node: NodeId) -> NodeView {
        NodeView(*self.broker.cluster.node(node))
    }

    /// The nodes on which a task of the job could start now.
    pub fn free_nodes(&self, job: &Job) -> impl Iterator<Item = NodeId> {
        self.broker.cluster.free_nodes(&job.task)
    }

    /// Of the free nodes, the one on which the task would take least time; the first of equals.
    #[inline(always)]
    pub fn fastest_free(&self, job: &Job) -> Option<NodeId> {
        self.broker.cluster.choose(self.broker.demand(job), Pace::Fastest)
    }

    /// Of the free nodes, the one on which the task would take most time; the first of equals.
    pub fn slowest_free(&self, job: &Job) -> Option<NodeId> {
        self.broker.cluster.choose(self.broker.demand(job), Pace::Slowest)
    }

    /// Whether a task of the job would fit on the node if nothing else ran there.
    #[inline]
    pub fn could_fit(&self, job: &Job, node: NodeId) -> bool {
        self.broker.cluster.node(node).could_fit(job.task.cores, job.task.memory)
    }

    /// How long a task of the job holds its cores on the node, with nothing else in its way.
    #[inline]
    pub fn time_on(&self, job: &Job, node: NodeId) -> f64 {
        self.broker.cluster.time_on(self.broker.demand(job), node)
    }

    /// How long its user says that a task takes, or else its time on the slowest node.
    #[inline]
    pub fn estimate(&self, job: &Job) -> f64 {
        if job.task.estimate > 0.0 {
            job.task.estimate
        } else {
            self.broker.cluster.longest_time(self.broker.demand(job))
        }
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

    /// How long `bytes` take between two nodes, with nothing else in their way.
    #[inline]
    pub fn transfer_time(&self, from: NodeId, to: NodeId, bytes: f64) -> f64 {
        let [from, to] =
            [from, to].map(|node| Endpoint::Host(self.broker.cluster.node(node).host()));
        if from == to {
            0.0
        } else {
            self.broker.routes.path(from, to).map_or(f64::INFINITY, |path| path.time(bytes))
        }
    }

    /// A uniform draw between 0 and 1, from a stream that only the policy uses.
    pub fn random(&mut self) -> f64 {
        self.chance().uniform()
    }

    pub(crate) fn chance(&mut self) -> &mut Stream {
        let seed = self.broker.setup.seed;
        self.broker.chance.get_or_insert_with(|| Box::new(Stream::new(seed, "scheduler")))
    }

    /// Starts one task of the job now. One that spans hosts takes the free cores of `node`, and
    /// then those of the fastest hosts.
    ///
    /// # Errors
    /// If no task of the job waits or it does not fit. The run then ends with that error.
    #[inline(always)]
    pub fn start(&mut self, job: &Job, node: NodeId) -> Result<RunId, Refused> {
        let job = self.check(job, node, "started")?;
        if self.broker.cluster.fits(&job.task, node) {
            self.start_fitting(&job, node)
        } else {
            self.start_with_care(&job, node)
        }
    }

    /// Starts a task of a job that has just been looked up, on a node that was chosen for it.
    #[inline(always)]
    pub(crate) fn start_fitting(&mut self, job: &Job, node: NodeId) -> Result<RunId, Refused> {
        if self.broker.cluster.spans(&job.task) || !self.broker.graphs.is_empty() {
            // A copy, so that the job can stay in registers on the usual path.
            return self.start_with_care(&{ *job }, node);
        }
        let run = self.broker.begin(job, Part { node, cores: job.task.cores });
        self.broker.jobs.take(job.id, 1);
        Ok(run)
    }

    #[inline(never)]
    fn start_with_care(&mut self, job: &Job, node: NodeId) -> Result<RunId, Refused> {
        if self.broker.plans_ahead && self.broker.is_blocked(job.name) {
            return Err(self.breach(job, node, "started", "a task that it needs is not done"));
        }
        let mut parts = std::mem::take(&mut self.broker.spread);
        let cluster = &self.broker.cluster;
        let fits = if cluster.spans(&job.task) {
            cluster.spread(&job.task, node, &mut parts)
        } else {
            parts.splice(.., [Part { node, cores: job.task.cores }]);
            cluster.fits(&job.task, node)
        };
        if !fits {
            let why = shortage(job, cluster.node(node));
            return Err(self.breach(job, node, "started", &why));
        }
        let broker = &mut *self.broker;
        broker.jobs.take(job.id, 1);
        let run = broker.begin(job, parts[0]);
        if parts.len() > 1 {
            for &part in &parts[1..] {
                broker.cluster.take(&job.task, part);
                let seconds = broker.demand(job).seconds(broker.cluster.node(part.node));
                broker.runs[run].seconds = broker.runs[run].seconds.max(seconds);
            }
            broker.runs.set_parts(run, &parts);
        }
        broker.spread = parts;
        if broker.graph(job.name).is_some() {
            broker.runs[run].awaits_data = true;
            broker.settle(job.name, node, Waiter::Run(run));
        }
        Ok(run)
    }

    /// Queues one task of the job on a node, behind those queued there before. It starts once they
    /// have, it fits, and its parents' results have come.
    ///
    /// # Errors
    /// If no task of the job waits or it can never fit. The run then ends with that error.
    pub fn enqueue(&mut self, job: &Job, node: NodeId) -> Result<(), Refused> {
        let job = self.check(job, node, "queued")?;
        if !self.could_fit(&job, node) {
            return Err(self.breach(&job, node, "queued", "it can never fit there"));
        }
        let broker = &mut *self.broker;
        broker.jobs.promise(job.id, 1);
        broker.queues.entry(node).or_default().plan_last(job.id);
        broker.settle(job.name, node, Waiter::Queue);
        if broker.cluster.fits(&job.task, node) {
            broker.stirred.push(node);
            broker.dispatch();
        }
        Ok(())
    }

    /// Asks for a decision at `time` even if nothing happens then, in place of an earlier request.
    ///
    /// # Errors
    /// If `time` is not later than now. The run then ends with that error.
    pub fn wake_at(&mut self, time: f64) -> Result<(), Refused> {
        if time > self.now() {
            self.broker.outbox.wake = Some(time);
            return Ok(());
        }
        Err(self.record(format!(
            "asked at {} s to be woken at {} s, which is not later",
            self.origin() + self.now(),
            self.origin() + time
        )))
    }

    #[inline(always)]
    fn check(&mut self, job: &Job, node: NodeId, deed: &str) -> Result<Job, Refused> {
        match self.job(job.id) {
            Some(job) if self.broker.cluster.offered.contains(&node.index()) => Ok(job),
            Some(_) => Err(self.breach(job, node, deed, "that is not one of the nodes on offer")),
            None => Err(self.breach(job, node, deed, "that task was not waiting")),
        }
    }

    #[cold]
    fn breach(&mut self, job: &Job, node: NodeId, deed: &str, why: &str) -> Refused {
        let place = if node.index() < self.broker.cluster.nodes().len() {
            format!("`{}`", Directory::new(&self.broker.setup.platform).name(node))
        } else {
            format!("node {}", node.index())
        };
        let task = self.describe(&self.job(job.id).unwrap_or(*job));
        self.record(format!(
            "{deed} {task} on {place} at {} s, but {why}",
            self.origin() + self.now()
        ))
    }

    fn record(&mut self, what: String) -> Refused {
        self.broker.breach.get_or_insert(Refused::breach(what)).clone()
    }

    pub(crate) fn describe(&self, job: &Job) -> String {
        self.broker.setup.describe(job.name)
    }
}

fn shortage(job: &Job, node: &Node) -> String {
    if !node.is_up() {
        "that host is down".to_owned()
    } else if job.task.cores > node.free_cores() {
        format!(
            "that overbooks its cores: it needs {} and finds {} free",
            job.task.cores,
            node.free_cores()
        )
    } else {
        format!(
            "that overbooks its memory: it needs {} B and finds {:.0} B free",
            job.task.memory,
            node.free_memory()
        )
    }
}

/// A host or VM as a policy sees it.
#[derive(Clone, Copy, Debug)]
pub struct NodeView(Node);

impl NodeView {
    /// Flop per second, per core.
    pub fn speed(&self) -> f64 {
        self.0.cores().speed()
    }

    /// How many cores it has.
    pub fn cores(&self) -> u32 {
        self.0.cores().count()
    }

    /// The cores that tasks hold, which under time-sharing may be more than it has.
    pub fn held_cores(&self) -> u64 {
        self.0.cores().held()
    }

    /// The most cores that a new task could take: none if it is down, all if it is time-shared.
    pub fn free_cores(&self) -> u32 {
        self.0.free_cores()
    }

    /// The bytes of memory that no task holds; infinite if its memory is not stated.
    pub fn free_memory(&self) -> f64 {
        self.0.free_memory()
    }

    /// Whether its host works.
    pub fn is_up(&self) -> bool {
        self.0.is_up()
    }
}
