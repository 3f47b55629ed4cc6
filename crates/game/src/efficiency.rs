//! The social optimum, and the prices of anarchy and of stability.

use crate::cost::improves;
use crate::equilibrium::Equilibrium;
use crate::shape::Profile;
use crate::table::Table;

/// A profile with its costs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The strategy of each player.
    pub profile: Profile,
    /// The cost to each player.
    pub costs: Vec<f64>,
}

impl Outcome {
    /// The sum of the costs.
    pub fn total(&self) -> f64 {
        self.costs.iter().sum()
    }
}

/// Expected total costs in equilibrium, as multiples of the least possible total.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    /// The price of anarchy: that of the worst equilibrium.
    pub anarchy: f64,
    /// The price of stability: that of the best.
    pub stability: f64,
}

/// The first canonical profile of least total cost or, if every total is infinite, the cheapest of
/// those with the fewest infinite costs.
pub fn social_optimum(table: &Table) -> Outcome {
    least_total(table.rows()).unwrap_or_default()
}

/// The prices over the verified `equilibria`; `None` if there is none, or if the optimum's total
/// is not positive and finite, so that a ratio would mean nothing.
pub fn prices(equilibria: &[Equilibrium], optimum: &Outcome) -> Option<Prices> {
    let least = Some(optimum.total()).filter(|total| total.is_finite() && *total > 0.0)?;
    let verified = equilibria.iter().filter(|equilibrium| equilibrium.verified);
    let ratios = verified.map(|equilibrium| equilibrium.costs.iter().sum::<f64>() / least);
    Some(Prices { anarchy: ratios.clone().reduce(f64::max)?, stability: ratios.reduce(f64::min)? })
}

pub(crate) fn least_total<'a>(rows: impl Iterator<Item = (Profile, &'a [f64])>) -> Option<Outcome> {
    let infinite = |costs: &[f64]| costs.iter().filter(|cost| cost.is_infinite()).count();
    let finite_sum = |costs: &[f64]| costs.iter().filter(|cost| cost.is_finite()).sum();
    let is_cheaper = |new: &[f64], old: &[f64]| {
        infinite(new) < infinite(old)
            || (infinite(new) == infinite(old) && improves(finite_sum(new), finite_sum(old)))
    };
    let (profile, costs) =
        rows.reduce(|old, new| if is_cheaper(new.1, old.1) { new } else { old })?;
    Some(Outcome { profile, costs: costs.to_vec() })
}
