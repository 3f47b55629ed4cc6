//! The jobs of a standing order: by priority, and among equals by the rule for ties.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_model::{Ties, UserId, user_id};

use super::arrival_order::ArrivalOrder;
use super::random::RandomQueue;
use crate::broker::PolicyStream;
use crate::jobs::Jobs;
use crate::{Job, JobId};

#[derive(Debug, Default)]
pub(super) struct ReadyQueue {
    pub(super) ties: Ties,
    /// The jobs that were given no priority. They go first.
    pub(super) in_order: ArrivalOrder,
    /// Jobs by the key of their priority and then by arrival, until it is that priority's turn.
    backlog: BinaryHeap<Reverse<(u64, u64, JobId)>>,
    /// The priorities that have had a turn, from the greatest to the least.
    levels: Vec<Level>,
    /// An empty list, kept to spare each task that finds the queue empty an allocation.
    spare: Vec<(UserId, ArrivalOrder)>,
}

impl ReadyQueue {
    #[inline(always)]
    pub(super) fn add(&mut self, job: &Job, priority: f64) {
        let key = sort_key(priority);
        let is_ahead_of_backlog =
            self.backlog.peek().is_none_or(|&Reverse((least, ..))| key < least);
        if is_ahead_of_backlog && self.levels.is_empty() {
            self.open_level(key);
        }
        match self.levels.last_mut() {
            Some(level) if level.key == key && is_ahead_of_backlog => level.add(job, self.ties),
            _ => self.backlog.push(Reverse((key, job.arrival(), job.id))),
        }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.in_order.is_empty() && self.levels.is_empty() && self.backlog.is_empty()
    }

    /// The job whose turn it is, as it is now. It keeps its turn until [`advance`](Self::advance).
    #[inline(always)]
    pub(super) fn head(&mut self, jobs: &Jobs, stream: &mut PolicyStream) -> Option<Job> {
        while let Some(id) = self.in_order.front(jobs) {
            match jobs.waiting(id) {
                None => self.in_order.remove_front(id),
                job => return job,
            }
        }
        loop {
            if let Some(&Reverse((key, ..))) = self.backlog.peek()
                && self.levels.last().is_none_or(|level| key <= level.key)
            {
                self.promote(key, jobs);
            }
            let level = self.levels.last_mut()?;
            let Some(id) = level.next(jobs, stream) else {
                self.close_level();
                continue;
            };
            match jobs.waiting(id) {
                None => level.served(id, true),
                job => return job,
            }
        }
    }

    /// The jobs that take turns at the head, unless `head` has to tidy up or draw to find out.
    pub(super) fn turn(&self, jobs: &Jobs) -> Option<Vec<Job>> {
        if let Some(id) = self.in_order.front(jobs) {
            return Some(vec![jobs.waiting(id)?]);
        }
        let level = self.levels.last()?;
        let is_whole = self.backlog.peek().is_none_or(|&Reverse((key, ..))| key > level.key);
        let (served, unserved) = level.users.split_at(level.place());
        let fronts =
            unserved.iter().chain(served).map(|(_, queue)| jobs.waiting(queue.front(jobs)?));
        is_whole.then(|| fronts.collect())?
    }

    /// Passes the turn on among those, since so many `tasks` have started, and exhausted none.
    pub(super) fn pass_turn(&mut self, tasks: u64) {
        if let Some(level) = self.levels.last_mut().filter(|_| self.in_order.is_empty()) {
            let last = ((level.place() as u64 + tasks - 1) % level.users.len() as u64) as usize;
            (level.last_served, level.turn) = (Some(level.users[last].0), last + 1);
        }
    }

    /// How many tasks of the head may start before the turn has to pass on; at least one.
    #[inline(always)]
    pub(super) fn streak(&self, head: &Job) -> u64 {
        let has_no_rival = self.levels.last().is_some_and(|level| level.users.len() == 1);
        if has_no_rival || !self.in_order.is_empty() { head.count } else { 1 }
    }

    /// Passes the turn on, since so many `tasks` of the head have started.
    #[inline(always)]
    pub(super) fn advance(&mut self, head: &Job, tasks: u64) {
        let is_exhausted = tasks == head.count;
        if !self.in_order.is_empty() {
            if is_exhausted {
                self.in_order.remove_front(head.id);
            }
            return;
        }
        let Some(level) = self.levels.last_mut() else { return };
        level.served(head.id, is_exhausted);
        // Closed at once, so that whose turn it is never depends on tasks that are gone.
        if is_exhausted && level.users.is_empty() && level.random.is_empty() {
            self.close_level();
        }
    }

    /// Moves the jobs of the least priority from the backlog to the last level.
    #[inline(never)]
    fn promote(&mut self, key: u64, jobs: &Jobs) {
        if self.levels.last().is_none_or(|level| level.key != key) {
            self.open_level(key);
        }
        while let Some(&Reverse((next, _, id))) = self.backlog.peek()
            && next == key
        {
            self.backlog.pop();
            if let (Some(job), Some(level)) = (jobs.waiting(id), self.levels.last_mut()) {
                level.add(&job, self.ties);
            }
        }
    }

    #[inline]
    fn open_level(&mut self, key: u64) {
        let users = std::mem::take(&mut self.spare);
        self.levels.push(Level {
            key,
            users,
            last_served: None,
            turn: 0,
            random: RandomQueue::default(),
        });
    }

    #[inline]
    fn close_level(&mut self) {
        if let Some(level) = self.levels.pop() {
            self.spare = level.users;
        }
    }
}

/// A whole number that sorts as the priority does, with −0 as 0 and NaN last.
#[inline]
fn sort_key(priority: f64) -> u64 {
    // The sign bit would not do, since that of a NaN depends on the processor.
    let bits = priority.to_bits();
    if priority < 0.0 { !bits } else { bits | 1 << 63 }
}

/// Jobs of equal priority: in one queue for each user, in one for all, or in the random one.
#[derive(Debug)]
struct Level {
    key: u64,
    /// In order of user, and none empty.
    users: Vec<(UserId, ArrivalOrder)>,
    last_served: Option<UserId>,
    /// The place in `users` after that of `last_served`, which may be one past the end.
    turn: usize,
    random: RandomQueue,
}

impl Level {
    #[inline(always)]
    fn add(&mut self, job: &Job, ties: Ties) {
        let user = match ties {
            Ties::Interleave => job.user,
            Ties::Fifo => user_id(0),
            Ties::Random => return self.random.add(job.id, job.count),
        };
        let place =
            self.users.binary_search_by_key(&user, |(user, _)| *user).unwrap_or_else(|place| {
                self.users.insert(place, (user, ArrivalOrder::default()));
                self.turn += usize::from(Some(user) <= self.last_served);
                place
            });
        self.users[place].1.add(job);
    }

    #[inline]
    fn place(&self) -> usize {
        if self.turn < self.users.len() { self.turn } else { 0 }
    }

    #[inline(always)]
    fn next(&mut self, jobs: &Jobs, stream: &mut PolicyStream) -> Option<JobId> {
        match self.users.get(self.place()) {
            Some((_, queue)) => queue.front(jobs),
            None => self.random.peek(|| stream.get()),
        }
    }

    /// Passes the turn on from the job that `next` gave.
    #[inline(always)]
    fn served(&mut self, job: JobId, is_exhausted: bool) {
        let place = self.place();
        let Some((user, queue)) = self.users.get_mut(place) else { return self.random.pop() };
        (self.last_served, self.turn) = (Some(*user), place + 1);
        if is_exhausted {
            queue.remove_front(job);
            if queue.is_empty() {
                self.users.remove(place);
                self.turn = place;
            }
        }
    }
}
