//! Games of many players in a few classes, which are sampled since no table could hold them.
//!
//! Players of one class are interchangeable, so a profile is a count for each strategy. The game is
//! known only through a [`Sampler`], which is asked in a few large batches.

mod cheapest;
mod equilibrium;
mod hedge;
mod linear_game;
mod model;
mod regret;

use makespan_kernel::Stream;

pub use cheapest::cheapest_counts;
pub use equilibrium::{Sampled, sampled_equilibrium};
pub use hedge::hedge;
pub use regret::Regret;

/// A seed has at most 15 digits, all of which a double and a spreadsheet keep.
const SEED_BITS: u32 = 49;

/// For each class, how many of its players choose each strategy.
pub type Counts = Vec<Vec<u32>>;

/// For each class, the probability with which each of its players chooses each strategy.
pub type Mix = Vec<Vec<f64>>;

/// Players who are interchangeable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    /// How many; at least one.
    pub players: u32,
    /// How many strategies each has; at least one.
    pub strategies: usize,
}

/// What one player faces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    /// The player's class.
    pub class: usize,
    /// The choices of everybody else.
    pub others: Counts,
    /// Decides whatever else is left to chance, alike for all of the player's strategies.
    pub seed: u64,
}

/// Gives for each situation what each of the player's strategies would cost them.
pub trait Sampler<E>: FnMut(&[Situation]) -> Result<Vec<Vec<f64>>, E> {}

impl<E, F: FnMut(&[Situation]) -> Result<Vec<Vec<f64>>, E>> Sampler<E> for F {}

/// The choices of all players when they follow `mix`, and a seed for the rest.
pub fn draw_profile(classes: &[Class], mix: &Mix, stream: &mut Stream) -> (Counts, u64) {
    draw(classes, mix, None, stream)
}

/// The same without one player of the class `absent`.
fn draw(classes: &[Class], mix: &Mix, absent: Option<usize>, stream: &mut Stream) -> (Counts, u64) {
    let seed = stream.bits() >> (64 - SEED_BITS);
    let of_class = |(class, mix): (usize, &Vec<f64>)| {
        let mut counts = vec![0; mix.len()];
        let last = mix.iter().rposition(|&chance| chance > 0.0).unwrap_or(0);
        for _ in 0..present(classes, class, absent) {
            let mut left = stream.uniform();
            let is_reached = |chance: &f64| {
                left -= chance;
                left < 0.0
            };
            counts[mix.iter().position(is_reached).unwrap_or(last)] += 1;
        }
        counts
    };
    (mix.iter().enumerate().map(of_class).collect(), seed)
}

/// The players of `class`, but for one of the class `absent`.
fn present(classes: &[Class], class: usize, absent: Option<usize>) -> u32 {
    classes[class].players - u32::from(absent == Some(class))
}

/// What a player of one class met, and what each strategy cost them there.
struct Samples {
    /// The counts of all classes in one row.
    others: Vec<Vec<f64>>,
    costs: Vec<Vec<f64>>,
}

/// So many samples for each class, among others who follow `mix`.
fn sample<E>(
    classes: &[Class],
    mix: &Mix,
    count: usize,
    stream: &mut Stream,
    sampler: &mut impl Sampler<E>,
) -> Result<Vec<Samples>, E> {
    let situation = |index: usize| {
        let (others, seed) = draw(classes, mix, Some(index / count), stream);
        Situation { class: index / count, others, seed }
    };
    let situations = Vec::from_iter((0..classes.len() * count).map(situation));
    let costs = sampler(&situations)?;
    let row = |it: &Situation| it.others.iter().flatten().map(|&count| f64::from(count)).collect();
    let of_class = |(situations, costs): (&[Situation], &[Vec<f64>])| Samples {
        others: situations.iter().map(row).collect(),
        costs: costs.to_vec(),
    };
    Ok(situations.chunks(count).zip(costs.chunks(count)).map(of_class).collect())
}

impl Samples {
    /// Puts each infinite cost `penalty` times the range of the others above the least.
    fn penalise(&mut self, penalty: f64) {
        let (low, width) = crate::cost::range(self.costs.iter().flatten().copied());
        self.costs.iter_mut().flatten().for_each(|cost| *cost = cost.min(low + penalty * width));
    }
}

fn uniform(classes: &[Class]) -> Mix {
    classes.iter().map(|class| vec![1.0 / class.strategies as f64; class.strategies]).collect()
}

/// The share of a class that would have to choose otherwise to make one mix the other, in the class
/// where that is greatest.
pub fn distance(first: &Mix, second: &Mix) -> f64 {
    let apart = |(a, b): (&Vec<f64>, &Vec<f64>)| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum();
    first.iter().zip(second).map(apart).fold(0.0, f64::max) / 2.0
}
