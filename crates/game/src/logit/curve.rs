//! Following the curve of logit equilibria by arc length, since λ may turn back along it.

use super::polynomial::Polynomials;
use crate::linear::{dot, norm, solve};
use crate::work::WorkBudget;

/// Beyond this λ, rounding in the costs swamps the equations.
const MAX_LAMBDA: f64 = 1e13;
const MAX_STEPS: usize = 2_000;
const MIN_STEP: f64 = 1e-7;
const CORRECTIONS: usize = 6;

/// A step is refused if the tangents at its ends have a smaller cosine.
const MIN_ALIGNMENT: f64 = 0.95;

/// A walk along the curve. A point is the logarithm of each probability, then λ.
pub(super) struct LogitPath<'a> {
    game: &'a Polynomials,
    /// The logarithms of the probabilities at λ = 0.
    prior: Vec<f64>,
    point: Vec<f64>,
    tangent: Vec<f64>,
    /// The sign of the determinant. It is the same all along the curve, so a change means a jump.
    orientation: Option<f64>,
    step: f64,
    steps: usize,
}

impl<'a> LogitPath<'a> {
    /// The first attempt starts from uniform choice, and each later one from its own uneven prior.
    pub(super) fn new(game: &'a Polynomials, attempt: usize) -> Self {
        let scatter = |variable: usize| libm::sin((attempt * (variable + 1).pow(2)) as f64);
        let mut prior: Vec<_> = (0..game.size()).map(scatter).collect();
        for class in game.classes() {
            let total: f64 = prior[class.clone()].iter().copied().map(libm::exp).sum();
            prior[class].iter_mut().for_each(|logarithm| *logarithm -= libm::log(total));
        }
        let point = [&prior[..], &[0.0]].concat();
        let tangent = lambda_axis(game.size());
        Self { game, prior, point, tangent, orientation: None, step: 0.1, steps: 0 }
    }

    /// Walks on until λ has doubled, and gives the probabilities there.
    pub(super) fn double_lambda(&mut self, work: &mut WorkBudget) -> Option<Vec<f64>> {
        let size = self.game.size();
        let target = (2.0 * self.point[size]).max(4.0);
        while self.point[size] < target {
            self.steps += 1;
            if self.steps > MAX_STEPS || self.step < MIN_STEP || target > MAX_LAMBDA {
                return None;
            }
            self.step *= if self.advance(work).is_some() { 1.6 } else { 0.4 };
        }
        Some(self.point[..size].iter().copied().map(libm::exp).collect())
    }

    /// Steps along the tangent and returns to the curve, or changes nothing.
    fn advance(&mut self, work: &mut WorkBudget) -> Option<()> {
        let size = self.game.size();
        let mut point: Vec<_> =
            self.point.iter().zip(&self.tangent).map(|(x, t)| x + self.step * t).collect();
        let accuracy = 1e-7 + 1e-14 * point[size].abs();
        let mut allowed = f64::INFINITY;
        for _ in 0..CORRECTIONS {
            let (jacobian, residuals) = self.linearise(&point, work)?;
            let (correction, _) = solve(jacobian.clone(), residuals)?;
            point.iter_mut().zip(&correction).for_each(|(x, change)| *x -= change);
            let distance = norm(&correction);
            if distance <= accuracy {
                return self.accept(point, jacobian);
            }
            if distance > allowed {
                break;
            }
            allowed = distance / 2.0;
        }
        None
    }

    fn accept(&mut self, point: Vec<f64>, jacobian: Vec<Vec<f64>>) -> Option<()> {
        let (direction, sign) = solve(jacobian, lambda_axis(self.game.size()))?;
        let length = norm(&direction);
        let tangent: Vec<_> = direction.iter().map(|component| component / length).collect();
        let continues = |known| known == sign && dot(&tangent, &self.tangent) >= MIN_ALIGNMENT;
        self.orientation.is_none_or(continues).then(|| {
            (self.point, self.tangent, self.orientation) = (point, tangent, Some(sign));
        })
    }

    /// The Jacobian and residuals of: each class's probabilities sum to one; ln(p/prior) + λ·cost
    /// is the same throughout a class; and a correction is at right angles to the tangent.
    fn linearise(&self, point: &[f64], work: &mut WorkBudget) -> Option<(Vec<Vec<f64>>, Vec<f64>)> {
        let size = self.game.size();
        let lambda = point[size];
        let mix: Vec<_> = point[..size].iter().copied().map(libm::exp).collect();
        let at = self.game.evaluate(&mix, work)?;
        let mut jacobian = vec![vec![0.0; size + 1]; size];
        let mut residuals = vec![0.0; size + 1];
        for class in self.game.classes() {
            let first = class.start;
            jacobian[first][class.clone()].copy_from_slice(&mix[class.clone()]);
            residuals[first] = mix[class.clone()].iter().sum::<f64>() - 1.0;
            for s in class.skip(1) {
                let row = &mut jacobian[s];
                for (v, slopes) in at.slopes.iter().enumerate() {
                    row[v] = lambda * mix[v] * (slopes[s] - slopes[first]);
                }
                row[s] += 1.0;
                row[first] -= 1.0;
                row[size] = at.costs[s] - at.costs[first];
                residuals[s] = point[s] - self.prior[s] - (point[first] - self.prior[first])
                    + lambda * row[size];
            }
        }
        jacobian.push(self.tangent.clone());
        Some((jacobian, residuals))
    }
}

/// The unit vector in the direction of λ.
fn lambda_axis(variables: usize) -> Vec<f64> {
    (0..=variables).map(|axis| f64::from(axis == variables)).collect()
}
