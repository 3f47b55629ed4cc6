//! The four extreme policies: the smallest or largest task to the fastest or slowest free node.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use makespan_model::{Ties, UserId, user_id};

use super::urn::Urn;
use crate::cluster::Pace;
use crate::lineup::Lineup;
use crate::{Decision, Job, JobId, Params, Refused, Scheduler};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Size {
    Smallest,
    Largest,
}

#[derive(Debug)]
pub(super) struct Extreme {
    size: Size,
    pace: Pace,
    ties: Ties,
    /// Jobs by key and then by arrival, until it is their key's turn.
    backlog: BinaryHeap<Reverse<(u64, u64, JobId)>>,
    /// The groups that have had a turn, the least key last.
    groups: Vec<Group>,
}

impl Extreme {
    pub(super) fn new(size: Size, pace: Pace, params: &Params<'_>) -> Result<Self, Refused> {
        if pace == Pace::Fastest && params.has_etc_matrix() {
            let meant = if size == Size::Smallest { "ect-min-min" } else { "ect-max-min" };
            return Err(Refused::new(format!(
                "takes whichever host is free, so it is not the heuristic that has this name \
                 for an ETC matrix; use `{meant}`"
            )));
        }
        let ties = params.spec.ties;
        Ok(Self { size, pace, ties, backlog: BinaryHeap::new(), groups: Vec::new() })
    }

    #[inline(never)]
    fn add_arrivals(&mut self, decision: &Decision<'_>) {
        self.backlog.extend(decision.arrivals().map(|job| {
            // The bits of non-negative doubles sort as their values do.
            let bits = job.work().abs().to_bits();
            Reverse((
                if self.size == Size::Smallest { bits } else { !bits },
                job.arrival(),
                job.id(),
            ))
        }));
    }

    /// Moves the jobs of the least key from the backlog to the last group.
    #[inline(never)]
    fn gather(&mut self, key: u64, decision: &Decision<'_>) {
        if self.groups.last().is_none_or(|group| group.key != key) {
            self.groups.push(Group {
                key,
                lanes: Vec::new(),
                last_served: None,
                turn: 0,
                urn: Urn::default(),
            });
        }
        while let Some(&Reverse((next, _, id))) = self.backlog.peek()
            && next == key
        {
            self.backlog.pop();
            if let (Some(job), Some(group)) = (decision.job(id), self.groups.last_mut()) {
                group.add(&job, self.ties);
            }
        }
    }
}

impl Lineup for Extreme {
    fn pace(&self) -> Pace {
        self.pace
    }

    #[inline(always)]
    fn head(&mut self, decision: &mut Decision<'_>) -> Option<Job> {
        loop {
            if let Some(&Reverse((key, ..))) = self.backlog.peek()
                && self.groups.last().is_none_or(|group| key <= group.key)
            {
                self.gather(key, decision);
            }
            let group = self.groups.last_mut()?;
            let Some(id) = group.next(decision) else {
                self.groups.pop();
                continue;
            };
            match decision.job(id) {
                None => group.served(true),
                job => return job,
            }
        }
    }

    #[inline(always)]
    fn streak(&self, head: &Job) -> u64 {
        let has_no_rival = self.groups.last().is_some_and(|group| group.lanes.len() == 1);
        if has_no_rival { head.count() } else { 1 }
    }

    #[inline(always)]
    fn advance(&mut self, was_last: bool) {
        let Some(group) = self.groups.last_mut() else { return };
        group.served(was_last);
        // Dropped at once, so that whose turn it is never depends on tasks that are gone.
        if was_last && group.lanes.is_empty() && group.urn.is_empty() {
            self.groups.pop();
        }
    }
}

impl Scheduler for Extreme {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        if !decision.broker.arrivals.is_empty() {
            self.add_arrivals(decision);
        }
        self.serve(decision)
    }
}

/// Jobs of equal work: in one lane for each user, in one lane for all, or in the urn.
#[derive(Debug)]
struct Group {
    key: u64,
    /// In order of user, and none empty.
    lanes: Vec<(UserId, VecDeque<(u64, JobId)>)>,
    last_served: Option<UserId>,
    /// The first lane after that of `last_served`, which may be one past the end.
    turn: usize,
    urn: Urn,
}

impl Group {
    fn add(&mut self, job: &Job, ties: Ties) {
        let user = match ties {
            Ties::Interleave => job.user(),
            Ties::Fifo => user_id(0),
            Ties::Random => return self.urn.add(job.id(), job.count()),
        };
        match self.lanes.binary_search_by_key(&user, |lane| lane.0) {
            Ok(lane) => {
                let jobs = &mut self.lanes[lane].1;
                if jobs.back().is_some_and(|last| last.0 > job.arrival()) {
                    let place = jobs.partition_point(|earlier| earlier.0 < job.arrival());
                    jobs.insert(place, (job.arrival(), job.id()));
                } else {
                    jobs.push_back((job.arrival(), job.id()));
                }
            }
            Err(lane) => {
                self.lanes.insert(lane, (user, VecDeque::from([(job.arrival(), job.id())])));
                self.turn += usize::from(Some(user) <= self.last_served);
            }
        }
    }

    #[inline]
    fn lane(&self) -> usize {
        if self.turn < self.lanes.len() { self.turn } else { 0 }
    }

    #[inline(always)]
    fn next(&mut self, decision: &mut Decision<'_>) -> Option<JobId> {
        match self.lanes.get(self.lane()) {
            Some((_, jobs)) => jobs.front().map(|&(_, id)| id),
            None => self.urn.peek(|| decision.chance()),
        }
    }

    /// Passes the turn on from the job that `next` gave.
    #[inline(always)]
    fn served(&mut self, exhausted: bool) {
        let lane = self.lane();
        let Some((user, jobs)) = self.lanes.get_mut(lane) else { return self.urn.pop() };
        (self.last_served, self.turn) = (Some(*user), lane + 1);
        if exhausted && jobs.pop_front().is_some() && jobs.is_empty() {
            self.lanes.remove(lane);
            self.turn = lane;
        }
    }
}
