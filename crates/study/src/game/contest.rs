//! The runs of one profile.

/// Some players with their strategies, who are seated in several orders, since a policy may favour
/// whoever comes first in the file.
#[derive(Clone, Debug, serde::Serialize)]
pub(super) struct Contest {
    /// Each player, ascending, with their strategy.
    pub(super) players: Vec<(usize, usize)>,
    pub(super) orders: usize,
}

impl Contest {
    pub(super) fn alone(player: usize, strategy: usize) -> Self {
        Self { players: vec![(player, strategy)], orders: 1 }
    }

    pub(super) fn of(profile: &[usize], order_matters: bool) -> Self {
        let orders = if order_matters { Self::fair_orders(profile.len()) } else { 1 };
        Self { players: profile.iter().copied().enumerate().collect(), orders }
    }

    /// Each rotation and its reverse. So each player has each seat equally often, and is ahead of
    /// each other half of the time. Up to three players, those are all orders.
    pub(super) fn fair_orders(players: usize) -> usize {
        if players <= 2 { players } else { 2 * players }
    }

    /// The indices into `players`, from the first seat to the last.
    pub(super) fn order(&self, index: usize) -> Vec<usize> {
        let count = self.players.len();
        let mut order: Vec<usize> = (0..count).map(|seat| (seat + index) % count).collect();
        if index >= count {
            order.reverse();
        }
        order
    }
}
