//! How often intervals hold the truth, on tables whose true costs are known.

use makespan_game::{Table, deviation_gains};
use makespan_kernel::Stream;

use super::Analysis;
use super::players::Players;
use super::results::{Results, Sample, mean_costs};
use super::uncertainty::{Averages, averages};
use crate::ranking::Errors;

const STUDIES: u64 = 100;

/// An interval that holds 95% of the time falls below this count once in 230 tries.
const ENOUGH: usize = 89;

/// A game of two identical players, and its true [`Averages`] as worked out by hand.
struct Truth {
    /// By own strategy, then the other's.
    costs: &'static [&'static [f64]],
    averages: Averages,
}

/// The first strategy is only just better against itself, so noise often removes the worst
/// equilibrium. The mixed one plays the second with 0.05 / 2.05, and costs less than 5.
const FRAGILE: Truth = Truth { costs: &[&[5.0, 4.0], &[5.05, 2.0]], averages: [5.0, 2.0, 2.0] };

/// The reverse: the second strategy dominates, but noise often makes the first an equilibrium.
const TEMPTING: Truth = Truth { costs: &[&[5.0, 4.0], &[4.95, 2.0]], averages: [2.0; 3] };

/// Chicken: two pure equilibria of total 4, and one of halves that costs 2.5 each.
const MIXED: Truth = Truth { costs: &[&[2.0, 3.0], &[1.0, 4.0]], averages: [2.5, 2.0, 2.0] };

/// Nothing matters, so whatever looks best or worst only had luck.
const FLAT: Truth = Truth { costs: &[&[3.0; 3], &[3.0; 3], &[3.0; 3]], averages: [3.0; 3] };

impl Truth {
    fn players(&self) -> Players {
        Players::of(&["a", "b"], vec![0, 0], &[self.costs.len(); 2]).unwrap()
    }

    fn row(&self, profile: &[usize]) -> Vec<f64> {
        vec![self.costs[profile[0]][profile[1]], self.costs[profile[1]][profile[0]]]
    }

    /// A study whose costs each have noise of their own, besides what a replication adds to all.
    fn study(&self, seed: u64, replications: usize, name: &str) -> (Results, Analysis) {
        let (mut own, mut common) = (Stream::new(seed, name), Stream::new(seed, "common"));
        let common: Vec<f64> = (0..replications).map(|_| common.uniform() - 0.5).collect();
        let mut results = Results::new(self.players());
        for profile in self.players().shape.profiles() {
            let sample = |common: &f64| {
                let noisy = |cost: &f64| cost + common + own.uniform() - own.uniform();
                let costs = self.row(&profile).iter().map(noisy).collect();
                Sample { costs, metrics: Vec::new(), unfinished: 0, used_chance: true }
            };
            results.add(&[(0, profile[0]), (1, profile[1])], common.iter().map(sample).collect());
        }
        let analysis = Analysis::of_table(&results.table(mean_costs).unwrap(), &[0, 0]).unwrap();
        (results, analysis)
    }

    /// For each of the [`Averages`], how far a study is off, and what it says of its errors.
    fn misses(&self, seed: u64, replications: usize, name: &str) -> [(f64, Errors); 3] {
        let (results, analysis) = self.study(seed, replications, name);
        let found = averages(&analysis.equilibria, &analysis.optimum);
        let errors = results.errors(&analysis, seed, Errors::needed(1));
        std::array::from_fn(|at| (found[at] - self.averages[at], errors[at].clone()))
    }
}

fn is_covered(miss: f64, errors: &Errors) -> bool {
    miss.abs() <= errors.margin(1).unwrap()
}

#[test]
fn the_costs_of_equilibria_and_of_cooperation_are_covered() {
    for (truth, replications) in
        [(FRAGILE, 20), (TEMPTING, 20), (MIXED, 20), (MIXED, 3), (FLAT, 20)]
    {
        let studies = Vec::from_iter((0..STUDIES).map(|seed| truth.misses(seed, replications, "")));
        for figure in 0..3 {
            let all = studies.iter().map(|study| &study[figure]);
            let covered = all.filter(|(miss, errors)| is_covered(*miss, errors)).count();
            assert!(covered >= ENOUGH, "{covered} for figure {figure} of {:?}", truth.costs);
        }
    }
}

#[test]
fn paired_differences_are_covered_and_agree_with_their_p_values() {
    let mut covered = [0; 3];
    for seed in 0..STUDIES {
        let (first, second) = (FRAGILE.misses(seed, 20, "first"), MIXED.misses(seed, 20, "second"));
        for (figure, (first, second)) in first.iter().zip(&second).enumerate() {
            let (miss, errors) = (first.0 - second.0, first.1.minus(&second.1));
            covered[figure] += usize::from(is_covered(miss, &errors));
            assert_eq!(is_covered(miss, &errors), errors.p_value(miss, 1) > 0.05);
        }
    }
    assert!(covered.iter().all(|&count| count >= ENOUGH), "{covered:?}");
}

#[test]
fn an_equilibrium_beyond_doubt_has_about_students_interval() {
    let dilemma = Truth { costs: &[&[2.0, 9.0], &[-9.0, 5.0]], averages: [5.0, 5.0, 0.0] };
    let margins = (0..20).map(|seed| dilemma.misses(seed, 20, "")[0].1.margin(1).unwrap());
    // The mean of two players has a variance of 1/12 in common and (1/6) / 2 of its own.
    let students = 2.093 * (1.0 / 6.0 / 20.0_f64).sqrt();
    let ratio = margins.sum::<f64>() / 20.0 / students;
    assert!((0.9..1.25).contains(&ratio), "{ratio}");
}

#[test]
fn the_regret_of_the_equilibria_that_are_found_is_covered() {
    for (truth, replications) in
        [(FRAGILE, 20), (TEMPTING, 20), (MIXED, 20), (MIXED, 3), (FLAT, 20)]
    {
        let shape = truth.players().shape;
        let rows = shape.profiles().map(|profile| truth.row(&profile)).collect();
        let table = Table::new(shape.clone(), rows).unwrap();
        let all_are_covered = |&seed: &u64| {
            let (results, analysis) = truth.study(seed, replications, "");
            analysis.equilibria.iter().all(|found| {
                let cost = |profile: &[usize], player: usize| table.costs(profile).unwrap()[player];
                let gains = deviation_gains(&shape, &found.mix, cost).unwrap().concat();
                let regret = gains.into_iter().fold(0.0, f64::max);
                let (low, high) = results.regret_interval(&found.mix).unwrap();
                (low - 1e-12..=high + 1e-12).contains(&regret)
            })
        };
        let covered = (0..STUDIES).filter(all_are_covered).count();
        assert!(covered >= ENOUGH, "{covered} for {:?}", truth.costs);
    }
}

#[test]
fn the_costs_of_cells_are_covered() {
    let mut covered = [0; 8];
    for seed in 0..STUDIES {
        let (results, _) = MIXED.study(seed, 20, "");
        let cells = results.cells(results.players.listed_shape.full_profiles());
        let costs =
            cells.iter().flat_map(|it| MIXED.row(&it.profile).into_iter().zip(&it.intervals));
        for (count, (truth, interval)) in covered.iter_mut().zip(costs) {
            *count += usize::from(interval.is_some_and(|it| (it.low..=it.high).contains(&truth)));
        }
    }
    assert!(covered.iter().all(|&count| count >= ENOUGH), "{covered:?}");
}
