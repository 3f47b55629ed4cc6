//! The life of a task from its submit to its end.

use std::cell::RefCell;

use makespan_host::{Fleet, Machines};
use makespan_kernel::{InvalidTime, Stream};
use makespan_model::{
    Batch, HostId, NodeId, Part, Placement, Setup, State, Task, TaskRef, Timeline,
};
use makespan_network::Network;
use rustc_hash::FxHashMap;

use crate::admission::Admission;
use crate::allocations::Extent;
use crate::cluster::Cluster;
use crate::demand::Demands;
use crate::graph::Graph;
use crate::jobs::{Fifo, Jobs};
use crate::node_queue::NodeQueue;
use crate::standing::Standing;
use crate::{
    Allocations, Decision, EdgeTransfer, Job, JobId, Needs, Preempted, Refused, Routes, RunId,
};

/// What the broker's caller has to act on, besides the new allocations.
#[derive(Debug, Default)]
pub struct Messages {
    /// The allocations that awaited data, and now have it.
    pub supplied: Vec<RunId>,
    /// The results to be moved, and then [delivered](Broker::deliver).
    pub transfers: Vec<EdgeTransfer>,
    /// The tasks that will never run: the first of some identical ones, and their count.
    pub dropped: Vec<(Timeline, u64)>,
    /// When the policy asks to be woken.
    pub wake: Option<f64>,
}

/// The policy's random stream, which is made when it is first used.
#[derive(Debug)]
pub(crate) struct PolicyStream {
    seed: u64,
    stream: Option<Box<Stream>>,
}

impl PolicyStream {
    pub(crate) fn get(&mut self) -> &mut Stream {
        self.stream.get_or_insert_with(|| Box::new(Stream::new(self.seed, "scheduler")))
    }
}

/// Holds what waits and what runs, and checks what a policy proposes.
#[derive(Debug)]
pub struct Broker {
    pub(crate) setup: Setup,
    pub(crate) needs: Needs,
    /// The user's time from which `now` counts.
    pub(crate) origin: f64,
    pub(crate) now: f64,
    pub(crate) cluster: Cluster,
    pub(crate) fleet: Option<Box<Fleet>>,
    /// It carries nothing, and only answers questions about routes.
    pub(crate) network: Network,
    pub(crate) jobs: Jobs,
    pub(crate) demands: Demands,
    /// The rule for tasks. Where there are VMs, the scenario's is for those.
    pub(crate) placement: Placement,
    /// Whether that rule or a reservation bears on every start.
    pub(crate) restricts_all: bool,
    pub(crate) admission: Admission,
    /// By source; none at all if no source has dependencies.
    pub(crate) graphs: Vec<Option<Graph>>,
    pub(crate) queues: FxHashMap<NodeId, NodeQueue>,
    /// The nodes whose queues may be able to move.
    pub(crate) nodes_to_check: Vec<NodeId>,
    pub(crate) standing: Standing,
    pub(crate) allocations: Allocations,
    /// How many allocations there have been.
    pub(crate) allocated: u64,
    /// Kept to spare each task that spans hosts a list of its own.
    pub(crate) spare_parts: Vec<Part>,
    pub(crate) stream: PolicyStream,
    /// The jobs that the policy has been shown, once it has asked which wait.
    pub(crate) shown: RefCell<Option<Vec<JobId>>>,

    // What has happened since the last decision.
    pub(crate) arrivals: Fifo,
    /// The jobs that failures have sent back to the policy. They lead the arrivals.
    pub(crate) returned: Vec<JobId>,
    pub(crate) completions: Vec<RunId>,
    pub(crate) hosts_changed: bool,

    // What comes of this decision.
    pub(crate) started: Vec<RunId>,
    pub(crate) preempted: Vec<Preempted>,
    pub(crate) messages: Messages,
    /// The first action that was refused.
    pub(crate) breach: Option<Refused>,
}

impl Broker {
    /// An idle broker for a run of `setup`, whose times count from the user's time `origin`.
    pub fn new(setup: Setup, origin: f64, machines: Machines, needs: Needs) -> Self {
        let network = Network::new(&setup.platform);
        let mut graphs: Vec<_> =
            setup.users.iter().map(|user| Graph::new(user.workload.list()?)).collect();
        if graphs.iter().all(Option::is_none) {
            graphs.clear();
        }
        let fleet = Fleet::new(&setup, origin, &machines.vm_hosts()).map(Box::new);
        let cluster = Cluster::new(machines, &network);
        let demands = Demands::new(&setup, &cluster);
        let placement = if cluster.offered.start == 0 {
            setup.scheduler.placement
        } else {
            Placement::FirstFit
        };
        let restricts_all =
            placement != Placement::FirstFit || !setup.platform.reservations.is_empty();
        let may_hand_over = graphs.is_empty() && demands.is_empty() && !restricts_all;
        Self {
            needs,
            origin,
            now: 0.0,
            cluster,
            fleet,
            demands,
            placement,
            restricts_all,
            admission: Admission::default(),
            preempted: Vec::new(),
            network,
            jobs: Jobs::new(&setup),
            standing: Standing::new(may_hand_over),
            graphs,
            queues: FxHashMap::default(),
            nodes_to_check: Vec::new(),
            allocations: Allocations::default(),
            allocated: 0,
            spare_parts: Vec::new(),
            stream: PolicyStream { seed: setup.seed, stream: None },
            shown: RefCell::default(),
            arrivals: Fifo::default(),
            returned: Vec::new(),
            completions: Vec::new(),
            hosts_changed: false,
            started: Vec::new(),
            messages: Messages::default(),
            breach: None,
            setup,
        }
    }

    /// The run, with its times counted from the origin.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The user's time from which the times of the run count.
    pub fn origin(&self) -> f64 {
        self.origin
    }

    /// The hosts and VMs.
    #[inline]
    pub fn machines(&self) -> &Machines {
        self.cluster.machines()
    }

    /// The routes between the broker and a node.
    #[inline]
    pub fn routes(&self, node: NodeId) -> &Routes {
        self.cluster.routes(node)
    }

    /// A number that nodes share if they have one speed and equal routes to the broker.
    pub fn speed_class(&self, node: NodeId) -> usize {
        self.cluster.class(node)
    }

    /// The tasks that hold cores.
    #[inline]
    pub fn allocations(&self) -> &Allocations {
        &self.allocations
    }

    /// Whether the policy has drawn from its random stream.
    pub fn used_chance(&self) -> bool {
        self.stream.stream.is_some()
    }

    /// The tasks that have not started: the first of some identical ones, and their count.
    pub fn unstarted(&self) -> impl Iterator<Item = (Timeline, u64)> {
        self.jobs.all_unstarted().map(|job| (job.timeline(State::Stuck), job.count))
    }

    /// How many tasks are in the queues of nodes. It goes through them all.
    pub fn queued(&self) -> u64 {
        let entries = self.queues.values().flat_map(NodeQueue::entries);
        entries.filter(|&(id, _)| self.jobs.unstarted(id).is_some()).map(|(_, count)| count).sum()
    }

    /// Submits the listed task `name`, which is the first of `tasks`, and those after it that go
    /// straight to the policy at the same time. Gives their number.
    #[inline]
    pub fn submit_listed(&mut self, name: TaskRef, tasks: &[Task]) -> usize {
        let (id, first) = (JobId::listed(name), &tasks[0]);
        let is_alike = |task: &&Task| task.submit == first.submit && self.is_for_policy(name, task);
        let count = tasks.iter().take_while(is_alike).count();
        if count == 0 {
            self.submit_past_policy(id, name, first);
            return 1;
        }
        self.jobs.show_listed(id, count);
        self.arrivals.push(id, count as u32);
        count
    }

    /// Submits the next generated tasks of a source.
    #[inline]
    pub fn submit_batch(&mut self, source: u32, batch: &Batch) {
        let id = self.jobs.add_batch(source, batch);
        let name = TaskRef { source, index: batch.first };
        if self.is_for_policy(name, &batch.task) {
            self.show(id);
        } else {
            self.submit_past_policy(id, name, &batch.task);
        }
    }

    /// How many of a source's drawn tasks take memory: all since the first that still waits.
    pub fn drawn_tasks_kept(&self, source: u32) -> u64 {
        self.jobs.drawn_tasks_kept(source)
    }

    #[inline(always)]
    fn is_for_policy(&self, name: TaskRef, task: &Task) -> bool {
        task.on.is_none()
            && !self.needs_allotment(task)
            && self.cluster.could_run(task)
            && self.graph(name).is_none()
    }

    /// Submits a task that may be rejected, pinned or held back.
    fn submit_past_policy(&mut self, id: JobId, name: TaskRef, task: &Task) {
        let Some(job) = self.jobs.unstarted(id) else { return };
        if !self.is_admissible(&job) {
            self.reject(&job);
        } else if self.graph(name).is_some() {
            self.submit_dependent(&job);
        } else if let Some(node) = task.on {
            self.pin(id, node);
        } else {
            self.admit(&job);
        }
    }

    #[inline]
    pub(crate) fn show(&mut self, id: JobId) {
        self.jobs.show(id);
        self.arrivals.push(id, 1);
    }

    pub(crate) fn pin(&mut self, id: JobId, node: NodeId) {
        // A task that is tried again has its place in the order of arrival already.
        if self.jobs.unstarted(id).is_some_and(|job| job.attempt == 0) {
            self.jobs.show(id);
        }
        let Some(job) = self.jobs.unstarted(id) else { return };
        self.jobs.queue(id, 1);
        self.log_arrival(job.name, "is pinned, and starts as soon as its host has room");
        self.queues.entry(node).or_default().pin(&job);
        self.nodes_to_check.push(node);
    }

    /// Logs what becomes of a task that does not go to the policy.
    #[inline]
    pub(crate) fn log_arrival(&self, task: TaskRef, fate: &str) {
        tracing::debug!("{} {fate}", self.setup.describe(task));
    }

    pub(crate) fn drop_job(&mut self, job: &Job, state: State) {
        self.jobs.queue(job.id, job.count);
        self.jobs.remove_queued(job.id, job.count);
        self.messages.dropped.push((job.timeline(state), job.count));
    }

    /// Takes back the cores of an attempt that has ended in `state`, and says whether its task
    /// will be tried again.
    #[inline(always)]
    pub fn finish(&mut self, id: RunId, state: State) -> bool {
        if state == State::Done && self.keep_for_handover(id) {
            return false;
        }
        self.release(id);
        let again = state != State::Done && self.try_again(id, state);
        if !again && !self.graphs.is_empty() {
            self.conclude(self.allocations[id].name, state);
        }
        if !again && self.allocations[id].task.constraints.is_some() {
            self.reopen_array(&self.allocations[id].job());
        }
        again
    }

    #[inline(always)]
    pub(crate) fn release(&mut self, id: RunId) {
        self.give_back(id);
        self.completions.push(id);
    }

    #[inline(always)]
    pub(crate) fn give_back(&mut self, id: RunId) {
        let allocation = &mut self.allocations[id];
        allocation.holds_cores = false;
        if allocation.extent == Extent::Whole {
            self.cluster.release(allocation.first.node, allocation.task.request);
        } else {
            self.give_back_parts(id);
        }
        if !self.queues.is_empty() {
            self.nodes_to_check.extend(self.allocations.parts(id).iter().map(|part| part.node));
        }
    }

    #[inline(never)]
    fn give_back_parts(&mut self, id: RunId) {
        self.allocations.holdings(id).for_each(|(node, held)| self.cluster.release(node, held));
    }

    /// When an outage next begins or ends.
    pub fn next_outage_event(&mut self) -> Option<f64> {
        self.cluster.next_outage_event()
    }

    /// As [`Machines::advance`]. The caller finishes the attempts that are lost.
    ///
    /// # Errors
    /// If the draw of a law is negative or NaN.
    pub fn advance_outages(
        &mut self,
        changes: &mut Vec<(HostId, bool)>,
    ) -> Result<(), InvalidTime> {
        let known = changes.len();
        self.cluster.advance_outages(changes)?;
        for &(host, _) in &changes[known..] {
            self.nodes_to_check.extend(self.cluster.machines().nodes_on(host));
            self.hosts_changed = true;
        }
        Ok(())
    }

    /// Begins the decision of an instant, and starts what is queued and fits. Says whether the
    /// policy has to be asked, which under a standing order it is only about what is new.
    #[inline(always)]
    pub fn open_decision(&mut self, now: f64, is_woken: bool) -> bool {
        self.now = now;
        let has_news = is_woken || self.hosts_changed || !self.arrivals.is_empty();
        if has_news {
            self.standing.note_news();
        }
        let asks = has_news || !self.standing.is_unattended();
        if asks || !self.nodes_to_check.is_empty() || self.cluster.has_room() {
            self.prepare_decision();
        }
        asks
    }

    #[inline]
    fn prepare_decision(&mut self) {
        self.cancel_handovers(0);
        if self.hosts_changed {
            self.return_displaced();
        }
        if self.admission.is_due() {
            self.admit_due();
        }
        if !self.nodes_to_check.is_empty() {
            self.dispatch();
        }
        if let Some(shown) = self.shown.get_mut() {
            shown.extend(self.arrivals.iter());
        }
    }

    /// The decision that is open.
    #[inline]
    pub fn decision(&mut self) -> Decision<'_> {
        Decision::new(self)
    }

    /// Takes the first action that was refused since this was last called.
    #[inline]
    pub fn take_breach(&mut self) -> Option<Refused> {
        self.breach.take()
    }

    /// Ends the decision, and serves the standing order. The caller then takes what has
    /// [`started`](Self::started) and the [messages](Self::take_messages).
    #[inline(always)]
    pub fn close_decision(&mut self) {
        self.serve_standing_order();
        while let Some(id) = self.completions.pop() {
            self.allocations.remove(id);
        }
        if self.hosts_changed || !self.arrivals.is_empty() {
            self.arrivals.clear();
            self.returned.clear();
            self.hosts_changed = false;
        }
    }

    /// The allocations of the last decision, in order, until the messages are taken.
    #[inline]
    pub fn started(&self) -> &[RunId] {
        &self.started
    }

    /// What else came of the last decision, if anything.
    #[inline(always)]
    pub fn take_messages(&mut self) -> Option<Messages> {
        self.started.clear();
        let Messages { supplied, transfers, dropped, wake } = &self.messages;
        let has_any = wake.is_some() || supplied.len() + transfers.len() + dropped.len() > 0;
        has_any.then(|| std::mem::take(&mut self.messages))
    }
}
