//! Choosing among the nodes on which a task could start now.

use makespan_model::{NodeId, Task, Timing};

use super::{Cluster, Demand};
use crate::Part;

/// Which end of the ranking is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    Fastest,
    Slowest,
}

impl Pace {
    /// Turns a time into a score of which the least wins.
    #[inline]
    pub(super) fn score(self, time: f64) -> f64 {
        if self == Self::Fastest { time } else { -time }
    }

    /// Turns a speed into a number of which the least wins. Positive doubles sort as their bits do.
    #[inline]
    pub(crate) fn rank(self, speed: f64) -> u64 {
        if self == Self::Fastest { !speed.to_bits() } else { speed.to_bits() }
    }
}

impl Cluster {
    /// The free node on which the task would take the least or the most time; the first of equals.
    #[inline(always)]
    pub(crate) fn choose(&self, demand: Demand<'_>, pace: Pace) -> Option<NodeId> {
        let task = demand.task;
        if self.shared.members.is_empty() {
            if self.free.cores() < task.cores.into() {
                return None;
            }
            if pace == Pace::Fastest && self.speed_decides(task) && !self.spans(task) {
                return self.first_fitting(task, 0);
            }
        }
        // A copy, so that the task can stay in registers on the usual path.
        self.choose_by_time(Demand { task: &{ *task }, ..demand }, pace)
    }

    fn choose_by_time(&self, demand: Demand<'_>, pace: Pace) -> Option<NodeId> {
        let task = demand.task;
        if self.spans(task) {
            let mut hosts = self.free_nodes(task);
            return if pace == Pace::Fastest { hosts.next() } else { hosts.last() };
        }
        if task.nature.timing == Timing::PerHost {
            return self.best(self.free_nodes(task), demand, pace);
        }
        match (self.choose_space_shared(demand, pace), self.choose_time_shared(demand, pace)) {
            (Some(space), Some(time)) => self.best([space, time].into_iter(), demand, pace),
            (space, time) => space.or(time),
        }
    }

    fn choose_space_shared(&self, demand: Demand<'_>, pace: Pace) -> Option<NodeId> {
        let task = demand.task;
        if self.speed_decides(task) {
            let from = match pace {
                Pace::Fastest => 0,
                Pace::Slowest => {
                    self.free.span(self.classes.number(self.free.slowest_candidate(task.cores)?)).0
                }
            };
            let found = self.first_fitting(task, from);
            if found.is_some() || from == 0 {
                return found;
            }
        }
        let next_class =
            |&node: &NodeId| self.first_fitting(task, self.free.span(self.classes.number(node)).1);
        self.best(std::iter::successors(self.first_fitting(task, 0), next_class), demand, pace)
    }

    fn choose_time_shared(&self, demand: Demand<'_>, pace: Pace) -> Option<NodeId> {
        let task = demand.task;
        if self.speed_decides(task) && !self.shared.members.is_empty() {
            let winner = self.shared.winner(&self.nodes, task.cores, pace)?;
            if self.fits(task, winner) {
                return Some(winner);
            }
        }
        self.best(
            self.shared.members.iter().copied().filter(|&node| self.fits(task, node)),
            demand,
            pace,
        )
    }

    fn best(
        &self,
        nodes: impl Iterator<Item = NodeId>,
        demand: Demand<'_>,
        pace: Pace,
    ) -> Option<NodeId> {
        let scored = nodes.map(|id| {
            let node = self.node(id);
            let stretch = if node.is_time_shared() {
                node.cores().stretch_with(demand.task.cores)
            } else {
                1.0
            };
            let (input, output) = self.reach(id).times(demand.task);
            (pace.score(input + demand.seconds(node) * stretch + output), id)
        });
        scored.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, id)| id)
    }

    /// The nodes on which the task could start now, alone or as the first of several.
    pub(crate) fn free_nodes(&self, task: &Task) -> impl Iterator<Item = NodeId> {
        let spans = self.spans(task);
        let possible = !spans || self.can_spread(task);
        let least = if spans { 1 } else { task.cores };
        let shared = if spans { &[][..] } else { &self.shared.members };
        let all = self.free.candidates(least, 0).chain(shared.iter().copied());
        all.take_while(move |_| possible).filter(move |&node| {
            if spans { self.usable(task, node) > 0 } else { self.fits(task, node) }
        })
    }

    /// Finds cores for a task that spans hosts: those of `first`, then the fastest.
    pub(crate) fn spread(&self, task: &Task, first: NodeId, parts: &mut Vec<Part>) -> bool {
        parts.clear();
        let mut needed = task.cores;
        if self.node(first).is_time_shared() || self.usable(task, first) == 0 {
            return false;
        }
        let others = self.free.candidates(1, 0).filter(|&node| node != first);
        for node in std::iter::once(first).chain(others) {
            let cores = self.usable(task, node).min(needed);
            parts.extend((cores > 0).then_some(Part { node, cores }));
            needed -= cores;
            if needed == 0 {
                return true;
            }
        }
        false
    }

    fn can_spread(&self, task: &Task) -> bool {
        let mut found = 0;
        let enough = |node| {
            found += u64::from(self.usable(task, node));
            found >= task.cores.into()
        };
        self.free.cores() >= task.cores.into()
            && (task.memory == 0.0 || self.free.candidates(1, 0).any(enough))
    }

    /// The free cores of a node for which it also has the task's memory.
    fn usable(&self, task: &Task, node: NodeId) -> u32 {
        let node = self.node(node);
        super::cores_within(task, node.free_cores(), node.free_memory())
    }

    #[inline(always)]
    fn first_fitting(&self, task: &Task, mut from_rank: usize) -> Option<NodeId> {
        loop {
            let node = self.free.next_candidate(task.cores, &mut from_rank)?;
            if self.fits(task, node) {
                return Some(node);
            }
        }
    }

    /// Whether a faster node is sure to take less time over the task.
    #[inline]
    pub(crate) fn speed_decides(&self, task: &Task) -> bool {
        self.equal_links && task.nature.timing == Timing::Flop && task.work > 0.0
    }
}
