//! A class-symmetric mixed equilibrium for any number of players.
//!
//! Players who weigh each strategy by exp(−λ·cost) are in balance along a curve that starts from
//! uniform mixes at λ = 0 and tends to an equilibrium as λ grows. The curve is followed until it
//! shows which strategies are played; Newton's method on those then gives the last digits.

mod curve;
mod polish;
mod polynomial;

use self::curve::LogitPath;
use self::polynomial::Polynomials;
use crate::equilibrium::{Equilibrium, trimmed};
use crate::table::Table;
use crate::work::WorkBudget;

/// Ties can make the curve fork, so it is tried from several priors.
const ATTEMPTS: usize = 4;

/// The budget of all attempts together.
const WORK: u64 = 20_000_000_000;

/// The mix of least regret that was reached. The costs must be finite.
pub(crate) fn equilibrium(table: &Table) -> Vec<Vec<f64>> {
    let game = Polynomials::new(table);
    let assess = |weights: &[f64]| {
        let per_class: Vec<_> = game.classes().map(|class| trimmed(&weights[class], 0.0)).collect();
        Equilibrium::tidied(table, table.shape().per_player(&per_class))
    };
    let mut best = assess(&vec![1.0; game.size()]);
    let mut work = WorkBudget::new(WORK);
    for attempt in 0..ATTEMPTS {
        let mut curve = LogitPath::new(&game, attempt);
        while !best.verified
            && let Some(rough) = curve.double_lambda(&mut work)
        {
            let polished = polish::polish(&game, &rough, &mut work);
            best = best.or_better(assess(&polished.unwrap_or(rough)));
        }
    }
    best.mix
}
