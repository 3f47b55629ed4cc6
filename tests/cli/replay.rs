//! `run --trace`, `replay` and `diff`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says, exits};

const TWO_USERS: &str = r#"
hosts = [{ name = "h", speed = 1 }]
users = [
  { name = "long", workload = { kind = "tasks", file = "long.csv" } },
  { name = "short", workload = { kind = "random", count = 2, work = 1 } },
]
"#;

/// A desk with the trace `run.jsonl`, whose scenario and data file are gone.
fn recorded() -> (Desk, Value) {
    let desk = Desk::with(TWO_USERS);
    desk.write("long.csv", "id,work\nbig,10\n");
    let run = desk.json("run --trace run.jsonl");
    for file in ["scenario.toml", "long.csv"] {
        fs::remove_file(desk.path(file)).unwrap();
    }
    (desk, run)
}

#[test]
fn a_trace_alone_gives_the_summary_and_a_scenario_that_runs() {
    let (desk, run) = recorded();
    assert_eq!(desk.json("replay run.jsonl --out out"), run);
    assert_eq!(desk.json("run out/scenario.toml"), run);
    assert_eq!(desk.json("replay run.jsonl --verify")["verified"], true);
}

#[test]
fn a_replay_writes_the_same_files_as_the_run() {
    let desk = Desk::new();
    desk.ok("run scenarios/failures.toml --trace run.zst --out run");
    desk.ok("replay run.zst --out replay");
    desk.assert_same_files("run", "replay");
}

#[test]
fn a_moment_shows_who_runs_and_who_waits() {
    let at = &recorded().0.json("replay run.jsonl --at 5")["at"];
    assert_eq!(at["running"][0]["task"], "big");
    assert_eq!(
        (&at["waiting"][0]["user"], &at["waiting"][0]["count"]),
        (&json!("short"), &json!(2))
    );
}

#[test]
fn filters_narrow_the_events() {
    let printed = recorded().0.ok("replay run.jsonl --user short --task 1 --from 11.5 --json").out;
    let events = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(
        events.map(|event| event["event"].clone()).collect::<Value>(),
        json!(["end", "finish"])
    );
}

#[test]
fn another_policy_is_tried_on_the_same_arrivals_and_compared() {
    let (desk, _) = recorded();
    let varied = desk.json("replay run.jsonl --set scheduler.policy=sjf --trace sjf.jsonl");
    assert_near(&varied["mean_wait"], 1.0, 0.0);
    assert_near(&varied["recorded"]["mean_wait"], 7.0, 0.0);
    let diff = desk.json("diff run.jsonl sjf.jsonl");
    assert_eq!(diff["first_difference"]["common_events"], 3);
    assert_eq!((&diff["better_tasks"], &diff["lost"][0]["task"]), (&json!(2), &json!("big")));
    assert_eq!(desk.json("diff run.jsonl run.jsonl")["identical"], true);
}

#[test]
fn a_users_finish_in_a_diff_is_a_time_as_in_a_run() {
    let desk = Desk::with(
        "hosts = [{ speed = '1 Gflop/s' }]\n\
         users = [{ start = 100, workload = { kind = 'random', count = 1, work = '3 Gflop' } }]",
    );
    desk.ok("run --trace t");
    let user = &desk.json("diff t t")["user_changes"][0]["a"];
    assert_near(&user["finish"], 103.0, 0.0);
    assert_near(&user["makespan"], 3.0, 0.0);
}

#[test]
fn a_cut_off_trace_fails_and_offers_what_came_before() {
    let (desk, _) = recorded();
    let trace = desk.read("run.jsonl");
    desk.write("cut.jsonl", &trace[..trace.find(r#"{"t":11.0"#).unwrap() + 4]);
    let printed = exits(2, &mut desk.command("replay cut.jsonl"));
    assert_says(&printed.out, &["not whole", "1 task took 10 s"]);
    assert_says(&printed.err, &["cut.jsonl", "line"]);
}

#[test]
fn verifying_shows_the_first_event_that_differs() {
    let (desk, _) = recorded();
    desk.write("forged.jsonl", desk.read("run.jsonl").replace(r#""t":12.0"#, r#""t":13.0"#));
    let printed = exits(1, &mut desk.command("replay forged.jsonl --verify"));
    assert_says(&printed.out, &[r#""t":13.0"#, r#""t":12.0"#]);
    assert!(!printed.out.contains("Release 1"));
}

#[test]
fn a_trace_of_release_1_that_differs_is_said_to_have_older_rules() {
    let desk = Desk::new();
    desk.write("old.jsonl", include_str!("replay/release-1.jsonl"));
    let printed = exits(1, &mut desk.command("replay old.jsonl --verify"));
    assert_says(&printed.out, &["Release 1 of makespan recorded", "corrected since"]);
    let printed = exits(1, &mut desk.command("replay old.jsonl --verify --json"));
    assert_says(&printed.out, &[r#""verified": false"#, r#""kind": "older_rules""#]);
}

#[test]
fn corrected_rules_are_not_taken_for_the_effect_of_a_change() {
    let desk = Desk::new();
    desk.write("old.jsonl", include_str!("replay/release-1-unequal.jsonl"));
    let varied = desk.json("replay old.jsonl --set seed=1 --trace new.jsonl");
    // The lost task went last, and the two waited 6 s and 2 s. In their order they wait 2 s and 4 s.
    assert_eq!(varied["recorded"]["mean_wait"], 4.0);
    assert_says(&varied["caveats"].to_string(), &["older_rules", "a mean wait of 3 s"]);
    assert_says(&desk.json("diff old.jsonl new.jsonl")["caveats"].to_string(), &["older_rules"]);
    for same_rules in ["diff old.jsonl old.jsonl", "replay new.jsonl --set seed=2"] {
        assert!(!desk.json(same_rules)["caveats"].to_string().contains("older_rules"));
    }
}
