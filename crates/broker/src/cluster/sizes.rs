//! The sizes of the nodes on offer, which say whether a task can run at all.

use makespan_host::Node;
use makespan_model::Task;
use rustc_hash::FxHashMap;

use super::cores_within;

/// Which nodes count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Among {
    All,
    Working,
}

#[derive(Debug)]
struct Size {
    example: Node,
    all: u64,
    working: u64,
}

#[derive(Debug, Default)]
pub(super) struct Sizes {
    list: Vec<Size>,
    places: FxHashMap<(u32, u64, bool), usize>,
    working_cores: u64,
}

impl Sizes {
    pub(super) fn add(&mut self, node: &Node) {
        self.size_of(node).all += 1;
        self.count_working(node);
    }

    /// Takes note that a node has just gone up or down.
    pub(super) fn count_working(&mut self, node: &Node) {
        let change = if node.is_up() { 1 } else { -1 };
        let size = self.size_of(node);
        size.working = size.working.saturating_add_signed(change);
        self.working_cores =
            self.working_cores.saturating_add_signed(change * i64::from(node.cores().count()));
    }

    pub(super) fn working_cores(&self) -> u64 {
        self.working_cores
    }

    pub(super) fn widest(&self) -> u32 {
        self.list.iter().map(|size| size.example.cores().count()).max().unwrap_or(0)
    }

    /// Whether one idle node can hold the task.
    #[inline]
    pub(super) fn hold(&self, task: &Task, among: Among) -> bool {
        self.counted(among)
            .any(|(node, count)| count > 0 && node.could_fit(task.cores, task.memory))
    }

    /// Whether the idle space-shared nodes can hold the task between them.
    pub(super) fn hold_together(&self, task: &Task, among: Among) -> bool {
        let space_shared = self.counted(among).filter(|(node, _)| !node.is_time_shared());
        let cores = |(node, count): (&Node, u64)| {
            count * u64::from(cores_within(task, node.cores().count(), node.memory()))
        };
        space_shared.map(cores).sum::<u64>() >= task.cores.into()
    }

    #[inline]
    fn counted(&self, among: Among) -> impl Iterator<Item = (&Node, u64)> {
        let count = move |size: &Size| if among == Among::All { size.all } else { size.working };
        self.list.iter().map(move |size| (&size.example, count(size)))
    }

    fn size_of(&mut self, node: &Node) -> &mut Size {
        let key = (node.cores().count(), node.memory().to_bits(), node.is_time_shared());
        let place = *self.places.entry(key).or_insert_with(|| {
            self.list.push(Size { example: *node, all: 0, working: 0 });
            self.list.len() - 1
        });
        &mut self.list[place]
    }
}
