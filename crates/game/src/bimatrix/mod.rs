//! Mixed equilibria of two players: all extreme ones, or some by the Lemke–Howson method.
//!
//! Exact pivots on a large table handle numbers of thousands of bits. So each path is first
//! followed in floating point, and only its end is solved and checked in integers. A path whose end
//! fails that check is followed again, in integers throughout.

mod exact;
mod extreme;
mod payoffs;
mod tableau;

use std::collections::BTreeSet;

use self::payoffs::Payoffs;
use self::tableau::{Basis, Label, Tableau, follow_path};
use crate::table::Table;
use crate::work::WorkBudget;

/// How vertices are worked out.
#[derive(Clone, Copy)]
pub(crate) enum Arithmetic {
    Exact,
    Rounded,
}

/// The mixes of every extreme equilibrium, unless the game is too large. The costs must be finite.
pub(crate) fn extreme(table: &Table, arithmetic: Arithmetic) -> Option<Vec<Vec<Vec<f64>>>> {
    match arithmetic {
        Arithmetic::Exact => extreme::equilibria(table, |payoffs| &payoffs.integers),
        Arithmetic::Rounded => extreme::equilibria(table, |payoffs| &payoffs.rounded),
    }
}

/// The mixes at the ends of the paths from every label, as far as the budget goes. The costs must
/// be finite.
///
/// There is at least one, whatever work that takes. For identical players it is symmetric and
/// comes first.
pub(crate) fn equilibria(table: &Table) -> Vec<Vec<Vec<f64>>> {
    let shape = table.shape();
    let first = Payoffs::new(table, 0);
    let labels = |side| (0..shape.strategies(side)).map(move |strategy| Label { side, strategy });
    let mut budget = Budget::new(shape.strategies(0) * shape.strategies(1));
    if !shape.is_symmetric_pair() {
        let sides = [&first, &Payoffs::new(table, 1)];
        return path_ends(&sides, labels(0).chain(labels(1)), &mut budget, true);
    }
    let symmetric = path_ends(&[&first], labels(0), &mut budget, true);
    // The second player's labels lead to the mirror images of the first's.
    let others = path_ends(&[&first, &first], labels(0), &mut budget, false);
    let mirrored = |mix: Vec<Vec<f64>>| [mix.clone(), mix.into_iter().rev().collect()];
    let symmetric = symmetric.iter().map(|mix| shape.per_player(mix));
    symmetric.chain(others.into_iter().flat_map(mirrored)).collect()
}

/// The work left for all labels together, in each arithmetic.
struct Budget {
    rounded: WorkBudget,
    exact: WorkBudget,
}

impl Budget {
    /// The exact share grows with the table, between limits.
    fn new(cells: usize) -> Self {
        Self {
            rounded: WorkBudget::new(20_000_000_000),
            exact: WorkBudget::new((cells as u64).clamp(1_000, 20_000) * 250_000),
        }
    }
}

/// A mix per side for each end reached. If one is `needed`, the first may exceed the budget.
fn path_ends(
    sides: &[&Payoffs],
    labels: impl Iterator<Item = Label>,
    budget: &mut Budget,
    needed: bool,
) -> Vec<Vec<Vec<f64>>> {
    let rounded: Vec<_> = sides.iter().map(|side| &side.rounded).collect();
    let integers: Vec<_> = sides.iter().map(|side| &side.integers).collect();
    let (rows, columns) = (rounded[0].len(), rounded[0][0].len());
    // Rounding can send a path round in circles.
    let path_limit = 50 * (rows + columns) as u64 * (rows * (columns + 1)) as u64;

    let mut ends = Vec::new();
    let mut unlimited = WorkBudget::new(u64::MAX);
    let (mut tried, mut confirmed) = (BTreeSet::new(), BTreeSet::new());
    let mut failed = Vec::new();
    for label in labels {
        let work = if needed && tried.is_empty() { &mut unlimited } else { &mut budget.exact };
        if work.is_spent() || budget.rounded.is_spent() {
            break;
        }
        let guess = budget.rounded.lend(path_limit, |work| follow_path(&rounded, label, work));
        let Some(tableaux) = guess else {
            failed.push(label);
            continue;
        };
        let bases: Vec<Basis> = tableaux.iter().map(Tableau::basis).collect();
        if tried.insert(bases.clone())
            && let Some(mix) = exact::vertex(&integers, &bases, work)
        {
            ends.push(mix);
            confirmed.insert(bases);
        } else if !confirmed.contains(&bases) {
            failed.push(label);
        }
    }
    for label in failed {
        let work = if needed && ends.is_empty() { &mut unlimited } else { &mut budget.exact };
        ends.extend(exact::path_end(&integers, label, work));
    }
    ends
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Shape;

    /// A game without ties, in which the end of each path is one well-defined vertex.
    fn scattered_game(size: usize) -> Table {
        let cost = |index: usize| 2.0 + libm::sin((index * index) as f64);
        let costs = (0..size * size).map(|cell| vec![cost(2 * cell), cost(2 * cell + 1)]);
        Table::new(Shape::asymmetric(&[size, size]).unwrap(), costs.collect()).unwrap()
    }

    #[test]
    fn floating_point_paths_end_where_integer_ones_do_for_far_less_exact_work() {
        const WORK: u64 = 1 << 40;
        for size in [8, 12, 16] {
            let table = scattered_game(size);
            let sides = [&Payoffs::new(&table, 0), &Payoffs::new(&table, 1)];
            let labels =
                (0..2 * size).map(|index| Label { side: index / size, strategy: index % size });

            let mut plain_work = WorkBudget::new(WORK);
            let mut expected = Vec::new();
            for label in labels.clone() {
                let integers = sides.map(|side| &side.integers);
                let end = exact::path_end(&integers, label, &mut plain_work).unwrap();
                if !expected.contains(&end) {
                    expected.push(end);
                }
            }

            let mut budget =
                Budget { rounded: WorkBudget::new(WORK), exact: WorkBudget::new(WORK) };
            assert_eq!(path_ends(&sides, labels, &mut budget, false), expected);
            // Paths that were followed again in integers would cost as much as the plain ones.
            let (spent, plain) = (WORK - budget.exact.left(), WORK - plain_work.left());
            assert!(10 * spent < plain, "size {size}: {spent} against {plain}");
        }
    }
}
