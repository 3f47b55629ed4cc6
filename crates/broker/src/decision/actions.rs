//! What a policy may do. Each action is checked first, so one that is refused changes nothing.

use makespan_model::{NodeId, Resources, shortage};

use super::allotments::Obstacle;
use crate::graph::Waiter;
use crate::{Allotment, Decision, Job, Preemption, Refused, RunId};

/// Actions. If one is refused, a [`Scheduler`](crate::Scheduler)'s run ends with that error after
/// its decision. A simulation that is stepped by its caller goes on as if it had not been tried.
impl Decision<'_> {
    /// Starts one task of the job now. One that spans hosts takes the free cores of `node`, and
    /// then those of the fastest hosts.
    ///
    /// # Errors
    /// If no task of the job waits, it does not fit, or a task that it needs is not done.
    #[inline(always)]
    pub fn start(&mut self, job: &Job, node: NodeId) -> Result<RunId, Refused> {
        let job = self.check_start(job, node)?;
        if self.broker.needs_allotment(&job.task) {
            return self.start_allotting(job, node);
        }
        if !self.broker.cluster.can_start(&job.task, node) {
            return Err(self.refuse_start(&job, node, job.request()));
        }
        Ok(self.broker.start(&job, node))
    }

    /// Starts one task of the job now, on the nodes that it has been allotted.
    ///
    /// # Errors
    /// As [`start`](Self::start), or if the allotment was made for a job of another kind.
    pub fn start_on(&mut self, job: &Job, allotment: &Allotment) -> Result<RunId, Refused> {
        let job = self.check_start(job, allotment.node())?;
        match self.obstacle(&job, allotment) {
            None => Ok(self.broker.start_allotted(&job, allotment)),
            Some(Obstacle::Misfit) => {
                let why = "those nodes were allotted to another job";
                Err(self.refuse(&job, allotment.node(), "started", why))
            }
            Some(Obstacle::NoRoom(node, wanted)) => Err(self.refuse_start(&job, node, wanted)),
        }
    }

    /// Stops a running task, and frees its room at once. Unless it is cancelled, gives the job as
    /// which it waits again, with `scheduler.preemption_cost` added and its old place in the order
    /// of arrival. It comes neither as a completion nor as an arrival.
    ///
    /// # Errors
    /// If the task does not run, has started in this very decision, is pinned, or shares its
    /// cores in time.
    pub fn preempt(&mut self, id: RunId, how: Preemption) -> Result<Option<Job>, Refused> {
        let broker = &*self.broker;
        let Some(allocation) = broker.allocations.get(id).filter(|running| running.holds_cores)
        else {
            let time = self.origin() + self.now();
            return Err(self.record(format!("preempted a task at {time} s that was not running")));
        };
        let (job, node) = (allocation.job(), allocation.first.node);
        let why = if allocation.order + broker.started.len() as u64 >= broker.allocated {
            "it has only just started"
        } else if job.pinned_to().is_some() {
            "it is pinned"
        } else if self.node(node).is_time_shared() {
            "it shares its cores in time"
        } else {
            tracing::debug!(
                "at {} s {} is preempted",
                self.origin() + self.now(),
                self.describe(&job)
            );
            return Ok(self.broker.preempt(id, how));
        };
        Err(self.refuse(&job, node, "preempted", why))
    }

    /// Queues one task of the job on a node, behind those queued there before. It starts once they
    /// have, it fits, and its parents' results have come.
    ///
    /// # Errors
    /// If no task of the job waits or it can never fit.
    pub fn enqueue(&mut self, job: &Job, node: NodeId) -> Result<(), Refused> {
        self.enqueue_many(job, node, 1)
    }

    /// The same for so many `tasks` of the job, at the cost of one.
    ///
    /// # Errors
    /// If there are none or fewer wait, or they can never fit.
    pub fn enqueue_many(&mut self, job: &Job, node: NodeId, tasks: u64) -> Result<(), Refused> {
        let job = self.check(job, node, "queued")?;
        if !(1..=job.count).contains(&tasks) {
            let why = format!("it asked for {tasks} such tasks, of which {} wait", job.count);
            return Err(self.refuse(&job, node, "queued", &why));
        }
        if !self.could_fit(&job, node) {
            return Err(self.refuse(&job, node, "queued", "it can never fit there"));
        }
        tracing::debug!("{}", self.describe_queueing(&job, node, tasks));
        let broker = &mut *self.broker;
        broker.jobs.queue(job.id, tasks);
        broker.queues.entry(node).or_default().plan_last(job.id, tasks);
        broker.place(job.name, node, Waiter::Queue);
        if broker.cluster.fits(&job.task, node) {
            broker.nodes_to_check.push(node);
            broker.dispatch();
        }
        Ok(())
    }

    /// Asks for a decision at `time` even if nothing happens then, in place of an earlier request.
    ///
    /// # Errors
    /// If `time` is not later than now.
    pub fn wake_at(&mut self, time: f64) -> Result<(), Refused> {
        if time > self.now() {
            self.broker.messages.wake = Some(time);
            return Ok(());
        }
        let (now, time) = (self.origin() + self.now(), self.origin() + time);
        Err(self.record(format!("asked at {now} s to be woken at {time} s, which is not later")))
    }

    /// Takes the next task out of a job and makes it a job of its own, so that identical tasks
    /// can be started out of their order. Call it before any task of the job is queued. Gives
    /// `None` if no task waits.
    pub fn split_off(&mut self, job: &Job) -> Option<Job> {
        let job = self.job(job.id)?;
        let single = self.broker.jobs.split_first(&job);
        if let Some(shown) = self.broker.shown.get_mut() {
            shown.push(single.id);
        }
        Some(single)
    }

    /// A uniform draw between 0 and 1, from a stream that only the policy uses.
    pub fn random(&mut self) -> f64 {
        self.broker.stream.get().uniform()
    }

    /// The job as it is now, if it waits and the node is on offer.
    #[inline(always)]
    fn check(&mut self, job: &Job, node: NodeId, verb: &str) -> Result<Job, Refused> {
        match self.job(job.id) {
            Some(job) if self.offers(node) => Ok(job),
            Some(_) => Err(self.refuse(job, node, verb, "that is not one of the nodes on offer")),
            None => Err(self.refuse(job, node, verb, "that task was not waiting")),
        }
    }

    #[inline(always)]
    fn check_start(&mut self, job: &Job, node: NodeId) -> Result<Job, Refused> {
        let job = self.check(job, node, "started")?;
        if self.broker.needs.plans_ahead && self.broker.is_blocked(job.name) {
            return Err(self.refuse(&job, node, "started", "a task that it needs is not done"));
        }
        Ok(job)
    }

    #[inline(never)]
    fn start_allotting(&mut self, job: Job, node: NodeId) -> Result<RunId, Refused> {
        match self.broker.allot_from(&job, node) {
            Some(allotment) => Ok(self.broker.start_allotted(&job, &allotment)),
            None => Err(self.refuse_start(&job, node, job.request())),
        }
    }

    /// Identical tasks get their numbers as they start, so one that is queued has none yet.
    #[cold]
    fn describe_queueing(&self, job: &Job, node: NodeId, tasks: u64) -> String {
        let user = &self.broker.setup.users[job.name.source as usize].name;
        let task = match tasks {
            1 if self.broker.jobs.is_one_task(job.id) => self.describe(job),
            1 => format!("a task of `{user}`"),
            _ => format!("a batch of {tasks} tasks of `{user}`"),
        };
        let (time, node) = (self.origin() + self.now(), self.node_name(node));
        format!("at {time} s {task} joins the queue of `{node}`")
    }

    #[cold]
    fn refuse_start(&mut self, job: &Job, node: NodeId, wanted: Resources) -> Refused {
        let state = self.node(node);
        let why = match shortage(wanted, state.free()) {
            _ if !state.is_up() => "that host is down".to_owned(),
            _ if self.is_reserved(job, node, self.now()) => {
                "it would cross a reservation".to_owned()
            }
            Some(shortage) => format!("that overbooks its {shortage}"),
            None if !state.is_time_shared() => "its constraints do not allow that now".to_owned(),
            None => "a task that spans hosts cannot use one that is time-shared".to_owned(),
        };
        self.refuse(job, node, "started", &why)
    }

    #[cold]
    fn refuse(&mut self, job: &Job, node: NodeId, verb: &str, why: &str) -> Refused {
        let place = if node.index() < self.broker.machines().nodes().len() {
            format!("`{}`", self.node_name(node))
        } else {
            format!("node {}", node.index())
        };
        let task = self.describe(&self.job(job.id).unwrap_or(*job));
        let time = self.origin() + self.now();
        self.record(format!("{verb} {task} on {place} at {time} s, but {why}"))
    }

    fn record(&mut self, what: String) -> Refused {
        let refused = Refused::breach(what);
        self.broker.breach.get_or_insert_with(|| refused.clone());
        refused
    }
}
