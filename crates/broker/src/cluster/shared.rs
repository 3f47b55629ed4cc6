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
            let matches = vec![(f64::INFINITY, 0); 2 * self.members.len().next_power_of_two()];
            let mut new = Tournament { cores, pace, matches };
            for (seat, node) in self.members.iter().enumerate() {
                new.update(seat, &nodes[node.index()]);
            }
            all.push(new);
            all.len() - 1
        });
        let (score, seat) = all[index].matches[1];
        score.is_finite().then(|| self.members[seat])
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

#[derive(Debug)]
struct Tournament {
    cores: u32,
    pace: Pace,
    /// A binary tree of the least score and its seat, with the root at 1. The left wins a tie.
    matches: Vec<(f64, usize)>,
}

impl Tournament {
    fn update(&mut self, seat: usize, node: &Node) {
        let seconds_per_flop = node.cores().stretch_with(self.cores) / node.cores().speed();
        let score = if self.cores <= node.free_cores() {
            self.pace.score(seconds_per_flop)
        } else {
            f64::INFINITY
        };
        let mut place = self.matches.len() / 2 + seat;
        self.matches[place] = (score, seat);
        while place > 1 {
            let left = place & !1;
            let winner = left + usize::from(self.matches[left + 1].0 < self.matches[left].0);
            place /= 2;
            self.matches[place] = self.matches[winner];
        }
    }
}
