//! Games to test on.

use makespan_game::{Shape, Table};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub(crate) const INFINITY: f64 = f64::INFINITY;

/// Few values make for many ties.
pub(crate) const TIED: &[f64] = &[-1.0, 0.0, 1.0, 2.0];

/// Ties as a simulation leaves them, a few bits apart.
pub(crate) const NOISY: &[f64] = &[0.1, 0.2, 0.3, 0.1 + 0.2, 0.7 - 0.6, 0.3 - 0.1, 0.4];

pub(crate) const UNFINISHED: &[f64] = &[-1.0, 0.0, 1.0, 2.0, INFINITY];

pub(crate) const EXTREME: &[f64] = &[-1e150, -0.0, 5e-324, 1e-200, 1.0, 1e150, INFINITY];

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2017),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn table(shape: Shape, costs: &[f64]) -> Table {
    let rows = costs.chunks(shape.players()).map(<[f64]>::to_vec).collect();
    Table::new(shape, rows).unwrap()
}

pub(crate) fn tabulate(shape: Shape, costs: impl Fn(&[usize]) -> Vec<f64>) -> Table {
    let rows = shape.profiles().map(|profile| costs(&profile)).collect();
    Table::new(shape, rows).unwrap()
}

/// Two players, identical or not.
pub(crate) fn pairs(most: usize) -> impl Strategy<Value = Shape> {
    prop_oneof![
        (1..=most).prop_map(|strategies| Shape::symmetric(2, strategies).unwrap()),
        vec(1..=most, 2).prop_map(|strategies| Shape::asymmetric(&strategies).unwrap()),
    ]
}

/// The class of each player, and the resulting shape.
pub(crate) fn crowds() -> impl Strategy<Value = (&'static [usize], Shape)> {
    const CLASSES: &[&[usize]] =
        &[&[0], &[0, 0], &[1, 0], &[0, 0, 0], &[0, 1, 0], &[0, 1, 2], &[1, 0, 0, 1], &[0; 4]];
    (select(CLASSES), vec(1..=3usize, 3)).prop_map(|(class_of, strategies)| {
        let classes = class_of.iter().max().unwrap() + 1;
        (class_of, Shape::new(class_of, &strategies[..classes]).unwrap())
    })
}

pub(crate) fn filled(
    shapes: impl Strategy<Value = Shape>,
    cost: impl Strategy<Value = f64> + Clone,
) -> impl Strategy<Value = Table> {
    shapes.prop_flat_map(move |shape| {
        let cells = shape.profile_count() as usize * shape.players();
        vec(cost.clone(), cells).prop_map(move |costs| table(shape.clone(), &costs))
    })
}

/// Games of one to four players, with costs among `values`.
pub(crate) fn games(values: &'static [f64]) -> impl Strategy<Value = Table> {
    filled(crowds().prop_map(|(_, shape)| shape), select(values))
}
