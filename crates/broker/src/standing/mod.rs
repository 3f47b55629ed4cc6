//! A standing order: jobs that the broker starts by itself, in a given order, as room comes.
//!
//! While the cluster is full, a task that ends is followed on its core by the next in that order.
//! The core is then *handed over*: it is never given back, searched for and taken again.

mod arrival_order;
mod queue;
mod random;

use makespan_model::{NodeId, Part, TaskRef, Ties};

use crate::cluster::Extreme;
use crate::jobs::Jobs;
use crate::placement::{Room, Search};
use crate::{Allocation, Broker, Decision, Job, JobId, NodeChoice, RunId};
use queue::ReadyQueue;

/// How the broker starts the jobs that a policy [leaves to it](Decision::delegate_arrivals).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StandingOrder {
    nodes: NodeChoice,
    ties: Ties,
}

impl StandingOrder {
    /// Each task goes to the free node that `nodes` picks, and `ties` orders those of equal priority.
    pub const fn new(nodes: NodeChoice, ties: Ties) -> Self {
        Self { nodes, ties }
    }
}

#[derive(Debug)]
pub(crate) struct Standing {
    /// None until the policy gives an order.
    nodes: Option<NodeChoice>,
    /// Whether the policy is asked only when there is news.
    is_unattended: bool,
    /// Boxed, so that it is cheap to take out while the policy ranks jobs.
    queue: Option<Box<ReadyQueue>>,
    may_hand_over: bool,
    /// The end of the ranking from which cores are handed over, if they are.
    handover: Option<Extreme>,
    /// The tasks that have finished, and whose one core still counts as held.
    vacancies: Vec<Vacancy>,
    handovers: u64,
}

#[derive(Clone, Copy, Debug)]
struct Vacancy {
    /// The place of the node's speed in the ranking.
    rank: u64,
    node: NodeId,
    id: RunId,
}

impl Standing {
    pub(crate) fn new(may_hand_over: bool) -> Self {
        Self {
            nodes: None,
            is_unattended: false,
            queue: None,
            may_hand_over,
            handover: None,
            vacancies: Vec::new(),
            handovers: 0,
        }
    }

    #[inline]
    pub(crate) fn is_unattended(&self) -> bool {
        self.is_unattended
    }

    /// The policy is about to be told of news, so a request to await that has lapsed.
    #[inline]
    pub(crate) fn note_news(&mut self) {
        self.is_unattended = self.nodes.is_some();
    }

    /// The jobs that take turns at the head, if that involves no chance.
    pub(crate) fn turn(&self, jobs: &Jobs) -> Vec<Job> {
        let queue =
            self.queue.as_ref().filter(|_| self.nodes.and_then(NodeChoice::extreme).is_some());
        queue.and_then(|queue| queue.turn(jobs)).unwrap_or_default()
    }

    /// Passes the turn on among those jobs, once for each of so many `tasks`.
    pub(crate) fn pass_turn(&mut self, tasks: u64) {
        self.queue.iter_mut().for_each(|queue| queue.pass_turn(tasks));
    }

    #[inline]
    fn choose_nodes_by(&mut self, choice: NodeChoice) {
        (self.nodes, self.is_unattended) = (Some(choice), true);
        self.handover = choice.extreme().filter(|_| self.may_hand_over);
    }
}

impl Decision<'_> {
    /// Leaves this instant's arrivals to the broker. After each decision it starts the jobs that it
    /// has been left, the least `priority` first, until one does not fit. That is several times
    /// faster than starting them one by one, and a batch of identical tasks is solved in bulk. A priority that is NaN goes last.
    ///
    /// From then on, a policy is asked only when jobs arrive, hosts go up or down or it is woken.
    /// It is not shown the tasks that end in between.
    #[inline]
    pub fn delegate_arrivals(
        &mut self,
        order: StandingOrder,
        mut priority: impl FnMut(&Decision<'_>, &Job) -> f64,
    ) {
        let standing = &mut self.broker.standing;
        standing.choose_nodes_by(order.nodes);
        let mut queue = standing.queue.take().unwrap_or_default();
        queue.ties = order.ties;
        for id in self.broker.arrivals.iter() {
            if let Some(job) = self.job(id) {
                queue.add(&job, priority(self, &job));
            }
        }
        self.broker.standing.queue = Some(queue);
    }

    /// Asks for no decision until jobs arrive, hosts go up or down or the policy is woken. It is not
    /// shown the tasks that end in between, and identical ones in queues are solved in bulk.
    #[inline]
    pub fn await_news(&mut self) {
        self.broker.standing.is_unattended = true;
    }

    /// As [`delegate_arrivals`](Self::delegate_arrivals) for jobs that start in order of arrival, ahead of any that have a priority.
    #[inline]
    pub fn delegate_in_order(&mut self, nodes: NodeChoice) {
        let Broker { standing, arrivals, returned, jobs, .. } = &mut *self.broker;
        standing.choose_nodes_by(nodes);
        let queue = &mut standing.queue.get_or_insert_default().in_order;
        if returned.is_empty() {
            queue.append(arrivals, jobs);
        } else {
            arrivals.iter().filter_map(|id| jobs.waiting(id)).for_each(|job| queue.add(&job));
        }
    }
}

impl Broker {
    /// Makes it give every core back before the next task takes it. That changes no result.
    pub fn forbid_handovers(&mut self) {
        self.standing.may_hand_over = false;
    }

    /// How many cores have passed straight from one task to the next.
    pub fn handovers(&self) -> u64 {
        self.standing.handovers
    }

    /// Keeps the core of a task that is done for the next in order, if no other core is free.
    #[inline(always)]
    pub(crate) fn keep_for_handover(&mut self, id: RunId) -> bool {
        let (Some(extreme), cluster) = (self.standing.handover, &self.cluster) else {
            return false;
        };
        let Allocation { task, first: Part { node, .. }, .. } = &self.allocations[id];
        let is_kept = !cluster.has_room()
            && task.request.cores() == 1
            && task.request.gpus() == 0
            && self.queues.is_empty()
            && cluster.offered.contains(&node.index());
        if is_kept {
            let rank = extreme.rank(cluster.node(*node).processor().speed());
            self.standing.vacancies.push(Vacancy { rank, node: *node, id });
        }
        is_kept
    }

    /// Whether the core of a task that ends alone in its instant can go straight to the next.
    #[inline(always)]
    pub fn is_relaying(&self) -> bool {
        self.standing.handover.is_some() && !self.cluster.has_room() && self.queues.is_empty()
    }

    /// Then, the job whose next task would take that core.
    #[inline(always)]
    pub fn next_in_place_of(&mut self, id: RunId) -> Option<Job> {
        let job = self.standing.queue.as_mut()?.head(&self.jobs, &mut self.stream)?;
        let Allocation { task, first, .. } = &self.allocations[id];
        let is_in_place = task.request == job.request()
            && job.cores() == 1
            && job.gpus() == 0
            && self.cluster.offered.contains(&first.node.index());
        is_in_place.then_some(job)
    }

    /// Gives the core to that job, under the same id.
    #[inline(always)]
    pub fn replace(&mut self, id: RunId, job: &Job, now: f64) {
        self.now = now;
        let node = self.allocations[id].first.node;
        self.allocations[id] = self.new_allocation(job, Part { node, cores: 1 });
        self.jobs.remove_waiting(job.id, 1);
        self.standing.queue.iter_mut().for_each(|queue| queue.advance(job, 1));
        self.standing.handovers += 1;
    }

    /// Gives back the vacancies from `first` on. Those before it have been filled.
    #[inline]
    pub(crate) fn cancel_handovers(&mut self, first: usize) {
        if first < self.standing.vacancies.len() {
            self.release_vacancies(first);
        }
        self.standing.vacancies.clear();
    }

    #[inline(never)]
    fn release_vacancies(&mut self, first: usize) {
        for place in first..self.standing.vacancies.len() {
            self.release(self.standing.vacancies[place].id);
        }
    }

    /// Starts tasks until one does not fit.
    #[inline(always)]
    pub(crate) fn serve_standing_order(&mut self) {
        let Some(mut queue) = self.standing.queue.take_if(|queue| !queue.is_empty()) else {
            return self.cancel_handovers(0);
        };
        if !self.standing.vacancies.is_empty() {
            self.hand_over(&mut queue);
        }
        if self.cluster.has_room()
            && let Some(choice) = self.standing.nodes
        {
            self.fill_room(&mut queue, choice);
        }
        self.standing.queue = Some(queue);
    }

    #[inline(never)]
    fn fill_room(&mut self, queue: &mut ReadyQueue, choice: NodeChoice) {
        while let Some(job) = queue.head(&self.jobs, &mut self.stream)
            && let Some(node) = self.choose(&job, choice)
        {
            if self.needs.plans_ahead && self.is_blocked(job.name) {
                return;
            }
            self.start(&job, node);
            queue.advance(&job, 1);
            if queue.is_empty() || !self.cluster.has_room() {
                return;
            }
        }
    }

    #[inline(always)]
    pub(crate) fn choose(&mut self, job: &Job, choice: NodeChoice) -> Option<NodeId> {
        match choice.extreme() {
            Some(extreme) => self.choose_extreme(job, extreme),
            None => self.choose_at_random(job.id),
        }
    }

    #[inline(always)]
    pub(crate) fn choose_extreme(&self, job: &Job, extreme: Extreme) -> Option<NodeId> {
        if self.needs_allotment(&job.task) {
            // A copy, so that the job can stay in registers on the usual path.
            let search = Search { extreme, ..self.search(Room::Now) };
            return self.allot(&{ *job }, search).map(|allotment| allotment.node());
        }
        self.cluster.choose(self.work(job), extreme)
    }

    /// It looks the job up again, so that the job can stay in registers on the usual path.
    #[inline(never)]
    fn choose_at_random(&mut self, id: JobId) -> Option<NodeId> {
        let job = self.jobs.unstarted(id)?;
        if !self.needs_allotment(&job.task) {
            return self.cluster.random_free(&job.task, || self.stream.get());
        }
        let nodes = Vec::from_iter(self.first_nodes(job));
        let draw = if nodes.len() > 1 { self.stream.get().below(nodes.len() as u64) } else { 0 };
        nodes.get(draw as usize).copied()
    }

    /// Fills vacancies for as long as the choice is certain, and gives the others back.
    #[inline(always)]
    fn hand_over(&mut self, queue: &mut ReadyQueue) {
        let count = self.standing.vacancies.len();
        if !self.standing.vacancies.is_sorted_by_key(|vacancy| (vacancy.rank, vacancy.node)) {
            self.standing.vacancies.sort_unstable_by_key(|vacancy| (vacancy.rank, vacancy.node));
        }
        let mut filled = 0;
        while filled < count
            && let Some(job) = queue.head(&self.jobs, &mut self.stream)
        {
            let tasks = self.fill_vacancies(filled, &job, queue.streak(&job));
            if tasks == 0 {
                break;
            }
            queue.advance(&job, tasks);
            filled += tasks as usize;
        }
        self.standing.handovers += filled as u64;
        self.cancel_handovers(filled);
    }

    /// Starts up to `most` tasks of a job in the vacancies from `first` on, as far as a search for
    /// a free node would be sure to find those. Gives their number.
    #[inline(always)]
    fn fill_vacancies(&mut self, first: usize, job: &Job, most: u64) -> u64 {
        let is_last = first + 1 == self.standing.vacancies.len();
        if !is_last && !self.cluster.speed_decides(&job.task) {
            return 0;
        }
        let mut tasks = 0;
        while tasks < most
            && let Some(&vacancy) = self.standing.vacancies.get(first + tasks as usize)
            && self.allocations[vacancy.id].task.request == job.request()
        {
            let name = TaskRef { index: job.name.index + tasks, ..job.name };
            let next = Job { name, arrival: job.arrival + tasks, ..*job };
            self.allocations[vacancy.id] =
                self.new_allocation(&next, Part { node: vacancy.node, cores: 1 });
            self.started.push(vacancy.id);
            tasks += 1;
        }
        if tasks > 0 {
            self.jobs.remove_waiting(job.id, tasks);
        }
        tasks
    }
}
