//! Particle swarm optimisation over the unit cube, a whole generation at a time.

use std::cell::RefCell;

use argmin::core::{CostFunction, PopulationState, Problem, Solver, State};
use argmin::solver::particleswarm::{Particle, ParticleSwarm};
use makespan_kernel::Stream;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use crate::Error;

type Point = Vec<f64>;

/// Gives the costs of a generation.
struct Costs<F>(RefCell<F>);

impl<F: FnMut(&[Point]) -> Result<Vec<f64>, Error>> CostFunction for Costs<F> {
    type Param = Point;
    type Output = f64;

    fn cost(&self, point: &Point) -> Result<f64, argmin::core::Error> {
        Ok(self.bulk_cost(&[point])?[0])
    }

    fn bulk_cost<P: std::borrow::Borrow<Point>>(
        &self,
        points: &[P],
    ) -> Result<Vec<f64>, argmin::core::Error> {
        let inside = |point: &P| point.borrow().iter().copied().map(mirrored).collect();
        let points: Vec<Point> = points.iter().map(inside).collect();
        Ok(self.0.borrow_mut()(&points)?)
    }
}

/// A swarm that is stopped at a wall can stick there, so it flies on into a mirror image of the
/// cube. A thin layer counts as the wall itself, since the end of a range is often its best value.
fn mirrored(position: f64) -> f64 {
    const LAYER: f64 = 0.05;
    let reflected = position.max(-2.0 * LAYER - position).min(2.0 * (1.0 + LAYER) - position);
    reflected.clamp(0.0, 1.0)
}

/// Asks `costs` about at most `budget` points, which is at least 2, and steers towards the least.
pub(super) fn search(
    dimensions: usize,
    budget: usize,
    seed: u64,
    mut costs: impl FnMut(&[Point]) -> Result<Vec<f64>, Error>,
) -> Result<(), Error> {
    let stream = &mut Stream::new(seed, "tune");
    // A third of the budget looks everywhere, and its best points become the swarm.
    let size = (budget.isqrt() + 1).min(budget);
    let points = latin_hypercube(dimensions, (budget / 3).max(size), stream);
    let mut tried = Vec::from_iter(costs(&points)?.into_iter().zip(points));
    let generations = (budget - tried.len()) / size;
    tried.sort_by(|a, b| a.0.total_cmp(&b.0));
    let particle = |(cost, point)| {
        let velocity = (0..dimensions).map(|_| (stream.uniform() - 0.5) / 2.0).collect();
        Particle::new(point, cost, velocity)
    };
    let state =
        PopulationState::new().population(tried.into_iter().take(size).map(particle).collect());

    let mut swarm = ParticleSwarm::new((vec![-1.0; dimensions], vec![2.0; dimensions]), size)
        .with_rng_generator(ChaCha8Rng::seed_from_u64(stream.bits()));
    let problem = &mut Problem::new(Costs(RefCell::new(costs)));
    let first = swarm.init(problem, state);
    let last = (0..generations).fold(first, |step, _| swarm.next_iter(problem, step?.0));
    last.map(drop)
        .map_err(|error| error.downcast().unwrap_or_else(|other| Error::Failed(other.to_string())))
}

/// So many points, of which each slice of each dimension has one.
fn latin_hypercube(dimensions: usize, count: usize, stream: &mut Stream) -> Vec<Point> {
    let mut points = vec![Vec::new(); count];
    for _ in 0..dimensions {
        let mut slices = Vec::from_iter(0..count);
        slices.sort_by_cached_key(|_| stream.bits());
        for (point, slice) in points.iter_mut().zip(slices) {
            point.push((slice as f64 + stream.uniform()) / count as f64);
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use super::search;

    #[test]
    fn it_finds_the_bottom_of_a_bowl_within_its_budget() {
        for seed in 0..20 {
            let (mut asked, mut least) = (0, f64::INFINITY);
            let bowl = |point: &Vec<f64>| {
                point.iter().zip([0.2, 0.9, 0.55]).map(|(x, at)| (x - at).powi(2)).sum()
            };
            search(3, 400, seed, |points| {
                let costs: Vec<f64> = points.iter().map(bowl).collect();
                asked += costs.len();
                least = costs.iter().copied().fold(least, f64::min);
                Ok(costs)
            })
            .unwrap();
            // Of 400 random points, one comes so near in one search out of 20.
            assert!(asked <= 400 && least.sqrt() < 0.03, "{asked} points, {least}");
        }
    }
}
