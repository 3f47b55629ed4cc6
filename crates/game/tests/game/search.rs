//! The search against an oracle.

use std::collections::BTreeSet;
use std::convert::Infallible;

use makespan_game::{
    Error, PathEnd, Profile, Search, SearchError, Shape, best_response_path, deviation_gains,
    search, theoretical_table,
};
use proptest::prelude::*;

use crate::games::{TIED, UNFINISHED, filled, games, pairs, seeded};
use crate::twins::{assert_honest, near};

/// Searches from the first profile, and holds the search to its promises about the oracle.
fn watched(shape: &Shape, budget: usize, costs: impl Fn(&[usize]) -> Vec<f64>) -> Search {
    let mut asked = BTreeSet::new();
    let oracle = |batch: &[Profile]| {
        assert!(!batch.is_empty() && batch.iter().all(|profile| asked.insert(profile.clone())));
        Ok::<_, Infallible>(Some(batch.iter().map(|profile| costs(profile)).collect()))
    };
    let found = search(shape, &[vec![0; shape.players()]], budget, oracle).unwrap();
    assert!(asked.len() <= budget && asked.iter().eq(found.evaluated.keys()));
    found
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn an_ample_budget_finds_an_equilibrium(
        table in prop_oneof![games(TIED), filled(pairs(7), 0.0..1.0)],
    ) {
        let shape = table.shape();
        let found = watched(shape, shape.profile_count() as usize, |p| table.costs(p).unwrap());
        let path = best_response_path(&table, &vec![0; shape.players()]).unwrap();
        prop_assert_eq!(found.paths, [path]);
        prop_assert!(!found.exhausted && found.equilibria[0].verified);
        assert_honest(&table, &found.equilibria[0]);
    }

    #[test]
    fn a_tight_budget_gives_honest_answers(table in games(UNFINISHED), budget in 0..20usize) {
        let found = watched(table.shape(), budget, |profile| table.costs(profile).unwrap());
        prop_assert!(found.exhausted || !found.equilibria.is_empty());
        for equilibrium in &found.equilibria {
            assert_honest(&table, equilibrium);
            let cost = |profile: &[usize], player: usize| found.evaluated[profile][player];
            prop_assert!(deviation_gains(table.shape(), &equilibrium.mix, cost).is_ok());
        }
    }
}

#[test]
fn ten_players_spread_over_thirty_queues_within_a_few_hundred_profiles() {
    let waits = |profile: &[usize]| {
        let load = |queue| profile.iter().filter(|&other| other == queue).count() as f64;
        profile.iter().map(|queue| load(queue) + *queue as f64 / 100.0).collect()
    };
    let found = watched(&Shape::symmetric(10, 30).unwrap(), 600, waits);
    assert_eq!(found.equilibria[0].profile(), Some(Vec::from_iter(0..10)));
    assert_eq!(found.cheapest.unwrap().profile, Vec::from_iter(0..10));
}

#[test]
fn a_cycle_leads_to_the_mixed_equilibrium_without_filling_the_table() {
    let times = [&[13.0, 9.0, 7.0, 6.0][..], &[8.0; 46]].concat();
    let table = theoretical_table(&times).unwrap();
    let found = watched(table.shape(), 4 * 50, |profile| table.costs(profile).unwrap());
    assert!(matches!(found.paths[0].end, PathEnd::Cycle(_)));
    // The symmetric equilibrium that Gambit finds for the first five sizes.
    assert!(near(
        &found.equilibria[0].mix[0][..4],
        &[13.0 / 126.0, 4.0 / 9.0, 2.0 / 7.0, 1.0 / 6.0]
    ));
}

#[test]
fn failures_reach_the_caller() {
    let shape = Shape::symmetric(2, 2).unwrap();
    let run = |start, answer: Result<Vec<Vec<f64>>, &'static str>| {
        search(&shape, &[start], 9, |_| answer.clone().map(Some)).unwrap_err()
    };
    assert_eq!(run(vec![0, 0], Err("stalled")), SearchError::Oracle("stalled"));
    assert!(matches!(run(vec![0, 0], Ok(vec![])), SearchError::Game(Error::Count { .. })));
    assert!(matches!(run(vec![0, 2], Ok(vec![])), SearchError::Game(Error::Profile(_))));
}
