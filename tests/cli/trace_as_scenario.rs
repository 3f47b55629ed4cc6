//! A trace in the place of a scenario file.

use std::fs;

use crate::support::{Desk, assert_near, assert_says, exits, repository};

const SCENARIO: &str = "
    hosts = [{ name = 'h', count = 1 }]
    users = [{ name = 'u', workload = { kind = 'tasks', file = 'tasks.csv' } }]";
const COMPARE: &str = "--policies fcfs,sjf --by mean_wait";
const SWEEP: &str = "--vary hosts.h.count=1..3";

fn desk() -> Desk {
    let desk = Desk::with(SCENARIO);
    desk.write("tasks.csv", "duration\n9\n4\n1\n");
    desk
}

#[test]
fn studies_take_its_scenario_overrides_and_data() {
    for trace in ["run.jsonl", "run.jsonl.zst"] {
        let desk = desk();
        desk.ok(&format!("run --set hosts.h.count=2 --trace {trace}"));
        fs::remove_file(desk.path("scenario.toml")).unwrap();
        fs::remove_file(desk.path("tasks.csv")).unwrap();

        // On two hosts the third task waits for the second, or the first for the third.
        let policies = &desk.json(&format!("compare {trace} {COMPARE}"))["policies"];
        assert_near(&policies[0]["metrics"]["mean_wait"]["mean"], 4.0 / 3.0, 1e-12);
        assert_near(&policies[1]["metrics"]["mean_wait"]["mean"], 1.0 / 3.0, 1e-12);
        let sweep = desk.json(&format!("sweep {trace} {SWEEP} --out out"));
        for (point, makespan) in [14.0, 9.0, 9.0].into_iter().enumerate() {
            assert_near(&sweep["points"][point]["makespan"], makespan, 0.0);
        }
        assert_eq!(desk.json(&format!("sweep out/scenario.toml {SWEEP}")), sweep);
        assert_eq!(desk.json(&format!("check {trace} --set hosts.h.count=5"))["hosts"], 5);
    }
}

#[test]
fn its_shards_merge_and_are_not_taken_for_those_of_another_trace() {
    let desk = desk();
    let study = format!("compare run.jsonl {COMPARE}");
    desk.ok("run --set hosts.h.count=2 --trace run.jsonl");
    desk.ok(&format!("{study} --shard 1/2 --out out"));
    desk.ok(&format!("{study} --shard 2/2 --out out"));
    assert_eq!(desk.ok("merge out").err, "");
    assert_eq!(desk.json("merge out"), desk.json(&study));

    // The same text and name, with other overrides.
    desk.ok("run --trace run.jsonl");
    desk.refuses("merge out", &["has changed", "run.jsonl"]);
    let policies = &desk.json(&format!("{study} --out out"))["policies"];
    assert_near(&policies[0]["metrics"]["mean_wait"]["mean"], (9.0 + 13.0) / 3.0, 1e-12);
}

#[test]
fn a_damaged_header_is_refused_as_that_of_a_trace() {
    let desk = desk();
    desk.ok("run --trace run.jsonl");
    desk.write("bad.jsonl", desk.read("run.jsonl").replacen("count = 1", "count = 7", 1));
    desk.refuses(&format!("compare bad.jsonl {COMPARE}"), &["bad.jsonl", "checksum"]);
}

#[test]
fn a_scenario_still_comes_from_a_pipe() {
    let line = "echo \"hosts = [{}]
        users = [{ workload = { kind = 'tasks', tasks = [{ duration = 5 }] } }]\" |
        makespan check /dev/stdin";
    assert_says(&exits(0, &mut Desk::new().shell(line)).out, &["1 task"]);
}

#[test]
fn a_study_says_if_release_1_read_other_tasks() {
    let desk = Desk::new();
    fs::copy(repository().join("tests/cli/inputs/release-1.jsonl"), desk.path("old")).unwrap();
    for study in ["compare old --policies fcfs,sjf", "sweep old --vary scheduler.policy=fcfs,sjf"] {
        let study = format!("{study} --set users.*.count=0 --set users.ends.count=1");
        assert_says(&desk.ok(&study).out, &["read other tasks"]);
    }
    let unequal = repository().join("tests/cli/replay/release-1-unequal.jsonl");
    fs::copy(unequal, desk.path("same-tasks")).unwrap();
    assert_says(&desk.ok("compare same-tasks --policies fcfs,sjf").out, &["corrected since"]);
}
