//! Expected costs as polynomials in the probabilities of a class-symmetric mix.

use std::ops::Range;

use crate::cost;
use crate::table::Table;
use crate::work::WorkBudget;

/// One variable and one polynomial per strategy of each class, with costs scaled to lie in 0..=1.
pub(super) struct Polynomials {
    classes: Vec<ClassTerms>,
}

struct ClassTerms {
    variables: Range<usize>,
    terms: Vec<Term>,
}

/// One combination of choices by the other players.
struct Term {
    /// The variable that each of them chose, ascending.
    factors: Vec<usize>,
    /// For each own strategy, its cost times the number of ways in which the combination arises.
    coefficients: Vec<f64>,
}

pub(super) struct Evaluation {
    pub(super) costs: Vec<f64>,
    /// `slopes[v][s]` is the derivative of `costs[s]` by variable `v`.
    pub(super) slopes: Vec<Vec<f64>>,
}

impl Polynomials {
    pub(super) fn new(table: &Table) -> Self {
        let shape = table.shape();
        let mut starts = vec![0];
        for (index, class) in shape.classes().iter().enumerate() {
            starts.push(starts[index] + class.strategies);
        }
        let class_terms = |(index, player): (usize, usize)| {
            let options =
                shape.situations(player).flat_map(|s| Vec::from_iter(table.options(&s, player)));
            let (low, width) = cost::range(options);
            let term = |situation: Vec<usize>| {
                let others = (0..shape.players()).filter(|&other| other != player);
                let mut factors: Vec<_> =
                    others.map(|other| starts[shape.class_of(other)] + situation[other]).collect();
                factors.sort_unstable();
                let ways = arrangements(&factors, &starts);
                let scaled =
                    table.options(&situation, player).map(|cost| ways * (cost - low) / width);
                Term { factors, coefficients: scaled.collect() }
            };
            ClassTerms {
                variables: starts[index]..starts[index + 1],
                terms: shape.situations(player).map(term).collect(),
            }
        };
        let first_members = shape.classes().iter().map(|class| class.members[0]);
        Self { classes: first_members.enumerate().map(class_terms).collect() }
    }

    /// The number of variables.
    pub(super) fn size(&self) -> usize {
        self.classes.last().map_or(0, |class| class.variables.end)
    }

    /// The variables of each class.
    pub(super) fn classes(&self) -> impl Iterator<Item = Range<usize>> {
        self.classes.iter().map(|class| class.variables.clone())
    }

    /// Also charges for the linear system that every caller goes on to solve.
    pub(super) fn evaluate(&self, mix: &[f64], work: &mut WorkBudget) -> Option<Evaluation> {
        let size = self.size();
        work.spend(size.saturating_pow(3) / 3)?;
        let mut costs = vec![0.0; size];
        let mut slopes = vec![vec![0.0; size]; size];
        for ClassTerms { variables, terms } in &self.classes {
            for Term { factors, coefficients } in terms {
                work.spend((factors.len() + 1) * (factors.len() + coefficients.len()))?;
                let add = |sums: &mut [f64], chance: f64| {
                    for (sum, coefficient) in sums[variables.clone()].iter_mut().zip(coefficients) {
                        *sum += chance * coefficient;
                    }
                };
                let mut before = 1.0;
                for (index, &variable) in factors.iter().enumerate() {
                    let after: f64 = factors[index + 1..].iter().map(|&v| mix[v]).product();
                    add(&mut slopes[variable], before * after);
                    before *= mix[variable];
                }
                add(&mut costs, before);
            }
        }
        Some(Evaluation { costs, slopes })
    }
}

/// The ways to deal the ascending `factors` to players, where classes begin at `starts`.
fn arrangements(factors: &[usize], starts: &[usize]) -> f64 {
    let orders = |run: &[usize]| (1..=run.len()).product::<usize>() as f64;
    let class = |variable: usize| starts.partition_point(|&start| start <= variable);
    let within_classes: f64 = factors.chunk_by(|&a, &b| class(a) == class(b)).map(orders).product();
    within_classes / factors.chunk_by(|a, b| a == b).map(orders).product::<f64>()
}
