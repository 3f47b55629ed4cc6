//! The time-shared nodes, ranked by the rate that a new task would get.

use std::cell::{Cell, RefCell};

use makespan_host::Node;
use makespan_kernel::Tournament;
use makespan_model::NodeId;

use super::choice::Extreme;

#[derive(Debug)]
pub(super) struct SharedNodes {
    /// In order of index.
    pub(super) members: Vec<NodeId>,
    /// One for each question that has been asked, so that unasked ones cost nothing.
    rankings: RefCell<Vec<Ranking>>,
    /// How many changes there have been since the last question.
    unasked: Cell<usize>,
}

impl SharedNodes {
    pub(super) fn new(members: Vec<NodeId>) -> Self {
        Self { members, rankings: RefCell::default(), unasked: Cell::new(0) }
    }

    /// Among the working nodes with enough cores, the one that would serve a new task fastest or slowest.
    pub(super) fn winner(&self, nodes: &[Node], cores: u32, extreme: Extreme) -> Option<NodeId> {
        self.unasked.set(0);
        let mut all = self.rankings.borrow_mut();
        let found = all.iter().position(|known| (known.cores, known.extreme) == (cores, extreme));
        let index = found.unwrap_or_else(|| {
            let mut new = Ranking { cores, extreme, tree: Tournament::new(self.members.len()) };
            for (slot, node) in self.members.iter().enumerate() {
                new.update(slot, &nodes[node.index()]);
            }
            all.push(new);
            all.len() - 1
        });
        all[index].tree.winner().map(|(_, slot)| self.members[slot])
    }

    pub(super) fn update(&mut self, id: NodeId, node: &Node) {
        let all = self.rankings.get_mut();
        let Some(&first) = self.members.first().filter(|_| !all.is_empty()) else { return };
        // While tasks only end, keeping the rankings costs more than making them anew.
        if self.unasked.replace(self.unasked.get() + 1) > 2 * self.members.len() {
            return all.clear();
        }
        // The members are usually consecutive, which saves the search.
        let guess = id.index().wrapping_sub(first.index());
        let slot = if self.members.get(guess) == Some(&id) {
            Ok(guess)
        } else {
            self.members.binary_search(&id)
        };
        if let Ok(slot) = slot {
            all.iter_mut().for_each(|ranking| ranking.update(slot, node));
        }
    }
}

/// The nodes that can take a task of so many cores, by their place in `members`.
#[derive(Debug)]
struct Ranking {
    cores: u32,
    extreme: Extreme,
    tree: Tournament,
}

impl Ranking {
    fn update(&mut self, slot: usize, node: &Node) {
        let seconds_per_flop =
            node.processor().slowdown_with(self.cores) / node.processor().speed();
        // The fewer seconds, the higher the speed.
        let rank = !self.extreme.rank(seconds_per_flop);
        let fits = self.cores <= node.free().cores() && seconds_per_flop.is_finite();
        self.tree.set(slot, fits.then_some(rank));
    }
}
