//! The paper's claims on theoretical tables.

use makespan_game::{
    Deviation, Error, Theory, local_minima, pure_equilibria, solve, theoretical_table,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::games::{INFINITY, seeded};
use crate::twins;

fn examine(times: &[f64]) -> (Theory, Vec<Vec<usize>>) {
    let table = theoretical_table(times).unwrap();
    (Theory::check(times, &table).unwrap(), pure_equilibria(&table))
}

#[test]
fn proposition_5_can_hold_and_its_equilibrium_is_efficient() {
    let (theory, pure) = examine(&[9.0, 5.0, 2.0, 3.0]);
    assert_eq!(pure, [[2, 2]]);
    assert!(theory.best == 2 && theory.best_is_unique);
    assert!(theory.proposition_5.premise && theory.proposition_5.holds);
    assert!(theory.pareto_note.premise && !theory.pareto_note.holds);
    assert_eq!(theory.pareto_note.efficient, [[2, 2]]);
}

#[test]
fn proposition_5_fails_on_a_sawtooth() {
    let (theory, pure) = examine(&[3.0, 9.0, 2.0, 5.0]);
    assert_eq!(pure, [[0, 2]]);
    assert!(theory.proposition_5.premise && !theory.proposition_5.holds);
    assert_eq!(theory.proposition_5.deviation, Some(Deviation { player: 0, to: 0, gain: 1.0 }));
    assert!(!theory.corrected_5.premise);
}

#[test]
fn proposition_6_fails_by_moving_up() {
    let (theory, pure) = examine(&[9.0, 3.0, 2.0, 5.0]);
    let (claim, corrected) = (theory.proposition_6.unwrap(), theory.corrected_6.unwrap());
    assert_eq!(pure, [[1, 2]]);
    assert!(claim.premise && !claim.holds && claim.profile == [1, 1]);
    assert_eq!(claim.deviation, Some(Deviation { player: 0, to: 2, gain: 1.0 }));
    assert!(corrected.premise && corrected.holds && corrected.profile == [1, 2]);
}

#[test]
fn there_may_be_no_pure_equilibrium() {
    let (theory, pure) = examine(&[13.0, 9.0, 7.0, 6.0, 8.0]);
    assert!(pure.is_empty());
    assert!(!theory.pareto_note.premise && !theory.pareto_note.holds);
}

#[test]
fn the_papers_experiment_has_only_mixed_equilibria() {
    // N = 1200 on 7 workers of 400 Mflop/s, each on a link of 1 Gbit/s and 500 µs.
    let lone_time = |size: u32| {
        let n = f64::from(size);
        let block = 2400.0 * n * n / 4e8 + (2400.0 * n + n * n) * 8.0 / 1.25e8 + 1e-3;
        f64::from((1200 / size).pow(2).div_ceil(7)) * block
    };
    let sizes: Vec<u32> = (10..=1200).filter(|size| 1200 % size == 0).collect();
    let times: Vec<_> = sizes.iter().copied().map(lone_time).collect();
    let (theory, pure) = examine(&times);
    assert!(sizes[theory.best] == 240 && twins::close(times[theory.best], 1.548_601_6));
    assert!(pure.is_empty());

    let table = theoretical_table(&times).unwrap();
    let first = &solve(&table).equilibria[0];
    assert!(first.verified && !first.pure && first.mix[0] == first.mix[1]);
    twins::assert_honest(&table, first);
}

#[test]
fn the_best_size_may_be_first_or_tied() {
    let (theory, _) = examine(&[2.0, 5.0, 2.0]);
    assert!(theory.best == 0 && !theory.best_is_unique);
    assert!(theory.proposition_5.premise && theory.proposition_5.holds);
    assert_eq!((theory.proposition_6, theory.corrected_6), (None, None));
}

#[test]
fn a_flat_bottom_is_one_minimum_and_a_shelf_is_none() {
    assert_eq!(local_minima(&[3.0, 9.0, 2.0, 5.0, 4.0]), [0, 2, 4]);
    assert_eq!(local_minima(&[5.0, 4.0, 4.0, 0.1 + 0.2, 0.3, 6.0, 6.0]), [3]);
    assert!(local_minima(&[INFINITY, INFINITY]).is_empty());
}

#[test]
fn times_that_do_not_fit_are_refused() {
    assert_eq!(theoretical_table(&[]), Err(Error::EmptyClass(0)));
    assert_eq!(theoretical_table(&[-1.0]), Err(Error::NegativeTime(-1.0)));
    assert_eq!(theoretical_table(&[1.0; 2_001]), Err(Error::Sizes(2_001)));
    let table = theoretical_table(&[1.0, 2.0]).unwrap();
    assert!(matches!(Theory::check(&[1.0], &table), Err(Error::Count { .. })));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_corrected_claims_hold_and_proposition_6_never_does(
        times in vec((1..14).prop_map(f64::from), 1..7),
    ) {
        let table = theoretical_table(&times).unwrap();
        for profile in table.shape().full_profiles() {
            let (own, other) = (profile[0], profile[1]);
            let expected = times[own] + if own < other { 0.0 } else { times[other] };
            prop_assert_eq!(table.costs(&profile).unwrap()[0], expected);
        }
        let theory = Theory::check(&times, &table).unwrap();
        prop_assert_eq!(theory.corrected_5.premise, theory.corrected_5.holds);
        prop_assert_eq!(theory.proposition_5.holds, twins::is_stable(&table, &[theory.best; 2]));
        prop_assert!(theory.proposition_6.is_none_or(|claim| !claim.holds));
        prop_assert!(theory.corrected_6.is_none_or(|claim| !claim.premise || claim.holds));
    }
}
