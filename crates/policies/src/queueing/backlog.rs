//! A sorted queue that the policy serves itself.

use std::collections::{BTreeMap, BTreeSet};

use makespan_broker::{Decision, Job, JobId, NodeChoice, Refused, RunId, Scheduler, instant_end};
use ordered_float::OrderedFloat;

use super::Priority;
use super::size_queue::Needs;
use super::usage::Usage;

/// A value to sort by, and then the number of the arrival.
pub(super) type Key = (OrderedFloat<f64>, u64);

/// A job's place in the whole backlog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// The usage of its queue, and the first job there; or else its score, and its arrival.
    pub(super) lead: (OrderedFloat<f64>, Key),
    pub(super) queue: u32,
    pub(super) job: Key,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Waiting {
    pub(super) job: JobId,
    pub(super) cores: u32,
    pub(super) needs: Needs,
    pub(super) queue: u32,
    pub(super) key: Key,
}

impl Waiting {
    fn core_seconds(&self) -> f64 {
        f64::from(self.cores) * self.needs.estimate
    }
}

/// One user's jobs if the order depends on users, and everybody's otherwise.
#[derive(Debug, Default)]
struct UserQueue {
    jobs: BTreeMap<Key, Waiting>,
    /// What finished tasks held, and what running ones are estimated to.
    usage: f64,
    /// The core-seconds that its waiting tasks are estimated to need.
    backlog: f64,
    /// How long its last attempt ran; the longest of those that ended together.
    recent: f64,
}

#[derive(Debug)]
pub(super) struct Backlog {
    priority: Priority,
    is_by_user: bool,
    pub(super) nodes: NodeChoice,
    queues: Vec<UserQueue>,
    /// The queues that have jobs: under fair share by usage, and then by their first job.
    order: BTreeSet<(OrderedFloat<f64>, Key, u32)>,
    /// All jobs by submit, if waiting long enough puts one first. Some have since started.
    by_age: BTreeMap<Key, Waiting>,
    usage: Usage,
    /// What turns a queue's usage into its part of a score now.
    usage_weight: f64,
}

impl Backlog {
    pub(super) fn new(priority: Priority, nodes: NodeChoice, half_life: f64) -> Self {
        Self {
            priority,
            is_by_user: priority.is_by_user(),
            nodes,
            queues: Vec::new(),
            order: BTreeSet::new(),
            by_age: BTreeMap::new(),
            usage: Usage::new(half_life),
            usage_weight: 0.0,
        }
    }

    /// Takes in the instant's arrivals and completions.
    pub(super) fn update(&mut self, decision: &Decision<'_>) {
        for job in decision.arrivals() {
            let waiting = self.entry(decision, &job);
            self.change(waiting.queue, |queue| {
                // What is left over in an empty queue is rounding.
                let before = if queue.jobs.is_empty() { 0.0 } else { queue.backlog };
                queue.backlog = before + job.count() as f64 * waiting.core_seconds();
                queue.jobs.insert(waiting.key, waiting);
            });
            if self.priority.patience().is_some() {
                self.by_age.insert((OrderedFloat(job.submit()), job.arrival()), waiting);
            }
        }
        if !self.is_by_user {
            return;
        }
        if let Some(factor) = self.usage.rescale(decision.now()) {
            (0..self.queues.len() as u32)
                .for_each(|user| self.change(user, |queue| queue.usage *= factor));
        }
        for attempt in decision.completions() {
            let correction = self.usage.settle(decision, &attempt);
            self.change(attempt.user().index() as u32, |queue| queue.usage += correction);
        }
        if let Priority::Score(weights) = &self.priority {
            self.usage_weight = weights.usage / self.usage.weight(decision.now());
            if weights.recent != 0.0 {
                self.note_run_times(decision);
            }
        }
    }

    fn note_run_times(&mut self, decision: &Decision<'_>) {
        for attempt in decision.completions() {
            self.queues[attempt.user().index()].recent = 0.0;
        }
        for attempt in decision.completions() {
            let recent = &mut self.queues[attempt.user().index()].recent;
            *recent = recent.max(decision.now() - attempt.assign());
        }
    }

    /// How a job waits here.
    pub(super) fn entry(&self, decision: &Decision<'_>, job: &Job) -> Waiting {
        Waiting {
            job: job.id(),
            cores: job.cores(),
            needs: Needs { memory: job.memory(), estimate: decision.estimate(job) },
            queue: if self.is_by_user { job.user().index() as u32 } else { 0 },
            key: (OrderedFloat(self.priority.of(decision, job)), job.arrival()),
        }
    }

    /// No job of a queue ranks before this.
    pub(super) fn least_rank(&self, queue: u32) -> Rank {
        let jobs = &self.queues[queue as usize].jobs;
        let job = jobs.first_key_value().map_or_else(Key::default, |(key, _)| *key);
        let usage = OrderedFloat(self.queues[queue as usize].usage);
        self.rank(Rank { lead: (usage, job), queue, job }, job)
    }

    /// The rank of a job, given any other of its queue.
    #[inline]
    pub(super) fn rank(&self, other: Rank, job: Key) -> Rank {
        let Priority::Score(weights) = &self.priority else { return Rank { job, ..other } };
        let UserQueue { usage, backlog, recent, .. } = self.queues[other.queue as usize];
        let of_user =
            self.usage_weight * usage + weights.backlog * backlog + weights.recent * recent;
        Rank { lead: (job.0 + of_user, (OrderedFloat(0.0), job.1)), job, ..other }
    }

    /// All jobs in order, unless that is by score.
    pub(super) fn iter(&self) -> impl Iterator<Item = Waiting> {
        let only = self.queues.first().filter(|_| !self.is_by_user);
        let ranked = self.order.iter().map(|&(.., queue)| &self.queues[queue as usize]);
        only.into_iter().chain(ranked).flat_map(|queue| queue.jobs.values().copied())
    }

    /// The oldest job, if it has waited out the policy's patience.
    fn overdue(&mut self, decision: &Decision<'_>) -> Option<Waiting> {
        let patience = self.priority.patience()?;
        loop {
            let oldest = self.by_age.first_entry()?;
            if decision.job(oldest.get().job).is_some() {
                let due = oldest.key().0.0 + patience;
                return (due <= instant_end(decision.now())).then(|| *oldest.get());
            }
            oldest.remove();
        }
    }

    fn head(&self) -> Option<Waiting> {
        let queue = match self.priority {
            Priority::FairShare => self.order.first()?.2,
            // Usage fades and the rest of a score does not, so no order of users would last.
            _ if self.is_by_user => self.order.iter().map(|it| self.least_rank(it.2)).min()?.queue,
            _ => 0,
        };
        Some(*self.queues.get(queue as usize)?.jobs.first_key_value()?.1)
    }

    /// Starts tasks from the head while they fit, and gives the job that does not.
    pub(super) fn start_heads(
        &mut self,
        decision: &mut Decision<'_>,
        mut started: impl FnMut(&Decision<'_>, Waiting, &Job, RunId),
    ) -> Result<Option<Job>, Refused> {
        loop {
            let Some(head) = self.overdue(decision).or_else(|| self.head()) else {
                return Ok(None);
            };
            let Some(job) = decision.job(head.job) else {
                self.change(head.queue, |queue| _ = queue.jobs.remove(&head.key));
                continue;
            };
            let Some(node) = decision.choose(&job, self.nodes) else { return Ok(Some(job)) };
            let attempt = decision.start(&job, node)?;
            self.note_start(decision, head, &job, attempt);
            started(decision, head, &job, attempt);
        }
    }

    /// One task has started of `job`, which is `waiting` as it was just before.
    pub(super) fn note_start(
        &mut self,
        decision: &Decision<'_>,
        waiting: Waiting,
        job: &Job,
        attempt: RunId,
    ) {
        let charge = if self.is_by_user {
            self.usage.charge(decision, attempt, job.request(), waiting.needs.estimate)
        } else {
            0.0
        };
        self.change(waiting.queue, |queue| {
            queue.usage += charge;
            queue.backlog -= waiting.core_seconds();
            if job.count() == 1 {
                queue.jobs.remove(&waiting.key);
            }
        });
    }

    fn change(&mut self, number: u32, change: impl FnOnce(&mut UserQueue)) {
        self.queues.resize_with(self.queues.len().max(number as usize + 1), UserQueue::default);
        let queue = &mut self.queues[number as usize];
        if !self.is_by_user {
            return change(queue);
        }
        let is_fair_share = matches!(self.priority, Priority::FairShare);
        let place = |queue: &UserQueue| {
            let usage = if is_fair_share { queue.usage } else { 0.0 };
            Some((OrderedFloat(usage), *queue.jobs.keys().next()?, number))
        };
        let old = place(queue);
        change(queue);
        let new = place(queue);
        if new != old {
            old.iter().for_each(|old| _ = self.order.remove(old));
            self.order.extend(new);
        }
    }
}

/// On its own, nobody passes its head.
impl Scheduler for Backlog {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.update(decision);
        self.start_heads(decision, |_, _, _, _| {}).map(drop)
    }
}
