//! The equilibria of a full table.

use crate::cost::PENALTIES;
use crate::equilibrium::{Equilibrium, certain};
use crate::pareto::ParetoIndex;
use crate::response::pure_equilibria;
use crate::subgame::Subgame;
use crate::table::Table;
use crate::{bimatrix, dominance, logit};

/// The equilibria found in a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// Never empty. The first has identical players mixing alike; the other pure equilibria
    /// follow, then the other mixed ones. Only the first can be unverified.
    pub equilibria: Vec<Equilibrium>,
    /// Whether it is known that there is no other, because strict dominance leaves one profile.
    /// The pure equilibria are always all there.
    pub complete: bool,
}

/// Finds every pure equilibrium, and mixed ones.
///
/// With two players the mixed ones are the ends of the Lemke–Howson paths from every label, as far
/// as a budget of work allows, and mirror images are listed. The first path is always finished,
/// which can take minutes if several hundred strategies survive strict dominance.
///
/// With more players, one comes from tracing logit responses, and only canonical pure ones are
/// listed.
///
/// Infinite costs can leave a game with no equilibrium at all, since any chance of one outweighs
/// everything else. The answer is then the unverified best attempt.
pub fn solve(table: &Table) -> Solution {
    let shape = table.shape();
    let (subgame, reduced) = dominance::reduce(table);
    let mut equilibria: Vec<_> = pure_equilibria(table)
        .iter()
        .flat_map(|profile| shape.with_mirror(profile))
        .map(|profile| Equilibrium::in_table(table, certain(shape, &profile)))
        .collect();
    let mut candidates = mixed(table, &subgame, &reduced);
    let unverified = candidates.extract_if(.., |candidate| !candidate.verified);
    let attempt = unverified
        .filter(|attempt| attempt.is_class_symmetric(shape))
        .reduce(Equilibrium::or_better);
    for candidate in candidates {
        if !equilibria.iter().any(|known| known.is_same_as(&candidate)) {
            equilibria.push(candidate);
        }
    }
    match equilibria.iter().position(|found| found.is_class_symmetric(shape)) {
        Some(index) => equilibria[..=index].rotate_right(1),
        None => equilibria = attempt.into_iter().chain(equilibria).collect(),
    }
    ParetoIndex::of_table(table).mark(&mut equilibria);
    Solution { equilibria, complete: reduced.shape().profile_count() == 1 }
}

/// Candidates from the mixed solvers, of which at least one is class-symmetric.
fn mixed(table: &Table, subgame: &Subgame, reduced: &Table) -> Vec<Equilibrium> {
    let shape = table.shape();
    let mut candidates = Vec::new();
    for penalty in PENALTIES {
        let finite = reduced.penalised(penalty);
        let mixes = match shape.players() {
            2 => bimatrix::equilibria(&finite),
            _ => vec![logit::equilibrium(&finite)],
        };
        let assess = |mix: &Vec<Vec<f64>>| Equilibrium::tidied(table, subgame.widen(shape, mix));
        candidates.extend(mixes.iter().map(assess));
        if reduced.is_finite()
            || candidates.iter().any(|c| c.verified && c.is_class_symmetric(shape))
        {
            break;
        }
    }
    candidates
}
