//! The tasks that have not started, stored so that a waiting task costs as little as possible.
//!
//! Each source has a store. Listed tasks stay in their list, and drawn ones keep only what was
//! drawn. Batches of identical tasks and further attempts are whole jobs, in one extra store.

mod fifo;
mod job;
mod ring;

use std::sync::Arc;

use makespan_model::{Batch, Setup, Task, TaskList, TaskRef, Timing, UserId, Workload, user_id};

pub(crate) use fifo::Fifo;
pub use job::{Job, JobId, JobKind, TaskId};
use ring::Ring;

const EXTRA: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    /// Not yet shown to the policy.
    Hidden,
    Waiting,
    /// In the queue of a node.
    Queued,
    Gone,
}

/// A task's status and its place in the order of arrival, in one word.
#[derive(Clone, Copy, Debug)]
struct Stamp(u64);

impl Stamp {
    const HIDDEN: Self = Self(0);

    #[inline]
    fn new(status: Status, arrival: u64) -> Self {
        Self(arrival << 2 | status as u64)
    }

    #[inline]
    fn status(self) -> Status {
        [Status::Hidden, Status::Waiting, Status::Queued, Status::Gone][self.0 as usize % 4]
    }

    #[inline]
    fn arrival(self) -> u64 {
        self.0 >> 2
    }
}

#[derive(Debug)]
struct Source {
    start: f64,
    first_user: usize,
    store: Store,
}

#[derive(Debug)]
enum Store {
    Listed(Arc<TaskList>, Vec<Stamp>),
    /// What the tasks have in common, and the rest of each.
    Drawn(Task, Ring<Drawn>),
    /// Its tasks come in batches, which go to the extra store.
    Batches,
}

#[derive(Debug)]
struct Drawn {
    submit: f64,
    work: f64,
    input: f64,
    output: f64,
    estimate: f64,
    stamp: Stamp,
}

#[derive(Debug)]
struct Extra {
    /// Its count is that of the tasks that are not queued on a node.
    job: Job,
    unstarted: u64,
}

#[derive(Debug)]
pub(crate) struct Jobs {
    sources: Vec<Source>,
    extra: Ring<Extra>,
    arrived: u64,
}

impl Jobs {
    pub(crate) fn new(setup: &Setup) -> Self {
        let source = |(user, first_user): (&makespan_model::User, usize)| {
            let store = match &user.workload {
                Workload::Listed(list) => {
                    Store::Listed(Arc::clone(list), vec![Stamp::HIDDEN; list.tasks.len()])
                }
                Workload::Random(_) => {
                    let ring = Ring::with_capacity(user.workload.drawn_at_once() as usize);
                    Store::Drawn(Task::new(0.0), ring)
                }
                Workload::Matmul(_) => Store::Batches,
            };
            Source { start: user.start, first_user, store }
        };
        Self {
            sources: setup.users.iter().zip(setup.first_users()).map(source).collect(),
            extra: Ring::with_capacity(0),
            arrived: 0,
        }
    }

    /// How many tasks have been given a place in the order of arrival.
    #[inline]
    pub(crate) fn arrived(&self) -> u64 {
        self.arrived
    }

    pub(crate) fn drawn_tasks_kept(&self, source: u32) -> u64 {
        match &self.sources[source as usize].store {
            Store::Drawn(_, ring) => ring.len() as u64,
            _ => 0,
        }
    }

    pub(crate) fn first_user(&self, source: u32) -> UserId {
        user_id(self.sources[source as usize].first_user)
    }

    /// Stores generated tasks, which must come in order.
    #[inline]
    pub(crate) fn add_batch(&mut self, source: u32, batch: &Batch) -> JobId {
        let owner = &mut self.sources[source as usize];
        if let (Store::Drawn(common, ring), 1) = (&mut owner.store, batch.count) {
            *common = batch.task;
            let Task { submit, work, input, output, estimate, .. } = batch.task;
            let slot =
                ring.push(Drawn { submit, work, input, output, estimate, stamp: Stamp::HIDDEN });
            return JobId { store: source, slot };
        }
        let id = JobId { store: source, slot: 0 };
        let job = Job { count: batch.count, ..owner.job(id, batch.first, &batch.task, 0) };
        self.add_extra(job)
    }

    pub(crate) fn add_extra(&mut self, job: Job) -> JobId {
        JobId { store: EXTRA, slot: self.extra.push(Extra { job, unstarted: job.count }) }
    }

    /// Takes the first task out of a job, and makes it a job of its own.
    pub(crate) fn split_first(&mut self, job: &Job) -> Job {
        if job.count == 1 {
            return *job;
        }
        self.remove_waiting(job.id, 1);
        let single = Job { count: 1, ..*job };
        Job { id: self.add_extra(single), ..single }
    }

    /// A job that the policy may start or queue.
    #[inline(always)]
    pub(crate) fn waiting(&self, id: JobId) -> Option<Job> {
        self.find(id, |status| status == Status::Waiting, |extra| extra.job.count > 0)
    }

    /// Whether a job has just one task that has not started.
    pub(crate) fn is_one_task(&self, id: JobId) -> bool {
        id.store != EXTRA || self.extra.get(id.slot).is_some_and(|(_, extra)| extra.unstarted == 1)
    }

    /// A job with a task that has not started, whoever may start it.
    #[inline(always)]
    pub(crate) fn unstarted(&self, id: JobId) -> Option<Job> {
        self.find(id, |status| status != Status::Gone, |extra| extra.unstarted > 0)
    }

    #[inline(always)]
    fn find(
        &self,
        id: JobId,
        wanted: impl Fn(Status) -> bool,
        wanted_extra: impl Fn(&Extra) -> bool,
    ) -> Option<Job> {
        let Some(source) = self.sources.get(id.store as usize) else {
            let (_, extra) = self.extra.get(id.slot)?;
            return wanted_extra(extra).then_some(Job { id, ..extra.job });
        };
        match &source.store {
            Store::Listed(list, stamps) => {
                let (task, stamp) = (list.tasks.get(id.slot as usize)?, stamps[id.slot as usize]);
                wanted(stamp.status())
                    .then(|| source.job(id, id.slot.into(), task, stamp.arrival()))
            }
            Store::Drawn(common, ring) => {
                let (index, &Drawn { submit, work, input, output, estimate, stamp }) =
                    ring.get(id.slot)?;
                let task = Task { submit, work, input, output, estimate, ..*common };
                wanted(stamp.status()).then(|| source.job(id, index, &task, stamp.arrival()))
            }
            Store::Batches => None,
        }
    }

    /// Gives a job the next place in the order of arrival, and lets the policy have it.
    #[inline]
    pub(crate) fn show(&mut self, id: JobId) {
        let arrival = self.arrived;
        self.arrived += match self.extra_mut(id) {
            Some(extra) => {
                extra.job.arrival = arrival;
                extra.job.count
            }
            None => {
                self.change_stamp(id, |_| Stamp::new(Status::Waiting, arrival));
                1
            }
        };
    }

    /// The same for `count` listed tasks from `first` on.
    #[inline]
    pub(crate) fn show_listed(&mut self, first: JobId, count: usize) {
        if let Store::Listed(_, stamps) = &mut self.sources[first.store as usize].store {
            for (stamp, arrival) in
                stamps[first.slot as usize..][..count].iter_mut().zip(self.arrived..)
            {
                *stamp = Stamp::new(Status::Waiting, arrival);
            }
            self.arrived += count as u64;
        }
    }

    /// Puts `count` tasks that were queued back into the policy's hands.
    pub(crate) fn unqueue(&mut self, id: JobId, count: u64) {
        match self.extra_mut(id) {
            Some(extra) => extra.job.count += count,
            None => self.set_status(id, Status::Waiting),
        }
    }

    /// Takes `count` of a job's tasks out of the policy's hands.
    #[inline]
    pub(crate) fn queue(&mut self, id: JobId, count: u64) {
        match self.extra_mut(id) {
            Some(extra) => extra.job.count -= count,
            None => self.set_status(id, Status::Queued),
        }
    }

    /// Removes `count` tasks that were queued.
    #[inline]
    pub(crate) fn remove_queued(&mut self, id: JobId, count: u64) {
        self.withdraw(id, count, 0);
    }

    /// Removes `count` tasks that were in the policy's hands.
    #[inline(always)]
    pub(crate) fn remove_waiting(&mut self, id: JobId, count: u64) {
        self.withdraw(id, count, count);
    }

    #[inline(always)]
    fn withdraw(&mut self, id: JobId, count: u64, waiting: u64) {
        let Some(extra) = self.extra_mut(id) else { return self.set_status(id, Status::Gone) };
        extra.job.count -= waiting;
        extra.job.name.index += count;
        extra.job.arrival += count;
        extra.unstarted -= count;
        if extra.unstarted == 0 {
            self.extra.forget_while(|extra| extra.unstarted == 0);
        }
    }

    #[inline]
    fn extra_mut(&mut self, id: JobId) -> Option<&mut Extra> {
        // The same rule as in `find`, so that whatever is found can be removed.
        let is_extra = id.store as usize >= self.sources.len();
        if is_extra { self.extra.get_mut(id.slot) } else { None }
    }

    #[inline(always)]
    fn set_status(&mut self, id: JobId, new: Status) {
        self.change_stamp(id, |stamp| Stamp::new(new, stamp.arrival()));
    }

    #[inline(always)]
    fn change_stamp(&mut self, id: JobId, change: impl Fn(Stamp) -> Stamp) {
        match self.sources.get_mut(id.store as usize).map(|source| &mut source.store) {
            Some(Store::Listed(_, stamps)) => {
                stamps[id.slot as usize] = change(stamps[id.slot as usize]);
            }
            Some(Store::Drawn(_, ring)) => {
                let Some(drawn) = ring.get_mut(id.slot) else { return };
                drawn.stamp = change(drawn.stamp);
                if drawn.stamp.status() == Status::Gone {
                    ring.forget_while(|drawn| drawn.stamp.status() == Status::Gone);
                }
            }
            _ => {}
        }
    }

    /// The task's seconds on each of `hosts` hosts, if its list gives them, and the share of
    /// those that a preemption has left.
    #[inline(always)]
    pub(crate) fn times(&self, job: &Job, hosts: usize) -> (&[f64], f64) {
        if job.task.nature.timing != Timing::PerHost {
            return (&[], 1.0);
        }
        match self.sources.get(job.name.source as usize).map(|source| &source.store) {
            Some(Store::Listed(list, _)) => {
                let first = job.name.index as usize * hosts;
                let whole = list.tasks[job.name.index as usize].work;
                let share = if whole > 0.0 { job.task.work / whole } else { 1.0 };
                (list.times.get(first..first + hosts).unwrap_or_default(), share)
            }
            _ => (&[], 1.0),
        }
    }

    /// Every job that the policy may start or queue.
    pub(crate) fn all_waiting(&self) -> impl Iterator<Item = Job> {
        // The next attempt of a pinned task is in no queue while its data is on the way.
        self.ids().filter_map(|id| self.waiting(id)).filter(|job| job.task.on.is_none())
    }

    /// Every job with tasks that have not started, each with the count of those. Flows are left out.
    pub(crate) fn all_unstarted(&self) -> impl Iterator<Item = Job> {
        let with_all_tasks = |job: Job| match self.extra.get(job.id.slot) {
            Some((_, extra)) if job.id.store == EXTRA => Job { count: extra.unstarted, ..job },
            _ => job,
        };
        self.ids()
            .filter_map(|id| self.unstarted(id))
            .map(with_all_tasks)
            .filter(|job| job.cores() > 0)
    }

    fn ids(&self) -> impl Iterator<Item = JobId> {
        let of_sources = (0..).zip(&self.sources).flat_map(|(store, source)| {
            let slots: Box<dyn Iterator<Item = u32>> = match &source.store {
                Store::Listed(_, stamps) => Box::new(0..stamps.len() as u32),
                Store::Drawn(_, ring) => Box::new(ring.slots()),
                Store::Batches => Box::new(0..0),
            };
            slots.map(move |slot| JobId { store, slot })
        });
        of_sources.chain(self.extra.slots().map(|slot| JobId { store: EXTRA, slot }))
    }
}

impl Source {
    #[inline(always)]
    fn job(&self, id: JobId, index: u64, task: &Task, arrival: u64) -> Job {
        Job {
            id,
            task: Task { submit: self.start + task.submit, ..*task },
            name: TaskRef { source: id.store, index },
            user: user_id(self.first_user + task.member as usize),
            attempt: 0,
            losses: 0,
            arrival,
            count: 1,
        }
    }
}
