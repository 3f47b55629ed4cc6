//! Changes from the command line.

use makespan_model::{Order, SchedulerSpec, Topology};

use crate::samples::{CLOUD, LISTED};
use crate::support::{SMALL, assert_says, owned, parse, small};

#[test]
fn entries_are_found_by_name_index_or_star() {
    let starts = |change| {
        let scenario = parse(CLOUD, &["users.bob.name=b.o.b", change]).unwrap();
        Vec::from_iter(scenario.setup().users.iter().map(|user| user.start))
    };
    assert_eq!(starts("users.alice.start=5"), [5.0, 5.0, 0.0]);
    assert_eq!(starts("users.b.o.b.start = 1h"), [60.0, 60.0, 3600.0]);
    assert_eq!(starts("users.1.start='2 min'"), [60.0, 60.0, 120.0]);
    assert_eq!(starts("users.*.start=2 s"), [2.0; 3]);
}

#[test]
fn later_overrides_win_and_leave_the_original_alone() {
    let base = small(&["seed=2", "seed=3", "hosts.xeon.count=5"]);
    let derived = base.with(&owned(&["seed=4"])).unwrap();
    assert_eq!((base.setup().seed, derived.setup().seed), (3, 4));
    assert_eq!(derived.setup().platform.host_count(), 5);
}

#[test]
fn switching_the_policy_tolerates_the_old_keys() {
    let base = parse(CLOUD, &["scheduler.params.depth=9"]).unwrap();
    let switched = base.with(&owned(&["scheduler.policy=fcfs"])).unwrap();
    let SchedulerSpec { policy, order, params, .. } = &switched.setup().scheduler;
    assert_eq!((policy.as_str(), *order, params.len()), ("fcfs", Order::Arrival, 0));
    assert!(switched.warnings().is_empty());
    assert_eq!(parse(&switched.resolved_toml(), &[]).unwrap().setup(), switched.setup());
    let back = switched.with(&owned(&["scheduler.policy=easy"])).unwrap();
    assert_eq!(back.setup(), base.setup());
}

#[test]
fn switching_does_not_excuse_new_or_misspelt_keys() {
    let error = parse(CLOUD, &["scheduler.policy=fcfs", "scheduler.params.depth=2"]).unwrap_err();
    assert_says(&error, &["policy `fcfs` has no parameter `depth`"]);
    let error = parse(&CLOUD.replace("depth", "dept"), &["scheduler.policy=easy"]).unwrap_err();
    assert_says(&error, &["did you mean `depth`?"]);
}

#[test]
fn switching_the_topology_drops_its_keys() {
    let scenario = parse(LISTED, &["network.topology=full", "network.latency=1"]).unwrap();
    assert_eq!(scenario.setup().platform.network.as_ref().unwrap().topology, Topology::Full);
}

#[test]
fn faults_point_at_the_override() {
    let cases = [
        ("seed", "needs `=` and a value", "1:1"),
        ("hosts.count=1", "as in hosts.xeon.count", "1:7"),
        ("vms.small.count=1", "give the whole list", "1:1"),
        ("hosts..count=1", "a path of keys", "1:1"),
        ("hosts.xeon.cuont=1", "did you mean `count`?", "1:12"),
        ("hosts.xeon.count.more=1", "`count` is a plain value", "1:18"),
        ("hosts.xeon.speed=3 GB", "a speed is wanted", "1:18"),
        ("hosts.xeon.power={ idle = 1, ful = 2 }", "did you mean `full`?", "1:30"),
    ];
    for (change, words, position) in cases {
        assert_says(
            &parse(SMALL, &[change]).unwrap_err(),
            &[words, &format!("--set:{position}\n")],
        );
    }
}
