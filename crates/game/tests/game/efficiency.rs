//! The Pareto front, the social optimum, the prices and best responses.

use makespan_game::{
    PathEnd, Shape, best_response_path, best_responses, pareto_front, prices, social_optimum,
    solve, theoretical_table,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::games::{INFINITY, NOISY, UNFINISHED, filled, games, pairs, seeded, table};
use crate::twins::{self, below, close};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_front_matches_brute_force(table in prop_oneof![games(NOISY), games(UNFINISHED)]) {
        let efficient = |p: &Vec<usize>| twins::is_efficient(&table, &table.costs(p).unwrap());
        let expected: Vec<_> = table.shape().profiles().filter(efficient).collect();
        prop_assert_eq!(pareto_front(&table), expected);
    }

    #[test]
    fn no_profile_undercuts_the_optimum(table in games(UNFINISHED)) {
        let optimum = social_optimum(&table);
        prop_assert_eq!(&optimum.costs, &table.costs(&optimum.profile).unwrap());
        for profile in table.shape().full_profiles() {
            prop_assert!(!below(table.costs(&profile).unwrap().iter().sum(), optimum.total()));
        }
    }

    #[test]
    fn best_responses_match_brute_force(table in filled(pairs(5), select(NOISY))) {
        let responses = best_responses(&table).unwrap();
        for profile in table.shape().full_profiles() {
            for (player, responses) in responses.iter().enumerate() {
                let options = twins::options(&table, &profile, player);
                let is_best = !options.iter().any(|&cost| below(cost, options[profile[player]]));
                prop_assert_eq!(responses[profile[1 - player]].contains(&profile[player]), is_best);
            }
        }
    }

    #[test]
    fn a_path_is_made_of_best_responses(table in prop_oneof![games(NOISY), games(UNFINISHED)]) {
        let path = best_response_path(&table, &social_optimum(&table).profile).unwrap();
        for (step, change) in path.profiles.windows(2).zip(&path.moves) {
            let mut moved = step[0].clone();
            let from = std::mem::replace(&mut moved[change.player], change.to);
            let options = twins::options(&table, &moved, change.player);
            prop_assert_eq!(&moved, &step[1]);
            let saved = options[from] - options[change.to];
            prop_assert!(change.gain > 0.0 && close(change.gain, saved));
            prop_assert!(!options.iter().any(|&cost| below(cost, options[change.to])));
        }
        let last = &path.profiles[path.moves.len()];
        match path.end {
            PathEnd::Cycle(at) => prop_assert!(at < path.moves.len() && *last == path.profiles[at]),
            end => prop_assert!(end == PathEnd::Equilibrium && twins::is_stable(&table, last)),
        }
    }
}

#[test]
fn prices_compare_equilibria_with_cooperation() {
    // Cooperation costs 2 + 2. The pure equilibria cost 4 + 1, and the even mix 3 + 3.
    let table = table(Shape::symmetric(2, 2).unwrap(), &[2.0, 2.0, 4.0, 1.0, 5.0, 5.0]);
    let prices = prices(&solve(&table).equilibria, &social_optimum(&table)).unwrap();
    assert!(close(prices.anarchy, 1.5) && close(prices.stability, 1.25));
}

#[test]
fn prices_need_a_positive_finite_optimum() {
    for cost in [0.0, -1.0, INFINITY] {
        let table = table(Shape::symmetric(1, 1).unwrap(), &[cost]);
        assert_eq!(prices(&solve(&table).equilibria, &social_optimum(&table)), None);
    }
}

#[test]
fn among_infinite_totals_the_optimum_finishes_most() {
    let costs = [INFINITY, INFINITY, 5.0, INFINITY, INFINITY, 3.0];
    assert_eq!(social_optimum(&table(Shape::asymmetric(&[3, 1]).unwrap(), &costs)).profile, [2, 0]);
}

#[test]
fn users_undercut_each_other_in_a_cycle() {
    // The best responses to sizes 0, 1, 2 and 3 are 3, 0, 1 and 2.
    let table = theoretical_table(&[13.0, 9.0, 7.0, 6.0, 8.0]).unwrap();
    let path = best_response_path(&table, &[3, 3]).unwrap();
    assert_eq!(path.profiles, [[3, 3], [2, 3], [2, 1], [0, 1], [0, 3], [2, 3]]);
    assert_eq!(path.end, PathEnd::Cycle(1));
}
