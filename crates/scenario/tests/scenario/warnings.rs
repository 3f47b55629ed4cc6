//! What is allowed, but probably not meant.

use crate::support::{assert_says, small, workload};

#[test]
fn each_doubt_gets_one_warning() {
    let cases = [
        ("hosts.xeon.memory=512", "as in \"512 MB\""),
        ("hosts.xeon.speed='1000'", "means 1000 flop/s"),
        ("network.bandwidth=10", "as in \"10 Gbit/s\""),
        ("network.latency=500", "as in \"500 us\""),
        ("network.topology=star", "transfers take no time"),
        ("scheduler.ties=fifo", "it applies to `min-min`"),
        ("scheduler.order=fair-share", "`order` has no effect under policy `fcfs`"),
        ("scheduler.placement=best-fit", "no effect without [[vms]]"),
        (
            &workload("kind = 'random', count = 1, work = 1, overrun = 'kill'"),
            "add `estimate_scale`",
        ),
        (
            &workload("kind = 'tasks', tasks = [{ work = 1 }], overrun = 'kill'"),
            "no task has an estimate",
        ),
    ];
    for (change, words) in cases {
        let scenario = small(&[change]);
        assert_eq!(scenario.warnings().len(), 1, "{change}");
        assert_says(&scenario.warnings()[0], &["warning: ", "--set:1:", words]);
    }
}

#[test]
fn a_unit_removes_the_doubt() {
    assert!(small(&["hosts.xeon.memory=512 B", "hosts.xeon.speed=1 flop/s"]).warnings().is_empty());
}

#[test]
fn a_slip_in_every_task_is_not_shown_for_each() {
    let tasks = "{ work = 1, memory = 512 },".repeat(100);
    let scenario = small(&[&workload(&format!("kind = 'tasks', tasks = [{tasks}]"))]);
    assert_eq!(scenario.warnings().len(), 10);
}

#[test]
fn a_missing_block_matters_only_outside_games() {
    let scenario = small(&[&workload("kind = 'matmul', size = 12")]);
    let [warning] = scenario.warnings() else { panic!("{:?}", scenario.warnings()) };
    assert_says(warning, &["without `block`"]);
    assert!(!warning.applies_to_games());
}
