//! The counts of least total cost, by local search.

use super::{Class, Counts, Mix};
use crate::cost::{first_least, improves};

/// The cheapest profile that is met within about `budget` profiles, of which `totals` gives the costs.
///
/// It begins with `mix` in whole players and with everybody alike, and moves ever smaller groups
/// from one strategy to another.
pub fn cheapest_counts<E>(
    classes: &[Class],
    mix: &Mix,
    budget: usize,
    mut totals: impl FnMut(&[Counts]) -> Result<Vec<f64>, E>,
) -> Result<Counts, E> {
    let most = classes.iter().map(|class| class.strategies).max().unwrap_or(0);
    let alike = (0..most).map(|chosen| {
        let of_class = |class: &Class| {
            let mut counts = vec![0; class.strategies];
            counts[chosen.min(class.strategies - 1)] = class.players;
            counts
        };
        classes.iter().map(of_class).collect()
    });
    let rounded = classes.iter().zip(mix).map(|(class, mix)| in_players(mix, class.players));
    let mut candidates: Vec<Counts> = std::iter::once(rounded.collect()).chain(alike).collect();
    let (mut best, mut least) = (candidates[0].clone(), f64::INFINITY);
    let mut group = classes.iter().map(|class| class.players).max().unwrap_or(1).div_ceil(2);
    let mut spent = 0;
    while !candidates.is_empty() && spent < budget.max(1) {
        let costs = totals(&candidates)?;
        spent += costs.len();
        let cheapest = first_least(&costs);
        if improves(costs[cheapest], least) {
            (best, least) = (candidates.swap_remove(cheapest), costs[cheapest]);
        } else {
            group /= 2;
        }
        candidates = moves(&best, group);
    }
    Ok(best)
}

/// Whole numbers near `mix` × `players` that add up to them.
fn in_players(mix: &[f64], players: u32) -> Vec<u32> {
    let (mut share, mut placed) = (0.0, 0);
    let count = |chance: &f64| {
        share += chance;
        let until = ((share * f64::from(players)).round() as u32).min(players);
        until - std::mem::replace(&mut placed, until)
    };
    mix.iter().map(count).collect()
}

/// Each way to move up to `group` players of one strategy to another.
fn moves(counts: &Counts, group: u32) -> Vec<Counts> {
    let mut moves = Vec::new();
    for (class, own) in counts.iter().enumerate() {
        for from in (0..own.len()).filter(|&from| own[from].min(group) > 0) {
            for to in (0..own.len()).filter(|&to| to != from) {
                let (mut moved, players) = (counts.clone(), own[from].min(group));
                moved[class][from] -= players;
                moved[class][to] += players;
                moves.push(moved);
            }
        }
    }
    moves
}
