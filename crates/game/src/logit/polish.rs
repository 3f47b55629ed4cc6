//! Newton's method on the strategies that a rough equilibrium plays.

use super::polynomial::Polynomials;
use crate::equilibrium::trimmed;
use crate::linear::{dot, norm, solve};
use crate::work::WorkBudget;

/// A strategy this much less likely than the likeliest is taken to be unplayed.
const UNPLAYED: f64 = 1e-6;
const ITERATIONS: usize = 25;
const CONVERGED: f64 = 1e-14;

/// Keeps the step defined where ties make equations redundant.
const DAMPING: f64 = 1e-13;

/// A mix near `rough` in which a class's played strategies cost the same, if Newton's method finds
/// one. Whether an unplayed one is cheaper is for the caller to check.
pub(super) fn polish(game: &Polynomials, rough: &[f64], work: &mut WorkBudget) -> Option<Vec<f64>> {
    let trim =
        |mix: &[f64], floor| Vec::from_iter(game.classes().flat_map(|c| trimmed(&mix[c], floor)));
    let mut mix = trim(rough, UNPLAYED);
    for _ in 0..ITERATIONS {
        let support: Vec<_> = (0..mix.len()).filter(|&s| mix[s] > 0.0).collect();
        let step = newton_step(game, &mix, &support, work)?;
        for (&strategy, change) in support.iter().zip(&step) {
            mix[strategy] -= change;
        }
        mix = trim(&mix, CONVERGED);
        if norm(&step) < CONVERGED {
            break;
        }
    }
    mix.iter().all(|probability| probability.is_finite()).then_some(mix)
}

/// The shortest change to the probabilities in `support` that meets the linearised equations.
fn newton_step(
    game: &Polynomials,
    mix: &[f64],
    support: &[usize],
    work: &mut WorkBudget,
) -> Option<Vec<f64>> {
    let at = game.evaluate(mix, work)?;
    let (mut rows, mut residuals) = (Vec::new(), Vec::new());
    for class in game.classes() {
        rows.push(Vec::from_iter(support.iter().map(|v| f64::from(class.contains(v)))));
        residuals.push(0.0);
        let mut played = support.iter().filter(|s| class.contains(s));
        let &first = played.next()?;
        for &s in played {
            let row: Vec<_> =
                support.iter().map(|&v| at.slopes[v][s] - at.slopes[v][first]).collect();
            // Measured against the costs themselves, so that rounding noise is not magnified.
            let scale = norm(&row) + 1e-3 * (at.costs[s] + at.costs[first]) + f64::MIN_POSITIVE;
            rows.push(row.iter().map(|slope| slope / scale).collect());
            residuals.push((at.costs[s] - at.costs[first]) / scale);
        }
    }
    let mut gram: Vec<Vec<_>> =
        rows.iter().map(|a| rows.iter().map(|b| dot(a, b)).collect()).collect();
    for (index, row) in gram.iter_mut().enumerate() {
        row[index] += DAMPING;
    }
    let (weights, _) = solve(gram, residuals)?;
    let change = |column: usize| rows.iter().zip(&weights).map(|(row, w)| row[column] * w).sum();
    Some((0..support.len()).map(change).collect())
}
