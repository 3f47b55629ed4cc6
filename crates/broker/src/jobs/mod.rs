//! The tasks that have not started, stored so that a waiting task costs as little as possible.
//!
//! Each source has a shelf. Listed tasks stay in their list, and drawn ones keep only what was
//! drawn. Runs of identical tasks and further attempts lie on one more shelf, the loose one.

mod job;
mod line;
mod ring;

use std::sync::Arc;

use makespan_model::{Batch, Setup, Task, TaskList, TaskRef, Timing, UserId, Workload, user_id};

pub use job::{Job, JobId};
pub(crate) use line::Line;
use ring::Ring;

const LOOSE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    /// Not yet shown to the policy.
    Hidden,
    Waiting,
    /// Promised to a node.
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
    shelf: Shelf,
}

#[derive(Debug)]
enum Shelf {
    Listed(Arc<TaskList>, Vec<Stamp>),
    /// What the tasks have in common, and the rest of each.
    Drawn(Task, Ring<Drawn>),
    Unused,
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
struct Loose {
    /// Its count is that of the tasks that are not promised to a node.
    job: Job,
    unstarted: u64,
}

#[derive(Debug)]
pub(crate) struct Jobs {
    sources: Vec<Source>,
    loose: Ring<Loose>,
    arrived: u64,
}

impl Jobs {
    pub(crate) fn new(setup: &Setup) -> Self {
        let source = |(user, first_user): (&makespan_model::User, usize)| {
            let shelf = match &user.workload {
                Workload::Listed(list) => {
                    Shelf::Listed(Arc::clone(list), vec![Stamp::HIDDEN; list.tasks.len()])
                }
                Workload::Random(_) => Shelf::Drawn(Task::new(0.0), Ring::new()),
                Workload::Matmul(_) => Shelf::Unused,
            };
            Source { start: user.start, first_user, shelf }
        };
        Self {
            sources: setup.users.iter().zip(setup.first_users()).map(source).collect(),
            loose: Ring::new(),
            arrived: 0,
        }
    }

    pub(crate) fn first_user(&self, source: u32) -> UserId {
        user_id(self.sources[source as usize].first_user)
    }

    /// Stores generated tasks, which must come in order.
    #[inline]
    pub(crate) fn add_batch(&mut self, source: u32, batch: &Batch) -> JobId {
        let owner = &mut self.sources[source as usize];
        if let (Shelf::Drawn(common, ring), 1) = (&mut owner.shelf, batch.count) {
            *common = batch.task;
            let Task { submit, work, input, output, estimate, .. } = batch.task;
            let slot =
                ring.push(Drawn { submit, work, input, output, estimate, stamp: Stamp::HIDDEN });
            return JobId { shelf: source, slot };
        }
        let id = JobId { shelf: source, slot: 0 };
        let job = Job { count: batch.count, ..owner.job(id, batch.first, &batch.task, 0) };
        self.add_loose(job)
    }

    pub(crate) fn add_loose(&mut self, job: Job) -> JobId {
        JobId { shelf: LOOSE, slot: self.loose.push(Loose { job, unstarted: job.count }) }
    }

    /// Makes a job of its own of the first task of one from which none has been queued.
    pub(crate) fn split_first(&mut self, job: &Job) -> Job {
        if job.count == 1 {
            return *job;
        }
        self.take(job.id, 1);
        let single = Job { count: 1, ..*job };
        Job { id: self.add_loose(single), ..single }
    }

    /// A job that the policy may start or queue.
    #[inline(always)]
    pub(crate) fn waiting(&self, id: JobId) -> Option<Job> {
        self.find(id, |status| status == Status::Waiting, |loose| loose.job.count > 0)
    }

    /// A job with a task that has not started, whoever may start it.
    #[inline(always)]
    pub(crate) fn unstarted(&self, id: JobId) -> Option<Job> {
        self.find(id, |status| status != Status::Gone, |loose| loose.unstarted > 0)
    }

    #[inline(always)]
    fn find(
        &self,
        id: JobId,
        wanted: impl Fn(Status) -> bool,
        wanted_loose: impl Fn(&Loose) -> bool,
    ) -> Option<Job> {
        let Some(source) = self.sources.get(id.shelf as usize) else {
            let (_, loose) = self.loose.get(id.slot)?;
            return wanted_loose(loose).then_some(Job { id, ..loose.job });
        };
        match &source.shelf {
            Shelf::Listed(list, stamps) => {
                let (task, stamp) = (list.tasks.get(id.slot as usize)?, stamps[id.slot as usize]);
                wanted(stamp.status())
                    .then(|| source.job(id, id.slot.into(), task, stamp.arrival()))
            }
            Shelf::Drawn(common, ring) => {
                let (index, &Drawn { submit, work, input, output, estimate, stamp }) =
                    ring.get(id.slot)?;
                let task = Task { submit, work, input, output, estimate, ..*common };
                wanted(stamp.status()).then(|| source.job(id, index, &task, stamp.arrival()))
            }
            Shelf::Unused => None,
        }
    }

    /// Gives a job the next place in the order of arrival, and lets the policy have it.
    #[inline]
    pub(crate) fn show(&mut self, id: JobId) {
        let arrival = self.arrived;
        self.arrived += match self.loose_mut(id) {
            Some(loose) => {
                loose.job.arrival = arrival;
                loose.job.count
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
        if let Shelf::Listed(_, stamps) = &mut self.sources[first.shelf as usize].shelf {
            for (stamp, arrival) in
                stamps[first.slot as usize..][..count].iter_mut().zip(self.arrived..)
            {
                *stamp = Stamp::new(Status::Waiting, arrival);
            }
            self.arrived += count as u64;
        }
    }

    /// Puts `count` tasks that were promised back into the policy's hands.
    pub(crate) fn give_back(&mut self, id: JobId, count: u64) {
        match self.loose_mut(id) {
            Some(loose) => loose.job.count += count,
            None => self.set_status(id, Status::Waiting),
        }
    }

    /// Takes `count` of a job's tasks out of the policy's hands.
    #[inline]
    pub(crate) fn promise(&mut self, id: JobId, count: u64) {
        match self.loose_mut(id) {
            Some(loose) => loose.job.count -= count,
            None => self.set_status(id, Status::Queued),
        }
    }

    /// Removes `count` tasks that were promised.
    #[inline]
    pub(crate) fn remove(&mut self, id: JobId, count: u64) {
        self.withdraw(id, count, 0);
    }

    /// Removes `count` tasks that were in the policy's hands.
    #[inline(always)]
    pub(crate) fn take(&mut self, id: JobId, count: u64) {
        self.withdraw(id, count, count);
    }

    #[inline(always)]
    fn withdraw(&mut self, id: JobId, count: u64, unpromised: u64) {
        let Some(loose) = self.loose_mut(id) else { return self.set_status(id, Status::Gone) };
        loose.job.count -= unpromised;
        loose.job.name.index += count;
        loose.job.arrival += count;
        loose.unstarted -= count;
        if loose.unstarted == 0 {
            self.loose.forget_while(|loose| loose.unstarted == 0);
        }
    }

    #[inline]
    fn loose_mut(&mut self, id: JobId) -> Option<&mut Loose> {
        if id.shelf == LOOSE { self.loose.get_mut(id.slot) } else { None }
    }

    #[inline(always)]
    fn set_status(&mut self, id: JobId, new: Status) {
        self.change_stamp(id, |stamp| Stamp::new(new, stamp.arrival()));
    }

    #[inline(always)]
    fn change_stamp(&mut self, id: JobId, change: impl Fn(Stamp) -> Stamp) {
        match self.sources.get_mut(id.shelf as usize).map(|source| &mut source.shelf) {
            Some(Shelf::Listed(_, stamps)) => {
                stamps[id.slot as usize] = change(stamps[id.slot as usize]);
            }
            Some(Shelf::Drawn(_, ring)) => {
                let Some(drawn) = ring.get_mut(id.slot) else { return };
                drawn.stamp = change(drawn.stamp);
                if drawn.stamp.status() == Status::Gone {
                    ring.forget_while(|drawn| drawn.stamp.status() == Status::Gone);
                }
            }
            _ => {}
        }
    }

    /// The task's seconds on each of `hosts` hosts, if its list gives them.
    #[inline(always)]
    pub(crate) fn times(&self, job: &Job, hosts: usize) -> &[f64] {
        if job.task.nature.timing != Timing::PerHost {
            return &[];
        }
        match self.sources.get(job.name.source as usize).map(|source| &source.shelf) {
            Some(Shelf::Listed(list, _)) => {
                let first = job.name.index as usize * hosts;
                list.times.get(first..first + hosts).unwrap_or_default()
            }
            _ => &[],
        }
    }

    /// Every job with tasks that have not started, each with the count of those. Flows are none.
    pub(crate) fn all_unstarted(&self) -> impl Iterator<Item = Job> {
        let shelved = (0..).zip(&self.sources).flat_map(|(shelf, source)| {
            let slots: Box<dyn Iterator<Item = u32>> = match &source.shelf {
                Shelf::Listed(_, status) => Box::new(0..status.len() as u32),
                Shelf::Drawn(_, ring) => Box::new(ring.slots()),
                Shelf::Unused => Box::new(0..0),
            };
            slots.map(move |slot| JobId { shelf, slot })
        });
        let loose = self.loose.slots().filter_map(|slot| self.loose.get(slot));
        let loose = loose.map(|(_, loose)| Job { count: loose.unstarted, ..loose.job });
        shelved
            .filter_map(|id| self.unstarted(id))
            .chain(loose)
            .filter(|job| job.count > 0 && job.task.cores > 0)
    }
}

impl Source {
    #[inline(always)]
    fn job(&self, id: JobId, index: u64, task: &Task, arrival: u64) -> Job {
        Job {
            id,
            task: Task { submit: self.start + task.submit, ..*task },
            name: TaskRef { source: id.shelf, index },
            user: user_id(self.first_user + task.member as usize),
            attempt: 0,
            losses: 0,
            arrival,
            count: 1,
        }
    }
}
