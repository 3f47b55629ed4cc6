//! The time-shared nodes, ranked by the rate that a new task would get.

use std::cell::RefCell;

use makespan_host::Node;
use makespan_model::NodeId;

use super::choice::Pace;

#[derive(Debug)]
pub(super) struct SharedNodes {
    /// In order of index.
    pub(super) members: Vec<NodeId>,
    /// One for each question that has been asked, so that unasked ones cost nothing.
    tournaments: RefCell<Vec<Tournament>>,
}

impl SharedNodes {
    pub(super) fn new(members: Vec<NodeId>) -> Self {
        Self { members, tournaments: RefCell::default() }
    }

    /// Among the working nodes with enough cores, the one that would serve a new task at `pace`.
    pub(super) fn winner(&self, nodes: &[Node], cores: u32, pace: Pace) -> Option<NodeId> {
        let mut all = self.tournaments.borrow_mut();
        let found = all.iter().position(|held| (held.cores, held.pace) == (cores, pace));
        let index = found.unwrap_or_else(|| {
            let matches = vec![OUT; 2 * self.members.len().next_power_of_two()];
            let mut new = Tournament { cores, pace, matches };
            for (seat, node) in self.members.iter().enumerate() {
                new.update(seat, &nodes[node.index()]);
            }
            all.push(new);
            all.len() - 1
        });
        let best = all[index].matches[1];
        (best != OUT).then(|| self.members[best as u64 as usize])
    }

    pub(super) fn update(&mut self, id: NodeId, node: &Node) {
        let all = self.tournaments.get_mut();
        let Some(&first) = self.members.first().filter(|_| !all.is_empty()) else { return };
        // The members are usually consecutive, which saves the search.
        let guess = id.index().wrapping_sub(first.index());
        let seat = if self.members.get(guess) == Some(&id) {
            Ok(guess)
        } else {
            self.members.binary_search(&id)
        };
        if let Ok(seat) = seat {
            all.iter_mut().for_each(|tournament| tournament.update(seat, node));
        }
    }
}

/// The entry of a node that cannot take the task.
const OUT: u128 = u128::MAX;

#[derive(Debug)]
struct Tournament {
    cores: u32,
    pace: Pace,
    /// A binary tree of the least entry, with the root at 1. An entry is a rank and then a seat,
    /// in one number, which compares without a branch.
    matches: Vec<u128>,
}

impl Tournament {
    fn update(&mut self, seat: usize, node: &Node) {
        let seconds_per_flop = node.cores().stretch_with(self.cores) / node.cores().speed();
        // The fewer seconds, the higher the speed.
        let rank = !self.pace.rank(seconds_per_flop);
        let fits = self.cores <= node.free_cores() && seconds_per_flop.is_finite();
        let mut best = if fits { u128::from(rank) << 64 | seat as u128 } else { OUT };
        let mut place = self.matches.len() / 2 + seat;
        let matches = &mut self.matches[..];
        while place > 0 && matches[place] != best {
            matches[place] = best;
            best = best.min(matches[place ^ 1]);
            place /= 2;
        }
    }
}
