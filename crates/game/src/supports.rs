//! Mixed equilibria of three players, by trying each *support*: the strategies that are played.
//!
//! On a support, each player's strategies must cost the same. Those equations are quadratic, and
//! Newton's method is started on them from many points. That does not prove that no root is left,
//! and it passes over the continua that ties can make.

use crate::cost::improves;
use crate::linear::solve;
use crate::shape::{Shape, multisets};
use crate::table::Table;
use crate::work::WorkBudget;

/// Supports are kept so small that there are at most this many. It admits all those of 5×5×5.
const MOST_SUPPORTS: u128 = 40_000;
const WORK: u64 = 2_000_000_000;
const STARTS_PER_UNKNOWN: usize = 6;
const ITERATIONS: usize = 20;
const CONVERGED: f64 = 1e-11;

/// Newton's method is stopped once a probability is this far from zero.
const DIVERGED: f64 = 3.0;

/// The strategies that each player plays.
type Support<'a> = [&'a [usize]; 3];

/// Mixes in which each player is indifferent among what they play, up to swaps of identical
/// players. Whether an unplayed strategy is cheaper is for the caller to check.
pub(crate) fn candidates(table: &Table) -> Vec<Vec<Vec<f64>>> {
    let shape = table.shape();
    let Some(largest) = largest_support(shape) else { return Vec::new() };
    let subsets = [0, 1, 2].map(|player| subsets(shape.strategies(player), largest));
    let counts = shape.classes().iter().map(|class| subsets[class.members[0]].len());
    let mut supports: Vec<Support<'_>> = shape
        .resized(counts)
        .profiles()
        .map(|chosen| [0, 1, 2].map(|player| &subsets[player][chosen[player]][..]))
        .filter(is_balanced)
        .collect();
    // The smallest are the cheapest and the likeliest, should the budget run out.
    supports.sort_by_key(unknowns);

    let (mut found, mut work) = (Vec::new(), WorkBudget::new(WORK));
    for support in supports {
        if work.is_spent() {
            break;
        }
        let Some(equations) = Equations::new(table, support) else { continue };
        for root in equations.roots(&mut work) {
            found.push(equations.mix(shape, &root));
        }
    }
    found
}

/// The most strategies that one player's support may have, if that leaves any mixing.
fn largest_support(shape: &Shape) -> Option<usize> {
    let count = |largest: usize| {
        let of_class = shape.classes().iter().map(|class| {
            let sizes = 1..=largest.min(class.strategies);
            let subsets: u128 =
                sizes.map(|size| multisets(class.strategies - size + 1, size)).sum();
            multisets(subsets.min(MOST_SUPPORTS + 1) as usize, class.members.len())
        });
        of_class.product::<u128>()
    };
    let most = (0..3).map(|player| shape.strategies(player)).max()?;
    (2..=most).take_while(|&largest| count(largest) <= MOST_SUPPORTS).last()
}

/// The sets of 1 to `largest` strategies.
fn subsets(strategies: usize, largest: usize) -> Vec<Vec<usize>> {
    let mut subsets = vec![Vec::new()];
    for strategy in 0..strategies {
        let open = subsets.iter().filter(|subset| subset.len() < largest);
        let longer: Vec<_> = open.map(|subset| [subset, &[strategy][..]].concat()).collect();
        subsets.extend(longer);
    }
    subsets.split_off(1)
}

/// How many probabilities are free.
fn unknowns(support: &Support<'_>) -> usize {
    support.iter().map(|played| played.len() - 1).sum()
}

/// Whether somebody mixes, and nobody has more equations than the others have unknowns.
fn is_balanced(support: &Support<'_>) -> bool {
    let unknowns = unknowns(support);
    unknowns > 0 && support.iter().all(|played| 2 * (played.len() - 1) <= unknowns)
}

/// The two other players.
fn others(player: usize) -> (usize, usize) {
    ((player + 1) % 3, (player + 2) % 3)
}

/// The equations of one support, over the probabilities of all three players in a row.
struct Equations<'a> {
    support: Support<'a>,
    /// Where each player's probabilities begin, and then their number.
    offsets: [usize; 4],
    /// A player, and what one of their strategies costs more than their first, for each pair of
    /// the others' strategies.
    excesses: Vec<(usize, Vec<f64>)>,
}

impl<'a> Equations<'a> {
    /// `None` if a played strategy is infinite somewhere on the support, or dominated there.
    fn new(table: &Table, support: Support<'a>) -> Option<Self> {
        let mut excesses = Vec::new();
        for player in 0..3 {
            let costs = costs_against(table, support, player);
            for &played in support[player] {
                let own = &costs[played];
                let dominates =
                    |rival: &Vec<f64>| rival.iter().zip(own).all(|(&a, &b)| improves(a, b));
                if own.contains(&f64::INFINITY) || costs.iter().any(dominates) {
                    return None;
                }
            }
            let first = &costs[support[player][0]];
            for &played in &support[player][1..] {
                excesses
                    .push((player, costs[played].iter().zip(first).map(|(a, b)| a - b).collect()));
            }
        }
        let [a, b, c] = support.map(<[usize]>::len);
        Some(Self { support, offsets: [0, a, a + b, a + b + c], excesses })
    }

    /// The distinct roots that are mixes with the whole support.
    fn roots(&self, work: &mut WorkBudget) -> Vec<Vec<f64>> {
        // If one player does not mix, the equations are linear.
        let is_linear = self.support.iter().any(|played| played.len() == 1);
        let starts = if is_linear { 1 } else { STARTS_PER_UNKNOWN * unknowns(&self.support) };
        let mut roots: Vec<Vec<f64>> = Vec::new();
        for root in (0..starts).filter_map(|start| self.newton(self.start(start), work)) {
            let is_near =
                |known: &Vec<f64>| known.iter().zip(&root).all(|(a, b)| (a - b).abs() < 1e-7);
            if root.iter().all(|&share| share > 0.0) && !roots.iter().any(is_near) {
                roots.push(root);
            }
        }
        roots
    }

    /// The `index`-th of a sequence of mixes that is spread evenly, and begins with the uniform
    /// one.
    fn start(&self, index: usize) -> Vec<f64> {
        let weight = |axis: usize| {
            let stride = libm::exp((axis + 1) as f64 / 3.0);
            -libm::log((0.5 + index as f64 * stride).fract())
        };
        let mut point: Vec<f64> = (0..self.offsets[3]).map(weight).collect();
        for player in 0..3 {
            let own = &mut point[self.range(player)];
            let total: f64 = own.iter().sum();
            own.iter_mut().for_each(|weight| *weight /= total);
        }
        point
    }

    fn newton(&self, mut point: Vec<f64>, work: &mut WorkBudget) -> Option<Vec<f64>> {
        for _ in 0..ITERATIONS {
            work.spend(point.len().pow(3))?;
            let (slopes, residuals) = self.linearised(&point);
            let (step, _) = solve(slopes, residuals)?;
            point.iter_mut().zip(&step).for_each(|(share, change)| *share -= change);
            if point.iter().any(|share| share.abs() > DIVERGED) {
                return None;
            }
            if step.iter().all(|change| change.abs() < CONVERGED) {
                return Some(point);
            }
        }
        None
    }

    /// The Jacobian and the residuals at `point`.
    fn linearised(&self, point: &[f64]) -> (Vec<Vec<f64>>, Vec<f64>) {
        let (mut slopes, mut residuals) = (Vec::new(), Vec::new());
        for own in (0..3).map(|player| self.range(player)) {
            slopes.push((0..point.len()).map(|axis| f64::from(own.contains(&axis))).collect());
            residuals.push(point[own].iter().sum::<f64>() - 1.0);
        }
        for (player, excess) in &self.excesses {
            let (second, third) = others(*player);
            let (mut row, mut residual) = (vec![0.0; point.len()], 0.0);
            for (a, excess) in self.range(second).zip(excess.chunks(self.support[third].len())) {
                for (b, excess) in self.range(third).zip(excess) {
                    row[a] += excess * point[b];
                    row[b] += excess * point[a];
                }
                residual += row[a] * point[a];
            }
            slopes.push(row);
            residuals.push(residual);
        }
        (slopes, residuals)
    }

    fn range(&self, player: usize) -> std::ops::Range<usize> {
        self.offsets[player]..self.offsets[player + 1]
    }

    fn mix(&self, shape: &Shape, root: &[f64]) -> Vec<Vec<f64>> {
        let own = |player: usize| {
            let mut mix = vec![0.0; shape.strategies(player)];
            for (&strategy, &share) in self.support[player].iter().zip(&root[self.range(player)]) {
                mix[strategy] = share;
            }
            mix
        };
        (0..3).map(own).collect()
    }
}

/// For every strategy of `player`, its cost against each pair of strategies that the others play.
fn costs_against(table: &Table, support: Support<'_>, player: usize) -> Vec<Vec<f64>> {
    let (second, third) = others(player);
    let mut costs = vec![Vec::new(); table.shape().strategies(player)];
    let mut profile = [0; 3];
    for &a in support[second] {
        for &b in support[third] {
            (profile[second], profile[third]) = (a, b);
            for (costs, cost) in costs.iter_mut().zip(table.options(&profile, player)) {
                costs.push(cost);
            }
        }
    }
    costs
}
