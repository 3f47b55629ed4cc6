//! A queue in order of arrival, of estimate or of fair share.

use std::collections::{BTreeMap, BTreeSet};

use makespan_model::{NodeId, Order};
use ordered_float::OrderedFloat;

use crate::{Decision, Job, JobId, Refused, RunId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rank {
    Arrival,
    Shortest,
    Longest,
    FairShare,
}

impl From<Order> for Rank {
    fn from(order: Order) -> Self {
        match order {
            Order::Arrival => Self::Arrival,
            Order::ShortestFirst => Self::Shortest,
            Order::FairShare => Self::FairShare,
        }
    }
}

/// A value to sort by, and then the number of the arrival.
type Key = (OrderedFloat<f64>, u64);

#[derive(Clone, Copy, Debug)]
pub(super) struct Waiting {
    pub(super) job: JobId,
    pub(super) cores: u32,
    pub(super) estimate: f64,
    lane: u32,
    key: Key,
}

/// One user's jobs under fair share, and everybody's otherwise.
#[derive(Debug, Default)]
struct Lane {
    jobs: BTreeMap<Key, Waiting>,
    /// Core-seconds: what finished tasks held, and what running ones are estimated to.
    usage: f64,
}

#[derive(Debug)]
pub(super) struct Backlog {
    rank: Rank,
    lanes: Vec<Lane>,
    /// The lanes that have jobs, by usage and then by their first job.
    order: BTreeSet<(OrderedFloat<f64>, Key, u32)>,
    /// What each run added to its user's usage.
    charges: Vec<f64>,
}

impl Backlog {
    pub(super) fn new(rank: Rank) -> Self {
        Self { rank, lanes: Vec::new(), order: BTreeSet::new(), charges: Vec::new() }
    }

    /// Takes in the instant's arrivals and completions.
    pub(super) fn update(&mut self, decision: &Decision<'_>) {
        for job in decision.arrivals() {
            let estimate = decision.estimate(&job);
            let (lane, value) = match self.rank {
                Rank::Arrival => (0, 0.0),
                Rank::Shortest => (0, estimate),
                Rank::Longest => (0, -estimate),
                Rank::FairShare => (job.user().index() as u32, 0.0),
            };
            let key = (OrderedFloat(value), job.arrival());
            let waiting = Waiting { job: job.id(), cores: job.cores(), estimate, lane, key };
            self.change(lane, |lane| _ = lane.jobs.insert(key, waiting));
        }
        if self.rank != Rank::FairShare {
            return;
        }
        for run in decision.completions() {
            let charged = self.charges.get_mut(run.id().index()).map_or(0.0, std::mem::take);
            let used = f64::from(run.cores()) * (decision.now() - run.assign());
            self.change(run.user().index() as u32, |lane| lane.usage += used - charged);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Waiting> {
        let only = self.lanes.first().filter(|_| self.rank != Rank::FairShare);
        let ranked = self.order.iter().map(|&(.., lane)| &self.lanes[lane as usize]);
        only.into_iter().chain(ranked).flat_map(|lane| lane.jobs.values().copied())
    }

    /// Starts tasks from the head while they fit, and gives the job that does not.
    pub(super) fn start_heads(
        &mut self,
        decision: &mut Decision<'_>,
        mut started: impl FnMut(&Decision<'_>, RunId),
    ) -> Result<Option<Job>, Refused> {
        loop {
            let Some(head) = self.iter().next() else { return Ok(None) };
            let Some(job) = decision.job(head.job) else {
                self.change(head.lane, |lane| _ = lane.jobs.remove(&head.key));
                continue;
            };
            let Some(node) = decision.fastest_free(&job) else { return Ok(Some(job)) };
            let run = self.start(decision, head, &job, node)?;
            started(decision, run);
        }
    }

    /// Starts one task of `job`, which is `waiting` as it is now.
    pub(super) fn start(
        &mut self,
        decision: &mut Decision<'_>,
        waiting: Waiting,
        job: &Job,
        node: NodeId,
    ) -> Result<RunId, Refused> {
        let run = decision.start(job, node)?;
        let charge = f64::from(waiting.cores) * waiting.estimate;
        self.charges.resize(self.charges.len().max(run.index() + 1), 0.0);
        self.charges[run.index()] = charge;
        self.change(waiting.lane, |lane| {
            lane.usage += charge;
            if job.count() == 1 {
                lane.jobs.remove(&waiting.key);
            }
        });
        Ok(run)
    }

    fn change(&mut self, number: u32, change: impl FnOnce(&mut Lane)) {
        self.lanes.resize_with(self.lanes.len().max(number as usize + 1), Lane::default);
        let lane = &mut self.lanes[number as usize];
        if self.rank != Rank::FairShare {
            return change(lane);
        }
        let place =
            |lane: &Lane| Some((OrderedFloat(lane.usage), *lane.jobs.keys().next()?, number));
        if let Some(old) = place(lane) {
            self.order.remove(&old);
        }
        change(lane);
        self.order.extend(place(lane));
    }
}
