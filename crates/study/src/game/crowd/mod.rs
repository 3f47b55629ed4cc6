//! The game of a crowd, whose payoffs are sampled.
//!
//! `runs` simulates what the solvers ask for, `solve` asks, and `analysis` gives the result player by
//! player, as that of any game.

mod analysis;
mod json;
mod runs;
mod solve;

use makespan_game::crowd::{Class, Counts, Mix, Sampled, distance};
use makespan_stats::{Interval, mean_interval};

pub(super) use json::CrowdJson;
pub(super) use solve::{check, solve};

/// A mix is called an equilibrium if its regret is surely within this share of its cost.
pub const CROWD_TOLERANCE: f64 = 0.01;
/// Learners have settled if on average they are within this [`distance`] of one mix.
const SETTLED: f64 = 0.05;

/// What sampling showed of a game.
#[derive(Clone, Debug)]
pub struct Crowd {
    /// The first listed player of each class.
    pub leaders: Vec<usize>,
    /// The game as it is given.
    pub whole: CrowdSolution,
    /// The same with fewer players of each class, the fewest first.
    pub smaller: Vec<CrowdSolution>,
    /// The mixes of players who learn by Hedge, step by step; none unless that was asked for.
    pub learning: Vec<Mix>,
    /// How many runs all that took.
    pub runs: u64,
}

/// The game of so many players.
#[derive(Clone, Debug)]
pub struct CrowdSolution {
    /// Its classes.
    pub classes: Vec<Class>,
    /// The mix that was found, and its regret.
    pub found: Sampled,
    /// What players get under that mix.
    pub mixed: Draws,
    /// For the payoff and then each other metric, the counts with the least total that were met,
    /// and what players get there.
    pub cheapest: Vec<(Counts, Draws)>,
}

/// What the players of each class get on average, in each of some fresh runs.
#[derive(Clone, Debug)]
pub struct Draws {
    /// By run, class and figure. The payoff is the first figure, and the other metrics follow.
    figures: Vec<Vec<Vec<f64>>>,
    /// The share of the players that each class has.
    shares: Vec<f64>,
    /// The seed of each run.
    seeds: Vec<u64>,
}

impl Draws {
    /// The average player's figure in each run.
    pub(super) fn averages(&self, figure: usize) -> Vec<f64> {
        let average = |run: &Vec<Vec<f64>>| {
            run.iter().zip(&self.shares).map(|(own, share)| own[figure] * share).sum()
        };
        self.figures.iter().map(average).collect()
    }

    /// What the average player can expect to pay.
    pub fn cost(&self) -> f64 {
        mean(self.averages(0))
    }

    /// The same with its interval, if it is finite.
    pub fn interval(&self) -> Option<Interval> {
        mean_interval(&self.averages(0))
    }

    /// What a player of `class` can expect.
    pub fn of_class(&self, class: usize, figure: usize) -> f64 {
        mean(self.figures.iter().map(|run| run[class][figure]).collect())
    }
}

/// Equal values give exactly themselves.
fn mean(values: Vec<f64>) -> f64 {
    let sum = || values.iter().sum::<f64>() / values.len() as f64;
    if values.iter().all(|&value| value == values[0]) { values[0] } else { sum() }
}

impl CrowdSolution {
    /// How many play.
    pub fn players(&self) -> u32 {
        self.classes.iter().map(|class| class.players).sum()
    }

    /// Whether the regret is surely within the [tolerance](CROWD_TOLERANCE).
    pub fn is_equilibrium(&self) -> bool {
        self.found.greatest_share() <= CROWD_TOLERANCE
    }

    /// The most that a player of any class saves by deviating.
    pub fn regret(&self) -> Interval {
        let most = |end: fn(&Interval) -> f64| {
            self.found.regrets.iter().map(|it| end(&it.saving)).fold(0.0, f64::max)
        };
        Interval { mean: most(|it| it.mean), low: most(|it| it.low), high: most(|it| it.high) }
    }

    /// The cost of the equilibrium over that of the cheapest counts, with its 95% interval by the
    /// delta method. There is none without an equilibrium, or if cooperation costs nothing.
    pub fn price_of_anarchy(&self) -> Option<Interval> {
        let (cheapest, least) = (self.cheapest[0].1.averages(0), self.cheapest[0].1.cost());
        let ratio =
            Some(self.mixed.cost() / least).filter(|it| self.is_equilibrium() && it.is_finite())?;
        let pairs = self.mixed.averages(0).into_iter().zip(cheapest);
        let ratios =
            Vec::from_iter(pairs.map(|(mixed, cheap)| ratio + (mixed - ratio * cheap) / least));
        // No mix costs less than the cheapest counts, whatever the samples say.
        let Interval { low, high, .. } = mean_interval(&ratios)?;
        Some(Interval { mean: ratio.max(1.0), low: low.max(1.0), high: high.max(1.0) })
    }
}

impl Crowd {
    /// Each size of the game, the whole last.
    pub fn sizes(&self) -> impl Iterator<Item = &CrowdSolution> + Clone {
        self.smaller.iter().chain([&self.whole])
    }

    /// What the learners do in the last quarter of their steps.
    pub fn learnt(&self) -> Option<Learnt> {
        let last = &self.learning[self.learning.len() - self.learning.len() / 4..];
        let mut centre = last.first()?.clone();
        for (class, own) in centre.iter_mut().enumerate() {
            for (strategy, chance) in own.iter_mut().enumerate() {
                *chance = mean(last.iter().map(|mix| mix[class][strategy]).collect());
            }
        }
        let swing = mean(last.iter().map(|mix| distance(mix, &centre)).collect());
        let distance = distance(&centre, &self.whole.found.mix);
        Some(Learnt { swing, distance, is_settled: swing <= SETTLED })
    }
}

/// Where learners end up. A distance between mixes is the share of a class that would have to choose
/// otherwise to make one the other.
#[derive(Clone, Copy, Debug)]
pub struct Learnt {
    /// The average distance from their mean mix.
    pub swing: f64,
    /// The distance of that mean from the mix that was found.
    pub distance: f64,
    /// Whether the swing is small.
    pub is_settled: bool,
}
