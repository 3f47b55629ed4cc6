//! Who is identical to whom, and a numbering of the players that owes nothing to the file.
//!
//! Solvers break ties by number, and players take turns by number. So a game is solved with its
//! players *by name*, and only shown as they are *listed* in the scenario.

use makespan_game::{MAX_PLAYERS, Profile, Shape, Table};
use makespan_model::Setup;
use makespan_scenario::{GameSpec, Player};

use crate::Error;

/// The players of a game in both numberings.
#[derive(Clone, Debug)]
pub(super) struct Players {
    /// The game with its players by name.
    pub(super) shape: Shape,
    /// The game with its players as listed.
    pub(super) listed_shape: Shape,
    /// The listed number of each player, by name.
    pub(super) by_name: Vec<usize>,
    /// For each listed player, the first listed one who is identical to them.
    pub(super) twins: Vec<usize>,
}

impl Players {
    pub(super) fn new(setup: &Setup, spec: &GameSpec) -> Result<Self, Error> {
        let players = &spec.players;
        if players.len() > MAX_PLAYERS {
            return Err(makespan_game::Error::Players(players.len()).into());
        }
        let identical = |a: &Player, b: &Player| {
            let are_whole = a.member.is_none() && b.member.is_none();
            let start_together = setup.users[a.user].start == setup.users[b.user].start;
            a.name == b.name || (are_whole && start_together && a.strategies == b.strategies)
        };
        let twins = players
            .iter()
            .filter_map(|player| players.iter().position(|other| identical(player, other)));
        let names: Vec<&str> = players.iter().map(|player| player.name.as_str()).collect();
        let strategies: Vec<usize> = players.iter().map(|player| player.strategies.len()).collect();
        Self::of(&names, twins.collect(), &strategies)
    }

    /// From the name, the first twin and the number of strategies of each listed player.
    pub(super) fn of(
        names: &[&str],
        twins: Vec<usize>,
        strategies: &[usize],
    ) -> Result<Self, Error> {
        let shape_in = |order: &[usize]| {
            let (mut leaders, mut classes) = (Vec::new(), Vec::new());
            for twin in order.iter().map(|&player| twins[player]) {
                if !leaders.contains(&twin) {
                    leaders.push(twin);
                }
                classes.extend(leaders.iter().position(|&leader| leader == twin));
            }
            Shape::new(&classes, &Vec::from_iter(leaders.iter().map(|&leader| strategies[leader])))
        };
        let listed = Vec::from_iter(0..names.len());
        let mut by_name = listed.clone();
        by_name.sort_by_key(|&player| names[player]);
        Ok(Self { shape: shape_in(&by_name)?, listed_shape: shape_in(&listed)?, by_name, twins })
    }

    /// One value for each player, from the order by name to the listed one.
    pub(super) fn to_listed<T: Clone>(&self, values: &[T]) -> Vec<T> {
        placed(values, &self.by_name)
    }

    /// The reverse of [`Self::to_listed`].
    pub(super) fn to_named<T: Clone>(&self, values: &[T]) -> Vec<T> {
        self.by_name.iter().map(|&player| values[player].clone()).collect()
    }

    /// A table by name, with its players as listed.
    pub(super) fn listed_table(&self, table: &Table) -> Result<Table, Error> {
        let row = |listed: Profile| Ok(self.to_listed(&table.costs(&self.to_named(&listed))?));
        let rows = self.listed_shape.profiles().map(row).collect::<Result<_, Error>>()?;
        Ok(Table::new(self.listed_shape.clone(), rows)?)
    }

    /// The first listed player of each set of identical ones.
    pub(super) fn leaders(&self) -> impl Iterator<Item = usize> {
        (0..self.twins.len()).filter(|&player| self.twins[player] == player)
    }

    /// The listed players who are identical to the listed `player`, by name.
    pub(super) fn peers(&self, player: usize) -> impl Iterator<Item = usize> {
        self.by_name.iter().copied().filter(move |&peer| self.twins[peer] == self.twins[player])
    }

    /// The listed players by name, with identical ones swapped so that their strategies ascend.
    pub(super) fn canonical_order(&self, listed: &[usize]) -> Vec<usize> {
        let mut swapped = vec![0; listed.len()];
        for leader in self.leaders() {
            let mut ascending: Vec<usize> = self.peers(leader).collect();
            ascending.sort_by_key(|&peer| listed[peer]);
            for (place, peer) in self.peers(leader).zip(ascending) {
                swapped[place] = peer;
            }
        }
        self.to_named(&swapped)
    }

    /// The canonical profile by name that stands for a listed one.
    pub(super) fn canonical(&self, listed: &[usize]) -> Profile {
        self.canonical_order(listed).into_iter().map(|player| listed[player]).collect()
    }
}

/// Each of the `values` at the place that `places` gives it.
pub(super) fn placed<T: Clone>(values: &[T], places: &[usize]) -> Vec<T> {
    let mut placed = values.to_vec();
    for (value, &place) in values.iter().zip(places) {
        placed[place] = value.clone();
    }
    placed
}
