//! Pure and mixed equilibria of full tables.

use makespan_game::{
    Equilibrium, Shape, Table, prices, pure_equilibria, social_optimum, solve, theoretical_table,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::games::{
    EXTREME, INFINITY, NOISY, TIED, UNFINISHED, crowds, filled, games, pairs, seeded, table,
    tabulate,
};
use crate::twins::{self, assert_honest, near};

fn assert_solved(table: &Table) {
    let solution = solve(table);
    assert!(!solution.equilibria.is_empty());
    for (index, found) in solution.equilibria.iter().enumerate() {
        assert!(found.verified, "{found:?}");
        assert_honest(table, found);
        assert_eq!(found.pareto_efficient, twins::is_efficient(table, &found.costs));
        assert!(solution.equilibria[..index].iter().all(|other| other.mix != found.mix));
    }
    let shape = table.shape();
    let mut pure: Vec<_> = solution.equilibria.iter().filter_map(Equilibrium::profile).collect();
    let mut expected: Vec<_> = match shape.players() {
        2 => shape.full_profiles().collect(),
        _ => shape.profiles().collect(),
    };
    expected.retain(|profile| twins::is_stable(table, profile));
    pure.sort();
    expected.sort();
    assert_eq!(pure, expected);
    assert!(solution.complete || shape.players() > 2 || shape.strategies(0) > 13);
    if Shape::symmetric(shape.players(), shape.strategies(0)).as_ref() == Ok(shape) {
        let first = &solution.equilibria[0].mix;
        assert!(first.iter().all(|mix| *mix == first[0]));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn pure_equilibria_match_brute_force(table in prop_oneof![games(NOISY), games(UNFINISHED)]) {
        let stable = table.shape().profiles().filter(|profile| twins::is_stable(&table, profile));
        prop_assert_eq!(pure_equilibria(&table), Vec::from_iter(stable));
    }

    #[test]
    fn two_players_are_solved_despite_ties(table in filled(pairs(6), select(TIED))) {
        assert_solved(&table);
    }

    #[test]
    fn two_players_are_solved_despite_noise(table in filled(pairs(6), select(NOISY))) {
        assert_solved(&table);
    }

    #[test]
    fn two_players_are_solved_at_full_precision(table in filled(pairs(7), -1.0..1.0)) {
        assert_solved(&table);
    }

    #[test]
    fn any_number_of_players_is_solved(
        table in prop_oneof![games(TIED), filled(crowds().prop_map(|(_, shape)| shape), 0.0..1.0)],
    ) {
        assert_solved(&table);
    }

    #[test]
    fn identical_players_mix_alike_in_the_first_equilibrium(
        (class_of, table) in crowds().prop_flat_map(|(class_of, shape)| {
            (Just(class_of), filled(Just(shape), select(UNFINISHED)))
        }),
    ) {
        let first = &solve(&table).equilibria[0].mix;
        for (class, mix) in class_of.iter().zip(first) {
            let peer = class_of.iter().position(|other| other == class).unwrap();
            prop_assert_eq!(mix, &first[peer]);
        }
    }

    #[test]
    fn infinite_costs_get_an_honest_answer(table in games(UNFINISHED)) {
        let equilibria = solve(&table).equilibria;
        equilibria.iter().for_each(|found| assert_honest(&table, found));
        prop_assert!(equilibria[1..].iter().all(|found| found.verified));
    }

    #[test]
    fn extreme_costs_never_give_nan(table in games(EXTREME)) {
        let equilibria = solve(&table).equilibria;
        let prices = prices(&equilibria, &social_optimum(&table));
        prop_assert!(!equilibria.is_empty());
        let printed = format!("{equilibria:?} {prices:?}");
        prop_assert!(!printed.contains("NaN"), "{}", printed);
    }
}

#[test]
fn a_coordination_game_has_an_equilibrium_for_every_set_of_strategies() {
    let costs = |p: &[usize]| vec![if p[0] == p[1] { 1.0 } else { 2.0 }; 2];
    let solution = solve(&tabulate(Shape::asymmetric(&[7, 7]).unwrap(), costs));
    assert!(solution.complete && !solution.continuum);
    assert_eq!(solution.equilibria.len(), (1 << 7) - 1);
}

#[test]
fn a_tie_against_a_mix_survives_rounding() {
    // Against (1/2, 1/2) all three rows cost the same, but for the `blur`. Only the third row keeps
    // the second player indifferent alone, and that equilibrium is the worst.
    for blur in [0.0, 1e-15, 1e-10] {
        let costs = [[0.1, 0.2], [0.3, 0.1], [0.2 + blur, 0.9], [0.3, 0.1], [0.1, 0.2], [0.2, 0.9]];
        let solution = solve(&table(Shape::asymmetric(&[3, 2]).unwrap(), costs.as_flattened()));
        let mixes: Vec<_> = solution.equilibria.iter().map(|found| found.mix.concat()).collect();
        assert!(solution.complete && solution.continuum);
        assert!(mixes.iter().any(|mix| near(mix, &[0.0, 0.0, 1.0, 0.5, 0.5])), "{blur} {mixes:?}");
    }
}

#[test]
fn completeness_is_not_claimed_without_proof() {
    let costs = [1.0, 1.0, INFINITY, 2.0, 2.0, 2.0, 1.0, 1.0];
    assert!(!solve(&table(Shape::asymmetric(&[2, 2]).unwrap(), &costs)).complete);
    let apart = |p: &[usize]| vec![f64::from(p.iter().any(|&s| s != p[0])); p.len()];
    assert!(!solve(&tabulate(Shape::symmetric(3, 2).unwrap(), apart)).complete);
    assert!(!solve(&tabulate(Shape::symmetric(2, 14).unwrap(), apart)).complete);
}

#[test]
fn dominance_proves_the_prisoners_dilemma_complete() {
    let solution = solve(&table(Shape::symmetric(2, 2).unwrap(), &[1.0, 1.0, 3.0, 0.0, 2.0, 2.0]));
    assert!(solution.complete);
    assert_eq!(solution.equilibria[0].profile(), Some(vec![1, 1]));
    assert!(!solution.equilibria[0].pareto_efficient);
}

#[test]
fn differences_too_fine_for_floating_point_pivots_are_still_resolved() {
    // Rock, paper, scissors, beside a costly fourth strategy that dominance cannot remove.
    let cost = |own: usize, other: usize| match (own, other) {
        (3, 3) => 0.0,
        (3, _) => 1e15,
        (_, 3) => 1.0,
        _ => [2.0, 1.0, 3.0][(3 + own - other) % 3],
    };
    let shape = Shape::symmetric(2, 4).unwrap();
    let solution = solve(&tabulate(shape, |p| vec![cost(p[0], p[1]), cost(p[1], p[0])]));
    let third = 1.0 / 3.0;
    assert!(
        solution.equilibria.iter().any(|found| near(&found.mix[0], &[third, third, third, 0.0]))
    );
}

#[test]
fn a_strategy_that_never_finishes_is_avoided() {
    let cost = |own: usize, other: usize| match (own, other) {
        (2, _) | (_, 2) => INFINITY,
        _ => [[2.0, 3.0], [1.0, 4.0]][own][other],
    };
    let shape = Shape::symmetric(2, 3).unwrap();
    let solution = solve(&tabulate(shape, |p| vec![cost(p[0], p[1]), cost(p[1], p[0])]));
    let mixed = solution.equilibria.iter().find(|found| !found.pure).unwrap();
    assert!(mixed.verified && near(&mixed.mix[0], &[0.5, 0.5, 0.0]));
}

#[test]
fn a_game_without_equilibrium_says_so() {
    // The first player flees any risk of infinity, and the second wants to differ from the first.
    let costs = [0.0, 1.0, 1.0, 0.0, INFINITY, 0.0, 1.0, 1.0];
    let equilibria = solve(&table(Shape::asymmetric(&[2, 2]).unwrap(), &costs)).equilibria;
    assert_eq!(equilibria.len(), 1);
    assert!(!equilibria[0].verified && equilibria[0].regret > 0.0);
}

#[test]
fn volunteers_mix_as_the_formula_says() {
    // Volunteering costs 1, and if nobody does, all pay 5. So each abstains with (1/5)^(1/(n-1)).
    for players in 3..=10 {
        let costs = |profile: &[usize]| {
            let abstaining = if profile.contains(&0) { 0.0 } else { 5.0 };
            profile.iter().map(|&s| if s == 0 { 1.0 } else { abstaining }).collect()
        };
        let equilibria = solve(&tabulate(Shape::symmetric(players, 2).unwrap(), costs)).equilibria;
        let abstain = 0.2f64.powf(1.0 / (players - 1) as f64);
        assert!(equilibria[0].verified && near(&equilibria[0].mix[0], &[1.0 - abstain, abstain]));
        // Another has one volunteer. Of three players, one may also leave it to the other two.
        assert_eq!(equilibria.len(), if players == 3 { 3 } else { 2 });
    }
}

#[test]
fn thirty_sizes_that_undercut_each_other_are_solved() {
    let times: Vec<_> = (1..=30).map(|size| 1.0 + 1.0 / f64::from(size)).collect();
    assert_solved(&theoretical_table(&times).unwrap());
}
