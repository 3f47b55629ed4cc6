//! Matmul blocks and random tasks.

use std::sync::Arc;

use makespan_model::{Batch, Link, Matmul, Overrun, RandomTasks, Resources, Site, Task, Workload};
use makespan_stats::{Family, Law};
use makespan_workload::{Generator, is_random};

fn random(change: impl FnOnce(&mut RandomTasks)) -> Workload {
    let mut tasks = RandomTasks {
        split: 1,
        timing: makespan_model::Timing::Flop,
        count: 20_000,
        work: Law::constant(6e9),
        input: Law::constant(10.0),
        output: Law::constant(20.0),
        interarrival: Law::constant(0.0),
        deadline: None,
        request: Resources::NONE.with_cores(2).with_memory(30.0),
        estimate_scale: None,
        sites: vec![Site { speed: 2e9, inward: Link::INSTANT, outward: Link::INSTANT }],
        overrun: Overrun::Continue,
    };
    change(&mut tasks);
    Workload::Random(Arc::new(tasks))
}

fn exponential(mean: f64) -> Law {
    Law::new(Family::Exponential { mean }, None, None).unwrap()
}

fn batches(workload: &Workload) -> Vec<Batch> {
    Generator::new(workload, 1, "ann").unwrap().collect()
}

fn submits(workload: &Workload, seed: u64, user: &str) -> Vec<f64> {
    let batches = Generator::new(workload, seed, user).unwrap();
    batches.map(|batch| batch.task.submit).collect()
}

#[test]
fn blocks_cover_the_product_exactly_once() {
    for (size, block) in (1..=12).flat_map(|size| (1..=size).map(move |block| (size, block))) {
        let workload = Workload::Matmul(Matmul { size, block, element: 8.0, broadcast: false });
        let (mut count, mut work, mut input, mut output) = (0, 0.0, 0.0, 0.0);
        for batch in batches(&workload) {
            assert_eq!(batch.first, count);
            count += batch.count;
            work += batch.task.work * batch.count as f64;
            input += batch.task.input * batch.count as f64;
            output += batch.task.output * batch.count as f64;
        }
        let (n, per_side) = (size as f64, size.div_ceil(block));
        assert_eq!(count, per_side * per_side);
        assert_eq!((work, output), (2.0 * n * n * n, 8.0 * n * n));
        // Each of the two matrices is sent once for each block along a side.
        assert_eq!(input, 2.0 * 8.0 * n * n * per_side as f64);
    }
}

#[test]
fn identical_tasks_are_one_batch() {
    let workload = random(|tasks| (tasks.count, tasks.estimate_scale) = (1 << 40, Some(1.5)));
    let task = Task {
        input: 10.0,
        output: 20.0,
        request: Resources::NONE.with_cores(2).with_memory(30.0),
        estimate: 4.5,
        ..Task::new(6e9)
    };
    assert_eq!(batches(&workload), [Batch { task, first: 0, count: 1 << 40 }]);
    assert!(!is_random(&workload));
    assert_eq!(batches(&random(|tasks| tasks.count = 0)), []);
}

#[test]
fn constant_gaps_do_not_drift() {
    let submits = submits(&random(|t| t.interarrival = Law::constant(0.1)), 1, "ann");
    assert_eq!((submits[0], submits[10], submits[10_000]), (0.0, 1.0, 1000.0));
}

#[test]
fn arrivals_follow_their_law_and_depend_on_seed_and_user_alone() {
    let poisson = random(|tasks| tasks.interarrival = exponential(2.0));
    let times = submits(&poisson, 1, "ann");
    assert!(is_random(&poisson) && times.is_sorted());
    let (gaps, standard_error) = (19_999.0, 2.0 / 19_999_f64.sqrt());
    assert!((times[19_999] / gaps - 2.0).abs() < 4.0 * standard_error);

    let other_work = random(|t| (t.interarrival, t.work) = (exponential(2.0), exponential(1e9)));
    assert_eq!(submits(&other_work, 1, "ann"), times);
    assert_ne!(submits(&poisson, 2, "ann"), times);
    assert_ne!(submits(&poisson, 1, "bob"), times);
}
