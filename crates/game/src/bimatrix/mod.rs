//! Mixed equilibria of two players, by the Lemke–Howson method.
//!
//! Exact pivots on a large table handle numbers of thousands of bits. So each path is first
//! followed in floating point, and only its end is solved and checked in integers. A path whose end
//! fails that check is followed again, in integers throughout.

mod exact;
mod payoffs;
mod tableau;

use std::collections::BTreeMap;

use self::payoffs::Payoffs;
use self::tableau::{Basis, follow_path};
use crate::table::Table;
use crate::work::Work;

/// The mixes at the ends of the paths from every label. The costs must be finite.
///
/// There is at least one, and for identical players a symmetric one comes first.
pub(crate) fn equilibria(table: &Table) -> Vec<Vec<Vec<f64>>> {
    let shape = table.shape();
    let first = Payoffs::new(table, 0);
    let labels = |side| (0..shape.strategies(side)).map(move |strategy| (side, strategy));
    let mut work = budget(shape.strategies(0) * shape.strategies(1));
    if !shape.is_symmetric_pair() {
        let sides = [&first, &Payoffs::new(table, 1)];
        return path_ends(
            &sides,
            labels(0).chain(labels(1)).collect(),
            &mut work,
            true,
        );
    }
    let symmetric = path_ends(&[&first], labels(0).collect(), &mut work, true);
    // The second player's labels lead to the mirror images of the first's.
    let others = path_ends(&[&first, &first], labels(0).collect(), &mut work, false);
    let mirrored = |mix: Vec<Vec<f64>>| [mix.clone(), mix.into_iter().rev().collect()];
    let symmetric = symmetric.iter().map(|mix| shape.per_player(mix));
    symmetric
        .chain(others.into_iter().flat_map(mirrored))
        .collect()
}

/// Work for the exact arithmetic. It grows with the table, between limits.
fn budget(cells: usize) -> Work {
    Work::new((cells as u64).clamp(1_000, 20_000) * 250_000)
}

/// A mix per side for each distinct end. If one is `needed`, the first may exceed the budget.
fn path_ends(
    sides: &[&Payoffs],
    labels: Vec<(usize, usize)>,
    work: &mut Work,
    needed: bool,
) -> Vec<Vec<Vec<f64>>> {
    let rounded: Vec<_> = sides.iter().map(|side| &side.rounded).collect();
    let integers: Vec<_> = sides.iter().map(|side| &side.integers).collect();
    let (rows, columns) = (rounded[0].len(), rounded[0][0].len());
    // Rounding can send a path round in circles.
    let patience = (50 * (rows + columns) * rows * (columns + 1)) as u64;

    let mut ends = Vec::new();
    let mut unlimited = Work::new(u64::MAX);
    let mut checked: BTreeMap<Vec<Basis>, bool> = BTreeMap::new();
    let mut failed = Vec::new();
    for label in labels {
        let work = if needed && checked.is_empty() {
            &mut unlimited
        } else {
            &mut *work
        };
        let guess = follow_path(&rounded, label, &mut Work::new(patience));
        let confirmed = guess.is_some_and(|tableaux| {
            let bases = tableaux.iter().map(|tableau| tableau.basis()).collect();
            *checked.entry(bases).or_insert_with_key(|bases| {
                exact::vertex(&integers, bases, work)
                    .map(|mix| ends.push(mix))
                    .is_some()
            })
        });
        if !confirmed {
            failed.push(label);
        }
    }
    for label in failed {
        let work = if needed && ends.is_empty() {
            &mut unlimited
        } else {
            &mut *work
        };
        ends.extend(exact::path_end(&integers, label, work));
    }
    ends
}
