//! Every player's cost in every profile, stored once per canonical profile.

use crate::cost;
use crate::error::{Error, check_count};
use crate::shape::{MOST_TABULATED, Profile, Shape, multisets};
use crate::subgame::Subgame;

/// A game with all of its costs.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    shape: Shape,
    /// One row per canonical profile, one column per player.
    costs: Vec<f64>,
    /// The row of a canonical profile is the sum of `offsets[player][strategy]`.
    offsets: Vec<Vec<usize>>,
}

impl Table {
    /// Takes one cost per player for each of [`Shape::profiles`], in that order.
    ///
    /// Identical players who chose the same strategy each get the mean of their costs.
    pub fn new(shape: Shape, costs: Vec<Vec<f64>>) -> Result<Self, Error> {
        shape.check_not_a_crowd()?;
        check_count("profiles", shape.profile_count(), costs.len())?;
        let mut rows = Vec::with_capacity(costs.len() * shape.players());
        for (profile, costs) in shape.profiles().zip(costs) {
            rows.extend(shape.accept_costs(&profile, &costs)?);
        }
        Ok(Self::from_rows(shape, rows))
    }

    /// The players and their strategies.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Each player's cost in any profile, canonical or not.
    pub fn costs(&self, profile: &[usize]) -> Result<Vec<f64>, Error> {
        self.shape.check(profile)?;
        Ok((0..profile.len()).map(|player| self.cost(profile, player)).collect())
    }

    pub(crate) fn from_rows(shape: Shape, costs: Vec<f64>) -> Self {
        let mut offsets = vec![Vec::new(); shape.players()];
        let mut stride = 1;
        for class in shape.classes() {
            for (position, &player) in class.members.iter().enumerate() {
                let offset = |strategy| stride * multisets(strategy, position + 1) as usize;
                offsets[player] = (0..class.strategies).map(offset).collect();
            }
            stride *= multisets(class.strategies, class.members.len()) as usize;
        }
        Self { shape, costs, offsets }
    }

    pub(crate) fn cost(&self, profile: &[usize], player: usize) -> f64 {
        let canonical = &mut [0; MOST_TABULATED][..profile.len()];
        canonical.copy_from_slice(profile);
        let player = self.shape.canonicalise(canonical, player);
        self.row(canonical)[player]
    }

    /// What each strategy would cost `player` if the others stayed as in `profile`.
    pub(crate) fn options(&self, profile: &[usize], player: usize) -> impl Iterator<Item = f64> {
        let mut changed = profile.to_vec();
        (0..self.shape.strategies(player)).map(move |strategy| {
            changed[player] = strategy;
            self.cost(&changed, player)
        })
    }

    /// The canonical profiles with their costs.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (Profile, &[f64])> {
        self.shape.profiles().zip(self.costs.chunks(self.shape.players()))
    }

    pub(crate) fn restricted(&self, subgame: &Subgame) -> Self {
        let rows = subgame.profiles(&self.shape).flat_map(|profile| self.row(&profile));
        Self::from_rows(subgame.shape(&self.shape), rows.copied().collect())
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.costs.iter().all(|cost| cost.is_finite())
    }

    /// The table with infinity put `penalty` times the range of the finite costs above the least.
    pub(crate) fn penalised(&self, penalty: f64) -> Self {
        let (low, width) = cost::range(self.costs.iter().copied());
        let costs = self.costs.iter().map(|cost| cost.min(low + penalty * width)).collect();
        Self::from_rows(self.shape.clone(), costs)
    }

    fn row(&self, canonical: &[usize]) -> &[f64] {
        let row: usize = canonical.iter().zip(&self.offsets).map(|(&s, offsets)| offsets[s]).sum();
        &self.costs[row * canonical.len()..][..canonical.len()]
    }
}
