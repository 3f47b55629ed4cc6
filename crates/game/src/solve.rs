//! The equilibria of a full table.

use crate::bimatrix::Arithmetic;
use crate::cost::PENALTIES;
use crate::equilibrium::{Equilibrium, is_same_mix, pure_mix};
use crate::pareto::ParetoIndex;
use crate::response::pure_equilibria;
use crate::subgame::Subgame;
use crate::table::Table;
use crate::{bimatrix, dominance, logit, supports};

/// The equilibria found in a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// Never empty. The first has identical players mixing alike; the other pure equilibria
    /// follow, then the other mixed ones. Only the first can be unverified.
    pub equilibria: Vec<Equilibrium>,
    /// Whether it is proved that every extreme equilibrium is listed, and so the best and the
    /// worst. The pure equilibria are always all there.
    pub complete: bool,
    /// Of a complete list, whether ties make the blends of some into equilibria too. If they do
    /// not, there is no other equilibrium.
    pub continuum: bool,
}

/// Finds every pure equilibrium, and mixed ones. Strictly dominated strategies go first.
///
/// Two players get all their extreme equilibria, mirror images included, if about 13×13 finite
/// costs are left. Otherwise they get the ends of the Lemke–Howson paths from every label, as far
/// as a budget of work allows. The first path is always finished, which can take minutes if several
/// hundred strategies are left.
///
/// With more players, one comes from tracing logit responses, and those of three are also sought
/// support by support. Swaps of identical players are left out.
///
/// Infinite costs can leave a game with no equilibrium at all, since any chance of one outweighs
/// everything else. The answer is then the unverified best attempt.
pub fn solve(table: &Table) -> Solution {
    solve_in(table, Some(Arithmetic::Exact))
}

/// Like [`solve`], for when many tables are to be solved. Each equilibrium is verified, but they
/// are listed in floating point, which is no proof that none is missing.
pub fn solve_quickly(table: &Table) -> Vec<Equilibrium> {
    solve_in(table, Some(Arithmetic::Rounded)).equilibria
}

/// An equilibrium in which identical players mix alike, or the best attempt at one.
pub(crate) fn symmetric_equilibrium(table: &Table) -> Equilibrium {
    solve_in(table, None).equilibria.swap_remove(0)
}

/// Without an `enumeration`, only paths are followed.
fn solve_in(table: &Table, enumeration: Option<Arithmetic>) -> Solution {
    let shape = table.shape();
    let (subgame, reduced) = dominance::reduce(table);
    let assess = |mix: &Vec<Vec<f64>>| Equilibrium::tidied(table, subgame.widen(shape, mix));
    let mut equilibria: Vec<_> = pure_equilibria(table)
        .iter()
        .flat_map(|profile| shape.with_mirror(profile))
        .map(|profile| Equilibrium::in_table(table, pure_mix(shape, &profile)))
        .collect();

    let mut candidates = Vec::new();
    let mut complete = shape.players() == 1 || reduced.shape().profile_count() == 1;
    if let Some(arithmetic) = enumeration.filter(|_| shape.players() == 2 && !complete)
        && let Some(mixes) = bimatrix::extreme(&reduced.penalised(PENALTIES[0]), arithmetic)
    {
        candidates.extend(mixes.iter().map(assess));
        // A penalty is not infinity, so it may hide equilibria.
        complete = reduced.is_finite()
            && candidates.iter().all(|candidate| candidate.verified)
            && candidates.iter().any(|candidate| candidate.is_class_symmetric(shape));
    }
    if !complete {
        candidates.extend(path_ends(table, &subgame, &reduced));
    }
    if enumeration.is_some() && shape.players() == 3 {
        let roots = supports::candidates(&reduced);
        candidates.extend(roots.iter().map(assess).filter(|root| root.verified));
    }

    let unverified = candidates.extract_if(.., |candidate| !candidate.verified);
    let attempt = unverified
        .filter(|attempt| attempt.is_class_symmetric(shape))
        .reduce(Equilibrium::or_better);
    for candidate in candidates {
        if !equilibria.iter().any(|known| known.is_same_as(&candidate, shape)) {
            equilibria.push(candidate);
        }
    }
    let continuum = complete && has_continuum(&equilibria);
    match equilibria.iter().position(|found| found.is_class_symmetric(shape)) {
        Some(index) => equilibria[..=index].rotate_right(1),
        None => equilibria = attempt.into_iter().chain(equilibria).collect(),
    }
    ParetoIndex::of_table(table).mark(&mut equilibria);
    Solution { equilibria, complete, continuum }
}

/// Candidates from following paths, of which at least one is class-symmetric.
fn path_ends(table: &Table, subgame: &Subgame, reduced: &Table) -> Vec<Equilibrium> {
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

/// Whether two equilibria of finite cost differ in just one player's mix. All that lies between
/// them is then an equilibrium.
fn has_continuum(equilibria: &[Equilibrium]) -> bool {
    let is_finite = |found: &&Equilibrium| found.costs.iter().all(|cost| cost.is_finite());
    let finite: Vec<_> = equilibria.iter().filter(is_finite).collect();
    let differ_in_one = |a: &Equilibrium, b: &Equilibrium| {
        a.mix.iter().zip(&b.mix).filter(|(a, b)| !is_same_mix(a, b)).count() == 1
    };
    finite.iter().enumerate().any(|(index, a)| finite[..index].iter().any(|b| differ_in_one(a, b)))
}
