//! Choosing among the nodes on which a task could start now.

use makespan_kernel::Stream;
use makespan_model::{NodeId, Part, Placement, Resources, Task, Timing, node_id};

use super::search::FEW_NODES;
use super::{Cluster, Wanted, Work};
use crate::demand::Shape;

/// Which of the nodes on which a task could start gets it. The first of equals wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeChoice {
    /// The one on which it would take least time.
    Fastest,
    /// The one on which it would take most time.
    Slowest,
    /// Any, with equal chances.
    Random,
}

/// Which end of the ranking by time is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extreme {
    Fastest,
    Slowest,
}

impl NodeChoice {
    #[inline]
    pub(crate) fn extreme(self) -> Option<Extreme> {
        match self {
            Self::Fastest => Some(Extreme::Fastest),
            Self::Slowest => Some(Extreme::Slowest),
            Self::Random => None,
        }
    }
}

impl Extreme {
    /// Turns a time into a score of which the least wins.
    #[inline]
    pub(crate) fn score(self, time: f64) -> f64 {
        if self == Self::Fastest { time } else { -time }
    }

    /// Turns a speed into a number of which the least wins. Positive doubles sort as their bits do.
    #[inline]
    pub(crate) fn rank(self, speed: f64) -> u64 {
        if self == Self::Fastest { !speed.to_bits() } else { speed.to_bits() }
    }
}

/// A node with less free is of no use to a task that spans hosts.
fn least_part(task: &Task) -> Resources {
    Shape::anywhere(task.request, task.request.cores()).least_room()
}

impl Cluster {
    /// The free node on which the task would take the least or the most time; the first of equals.
    #[inline(always)]
    pub(crate) fn choose(&self, work: Work<'_>, extreme: Extreme) -> Option<NodeId> {
        let task = work.task;
        if self.shared.members.is_empty() {
            if self.free.cores() < task.request.cores().into() {
                return None;
            }
            if extreme == Extreme::Fastest && self.speed_decides(task) && !self.spans(task) {
                return self.first_with_room(task.request, 0);
            }
        }
        // A copy, so that the task can stay in registers on the usual path.
        self.choose_by_time(Work { task: &{ *task }, ..work }, extreme)
    }

    fn choose_by_time(&self, work: Work<'_>, extreme: Extreme) -> Option<NodeId> {
        let task = work.task;
        if self.spans(task) {
            let mut hosts = self.free_nodes(task);
            return if extreme == Extreme::Fastest { hosts.next() } else { hosts.last() };
        }
        if task.nature.timing == Timing::PerHost {
            return self.best(self.free_nodes(task), work, extreme);
        }
        match (self.choose_space_shared(work, extreme), self.choose_time_shared(work, extreme)) {
            (Some(space), Some(time)) => self.best([space, time].into_iter(), work, extreme),
            (space, time) => space.or(time),
        }
    }

    fn choose_space_shared(&self, work: Work<'_>, extreme: Extreme) -> Option<NodeId> {
        let task = work.task;
        if self.speed_decides(task) {
            let from = match extreme {
                Extreme::Fastest => 0,
                Extreme::Slowest => {
                    let slowest = self.free.slowest_candidate(task.request.cores())?;
                    let (first_rank, _) = self.free.span(self.classes.number(slowest));
                    first_rank
                }
            };
            let found = self.first_with_room(task.request, from);
            if found.is_some() || from == 0 {
                return found;
            }
        }
        if self.classes.len() > FEW_NODES {
            let wanted = Wanted { room: task.request, among: None };
            return self.search_by_time(task, wanted, (extreme, Placement::FirstFit), |_| true);
        }
        let first_from = |rank| self.first_with_room(task.request, rank);
        let next_class = |&node: &NodeId| first_from(self.free.span(self.classes.number(node)).1);
        self.best(std::iter::successors(first_from(0), next_class), work, extreme)
    }

    fn choose_time_shared(&self, work: Work<'_>, extreme: Extreme) -> Option<NodeId> {
        let task = work.task;
        if self.speed_decides(task) && !self.shared.members.is_empty() {
            let winner =
                self.shared.winner(self.machines.nodes(), task.request.cores(), extreme)?;
            if self.fits(task, winner) {
                return Some(winner);
            }
        }
        self.best(
            self.shared.members.iter().copied().filter(|&node| self.fits(task, node)),
            work,
            extreme,
        )
    }

    fn best(
        &self,
        nodes: impl Iterator<Item = NodeId>,
        work: Work<'_>,
        extreme: Extreme,
    ) -> Option<NodeId> {
        let scored = nodes.map(|id| (extreme.score(self.time_now(work, id)), id));
        scored.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, id)| id)
    }

    /// The time of a task on a node, if the tasks that share its cores now stayed.
    #[inline]
    pub(crate) fn time_now(&self, work: Work<'_>, id: NodeId) -> f64 {
        let node = self.node(id);
        let slowdown = if node.is_time_shared() {
            node.processor().slowdown_with(work.task.request.cores())
        } else {
            1.0
        };
        let (input, output) = self.routes(id).times(work.task);
        input + work.seconds(node) * slowdown + output
    }

    /// A node's place in the order of [`with_room`](Self::with_room).
    pub(crate) fn rank(&self, node: NodeId) -> u32 {
        self.free.rank(node)
    }

    /// Whether the first node in that order is sure to be the one that `extreme` asks for.
    #[inline]
    pub(crate) fn is_first_best(&self, task: &Task, extreme: Extreme) -> bool {
        let are_alike = self.classes.len() == 1 && task.nature.timing != Timing::PerHost;
        self.shared.members.is_empty()
            && (are_alike || (extreme == Extreme::Fastest && self.speed_decides(task)))
    }

    /// The nodes on which the task could start now, alone or as the first of several.
    pub(crate) fn free_nodes(&self, task: &Task) -> impl Iterator<Item = NodeId> {
        let spans = self.spans(task);
        let possible = !spans || self.can_spread(task);
        let room = if spans { least_part(task) } else { task.request };
        let all = possible.then(|| self.with_room(Wanted { room, among: None }));
        all.into_iter().flatten().filter(move |&node| {
            if spans {
                !self.node(node).is_time_shared() && self.usable(task, node) > 0
            } else {
                self.fits(task, node)
            }
        })
    }

    /// A uniform draw from those. No chance is used while there is no choice.
    pub(crate) fn random_free<'a>(
        &self,
        task: &Task,
        stream: impl FnOnce() -> &'a mut Stream,
    ) -> Option<NodeId> {
        // Where many nodes are free, trying a few is as fair as counting them all, and much faster.
        const MANY: usize = 32;
        let mut free = self.free_nodes(task).take(MANY).count();
        if free <= 1 {
            return self.free_nodes(task).next();
        }
        let stream = stream();
        if free == MANY {
            for _ in 0..self.offered.len() / MANY {
                let node =
                    node_id(self.offered.start + stream.below(self.offered.len() as u64) as usize);
                if self.fits(task, node) && !self.spans(task) {
                    return Some(node);
                }
            }
            free = self.free_nodes(task).count();
        }
        self.free_nodes(task).nth(stream.below(free as u64) as usize)
    }

    /// Whether the task could start now on the node, alone or as the first of several.
    #[inline]
    pub(crate) fn can_start(&self, task: &Task, node: NodeId) -> bool {
        if !self.spans(task) {
            return self.fits(task, node);
        }
        !self.node(node).is_time_shared() && self.usable(task, node) > 0 && self.can_spread(task)
    }

    /// Lists the `parts` of a task that can start on `first`. One that spans hosts takes those that are
    /// free there, and then the fastest.
    pub(crate) fn spread(&self, task: &Task, first: NodeId, parts: &mut Vec<Part>) {
        parts.clear();
        let mut needed = task.request.cores();
        if !self.spans(task) {
            return parts.push(Part { node: first, cores: needed });
        }
        let others = self.hosts_for_parts(task).filter(|&node| node != first);
        for node in std::iter::once(first).chain(others) {
            let cores = self.usable(task, node).min(needed);
            parts.extend((cores > 0).then_some(Part { node, cores }));
            needed -= cores;
            if needed == 0 {
                break;
            }
        }
    }

    fn can_spread(&self, task: &Task) -> bool {
        let mut found = 0;
        let enough = |node| {
            found += u64::from(self.usable(task, node));
            found >= task.request.cores().into()
        };
        self.free.cores() >= task.request.cores().into()
            && (task.request.is_only_cores() || self.hosts_for_parts(task).any(enough))
    }

    fn hosts_for_parts(&self, task: &Task) -> impl Iterator<Item = NodeId> {
        let (room, mut from) = (least_part(task), 0);
        std::iter::from_fn(move || {
            self.first_with_room(room, from).inspect(|&node| from = self.rank(node) as usize + 1)
        })
    }

    /// The free cores of a node for which it also has the rest of what the task asks for.
    fn usable(&self, task: &Task, node: NodeId) -> u32 {
        task.request.cores_within(self.node(node).free())
    }

    /// Whether a faster node is sure to take less time over the task.
    #[inline]
    pub(crate) fn speed_decides(&self, task: &Task) -> bool {
        self.equal_links && task.nature.timing == Timing::Flop && task.work > 0.0
    }
}
