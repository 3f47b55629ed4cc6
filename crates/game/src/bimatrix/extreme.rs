//! All extreme equilibria of two players, from the vertices of their best-response polytopes.
//!
//! Every equilibrium is a blend of extreme ones, and a total cost is linear in each player's mix.
//! So the best and the worst equilibrium are among them.

use std::collections::BTreeMap;

use super::payoffs::Payoffs;
use super::tableau::{Matrix, Number, vertices};
use crate::cost::{self, TOLERANCE};
use crate::equilibrium::NEGLIGIBLE;
use crate::shape::multisets;
use crate::table::Table;

/// The most tableau entries that a polytope may need at worst. It admits 13×13 and 5×30.
const MOST_ENTRIES: u128 = 10_000_000;

/// Ties can multiply the extreme equilibria past any use.
const MOST_EQUILIBRIA: usize = 20_000;

/// What a mix plays and what answers it, with one bit for each strategy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Labels {
    support: u64,
    /// The opponent's best responses.
    responses: u64,
}

impl Labels {
    /// Ties are judged on the costs, not on the tableau: rounding in the costs can part strategies
    /// that tie against a mix, and exact arithmetic would then lose the equilibria of that tie.
    fn of(mix: &[f64], opposing: &Matrix<f64>) -> Self {
        let expect = |row: &[f64], of: fn(f64) -> f64| -> f64 {
            row.iter().zip(mix).map(|(&cost, share)| of(cost) * share).sum()
        };
        let options: Vec<f64> = opposing.iter().map(|row| expect(row, |cost| cost)).collect();
        let least = cost::least(&options);
        let is_best = |(row, option): (&Vec<f64>, &f64)| {
            option - least <= TOLERANCE * expect(row, f64::abs).max(least.abs())
        };
        Self {
            support: bits(mix.iter().map(|&share| share > NEGLIGIBLE)),
            responses: bits(opposing.iter().zip(&options).map(is_best)),
        }
    }

    /// Whether all that this mix plays is a best response to the `other`.
    fn is_best_against(self, other: Self) -> bool {
        self.support & !other.responses == 0
    }
}

fn bits(flags: impl Iterator<Item = bool>) -> u64 {
    flags.enumerate().map(|(index, flag)| u64::from(flag) << index).sum()
}

/// The mixes of every extreme equilibrium, unless the game is too large. The costs must be finite.
pub(super) fn equilibria<N: Number>(
    table: &Table,
    form: fn(&Payoffs) -> &Matrix<N>,
) -> Option<Vec<Vec<Vec<f64>>>> {
    let shape = table.shape();
    let (rows, columns) = (shape.strategies(0), shape.strategies(1));
    let most = most_vertices(rows, columns).max(most_vertices(columns, rows));
    let entries = most.saturating_mul((rows * columns) as u128);
    if entries > MOST_ENTRIES || rows.max(columns) > u64::BITS as usize {
        return None;
    }
    let mixes_of = |player: usize| {
        let opposing = Payoffs::new(table, 1 - player);
        let mut mixes = BTreeMap::new();
        for mix in vertices(form(&opposing), most as usize)? {
            mixes.entry(Labels::of(&mix, &opposing.costs)).or_insert(mix);
        }
        Some(Vec::from_iter(mixes))
    };
    let first = mixes_of(0)?;
    let second = if shape.is_symmetric_pair() { first.clone() } else { mixes_of(1)? };

    let mut found = Vec::new();
    for (own, own_mix) in &first {
        for (other, other_mix) in &second {
            if own.is_best_against(*other) && other.is_best_against(*own) {
                found.push(vec![own_mix.clone(), other_mix.clone()]);
            }
        }
        if found.len() > MOST_EQUILIBRIA {
            return None;
        }
    }
    Some(found)
}

/// McMullen's upper bound, for a polytope in `own` dimensions with `own + opposing` facets.
fn most_vertices(own: usize, opposing: usize) -> u128 {
    multisets(opposing + 1, own / 2).saturating_add(multisets(opposing + 1, (own - 1) / 2))
}

#[cfg(test)]
mod tests {
    use super::most_vertices;

    #[test]
    fn the_bound_is_that_of_known_polytopes() {
        assert_eq!(most_vertices(1, 7), 2, "a segment");
        assert_eq!(most_vertices(2, 5), 7, "a heptagon");
        assert_eq!(most_vertices(3, 9), 20, "a dodecahedron");
        assert_eq!(most_vertices(4, 4), 20, "the dual of the cyclic polytope with 8 vertices");
    }
}
