//! Expected costs when players mix.

use std::collections::BTreeMap;

use crate::cost::{self, TOLERANCE, gain};
use crate::error::{Error, check_count};
use crate::shape::{Profile, Shape, sort_among};

/// What each player would save by leaving `mix` for each pure strategy: `gains[player][strategy]`.
///
/// `cost(profile, player)` is asked about canonical profiles only, and may give raw measurements
/// such as those of one replication: players who are alike share their mean, as in a table. A
/// loss is a negative gain, and trading one infinite cost for another gains nothing.
pub fn deviation_gains(
    shape: &Shape,
    mix: &[Vec<f64>],
    cost: impl Fn(&[usize], usize) -> f64,
) -> Result<Vec<Vec<f64>>, Error> {
    check_count("mixes", shape.players() as u128, mix.len())?;
    for (player, mix) in mix.iter().enumerate() {
        check_count("probabilities", shape.strategies(player) as u128, mix.len())?;
        if !is_distribution(mix) {
            return Err(Error::Mix(player));
        }
    }
    let expected_costs = expected_costs(shape, mix, of_any_profile(shape, cost));
    let gains = |expected: &ExpectedCosts| {
        expected.options.iter().copied().try_for_each(cost::check)?;
        Ok(expected.options.iter().map(|&option| gain(option, expected.cost)).collect())
    };
    expected_costs.iter().map(gains).collect()
}

/// What each player can expect under `mix`, which must be sound. `cost` is asked as by
/// [`deviation_gains`], and what it says of a profile that is never played does not matter.
pub fn mixed_costs(
    shape: &Shape,
    mix: &[Vec<f64>],
    cost: impl Fn(&[usize], usize) -> f64,
) -> Vec<f64> {
    let expected = expected_costs(shape, mix, of_any_profile(shape, cost));
    expected.into_iter().map(|expected| expected.cost).collect()
}

fn of_any_profile(
    shape: &Shape,
    cost: impl Fn(&[usize], usize) -> f64,
) -> impl Fn(&[usize], usize) -> f64 {
    move |profile, player| {
        let mut canonical = profile.to_vec();
        let player = shape.canonicalise(&mut canonical, player);
        shape.shared_cost(&canonical, player, |peer| cost(&canonical, peer))
    }
}

fn is_distribution(mix: &[f64]) -> bool {
    mix.iter().all(|&p| p >= 0.0) && (mix.iter().sum::<f64>() - 1.0).abs() <= TOLERANCE
}

/// What one player can expect while the others keep to their mixes.
#[derive(Clone)]
pub(crate) struct ExpectedCosts {
    /// The expected cost of the player's own mix.
    pub(crate) cost: f64,
    /// The expected cost of each pure strategy.
    pub(crate) options: Vec<f64>,
    /// The expected absolute cost: the yardstick for regret where costs of both signs cancel.
    magnitude: f64,
}

impl ExpectedCosts {
    pub(crate) fn regret(&self) -> f64 {
        gain(cost::least(&self.options), self.cost).max(0.0)
    }

    /// Whether no pure strategy beats the player's mix by more than the tolerance.
    pub(crate) fn is_best_response(&self) -> bool {
        !cost::improves(cost::least(&self.options), self.cost)
            || (self.cost.is_finite() && self.regret() <= TOLERANCE * self.magnitude)
    }
}

/// Every player's expected costs, from a `cost` that answers for any profile.
pub(crate) fn expected_costs(
    shape: &Shape,
    mix: &[Vec<f64>],
    cost: impl Fn(&[usize], usize) -> f64,
) -> Vec<ExpectedCosts> {
    let mut expected_costs: Vec<ExpectedCosts> = Vec::new();
    for player in 0..shape.players() {
        let same_as = shape.peers(player).iter().find(|&&p| p < player && mix[p] == mix[player]);
        expected_costs.push(match same_as {
            Some(&same_as) => expected_costs[same_as].clone(),
            None => expected_costs_of(shape, mix, player, &cost),
        });
    }
    expected_costs
}

fn expected_costs_of(
    shape: &Shape,
    mix: &[Vec<f64>],
    player: usize,
    cost: impl Fn(&[usize], usize) -> f64,
) -> ExpectedCosts {
    let mut options = vec![0.0; shape.strategies(player)];
    let mut magnitude = 0.0;
    for (mut profile, chance) in situations(shape, mix, player) {
        for (strategy, option) in options.iter_mut().enumerate() {
            profile[player] = strategy;
            let share = weigh(chance, cost(&profile, player));
            *option += share;
            magnitude += weigh(mix[player][strategy], share.abs());
        }
    }
    let cost = mix[player].iter().zip(&options).map(|(&p, &option)| weigh(p, option)).sum();
    ExpectedCosts { cost, options, magnitude }
}

/// The choices of the others that `player` may meet, merged up to swaps, with their chances.
pub(crate) fn situations(shape: &Shape, mix: &[Vec<f64>], player: usize) -> BTreeMap<Profile, f64> {
    let mut chances = BTreeMap::from([(vec![0; shape.players()], 1.0)]);
    for class in shape.classes() {
        let mut placed = Vec::new();
        for &other in class.members.iter().filter(|&&other| other != player) {
            placed.push(other);
            for (profile, chance) in std::mem::take(&mut chances) {
                for (strategy, p) in mix[other].iter().enumerate().filter(|(_, p)| **p > 0.0) {
                    let mut profile = profile.clone();
                    profile[other] = strategy;
                    sort_among(&mut profile, &placed);
                    *chances.entry(profile).or_default() += chance * p;
                }
            }
        }
    }
    chances
}

/// What never happens costs nothing, even if its cost is infinite.
fn weigh(chance: f64, cost: f64) -> f64 {
    if chance > 0.0 { chance * cost } else { 0.0 }
}
