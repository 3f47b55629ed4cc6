//! Experiments that go well, and plans that are refused.

use std::time::Duration;

use makespan_measure::{
    BlockTimes, Error, MatmulPlan, MatmulTimes, MessagePlan, measure_matmul, measure_messages,
};

use crate::local::{local, products};

pub(crate) fn short_plan(sizes: &[usize]) -> MessagePlan {
    MessagePlan { sizes: sizes.to_vec(), warm_up: 2, repetitions: 10, ..MessagePlan::default() }
}

#[test]
fn every_pair_times_every_message_of_every_size() {
    let sizes = [0, 100, 1_500_000];
    let times = measure_messages(&short_plan(&sizes), local(2).addresses(), 3).unwrap();
    assert_eq!(times.clocks.len(), 3);
    assert!(times.sizes.iter().map(|size| size.bytes).eq(sizes));
    assert_eq!(times.csv().lines().count() + times.discarded, 1 + 3 * 3 * 10);
    assert!(times.sizes.iter().flat_map(|size| &size.seconds).all(|time| time.is_normal()));
}

#[test]
fn products_pass_their_check_with_even_and_uneven_blocks() {
    let plan = MatmulPlan { repetitions: 2, ..products(21, vec![1, 7, 8, 21]) };
    let times = measure_matmul(&plan, local(3).addresses()).unwrap();
    let runs: Vec<_> =
        times.blocks.iter().map(|times| (times.block, times.seconds.len())).collect();
    assert_eq!(runs, [(1, 2), (7, 2), (8, 2), (21, 2)]);
}

#[test]
fn the_table_of_products_holds_medians() {
    let odd = BlockTimes { block: 60, seconds: vec![9.0, 1.0, 2.0] };
    let even = BlockTimes { block: 120, seconds: vec![0.5, 0.25] };
    let csv = MatmulTimes { blocks: vec![odd, even] }.csv();
    assert_eq!(csv, "block,seconds\n60,2.000000000\n120,0.375000000\n");
}

#[test]
fn impossible_plans_are_named() {
    let workers = local(1);
    let messages = |plan, pairs| measure_messages(&plan, workers.addresses(), pairs).unwrap_err();
    let matmul = |plan| measure_matmul(&plan, workers.addresses()).unwrap_err();
    for (error, words) in [
        (messages(short_plan(&[]), 1), "number of sizes"),
        (messages(short_plan(&[usize::MAX]), 1), "message's size"),
        (messages(short_plan(&[1]), 0), "pairs"),
        (messages(MessagePlan { repetitions: usize::MAX, ..short_plan(&[1]) }, 1), "repetitions"),
        (messages(MessagePlan { timeout: Duration::ZERO, ..short_plan(&[1]) }, 1), "wait"),
        (matmul(products(usize::MAX, vec![1])), "matrices' size"),
        (matmul(products(8, vec![0])), "from 1 to 8, not 0"),
        (matmul(products(8, vec![9])), "from 1 to 8, not 9"),
        (measure_matmul(&products(8, vec![2]), &[]).unwrap_err(), "workers"),
    ] {
        assert!(matches!(&error, Error::Setting(text) if text.contains(words)), "{error}");
    }
}
