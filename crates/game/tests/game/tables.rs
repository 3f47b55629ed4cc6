//! Counting, enumerating and looking up profiles.

use makespan_game::{Error, Shape, Table, deviation_gains};
use proptest::prelude::*;

use crate::games::{INFINITY, UNFINISHED, crowds, games, seeded, table, tabulate};
use crate::twins;

#[test]
fn identical_players_cost_combinations_and_not_powers() {
    let shape = Shape::symmetric(10, 30).unwrap();
    assert_eq!(shape.profile_count(), 635_745_396, "39 choose 10");
    assert_eq!(shape.full_profile_count(), 30u128.pow(10));
    assert_eq!(Shape::new(&[0, 1, 0], &[4, 7]).unwrap().profile_count(), 10 * 7);
    assert_eq!(Shape::symmetric(10, usize::MAX).unwrap().profile_count(), u128::MAX);
    assert_eq!(Shape::asymmetric(&[usize::MAX; 10]).unwrap().profile_count(), u128::MAX);
}

#[test]
fn the_first_player_changes_fastest() {
    let identical = Shape::symmetric(2, 3).unwrap();
    assert!(identical.profiles().eq([[0, 0], [0, 1], [1, 1], [0, 2], [1, 2], [2, 2]]));
    let different = Shape::asymmetric(&[2, 2]).unwrap();
    assert!(different.profiles().eq([[0, 0], [1, 0], [0, 1], [1, 1]]));
    assert_eq!(identical.with_mirror(&[0, 1]), [[0, 1], [1, 0]]);
    assert_eq!(identical.with_mirror(&[1, 1]), [[1, 1]]);
    assert_eq!(different.with_mirror(&[0, 1]), [[0, 1]]);
}

#[test]
fn players_who_are_alike_share_their_costs() {
    let shape = Shape::new(&[0, 1, 0], &[1, 1]).unwrap();
    let raw = [2.0, 7.0, 4.0];
    assert_eq!(table(shape, &raw).costs(&[0, 0, 0]).unwrap(), [3.0, 7.0, 3.0]);

    let shape = Shape::symmetric(2, 2).unwrap();
    let raw = |profile: &[usize], player: usize| {
        if profile == [0, 0] { [2.0, 4.0][player] } else { 1.0 }
    };
    let gains = deviation_gains(&shape, &[vec![1.0, 0.0], vec![1.0, 0.0]], raw).unwrap();
    assert_eq!(gains, [[0.0, 2.0], [0.0, 2.0]]);
}

#[test]
fn what_is_not_a_game_is_refused() {
    assert_eq!(Shape::symmetric(0, 2), Err(Error::Players(0)));
    assert_eq!(Shape::symmetric(1001, 2), Err(Error::Players(1001)));
    assert_eq!(Table::new(Shape::symmetric(11, 1).unwrap(), Vec::new()), Err(Error::Crowd(11)));
    assert_eq!(Shape::asymmetric(&[2, 0]), Err(Error::EmptyClass(1)));
    assert_eq!(Shape::new(&[0, 0], &[2, 2]), Err(Error::EmptyClass(1)));
    assert_eq!(Shape::new(&[0, 3], &[2]), Err(Error::EmptyClass(3)));

    let shape = Shape::symmetric(1, 1).unwrap();
    let build = |costs| Table::new(shape.clone(), costs);
    assert!(matches!(build(vec![]), Err(Error::Count { expected: 1, found: 0, .. })));
    assert!(matches!(build(vec![vec![1.0, 2.0]]), Err(Error::Count { found: 2, .. })));
    for cost in [f64::NAN, -INFINITY, f64::MAX] {
        assert!(matches!(build(vec![vec![cost]]), Err(Error::Cost(_))));
        let gains = deviation_gains(&shape, &[vec![1.0]], |_, _| cost);
        assert!(matches!(gains, Err(Error::Cost(_))));
    }
    for profile in [vec![], vec![1], vec![0, 0]] {
        assert_eq!(table(shape.clone(), &[1.0]).costs(&profile), Err(Error::Profile(profile)));
    }
    assert!(matches!(deviation_gains(&shape, &[vec![]], |_, _| 0.0), Err(Error::Count { .. })));
}

#[test]
fn gains_need_probabilities() {
    let shape = Shape::symmetric(2, 2).unwrap();
    for mix in [[0.5, 0.4], [1.5, -0.5], [f64::NAN, 1.0], [INFINITY, 0.0]] {
        let gains = deviation_gains(&shape, &[vec![0.5, 0.5], mix.to_vec()], |_, _| 1.0);
        assert_eq!(gains, Err(Error::Mix(1)));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn canonical_profiles_are_those_sorted_within_classes((class_of, shape) in crowds()) {
        let sorted = |profile: &Vec<usize>| {
            (0..profile.len())
                .all(|b| (0..b).all(|a| class_of[a] != class_of[b] || profile[a] <= profile[b]))
        };
        let mut expected: Vec<_> = shape.full_profiles().filter(sorted).collect();
        let mut found: Vec<_> = shape.profiles().collect();
        expected.sort();
        found.sort();
        prop_assert_eq!(shape.full_profile_count(), shape.full_profiles().count() as u128);
        prop_assert_eq!(shape.profile_count(), expected.len() as u128);
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn any_profile_is_found_from_the_canonical_ones((class_of, shape) in crowds()) {
        // Different for every combination, and blind to the order within a class.
        let formula = |profile: &[usize]| {
            let code = |p: usize| 5f64.powi((3 * class_of[p] + profile[p]) as i32);
            let crowd: f64 = (0..profile.len()).map(code).sum();
            Vec::from_iter((0..profile.len()).map(|p| 1e7 * code(p) + crowd))
        };
        let table = tabulate(shape.clone(), formula);
        for profile in shape.full_profiles() {
            prop_assert_eq!(table.costs(&profile).unwrap(), formula(&profile));
        }
    }

    #[test]
    fn gains_match_the_sum_over_all_profiles(
        table in games(UNFINISHED),
        weights in any::<[[bool; 3]; 4]>(),
    ) {
        let shape = table.shape();
        let mix = Vec::from_iter((0..shape.players()).map(|player| {
            let weight = |s: usize| f64::from(s == 0) + 2.0 * f64::from(weights[player][s]);
            let weights = (0..shape.strategies(player)).map(weight);
            let total: f64 = weights.clone().sum();
            Vec::from_iter(weights.map(|weight| weight / total))
        }));
        let canonical: Vec<_> = shape.profiles().collect();
        let gains = deviation_gains(shape, &mix, |profile, player| {
            assert!(canonical.iter().any(|known| known == profile));
            table.costs(profile).unwrap()[player]
        });
        for (player, gains) in gains.unwrap().iter().enumerate() {
            prop_assert!(twins::near(gains, &twins::gains(&table, &mix, player)));
        }
    }
}
