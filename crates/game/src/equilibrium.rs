//! A mix of strategies, with what it costs and how far it is from being stable.

use crate::expectation::{ExpectedCosts, expected_costs};
use crate::shape::{Profile, Shape};
use crate::table::Table;

/// Mixes whose probabilities all agree this closely are one equilibrium.
const SAME_PROBABILITY: f64 = 1e-7;

/// Smaller probabilities usually come from rounding noise in the costs.
pub(crate) const NEGLIGIBLE: f64 = 1e-10;

/// An equilibrium or, where `verified` is false, the nearest thing to one that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Equilibrium {
    /// The probability of each strategy, per player.
    pub mix: Vec<Vec<f64>>,
    /// The expected cost per player.
    pub costs: Vec<f64>,
    /// The most that any player saves by deviating alone, recomputed from the original costs.
    pub regret: f64,
    /// Whether each player's regret is within the tolerance of their expected absolute cost.
    pub verified: bool,
    /// Whether every player keeps to one strategy.
    pub pure: bool,
    /// Whether no pure profile is better for some player and worse for none. After a
    /// [`search`](crate::search) this speaks only of the profiles that were evaluated.
    pub pareto_efficient: bool,
}

impl Equilibrium {
    /// The strategies played, if the equilibrium is pure.
    pub fn profile(&self) -> Option<Profile> {
        let played = |mix: &Vec<f64>| mix.iter().position(|&p| p > 0.0);
        self.mix.iter().map(|mix| played(mix).filter(|_| self.pure)).collect()
    }

    /// `pareto_efficient` is false until `ParetoIndex::mark` sets it.
    pub(crate) fn new(mix: Vec<Vec<f64>>, expected_costs: &[ExpectedCosts]) -> Self {
        Self {
            costs: expected_costs.iter().map(|expected| expected.cost).collect(),
            regret: expected_costs.iter().map(ExpectedCosts::regret).fold(0.0, f64::max),
            verified: expected_costs.iter().all(ExpectedCosts::is_best_response),
            pure: mix.iter().all(|mix| mix.iter().filter(|&&p| p > 0.0).count() == 1),
            pareto_efficient: false,
            mix,
        }
    }

    pub(crate) fn in_table(table: &Table, mix: Vec<Vec<f64>>) -> Self {
        let expected_costs =
            expected_costs(table.shape(), &mix, |profile, p| table.cost(profile, p));
        Self::new(mix, &expected_costs)
    }

    /// Like `in_table`, but without negligible probabilities unless the equilibrium needs them.
    pub(crate) fn tidied(table: &Table, mix: Vec<Vec<f64>>) -> Self {
        let tidy = Self::in_table(table, mix.iter().map(|mix| trimmed(mix, NEGLIGIBLE)).collect());
        if tidy.verified { tidy } else { tidy.or_better(Self::in_table(table, mix)) }
    }

    /// Whichever is nearer to an equilibrium; `self` if neither is.
    pub(crate) fn or_better(self, other: Self) -> Self {
        let better = if other.verified == self.verified {
            other.regret < self.regret
        } else {
            other.verified
        };
        if better { other } else { self }
    }

    /// Whether both have the same mixes. Among three or more players, identical ones may have
    /// swapped theirs. Between two, such a swap counts as another equilibrium.
    pub(crate) fn is_same_as(&self, other: &Self, shape: &Shape) -> bool {
        if shape.players() <= 2 {
            return self.mix.iter().zip(&other.mix).all(|(a, b)| is_same_mix(a, b));
        }
        self.mix.iter().enumerate().all(|(player, mix)| {
            let alike = |found: &Self| {
                shape.peers(player).iter().filter(|&&p| is_same_mix(&found.mix[p], mix)).count()
            };
            alike(self) == alike(other)
        })
    }

    /// Whether identical players mix alike.
    pub(crate) fn is_class_symmetric(&self, shape: &Shape) -> bool {
        (0..shape.players()).all(|player| self.mix[player] == self.mix[shape.peers(player)[0]])
    }
}

pub(crate) fn is_same_mix(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= SAME_PROBABILITY)
}

/// The mix that plays `profile` for certain.
pub(crate) fn pure_mix(shape: &Shape, profile: &[usize]) -> Vec<Vec<f64>> {
    let mix = |p| (0..shape.strategies(p)).map(|s| f64::from(s == profile[p])).collect();
    (0..shape.players()).map(mix).collect()
}

/// Probabilities in proportion to `weights`, without those under `floor` times the largest.
pub(crate) fn trimmed(weights: &[f64], floor: f64) -> Vec<f64> {
    let floor = floor * weights.iter().copied().fold(0.0, f64::max);
    let kept = weights.iter().map(|&weight| if weight > floor { weight } else { 0.0 });
    let total: f64 = kept.clone().sum();
    kept.map(|weight| weight / total).collect()
}
