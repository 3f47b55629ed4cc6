//! EASY backfilling: only the first task in the queue holds a reservation.
//!
//! Room only shrinks while tasks are backfilled. So a task that finds none rules out all of its size
//! that need as much, and those are never looked at.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_broker::{Decision, Job, Refused, RunId, Scheduler};

use super::backlog::{Backlog, Rank, Waiting};
use super::holders::Holders;
use super::shadow::Shadow;
use super::size_queue::Needs;
use super::sizes::Sizes;

#[derive(Debug)]
pub(super) struct Easy {
    backlog: Backlog,
    sizes: Sizes,
    holders: Holders,
    /// Of each group and queue, the first job that was not ruled out when it was put here.
    candidates: BinaryHeap<Reverse<(Rank, usize)>>,
    /// By group, what has found no room in this pass.
    failures: Vec<Vec<Failure>>,
    /// What this pass has started. Usage is charged afterwards, so that the order holds meanwhile.
    started: Vec<(Waiting, Job, RunId)>,
}

#[derive(Clone, Copy, Debug)]
struct Failure {
    needs: Needs,
    /// Whether a task that ends by the shadow time might still start.
    is_for_lateness: bool,
}

impl Failure {
    #[inline]
    fn rules_out(&self, needs: Needs, is_late: bool) -> bool {
        needs.memory >= self.needs.memory
            && needs.estimate >= self.needs.estimate
            && (is_late || !self.is_for_lateness)
    }
}

/// What a pass has worked out.
struct Pass {
    head: Job,
    /// Once any task fits.
    shadow: Option<Shadow>,
}

impl Easy {
    pub(super) fn new(backlog: Backlog) -> Self {
        Self {
            backlog,
            sizes: Sizes::default(),
            holders: Holders::default(),
            candidates: BinaryHeap::new(),
            failures: Vec::new(),
            started: Vec::new(),
        }
    }

    fn backfill(&mut self, decision: &mut Decision<'_>, head: Job) -> Result<(), Refused> {
        let mut pass = Pass { head, shadow: None };
        self.failures.resize_with(self.sizes.groups.len(), Vec::new);
        for (place, group) in self.sizes.groups.iter().enumerate() {
            if decision.free_cores() >= group.cores.into() {
                self.failures[place].clear();
                let ranks = group.queues.keys().map(|&queue| self.backlog.least_rank(queue));
                self.candidates.extend(ranks.map(|rank| Reverse((rank, place))));
            }
        }
        while decision.free_cores() > 0
            && let Some(Reverse((rank, group))) = self.candidates.pop()
        {
            while let Some(waiting) = self.first_open(decision, &pass, group, rank.queue) {
                let own = Reverse((self.backlog.rank(rank, waiting.key), group));
                if self.candidates.peek().is_some_and(|next| *next > own) {
                    self.candidates.push(own);
                    break;
                }
                self.try_job(decision, &mut pass, group, waiting)?;
            }
        }
        self.candidates.clear();
        for (waiting, job, attempt) in self.started.drain(..) {
            self.backlog.note_start(decision, waiting, &job, attempt);
        }
        Ok(())
    }

    /// The first job of a group and queue that is not ruled out.
    fn first_open(
        &mut self,
        decision: &Decision<'_>,
        pass: &Pass,
        group: usize,
        queue: u32,
    ) -> Option<Waiting> {
        let (failures, group) = (&self.failures[group], &mut self.sizes.groups[group]);
        if decision.free_cores() < group.cores.into() {
            return None;
        }
        let (now, shadow) = (decision.now(), pass.shadow.as_ref());
        let may_be_late = shadow.is_none_or(|shadow| shadow.may_spare(group.cores));
        group.queues.get_mut(&queue)?.first(&|needs| {
            let is_late = shadow.is_some_and(|shadow| !shadow.is_met(now + needs.estimate));
            let rules_out = |failure: &Failure| failure.rules_out(needs, is_late);
            (may_be_late || !is_late) && !failures.iter().any(rules_out)
        })
    }

    /// Starts one task of a job, or rules the job out.
    fn try_job(
        &mut self,
        decision: &mut Decision<'_>,
        pass: &mut Pass,
        group: usize,
        waiting: Waiting,
    ) -> Result<(), Refused> {
        let Some(job) = decision.job(waiting.job) else {
            self.sizes.remove(group, waiting);
            return Ok(());
        };
        let (nodes, mut attempt) = (self.backlog.nodes, None);
        let node = decision.choose(&job, nodes);
        if let Some(node) = node {
            let shadow =
                pass.shadow.get_or_insert_with(|| Shadow::new(decision, &self.holders, &pass.head));
            if shadow.is_met(decision.now() + waiting.needs.estimate) {
                attempt = Some(decision.start(&job, node)?);
            } else if shadow.may_spare(waiting.cores) {
                attempt = shadow.start_beside(decision, &job, nodes)?;
            }
        }
        let Some(attempt) = attempt else {
            self.rule_out(
                decision,
                group,
                waiting,
                pass.shadow.as_ref().filter(|_| node.is_some()),
            );
            return Ok(());
        };
        if job.count() == 1 {
            self.sizes.remove(group, waiting);
        }
        self.holders.add(decision, attempt);
        self.started.push((waiting, job, attempt));
        Ok(())
    }

    /// A job has found no room at all, or none beside that `shadow`.
    fn rule_out(
        &mut self,
        decision: &Decision<'_>,
        group: usize,
        waiting: Waiting,
        shadow: Option<&Shadow>,
    ) {
        let (failures, mut needs) = (&mut self.failures[group], waiting.needs);
        // Only before a reservation does a shorter task have more room.
        if decision.reservations().is_empty() {
            needs.estimate = 0.0;
        }
        let room = |node| {
            let free = decision.node(node).free();
            shadow.map_or(free, |shadow| free.min(shadow.room_beside(decision, node)))
        };
        // Backfilling leaves the largest at the front, so that many more could fail one by one.
        if !failures.is_empty()
            && let Some(limit) =
                self.sizes.groups[group].too_much_memory(decision, waiting.queue, room)
        {
            needs.memory = needs.memory.min(limit);
        }
        let new = Failure { needs, is_for_lateness: shadow.is_some() };
        failures.retain(|old| !new.rules_out(old.needs, old.is_for_lateness));
        failures.push(new);
    }
}

impl Scheduler for Easy {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.holders.adopt(decision);
        self.holders.remove_completions(decision);
        self.backlog.update(decision);
        let head = self.backlog.start_heads(decision, |decision, waiting, job, attempt| {
            self.holders.add(decision, attempt);
            self.sizes.note_start(decision, waiting, job);
        })?;
        self.sizes.add_arrivals(decision, &self.backlog);
        match head {
            Some(head) if decision.free_cores() > 0 => self.backfill(decision, head),
            _ => Ok(()),
        }
    }
}
