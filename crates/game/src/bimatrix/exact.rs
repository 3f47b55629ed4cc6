//! Pivoting and elimination in integers. Every division here leaves no remainder.

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_int::ops::BitTest;

use super::tableau::{Basis, Matrix, Number, follow_path, opponent};
use crate::work::Work;

impl Number for IBig {
    fn is_positive(&self) -> bool {
        *self > IBig::ZERO
    }

    fn compare(a: (&IBig, &IBig), b: (&IBig, &IBig)) -> Ordering {
        (a.0 * b.1).cmp(&(b.0 * a.1))
    }

    fn effort(&self) -> usize {
        // Quadratic in the words, plus allocation.
        3 * (self.bit_len() / 64 + 6).pow(2)
    }

    fn pivot(rows: &mut Matrix<IBig>, denominator: &mut IBig, row: usize, column: usize) {
        let mut pivot_row = std::mem::take(&mut rows[row]);
        let pivot = std::mem::replace(&mut pivot_row[column], denominator.clone());
        for other in rows.iter_mut().filter(|other| !other.is_empty()) {
            let factor = std::mem::take(&mut other[column]);
            for (entry, above) in other.iter_mut().zip(&pivot_row) {
                *entry = (&*entry * &pivot - &factor * above) / &*denominator;
            }
        }
        rows[row] = pivot_row;
        *denominator = pivot;
    }
}

/// The mix of each side at the end of the path from `label`, unless the work runs out.
pub(super) fn path_end(
    payoffs: &[&Matrix<IBig>],
    label: (usize, usize),
    work: &mut Work,
) -> Option<Vec<Vec<f64>>> {
    let tableaux = follow_path(payoffs, label, work)?;
    tableaux
        .iter()
        .map(|tableau| probabilities(&tableau.weights()))
        .collect()
}

/// The mix of each side at complementary `bases`, if they truly are vertices.
pub(super) fn vertex(
    payoffs: &[&Matrix<IBig>],
    bases: &[Basis],
    work: &mut Work,
) -> Option<Vec<Vec<f64>>> {
    let mix = |(side, basis): (usize, &Basis)| {
        let opposing = payoffs[opponent(side, payoffs.len())];
        let equation = |&row: &usize| {
            let coefficients = basis.support.iter().map(|&s| opposing[row][s].clone());
            coefficients.chain([IBig::ONE]).collect()
        };
        let (numerators, denominator) = bareiss(basis.tight.iter().map(equation).collect(), work)?;
        let mut weights = vec![IBig::ZERO; opposing[0].len()];
        for (&strategy, numerator) in basis.support.iter().zip(numerators) {
            weights[strategy] = numerator;
        }
        let feasible = weights.iter().all(|weight| *weight >= IBig::ZERO)
            && opposing.iter().all(|row| dot(row, &weights) <= denominator);
        probabilities(&weights).filter(|_| feasible)
    };
    bases.iter().enumerate().map(mix).collect()
}

/// Solves a square system, whose last column is the right-hand side, by fraction-free elimination.
/// Gives the numerators over a positive denominator.
fn bareiss(mut rows: Matrix<IBig>, work: &mut Work) -> Option<(Vec<IBig>, IBig)> {
    let size = rows.len();
    let mut previous = IBig::ONE;
    for step in 0..size {
        let nonzero = (step..size).find(|&row| !rows[row][step].is_zero())?;
        rows.swap(step, nonzero);
        let (pivot_row, below) = rows[step..].split_first_mut()?;
        let pivot = &pivot_row[step];
        work.spend((size - step).pow(2) * pivot.effort())?;
        for row in below {
            for column in step + 1..=size {
                row[column] = (&row[column] * pivot - &row[step] * &pivot_row[column]) / &previous;
            }
        }
        previous = pivot.clone();
    }
    let denominator = &previous * previous.signum();
    let mut numerators = vec![IBig::ZERO; size];
    for (index, row) in rows.iter().enumerate().rev() {
        numerators[index] = (&row[size] * &denominator - dot(row, &numerators)) / &row[index];
    }
    Some((numerators, denominator))
}

fn dot(a: &[IBig], b: &[IBig]) -> IBig {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The weights as shares of their sum, if that is positive.
fn probabilities(weights: &[IBig]) -> Option<Vec<f64>> {
    let total: IBig = weights.iter().sum();
    // Dropping the same low bits from both keeps them within the range of a float.
    let excess = total.bit_len().saturating_sub(1_000);
    let float = |value: &IBig| (value >> excess).to_f64().value();
    total.is_positive().then(|| {
        weights
            .iter()
            .map(|weight| float(weight) / float(&total))
            .collect()
    })
}
