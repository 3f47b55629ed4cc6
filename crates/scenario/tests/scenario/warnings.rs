//! What is allowed, but probably not meant.

use crate::support::{Folder, SMALL, assert_says, small, workload};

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
        (
            &workload("kind = 'random', count = 1, work = 1e9, overrun = 'kill'"),
            "add `estimate_scale`",
        ),
        (
            &workload("kind = 'tasks', tasks = [{ work = 1e9 }], overrun = 'kill'"),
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
    let tasks = "{ work = 1e9, memory = 512 },".repeat(100);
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

#[test]
fn tiny_bare_work_gets_one_warning_unless_the_hosts_are_as_tiny() {
    let files = [("bare.csv", "work\n0\n120\n40000\n"), ("unit.csv", "work [flop]\n120\n")];
    let folder = Folder::new(SMALL, &files);
    for (keys, warnings) in [
        ("kind = 'tasks', tasks = [{ work = 120 }, { work = 40000 }]", 1),
        ("kind = 'random', count = 2, work = 120", 1),
        ("kind = 'random', count = 2, work = { law = 'exponential', mean = 120 }", 1),
        ("kind = 'tasks', tasks = [{ work = 120 }, { work = 1e9 }]", 0),
        ("kind = 'tasks', tasks = [{ work = '120 flop' }]", 0),
        ("kind = 'tasks', file = 'unit.csv'", 0),
        ("kind = 'random', count = 2, work = { law = 'exponential', mean = '120 flop' }", 0),
    ] {
        let scenario = folder.load(&[&workload(keys)]).unwrap();
        assert_eq!(scenario.warnings().len(), warnings, "{keys}");
        scenario
            .warnings()
            .iter()
            .for_each(|warning| assert_says(warning, &["in flop", "implausible"]));
        let toy = folder.load(&[&workload(keys), "hosts.xeon.speed=2 flop/s"]).unwrap();
        assert!(toy.warnings().is_empty(), "{keys}");
    }
    // A file's numbers were written for some other program, so there it is an error.
    let bare = workload("kind = 'tasks', file = 'bare.csv'");
    assert_says(&folder.load(&[&bare]).unwrap_err(), &["line 3", "`work [MI]`"]);
    assert!(folder.load(&[&bare, "hosts.xeon.speed=2 flop/s"]).unwrap().warnings().is_empty());
}

#[test]
fn an_overrun_rule_has_its_effect_in_a_game_of_estimates() {
    let tasks = workload("kind = 'random', count = 1, work = 1e9, overrun = 'kill'");
    let scenario = small(&[&tasks, "game={ vary = 'estimate_scale', strategies = [0.5, 1] }"]);
    let [warning] = scenario.warnings() else { panic!("{:?}", scenario.warnings()) };
    assert!(!warning.applies_to_games());
}
