//! Finding the costs whose simulated times have the least squared relative errors.
//!
//! On equal hosts with their own links, times are linear in the costs, and one regression finds
//! them. Elsewhere they are linear only in pieces, between which the schedule changes, so that
//! regression is the start of Gauss-Newton searches.

use super::bench::{Bench, Costs};
use super::linear::{Linear, dot, minus};
use crate::Error;

/// The steps of one search.
const STEPS: usize = 6;

/// Where further searches start: at the best costs so far, but for one of them.
#[derive(Clone, Copy)]
enum Restart {
    /// That one makes up this share of the times. It may have had no effect, behind a bottleneck.
    Share(f64),
    /// That one is multiplied by this.
    Factor(f64),
}

const RESTARTS: [Restart; 8] = {
    use Restart::{Factor, Share};
    [
        Share(0.7),
        Share(0.3),
        Share(0.1),
        Share(0.03),
        Factor(1.3),
        Factor(0.75),
        Factor(1.07),
        Factor(0.93),
    ]
};

/// The most times that all block sizes are simulated.
pub(super) const MOST_GUESSES: usize = 10 + (1 + 3 * RESTARTS.len()) * STEPS * 4;

/// Times that differ relatively by less than this are equal.
const ROUNDING: f64 = 1e-8;

/// The relative change of a cost from which its slope is taken.
const NUDGE: f64 = 1e-5;

/// The weight of the scenario's own costs: just enough to settle what the times leave open.
const PULL: f64 = 1e-9;

/// Some costs, and the share of each measured time that its simulation falls short by.
#[derive(Clone, Debug)]
pub(super) struct Guess {
    pub(super) costs: Costs,
    errors: Vec<f64>,
}

impl Guess {
    /// The sum of the squared relative errors.
    pub(super) fn squares(&self) -> f64 {
        dot(&self.errors, &self.errors)
    }
}

pub(super) struct Search<'a> {
    bench: &'a Bench<'a>,
    blocks: Vec<u64>,
    seconds: Vec<f64>,
    /// For each cost, about the value at which it alone would explain the times.
    scales: Costs,
}

impl<'a> Search<'a> {
    /// The best guess, and the linear problem that holds around it.
    pub(super) fn run(
        bench: &'a Bench<'a>,
        times: &[(u64, f64)],
    ) -> Result<(Guess, Linear), Error> {
        let (blocks, seconds) = times.iter().copied().unzip();
        let search = Self { bench, blocks, seconds, scales: bench.scales(times) };
        let rough = search.linearise(&search.try_out([0.0; 3])?, search.scales)?;
        let mut best = search.try_out(search.solve(&rough))?;
        let is_foreseen = |guess: &Guess| {
            let surprises = minus(&guess.errors, 1.0, &rough.errors(&guess.costs));
            dot(&surprises, &surprises) <= ROUNDING * ROUNDING
        };
        // A cost that came out as 0 has not been put to the test by `best`.
        let inside = search.try_out(search.scales.map(|scale| 0.1 * scale))?;
        if is_foreseen(&best) && is_foreseen(&inside) {
            return Ok((best, rough));
        }
        search.descend(best.costs, &mut best)?;
        for (restart, index) in RESTARTS.iter().flat_map(|&way| [0, 1, 2].map(|i| (way, i))) {
            if best.squares() <= ROUNDING * ROUNDING {
                break;
            }
            let mut start = best.costs;
            start[index] = match restart {
                Restart::Share(share) => share * search.scales[index],
                Restart::Factor(factor) => factor * start[index],
            };
            search.descend(start, &mut best)?;
        }
        let around = search.tangent(&best)?;
        Ok((best, around))
    }

    /// Every step is taken, even uphill, since the next piece may lie lower.
    fn descend(&self, mut costs: Costs, best: &mut Guess) -> Result<(), Error> {
        for _ in 0..STEPS {
            let guess = self.try_out(costs)?;
            let next = self.solve(&self.tangent(&guess)?);
            if guess.squares() < best.squares() {
                *best = guess;
            }
            if (0..3).all(|i| (next[i] - costs[i]).abs() <= ROUNDING * self.scales[i]) {
                break;
            }
            costs = next;
        }
        Ok(())
    }

    fn try_out(&self, costs: Costs) -> Result<Guess, Error> {
        let times = self.bench.times(costs, &self.blocks)?;
        let errors = times.iter().zip(&self.seconds).map(|(time, measured)| 1.0 - time / measured);
        Ok(Guess { costs, errors: errors.collect() })
    }

    fn tangent(&self, at: &Guess) -> Result<Linear, Error> {
        self.linearise(at, [0, 1, 2].map(|i| NUDGE * at.costs[i].max(0.01 * self.scales[i])))
    }

    /// The problem if times went on changing as they do over these `steps` of each cost.
    fn linearise(&self, at: &Guess, steps: Costs) -> Result<Linear, Error> {
        let mut linear = Linear { columns: Vec::new(), target: at.errors.clone() };
        for (index, step) in steps.into_iter().enumerate() {
            let mut costs = at.costs;
            costs[index] += step;
            let changes = minus(&at.errors, 1.0, &self.try_out(costs)?.errors);
            let slopes: Vec<f64> = changes.iter().map(|change| change / step).collect();
            linear.target = minus(&linear.target, -at.costs[index], &slopes);
            linear.columns.push(slopes);
        }
        Ok(linear)
    }

    /// Of equally good solutions, the one nearest to the scenario.
    fn solve(&self, linear: &Linear) -> Costs {
        let mut pulled = linear.clone();
        for (index, given) in self.bench.given.into_iter().enumerate() {
            let weight = PULL / given.max(1e-3 * self.scales[index]);
            pulled.target.push(weight * given);
            for (other, column) in pulled.columns.iter_mut().enumerate() {
                column.push(if other == index { weight } else { 0.0 });
            }
        }
        pulled.solve().try_into().unwrap_or(self.bench.given)
    }
}
