//! Complementary pivoting with the lexicographic rule, in any arithmetic.
//!
//! Each *side* has a polytope: weights x ≥ 0 on its strategies, such that no strategy of its
//! opponent earns more than 1 against x. An equilibrium is a vertex of each at which every strategy
//! has no weight or no slack. A lone side is its own opponent, which gives symmetric equilibria.

use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};

use crate::equilibrium::trimmed;
use crate::work::WorkBudget;

pub(super) type Matrix<N> = Vec<Vec<N>>;

/// The arithmetic of a tableau, whose entries all stand over one positive denominator.
pub(super) trait Number: Clone + From<u8> {
    fn is_positive(&self) -> bool;

    /// Compares two fractions with positive denominators.
    fn compare(a: (&Self, &Self), b: (&Self, &Self)) -> Ordering;

    /// The weights as shares of their sum, if that is positive.
    fn shares(weights: &[Self]) -> Option<Vec<f64>>;

    /// The work of updating one entry of about this size.
    fn effort(&self) -> usize;

    /// Exchanges the variables of `row` and `column`.
    fn pivot(rows: &mut Matrix<Self>, denominator: &mut Self, row: usize, column: usize);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Variable {
    /// The weight on one of the side's own strategies.
    Weight(usize),
    /// How far one of the opponent's strategies falls short of a best response.
    Slack(usize),
}

/// A vertex, named by the strategies that may have weight and the opponent's that have no slack.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Basis {
    pub(super) support: Vec<usize>,
    pub(super) tight: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Tableau<N> {
    /// One row per basic variable: a column per free variable, then the variable's value.
    rows: Matrix<N>,
    denominator: N,
    basic: Vec<Variable>,
    free: Vec<Variable>,
}

/// A strategy of one side. A Lemke–Howson path starts by dropping one label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label {
    pub(super) side: usize,
    pub(super) strategy: usize,
}

/// The opponent of `side` when there are `sides`, one or two.
pub(super) fn opponent(side: usize, sides: usize) -> usize {
    (side + 1) % sides
}

/// Pivots from the origin, dropping `label`, until it is picked up again.
pub(super) fn follow_path<N: Number>(
    payoffs: &[&Matrix<N>],
    label: Label,
    work: &mut WorkBudget,
) -> Option<Vec<Tableau<N>>> {
    let sides = payoffs.len();
    let mut tableaux: Vec<_> =
        (0..sides).map(|s| Tableau::new(payoffs[opponent(s, sides)])).collect();
    let mut side = label.side;
    let mut entering = Variable::Weight(label.strategy);
    loop {
        let next = opponent(side, sides);
        let (found, complement) = match tableaux[side].enter(entering, work)? {
            Variable::Weight(strategy) => (Label { side, strategy }, Variable::Slack(strategy)),
            Variable::Slack(strategy) => {
                (Label { side: next, strategy }, Variable::Weight(strategy))
            }
        };
        if found == label {
            return Some(tableaux);
        }
        (side, entering) = (next, complement);
    }
}

/// The mix at every vertex of a side's polytope but the origin, some of them more than once.
///
/// The lexicographic rule eases the constraints until no two bases share a vertex, so pivots lead
/// from any to any. Only rounding can lead to more than `most` of them, which gives `None`.
/// There may be at most 128 strategies of both sides.
pub(super) fn vertices<N: Number>(opposing: &Matrix<N>, most: usize) -> Option<Vec<Vec<f64>>> {
    let bit = |variable: Variable| match variable {
        Variable::Weight(strategy) => 1u128 << strategy,
        Variable::Slack(strategy) => 1u128 << (opposing[0].len() + strategy),
    };
    // A basis is named by the variables in which it differs from the origin's.
    let mut seen = HashSet::from([0]);
    let mut waiting = VecDeque::from([(0, Tableau::new(opposing))]);
    let mut mixes = Vec::new();
    while let Some((name, tableau)) = waiting.pop_front() {
        mixes.extend(N::shares(&tableau.weights()));
        for column in 0..tableau.free.len() {
            let row = tableau.leaving_row(column)?;
            let neighbour = name ^ bit(tableau.free[column]) ^ bit(tableau.basic[row]);
            if seen.insert(neighbour) {
                let mut next = tableau.clone();
                next.exchange(row, column);
                waiting.push_back((neighbour, next));
            }
        }
        if seen.len() > most {
            return None;
        }
    }
    Some(mixes)
}

impl<N: Number> Tableau<N> {
    fn new(opposing: &Matrix<N>) -> Self {
        Self {
            rows: opposing.iter().map(|row| [row, &[N::from(1)][..]].concat()).collect(),
            denominator: N::from(1),
            basic: (0..opposing.len()).map(Variable::Slack).collect(),
            free: (0..opposing[0].len()).map(Variable::Weight).collect(),
        }
    }

    pub(super) fn basis(&self) -> Basis {
        let support = (0..self.free.len()).filter(|&s| self.basic.contains(&Variable::Weight(s)));
        let tight = (0..self.basic.len()).filter(|&s| self.free.contains(&Variable::Slack(s)));
        Basis { support: support.collect(), tight: tight.collect() }
    }

    /// The weight on each strategy, up to a common factor.
    pub(super) fn weights(&self) -> Vec<N> {
        let mut weights = vec![N::from(0); self.free.len()];
        for (variable, row) in self.basic.iter().zip(&self.rows) {
            if let Variable::Weight(strategy) = *variable {
                weights[strategy] = row[self.free.len()].clone();
            }
        }
        weights
    }

    /// Makes `entering` basic, and returns the variable that it displaces.
    fn enter(&mut self, entering: Variable, work: &mut WorkBudget) -> Option<Variable> {
        let column = self.column_of(entering)?;
        let row = self.leaving_row(column)?;
        work.spend(self.rows.len() * self.rows[row].len() * self.rows[row][column].effort())?;
        self.exchange(row, column);
        Some(self.free[column])
    }

    /// The row of the variable that first falls to zero as that of `column` grows.
    fn leaving_row(&self, column: usize) -> Option<usize> {
        (0..self.rows.len())
            .filter(|&row| self.rows[row][column].is_positive())
            .min_by(|&a, &b| self.compare_rows(a, b, column))
    }

    fn exchange(&mut self, row: usize, column: usize) {
        N::pivot(&mut self.rows, &mut self.denominator, row, column);
        std::mem::swap(&mut self.basic[row], &mut self.free[column]);
    }

    /// The ratio test. Ties fall as if the k-th constraint were eased by εᵏ, so no path cycles.
    fn compare_rows(&self, a: usize, b: usize, column: usize) -> Ordering {
        let (first, second) = (&self.rows[a], &self.rows[b]);
        let ratios =
            |c: usize| N::compare((&first[c], &first[column]), (&second[c], &second[column]));
        let easings = (0..self.rows.len()).map(Variable::Slack).map(|slack| {
            let by_unit_column = || (self.basic[a] == slack).cmp(&(self.basic[b] == slack));
            self.column_of(slack).map_or_else(by_unit_column, ratios)
        });
        let mut orders = std::iter::once(ratios(self.free.len())).chain(easings);
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    fn column_of(&self, variable: Variable) -> Option<usize> {
        self.free.iter().position(|&free| free == variable)
    }
}

/// Floating-point entries closer than this are taken to be equal.
const ENTRY_TOLERANCE: f64 = 1e-11;

/// Rows are divided through at each pivot, so the denominator stays 1.
impl Number for f64 {
    fn is_positive(&self) -> bool {
        *self > ENTRY_TOLERANCE
    }

    fn compare(a: (&f64, &f64), b: (&f64, &f64)) -> Ordering {
        let difference = a.0 * b.1 - b.0 * a.1;
        if difference.abs() <= ENTRY_TOLERANCE * (a.1 + b.1) {
            Ordering::Equal
        } else {
            difference.total_cmp(&0.0)
        }
    }

    fn shares(weights: &[f64]) -> Option<Vec<f64>> {
        weights.iter().any(Number::is_positive).then(|| trimmed(weights, ENTRY_TOLERANCE))
    }

    fn effort(&self) -> usize {
        1
    }

    fn pivot(rows: &mut Matrix<f64>, _: &mut f64, row: usize, column: usize) {
        let mut pivot_row = std::mem::take(&mut rows[row]);
        let pivot = std::mem::replace(&mut pivot_row[column], 1.0);
        pivot_row.iter_mut().for_each(|entry| *entry /= pivot);
        for other in rows.iter_mut().filter(|other| !other.is_empty()) {
            let factor = std::mem::take(&mut other[column]);
            for (entry, above) in other.iter_mut().zip(&pivot_row) {
                *entry -= factor * above;
            }
        }
        rows[row] = pivot_row;
    }
}
