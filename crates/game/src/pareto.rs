//! Pareto dominance between cost vectors.

use crate::cost::improves;
use crate::equilibrium::Equilibrium;
use crate::shape::{Profile, Shape};
use crate::table::Table;

/// The canonical profiles, in table order, that no profile betters for one player without
/// worsening for another.
pub fn pareto_front(table: &Table) -> Vec<Profile> {
    let index = ParetoIndex::of_table(table);
    let efficient = table.rows().filter(|(_, costs)| index.is_efficient(costs));
    efficient.map(|(profile, _)| profile).collect()
}

/// Says whether any of a set of outcomes, or a swap of identical players in one, dominates.
pub(crate) struct ParetoIndex<'a> {
    shape: &'a Shape,
    root: Node,
}

/// A k-d tree. If the corner does not dominate a point, nothing below it does.
struct Node {
    /// The least cost per axis; in a leaf, the outcome itself.
    corner: Vec<f64>,
    halves: Option<Box<[Node; 2]>>,
}

impl<'a> ParetoIndex<'a> {
    pub(crate) fn new<'c>(shape: &'a Shape, outcomes: impl Iterator<Item = &'c [f64]>) -> Self {
        let mut points: Vec<_> = outcomes.map(|costs| ranked(shape, costs)).collect();
        Self { shape, root: Node::new(&mut points, 0) }
    }

    pub(crate) fn of_table(table: &'a Table) -> Self {
        Self::new(table.shape(), table.rows().map(|(_, costs)| costs))
    }

    pub(crate) fn is_efficient(&self, costs: &[f64]) -> bool {
        !self.root.dominates(&ranked(self.shape, costs))
    }

    pub(crate) fn mark(&self, equilibria: &mut [Equilibrium]) {
        for equilibrium in equilibria {
            equilibrium.pareto_efficient = self.is_efficient(&equilibrium.costs);
        }
    }
}

impl Node {
    fn new(points: &mut [Vec<f64>], depth: usize) -> Self {
        if points.len() <= 1 {
            let corner = points.first_mut().map(std::mem::take).unwrap_or_default();
            return Self { corner, halves: None };
        }
        let (axis, middle) = (depth % points[0].len(), points.len() / 2);
        points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
        let (low, high) = points.split_at_mut(middle);
        let (low, high) = (Self::new(low, depth + 1), Self::new(high, depth + 1));
        let corner = low.corner.iter().zip(&high.corner).map(|(a, b)| a.min(*b)).collect();
        Self { corner, halves: Some(Box::new([low, high])) }
    }

    fn dominates(&self, point: &[f64]) -> bool {
        let pairs = || self.corner.iter().zip(point);
        !pairs().any(|(&corner, &cost)| improves(cost, corner))
            && pairs().any(|(&corner, &cost)| improves(corner, cost))
            && self.halves.as_ref().is_none_or(|halves| halves.iter().any(|h| h.dominates(point)))
    }
}

/// Costs sorted within each class: some swap of players dominates exactly if this order does.
fn ranked(shape: &Shape, costs: &[f64]) -> Vec<f64> {
    let mut point = Vec::with_capacity(costs.len());
    for class in shape.classes() {
        let start = point.len();
        point.extend(class.members.iter().map(|&player| costs[player]));
        point[start..].sort_by(f64::total_cmp);
    }
    point
}
