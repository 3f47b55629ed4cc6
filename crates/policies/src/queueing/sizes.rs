//! The waiting jobs by size, so that one look for room settles all that need as much or more.

use std::collections::BTreeMap;

use makespan_broker::{Decision, Job, JobId, JobKind, NodeId, Resources};
use rustc_hash::FxHashMap;

use super::backlog::{Backlog, Waiting};
use super::size_queue::SizeQueue;

/// What jobs share if one that has no more memory and no longer an estimate fits where the other does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Size {
    OnOneNode {
        cores: u32,
        gpus: u32,
    },
    AnyCores(u32),
    /// Here memory can change how a task is divided.
    Divided(JobKind),
    Heterogeneous(JobId),
}

impl Size {
    fn of(decision: &Decision<'_>, job: &Job) -> Self {
        if !job.has_constraints() && !decision.spans(job) {
            Self::OnOneNode { cores: job.cores(), gpus: job.gpus() }
        } else if decision.takes_any_cores(job) {
            Self::AnyCores(job.cores())
        } else if decision.components(job).next().is_none() {
            Self::Divided(job.kind())
        } else {
            Self::Heterogeneous(job.id())
        }
    }
}

/// The jobs of one size.
#[derive(Debug)]
pub(super) struct Group {
    size: Size,
    pub(super) cores: u32,
    /// By the number of their queue in the backlog. None is empty.
    pub(super) queues: BTreeMap<u32, SizeQueue>,
}

impl Group {
    /// The least memory with which none of its jobs fits, if the nodes have so much `room` of what is
    /// free. That is known only where the smallest job of a queue has few nodes to choose from.
    pub(super) fn too_much_memory(
        &mut self,
        decision: &Decision<'_>,
        queue: u32,
        room: impl Fn(NodeId) -> Resources,
    ) -> Option<f64> {
        const FEW_NODES: usize = 64;
        if !matches!(self.size, Size::OnOneNode { .. }) || !decision.reservations().is_empty() {
            return None;
        }
        let smallest = decision.job(self.queues.get_mut(&queue)?.smallest()?.job)?;
        let mut rooms = decision.free_nodes(&smallest).map(room);
        let enough = rooms.by_ref().take(FEW_NODES).filter(|&room| smallest.request().fits(room));
        let limit = enough.map(|room| room.memory().next_up()).fold(smallest.memory(), f64::max);
        rooms.next().is_none().then_some(limit)
    }
}

#[derive(Debug, Default)]
pub(super) struct Sizes {
    /// A group keeps its place until the next [`add_arrivals`](Self::add_arrivals).
    pub(super) groups: Vec<Group>,
    places: FxHashMap<Size, usize>,
    has_empty: bool,
}

impl Sizes {
    /// Takes in the instant's arrivals that have not started.
    pub(super) fn add_arrivals(&mut self, decision: &Decision<'_>, backlog: &Backlog) {
        for job in decision.arrivals() {
            let (size, waiting) = (Size::of(decision, &job), backlog.entry(decision, &job));
            let place = *self.places.entry(size).or_insert_with(|| {
                self.groups.push(Group { size, cores: job.cores(), queues: BTreeMap::new() });
                self.groups.len() - 1
            });
            self.groups[place].queues.entry(waiting.queue).or_default().insert(waiting);
        }
        if std::mem::take(&mut self.has_empty) {
            self.drop_empty_groups();
        }
    }

    /// One task has started of `job`, which is `waiting` as it was just before.
    pub(super) fn note_start(&mut self, decision: &Decision<'_>, waiting: Waiting, job: &Job) {
        if job.count() > 1 || self.groups.is_empty() {
            return;
        }
        // Its other components have started too, which hides that it had any.
        let sizes = [Size::Heterogeneous(job.id()), Size::of(decision, job)];
        let sizes = &sizes[usize::from(!job.has_constraints())..];
        if let Some(&place) = sizes.iter().find_map(|size| self.places.get(size)) {
            self.remove(place, waiting);
        }
    }

    pub(super) fn remove(&mut self, group: usize, waiting: Waiting) {
        let queues = &mut self.groups[group].queues;
        let Some(queue) = queues.get_mut(&waiting.queue) else { return };
        queue.remove(waiting.key);
        if queue.is_empty() {
            queues.remove(&waiting.queue);
            self.has_empty |= queues.is_empty();
        }
    }

    fn drop_empty_groups(&mut self) {
        for place in (0..self.groups.len()).rev() {
            if self.groups[place].queues.is_empty() {
                self.places.remove(&self.groups.swap_remove(place).size);
                if let Some(moved) = self.groups.get(place) {
                    self.places.insert(moved.size, place);
                }
            }
        }
    }
}
