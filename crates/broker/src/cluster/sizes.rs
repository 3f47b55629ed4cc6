//! The sizes of the nodes on offer, which say whether a task can run at all.

use makespan_host::Node;
use makespan_model::Resources;
use rustc_hash::FxHashMap;

/// Which nodes count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Among {
    All,
    Working,
}

/// The nodes of one size.
#[derive(Debug)]
struct Size {
    capacity: Resources,
    is_time_shared: bool,
    all: u64,
    working: u64,
}

impl Size {
    #[inline]
    fn count(&self, among: Among) -> u64 {
        if among == Among::All { self.all } else { self.working }
    }
}

#[derive(Debug, Default)]
pub(super) struct Sizes {
    list: Vec<Size>,
    places: FxHashMap<(Resources, bool), usize>,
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
        let cores = change * i64::from(node.capacity().cores());
        self.working_cores = self.working_cores.saturating_add_signed(cores);
    }

    pub(super) fn working_cores(&self) -> u64 {
        self.working_cores
    }

    pub(super) fn are_all_working(&self) -> bool {
        self.list.iter().all(|size| size.working == size.all)
    }

    pub(super) fn largest(&self) -> Resources {
        self.list.iter().map(|size| size.capacity).fold(Resources::NONE, Resources::max)
    }

    /// Whether one idle node can hold a task.
    #[inline]
    pub(super) fn hold(&self, request: Resources, among: Among) -> bool {
        self.list.iter().any(|size| size.count(among) > 0 && request.fits(size.capacity))
    }

    /// Whether the idle space-shared nodes can hold a task between them.
    pub(super) fn hold_together(&self, request: Resources, among: Among) -> bool {
        let space_shared = self.list.iter().filter(|size| !size.is_time_shared);
        let cores =
            |size: &Size| size.count(among) * u64::from(request.cores_within(size.capacity));
        space_shared.map(cores).sum::<u64>() >= request.cores().into()
    }

    fn size_of(&mut self, node: &Node) -> &mut Size {
        let (capacity, is_time_shared) = (node.capacity(), node.is_time_shared());
        let place = *self.places.entry((capacity, is_time_shared)).or_insert_with(|| {
            self.list.push(Size { capacity, is_time_shared, all: 0, working: 0 });
            self.list.len() - 1
        });
        &mut self.list[place]
    }
}
