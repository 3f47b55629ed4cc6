//! Pivoting and elimination in integers. Every division here leaves no remainder.

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_int::ops::BitTest;

use super::tableau::{Basis, Label, Matrix, Number, follow_path, opponent};
use crate::work::WorkBudget;

impl Number for IBig {
    fn is_positive(&self) -> bool {
        *self > IBig::ZERO
    }

    fn compare(a: (&IBig, &IBig), b: (&IBig, &IBig)) -> Ordering {
        (a.0 * b.1).cmp(&(b.0 * a.1))
    }

    fn shares(weights: &[IBig]) -> Option<Vec<f64>> {
        probabilities(weights)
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
    label: Label,
    work: &mut WorkBudget,
) -> Option<Vec<Vec<f64>>> {
    let tableaux = follow_path(payoffs, label, work)?;
    tableaux.iter().map(|tableau| probabilities(&tableau.weights())).collect()
}

/// The mix of each side at complementary `bases`, if they truly are vertices.
pub(super) fn vertex(
    payoffs: &[&Matrix<IBig>],
    bases: &[Basis],
    work: &mut WorkBudget,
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
fn bareiss(mut rows: Matrix<IBig>, work: &mut WorkBudget) -> Option<(Vec<IBig>, IBig)> {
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
    total
        .is_positive()
        .then(|| weights.iter().map(|weight| float(weight) / float(&total)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The 3×3 matrix of ones and twos that `bits` spells.
    fn matrix<N: From<u8>>(bits: usize) -> Matrix<N> {
        let entry = |index: usize| N::from(1 + (bits >> index & 1) as u8);
        (0..3).map(|row| (0..3).map(|column| entry(3 * row + column)).collect()).collect()
    }

    fn assert_every_label_leads_to_an_equilibrium(games: &[usize]) {
        let sides = games.len();
        let integers: Vec<_> = games.iter().map(|&bits| matrix(bits)).collect();
        for label in (0..3 * sides).map(|index| Label { side: index / 3, strategy: index % 3 }) {
            let mix = path_end(&Vec::from_iter(&integers), label, &mut WorkBudget::new(1_000_000));
            let mix = mix.expect("the path must not cycle");
            for (side, &bits) in games.iter().enumerate() {
                let mean = |mix: &[f64], values: &[f64]| -> f64 {
                    mix.iter().zip(values).map(|(p, value)| p * value).sum()
                };
                let theirs = &mix[opponent(side, sides)];
                let options = Vec::from_iter(matrix(bits).iter().map(|row| mean(theirs, row)));
                let own = mean(&mix[side], &options);
                assert!(options.iter().all(|option| *option < own + 1e-12), "{games:?} {label:?}");
            }
        }
    }

    #[test]
    fn integer_paths_end_in_equilibria_however_many_the_ties() {
        for bits in 0..512 {
            assert_every_label_leads_to_an_equilibrium(&[bits]);
            assert_every_label_leads_to_an_equilibrium(&[bits, bits]);
            assert_every_label_leads_to_an_equilibrium(&[bits, (bits * 197 + 11) % 512]);
        }
    }

    #[test]
    fn a_basis_that_is_no_vertex_is_refused() {
        let check = |payoffs: [[u8; 2]; 2], played: &[usize]| {
            let payoffs = payoffs.map(|row| row.map(IBig::from).to_vec()).to_vec();
            let basis = Basis { support: played.to_vec(), tight: played.to_vec() };
            vertex(&[&payoffs], &[basis], &mut WorkBudget::new(1_000_000))
        };
        assert_eq!(check([[1, 4], [2, 1]], &[0, 1]), Some(vec![vec![0.75, 0.25]]));
        assert_eq!(check([[1, 4], [2, 1]], &[0]), None, "the other strategy earns more");
        assert_eq!(check([[1, 2], [2, 5]], &[0, 1]), None, "a weight is negative");
        assert_eq!(check([[1, 1], [1, 1]], &[0, 1]), None, "the system is singular");
    }
}
