//! A player's costs as linear functions of the others' counts, fitted by least squares.
//!
//! The counts are multinomial, so whatever the true shape of the costs, these slopes estimate the
//! derivatives of their expectation.

use super::{Class, Mix, Samples, present};
use crate::linear::dot;

/// The counts of a class have a fixed sum, so the fit needs this much help to be unique.
const RIDGE: f64 = 1e-7;

/// The costs of one class.
pub(super) struct Model {
    /// The mean counts of the samples.
    centre: Vec<f64>,
    /// Each strategy's mean cost.
    means: Vec<f64>,
    /// For each strategy, what each further player on each strategy adds to its cost.
    slopes: Vec<Vec<f64>>,
}

impl Model {
    /// `samples` must have finite costs.
    pub(super) fn fit(Samples { others, costs }: &Samples) -> Self {
        let (centre, means) = (column_means(others), column_means(costs));
        let mut gram = vec![vec![0.0; centre.len()]; centre.len()];
        let mut products = vec![vec![0.0; centre.len()]; means.len()];
        for (counts, costs) in others.iter().zip(costs) {
            let offsets = difference(counts, &centre);
            let excesses = difference(costs, &means);
            let rows = gram.iter_mut().zip(&offsets).chain(products.iter_mut().zip(&excesses));
            for (row, factor) in rows {
                row.iter_mut().zip(&offsets).for_each(|(sum, offset)| *sum += factor * offset);
            }
        }
        let ridge = RIDGE * (0..gram.len()).map(|at| gram[at][at]).fold(1.0, f64::max);
        let lower = cholesky(gram, ridge);
        let slopes = products.into_iter().map(|products| solve(&lower, products)).collect();
        Self { centre, means, slopes }
    }

    /// Each strategy's cost among so many `others`.
    pub(super) fn costs(&self, others: &[f64]) -> Vec<f64> {
        let offsets = difference(others, &self.centre);
        self.means.iter().zip(&self.slopes).map(|(mean, row)| mean + dot(row, &offsets)).collect()
    }

    /// The `costs` that were met among `others`, less the part that is due to those differing from
    /// the `expected` ones. That keeps their expectation, and takes away much of their spread.
    pub(super) fn adjusted(&self, costs: &[f64], others: &[f64], expected: &[f64]) -> Vec<f64> {
        let offsets = difference(others, expected);
        costs.iter().zip(&self.slopes).map(|(cost, row)| cost - dot(row, &offsets)).collect()
    }

    /// For each strategy of `class`, how its cost grows with each probability.
    pub(super) fn slopes(&self, classes: &[Class], class: usize) -> impl Iterator<Item = Vec<f64>> {
        let ones = Vec::from_iter(classes.iter().map(|class| vec![1.0; class.strategies]));
        let players = expected_counts(classes, &ones, class);
        self.slopes.iter().map(move |row| row.iter().zip(&players).map(|(a, b)| a * b).collect())
    }
}

/// The others whom a player of `class` can expect on each strategy, in one row.
pub(super) fn expected_counts(classes: &[Class], mix: &Mix, class: usize) -> Vec<f64> {
    let rows = mix.iter().enumerate().flat_map(|(other, mix)| {
        mix.iter().map(move |chance| chance * f64::from(present(classes, other, Some(class))))
    });
    rows.collect()
}

pub(super) fn column_means(rows: &[Vec<f64>]) -> Vec<f64> {
    let mean = |column: usize| rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64;
    (0..rows[0].len()).map(mean).collect()
}

pub(super) fn difference(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(a, b)| a - b).collect()
}

/// The lower triangle L with L·Lᵀ = `matrix` + `ridge` × the identity.
fn cholesky(mut matrix: Vec<Vec<f64>>, ridge: f64) -> Vec<Vec<f64>> {
    for row in 0..matrix.len() {
        for column in 0..=row {
            let rest = matrix[row][column] - dot(&matrix[row][..column], &matrix[column][..column]);
            matrix[row][column] = if column == row {
                (rest + ridge).max(ridge).sqrt()
            } else {
                rest / matrix[column][column]
            };
        }
    }
    matrix
}

/// The x with L·Lᵀ·x = `values`.
fn solve(lower: &[Vec<f64>], mut values: Vec<f64>) -> Vec<f64> {
    for (at, row) in lower.iter().enumerate() {
        values[at] = (values[at] - dot(&row[..at], &values[..at])) / row[at];
    }
    for (at, row) in lower.iter().enumerate().rev() {
        let value = values[at] / row[at];
        values[at] = value;
        values[..at].iter_mut().zip(row).for_each(|(earlier, entry)| *earlier -= entry * value);
    }
    values
}
