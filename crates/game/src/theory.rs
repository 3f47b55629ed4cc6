//! The two-user game that follows from lone finish times, and the claims made about it in
//! O. Ignatenko, "Game Theoretic Analysis of Multi-Processor Schedulers", ICTERI 2017.
//!
//! `times` is always T, a lone user's finish time by ascending block size, and j* is its best
//! index.

use crate::cost::{self, improves};
use crate::error::{Error, check_count};
use crate::pareto::ParetoIndex;
use crate::response::{Deviation, best_deviation, pure_equilibria};
use crate::shape::{Profile, Shape};
use crate::table::Table;

/// The table grows with the square of the number of sizes.
pub(crate) const MAX_SIZES: usize = 2_000;

/// The paper's claims, each checked against a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Theory {
    /// j*: the best size for a lone user, or the smallest of several equally good.
    pub best: usize,
    /// Whether no other size is as good, which the paper assumes.
    pub best_is_unique: bool,
    /// If 2·T(j*) ≤ T(j*−1), then (j*, j*) is an equilibrium. The premise counts as met when j*
    /// is the first size.
    pub proposition_5: Proposition,
    /// Otherwise (j*−1, j*−1) is one. `None` when j* is the first size.
    pub proposition_6: Option<Proposition>,
    /// If 2·T(j*) ≤ T(j) for every j < j*, then (j*, j*) is an equilibrium.
    pub corrected_5: Proposition,
    /// If 2·T(j*) > T(j*−1), and T(j) ≥ T(j*−1) + T(j*) for every j < j*−1, then (j*−1, j*) is an
    /// equilibrium. `None` when j* is the first size.
    pub corrected_6: Option<Proposition>,
    /// Equilibria are Pareto-inefficient.
    pub pareto_note: ParetoNote,
}

/// A claim that, given a premise about T, some profile is an equilibrium.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposition {
    /// Whether T meets the premise.
    pub premise: bool,
    /// The profile said to be an equilibrium.
    pub profile: [usize; 2],
    /// Whether it is one, with or without the premise.
    pub holds: bool,
    /// If it is not, the best change for the first player who can gain.
    pub deviation: Option<Deviation>,
}

/// The claim that equilibria, by which the paper means pure ones, are Pareto-inefficient.
#[derive(Clone, Debug, PartialEq)]
pub struct ParetoNote {
    /// Whether there is a pure equilibrium to speak of.
    pub premise: bool,
    /// Whether there is one, and none is efficient.
    pub holds: bool,
    /// The canonical pure equilibria that refute the claim.
    pub efficient: Vec<Profile>,
    /// Those that bear it out.
    pub inefficient: Vec<Profile>,
}

impl Theory {
    /// Takes the premises from `times`, and checks the claims in `table`: the
    /// [`theoretical_table`], or any other game of two over the same sizes.
    pub fn check(times: &[f64], table: &Table) -> Result<Self, Error> {
        check_times(times)?;
        check_count("players", 2, table.shape().players())?;
        for player in 0..2 {
            check_count("lone times", table.shape().strategies(player) as u128, times.len())?;
        }
        let best = cost::cheapest(times).next().unwrap_or(0);
        let before = best.checked_sub(1);
        let tempts = |j: usize| improves(times[j], 2.0 * times[best]);
        let undercuts = |j: usize| times[..j].iter().any(|&t| improves(t, times[j] + times[best]));
        let claim = |premise, profile| Proposition::check(premise, profile, table);
        Ok(Self {
            best,
            best_is_unique: cost::cheapest(times).count() == 1,
            proposition_5: claim(!before.is_some_and(tempts), [best, best]),
            proposition_6: before.map(|j| claim(tempts(j), [j, j])),
            corrected_5: claim(!(0..best).any(tempts), [best, best]),
            corrected_6: before.map(|j| claim(tempts(j) && !undercuts(j), [j, best])),
            pareto_note: ParetoNote::check(table),
        })
    }
}

impl Proposition {
    fn check(premise: bool, profile: [usize; 2], table: &Table) -> Self {
        let deviation = (0..2).find_map(|player| {
            let options: Vec<_> = table.options(&profile, player).collect();
            best_deviation(player, profile[player], &options)
        });
        Self { premise, profile, holds: deviation.is_none(), deviation }
    }
}

impl ParetoNote {
    fn check(table: &Table) -> Self {
        let index = ParetoIndex::of_table(table);
        let equilibria = pure_equilibria(table);
        let premise = !equilibria.is_empty();
        let (efficient, inefficient): (Vec<_>, _) = equilibria
            .into_iter()
            .partition(|profile| index.is_efficient(&[0, 1].map(|p| table.cost(profile, p))));
        Self { premise, holds: premise && efficient.is_empty(), efficient, inefficient }
    }
}

/// The game of two identical users under min-min: the smaller block takes its lone time, the
/// larger the sum of both, and equal blocks each take twice theirs.
pub fn theoretical_table(times: &[f64]) -> Result<Table, Error> {
    check_times(times)?;
    if times.len() > MAX_SIZES {
        return Err(Error::Sizes(times.len()));
    }
    let shape = Shape::symmetric(2, times.len())?;
    let costs = shape.profiles().map(|profile| {
        let first = times[profile[0]];
        let both = first + times[profile[1]];
        vec![if profile[0] == profile[1] { both } else { first }, both]
    });
    Table::new(shape, costs.collect())
}

/// The indices of the finite times that are below their neighbours, of which an end has one. A
/// flat stretch counts once, at its start.
pub fn local_minima(times: &[f64]) -> Vec<usize> {
    let mut minima = Vec::new();
    let mut bottom = None;
    let mut previous = f64::INFINITY;
    for (index, &time) in times.iter().enumerate() {
        if improves(time, previous) {
            bottom = Some(index);
        } else if improves(previous, time) {
            minima.extend(bottom.take());
        }
        previous = time;
    }
    minima.extend(bottom);
    minima
}

fn check_times(times: &[f64]) -> Result<(), Error> {
    times.iter().try_for_each(|&time| {
        if time < 0.0 { Err(Error::NegativeTime(time)) } else { cost::check(time) }
    })
}
