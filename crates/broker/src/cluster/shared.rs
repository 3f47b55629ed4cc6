//! The time-shared nodes, ranked by the rate that a new task would get.

use std::cell::RefCell;

use makespan_host::Node;
use makespan_kernel::Tournament;
use makespan_model::NodeId;

use super::choice::Pace;

#[derive(Debug)]
pub(super) struct SharedNodes {
    /// In order of index.
    pub(super) members: Vec<NodeId>,
    /// One for each question that has been asked, so that unasked ones cost nothing.
    rankings: RefCell<Vec<Ranking>>,
}

impl SharedNodes {
    pub(super) fn new(members: Vec<NodeId>) -> Self {
        Self { members, rankings: RefCell::default() }
    }

    /// Among the working nodes with enough cores, the one that would serve a new task at `pace`.
    pub(super) fn winner(&self, nodes: &[Node], cores: u32, pace: Pace) -> Option<NodeId> {
        let mut all = self.rankings.borrow_mut();
        let found = all.iter().position(|held| (held.cores, held.pace) == (cores, pace));
        let index = found.unwrap_or_else(|| {
            let mut new = Ranking { cores, pace, seats: Tournament::new(self.members.len()) };
            for (seat, node) in self.members.iter().enumerate() {
                new.update(seat, &nodes[node.index()]);
            }
            all.push(new);
            all.len() - 1
        });
        all[index].seats.winner().map(|(_, seat)| self.members[seat])
    }

    pub(super) fn update(&mut self, id: NodeId, node: &Node) {
        let all = self.rankings.get_mut();
        let Some(&first) = self.members.first().filter(|_| !all.is_empty()) else { return };
        // The members are usually consecutive, which saves the search.
        let guess = id.index().wrapping_sub(first.index());
        let seat = if self.members.get(guess) == Some(&id) {
            Ok(guess)
        } else {
            self.members.binary_search(&id)
        };
        if let Ok(seat) = seat {
            all.iter_mut().for_each(|ranking| ranking.update(seat, node));
        }
    }
}

/// The nodes that can take a task of so many cores, by their place in `members`.
#[derive(Debug)]
struct Ranking {
    cores: u32,
    pace: Pace,
    seats: Tournament,
}

impl Ranking {
    fn update(&mut self, seat: usize, node: &Node) {
        let seconds_per_flop = node.cores().stretch_with(self.cores) / node.cores().speed();
        // The fewer seconds, the higher the speed.
        let rank = !self.pace.rank(seconds_per_flop);
        let fits = self.cores <= node.free_cores() && seconds_per_flop.is_finite();
        self.seats.set(seat, fits.then_some(rank));
    }
}
