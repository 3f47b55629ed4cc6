//! The life of a task from its submit to its end.

use makespan_host::{Layout, Node};
use makespan_kernel::Stream;
use makespan_model::{Batch, NodeId, Overrun, Setup, State, Task, TaskRef, Timeline};
use makespan_network::Network;
use rustc_hash::FxHashMap;

use crate::cluster::Demand;
use crate::graph::{Graph, Waiter};
use crate::jobs::{Jobs, Line};
use crate::lineup::Vacancy;
use crate::queues::NodeQueue;
use crate::{
    Cluster, Decision, Job, JobId, Part, Policy, Refused, Run, RunId, Runs, Scheduler, Transfer,
};

/// What the broker's caller has to act on, and then clear.
#[derive(Debug, Default)]
pub struct Outbox {
    /// The runs that have taken their cores.
    pub started: Vec<RunId>,
    /// The runs that awaited data, and now have it.
    pub supplied: Vec<RunId>,
    /// The results to be moved, and then [delivered](Broker::deliver).
    pub transfers: Vec<Transfer>,
    /// The tasks that will never run: the first of each run of them, and the count.
    pub dropped: Vec<(Timeline, u64)>,
    /// When the policy asks to be woken.
    pub wake: Option<f64>,
}

/// Holds what waits and what runs, and checks what a policy proposes.
#[derive(Debug)]
pub struct Broker {
    /// The hosts and VMs.
    pub cluster: Cluster,
    /// The attempts under way.
    pub runs: Runs,
    /// What the caller has to act on.
    pub outbox: Outbox,
    /// Whether cores may pass straight from one task to the next. That changes no result.
    pub hands_over: bool,
    pub(crate) vacancies: Vec<Vacancy>,
    pub(crate) setup: Setup,
    /// Idle for good: it only answers questions about routes.
    pub(crate) routes: Network,
    pub(crate) jobs: Jobs,
    /// By source; none at all if no source has dependencies.
    pub(crate) graphs: Vec<Option<Graph>>,
    pub(crate) queues: FxHashMap<NodeId, NodeQueue>,
    /// The nodes whose queues may be able to move.
    pub(crate) stirred: Vec<NodeId>,
    pub(crate) plans_ahead: bool,
    binds_to_hosts: bool,
    /// The user's time from which `now` counts.
    pub(crate) origin: f64,
    pub(crate) now: f64,
    pub(crate) arrivals: Line,
    /// The jobs that failures have sent back to the policy. They lead the arrivals.
    pub(crate) returned: Vec<JobId>,
    pub(crate) completions: Vec<RunId>,
    /// Whether a node went up or down since the last decision.
    pub(crate) platform_changed: bool,
    pub(crate) chance: Option<Box<Stream>>,
    /// The first rule that the policy broke, kept in case it ignores the answer.
    pub(crate) breach: Option<Refused>,
    pub(crate) spread: Vec<Part>,
    runs_begun: u64,
}

impl Broker {
    /// An idle broker for `scheduler`, which `policy` made.
    pub fn new(
        setup: &Setup,
        origin: f64,
        layout: Layout,
        policy: &Policy,
        scheduler: &dyn Scheduler,
    ) -> Self {
        let routes = Network::new(&setup.platform);
        let mut graphs: Vec<_> =
            setup.users.iter().map(|user| Graph::new(user.workload.list()?)).collect();
        if graphs.iter().all(Option::is_none) {
            graphs.clear();
        }
        Self {
            cluster: Cluster::new(layout, &routes),
            runs: Runs::default(),
            outbox: Outbox::default(),
            hands_over: policy.hands_over && graphs.is_empty(),
            vacancies: Vec::new(),
            setup: setup.clone(),
            routes,
            jobs: Jobs::new(setup),
            graphs,
            queues: FxHashMap::default(),
            stirred: Vec::new(),
            plans_ahead: scheduler.plans_ahead(),
            binds_to_hosts: scheduler.binds_to_hosts(),
            origin,
            now: 0.0,
            arrivals: Line::default(),
            returned: Vec::new(),
            completions: Vec::new(),
            platform_changed: false,
            chance: None,
            breach: None,
            spread: Vec::new(),
            runs_begun: 0,
        }
    }

    /// Submits the listed task `name`, which is the first of `tasks`, and those after it that go
    /// straight to the policy at the same time. Gives their number.
    #[inline]
    pub fn submit_listed(&mut self, name: TaskRef, tasks: &[Task]) -> usize {
        let (id, first) = (JobId::listed(name), &tasks[0]);
        let is_alike = |task: &&Task| task.submit == first.submit && self.is_for_policy(name, task);
        let count = tasks.iter().take_while(is_alike).count();
        if count == 0 {
            self.submit_with_care(id, name, first);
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
            self.submit_with_care(id, name, &batch.task);
        }
    }

    #[inline(always)]
    fn is_for_policy(&self, name: TaskRef, task: &Task) -> bool {
        task.on.is_none() && self.cluster.could_run(task) && self.graph(name).is_none()
    }

    fn submit_with_care(&mut self, id: JobId, name: TaskRef, task: &Task) {
        let Some(job) = self.jobs.unstarted(id) else { return };
        if !self.cluster.could_run(task) {
            self.drop_job(&job, State::Rejected);
            self.conclude(name, State::Rejected);
        } else if self.graph(name).is_some() {
            self.submit_dependent(&job);
        } else if let Some(node) = task.on {
            self.pin(id, node);
        }
    }

    #[inline]
    pub(crate) fn show(&mut self, id: JobId) {
        self.jobs.show(id);
        self.arrivals.push(id, 1);
    }

    pub(crate) fn pin(&mut self, id: JobId, node: NodeId) {
        // A task that was lost has its place already.
        if self.jobs.unstarted(id).is_some_and(|job| job.attempt == 0) {
            self.jobs.show(id);
        }
        let Some(job) = self.jobs.unstarted(id) else { return };
        self.jobs.promise(id, 1);
        self.queues.entry(node).or_default().pin(&job);
        self.stirred.push(node);
    }

    pub(crate) fn drop_job(&mut self, job: &Job, state: State) {
        self.jobs.promise(job.id, job.count);
        self.jobs.remove(job.id, job.count);
        self.outbox.dropped.push((job.timeline(state), job.count));
    }

    /// Starts what is queued and fits, and then lets the policy decide.
    #[inline]
    pub fn decide(&mut self, now: f64, scheduler: &mut dyn Scheduler) -> Result<(), Refused> {
        self.now = now;
        // A node that goes up or down is stirred too.
        if !self.stirred.is_empty() {
            self.release_vacancies(0);
            if self.platform_changed {
                self.return_displaced();
            }
            self.dispatch();
        } else if !self.vacancies.is_empty() && self.cluster.has_room() {
            self.release_vacancies(0);
        }
        let answer = scheduler.decide(&mut Decision::new(self));
        self.arrivals.clear();
        self.returned.clear();
        self.platform_changed = false;
        while let Some(run) = self.completions.pop() {
            self.runs.recycle(run);
        }
        if self.breach.is_some() { self.breach.take().map_or(answer, Err) } else { answer }
    }

    /// Shows the policy the tasks that were lost, and those that it queued on hosts that are down.
    #[cold]
    fn return_displaced(&mut self) {
        if !self.binds_to_hosts {
            self.return_queued(|node| !node.is_up());
            // A task must not be queued behind one that needs it, so the whole plan is made anew.
            if self.plans_ahead && !self.returned.is_empty() {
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
                self.jobs.give_back(id, count);
                self.return_job(id, job.name);
            }
        }
    }

    fn return_job(&mut self, id: JobId, name: TaskRef) {
        self.returned.push(id);
        if let Some(vertex) = self.vertex(name) {
            vertex.retry = Some(id);
        }
    }

    /// Starts what can start from the queues of the stirred nodes.
    pub(crate) fn dispatch(&mut self) {
        let mut stirred = std::mem::take(&mut self.stirred);
        for node in stirred.drain(..) {
            while let Some((job, planned)) = self.next_queued(node) {
                self.jobs.remove(job.id, 1);
                let run = self.begin(&job, Part { node, cores: job.task.cores });
                self.runs[run].planned = planned;
            }
        }
        self.stirred = stirred;
    }

    /// Takes a task that can start off a node's queue, and says whether the policy put it there.
    fn next_queued(&mut self, node: NodeId) -> Option<(Job, bool)> {
        loop {
            let queue = self.queues.get_mut(&node)?;
            if let Some(pinned) = queue.pop_pinned(self.cluster.node(node)) {
                return Some((self.jobs.unstarted(pinned)?, false));
            }
            if queue.is_empty() {
                self.queues.remove(&node);
                return None;
            }
            let job = self.jobs.unstarted(queue.next_planned()?);
            if job
                .is_some_and(|job| !self.cluster.fits(&job.task, node) || self.lacks_data(job.name))
            {
                return None;
            }
            self.queues.get_mut(&node)?.pop_planned();
            if let Some(job) = job {
                return Some((job, true));
            }
        }
    }

    /// Gives the next task of a job the cores of its first part. The caller removes it from the job.
    #[inline(always)]
    pub(crate) fn begin(&mut self, job: &Job, first: Part) -> RunId {
        let run = self.new_run(job, first);
        let id = self.runs.insert(run);
        self.cluster.take(&self.runs[id].task, first);
        self.outbox.started.push(id);
        id
    }

    #[inline(always)]
    pub(crate) fn new_run(&mut self, job: &Job, first: Part) -> Run {
        self.runs_begun += 1;
        Run {
            task: job.task,
            timeline: Timeline {
                node: Some(first.node),
                assign: self.now,
                ..job.timeline(State::Done)
            },
            seconds: self.demand(job).seconds(self.cluster.node(first.node)),
            order: self.runs_begun - 1,
            first,
            awaits_data: false,
            active: true,
            planned: false,
            losses: job.losses,
            arrival: job.arrival,
        }
    }

    #[inline]
    pub(crate) fn demand<'a>(&'a self, job: &'a Job) -> Demand<'a> {
        Demand { task: &job.task, times: self.jobs.times(job, self.cluster.hosts) }
    }

    /// Takes back the cores of a run that has ended, and says whether its task will be
    /// tried again. The run can be read until the next decision.
    #[inline(always)]
    pub fn finish(&mut self, id: RunId) -> bool {
        if self.keep_vacant(id) {
            return false;
        }
        self.release(id);
        let Timeline { task, state, .. } = self.runs[id].timeline;
        let again = state != State::Done && self.try_again(id);
        if !again && !self.graphs.is_empty() {
            self.conclude(task, state);
        }
        again
    }

    #[inline(always)]
    pub(crate) fn release(&mut self, id: RunId) {
        let task = &self.runs[id].task;
        for &part in self.runs.parts(id) {
            self.cluster.release(task, part);
            if !self.queues.is_empty() {
                self.stirred.push(part.node);
            }
        }
        self.completions.push(id);
    }

    fn try_again(&mut self, id: RunId) -> bool {
        let Run { mut task, timeline, first, planned, mut losses, arrival, .. } = self.runs[id];
        match timeline.state {
            State::Failed if losses < self.setup.platform.failures.retries => losses += 1,
            State::Killed if task.nature.overrun == Overrun::Resubmit => task.estimate *= 2.0,
            _ => return false,
        }
        let Timeline { task: name, user, attempt, .. } = timeline;
        let retry = Job {
            id: JobId::listed(name),
            task,
            name,
            user,
            attempt: attempt + 1,
            losses,
            count: 1,
            arrival,
        };
        let job = self.jobs.add_loose(retry);
        self.unsettle(name);
        let is_lost = timeline.state == State::Failed;
        if !is_lost {
            self.jobs.show(job);
        }
        if planned && (self.binds_to_hosts || !is_lost) {
            self.jobs.promise(job, 1);
            self.queues.entry(first.node).or_default().plan_first(job);
            self.stirred.push(first.node);
            self.settle(name, first.node, Waiter::Queue);
        } else if task.on.is_none() && is_lost {
            self.return_job(job, name);
        } else if task.on.is_none() {
            self.arrivals.push(job, 1);
        } else if self.graph(name).is_some() {
            self.settle(name, first.node, Waiter::Pinned(job));
        } else {
            self.pin(job, first.node);
        }
        true
    }

    /// Marks a node as working or not. The caller ends the runs that it loses.
    pub fn set_up(&mut self, node: NodeId, up: bool) {
        self.cluster.set_up(node, up);
        self.stirred.push(node);
        self.platform_changed = true;
    }

    /// The tasks that have not started: the first of each run of them, and the count.
    pub fn stuck(&self) -> impl Iterator<Item = (Timeline, u64)> {
        self.jobs.all_unstarted().map(|job| (job.timeline(State::Stuck), job.count))
    }

    /// Whether the policy has drawn from its random stream.
    pub fn used_chance(&self) -> bool {
        self.chance.is_some()
    }
}
