//! The state at one moment, and lists of events.

use makespan_trace::{Error, EventList, Filter, StateAt, Style};
use serde_json::{Value, json};

use crate::support::*;

/// `parent` runs on `v-0` until 1 s. Its result reaches `child` on `v-1` at 3 s, the input at 4 s.
const WORKFLOW: &str = r#"
hosts = [{ name = "h", count = 2 }]
vms = [{ name = "v", count = 2 }]
network = { bandwidth = "1 MB/s" }
[[users]]
name = "flow"
workload = { kind = "tasks", tasks = [
  { id = "parent", work = 1e9, on = "v-0" },
  { id = "hog", work = 9e9, on = "v-0" },
  { id = "child", work = 1e9, input = 1e6, after = [{ task = "parent", bytes = 2e6 }] },
] }
"#;

fn filter(users: &[&str], hosts: &[&str], tasks: &[&str]) -> Filter {
    Filter { users: owned(users), hosts: owned(hosts), tasks: owned(tasks), ..Filter::default() }
}

fn state(run: &Recorded, time: f64, filter: &Filter) -> Value {
    let trace = run.open();
    let mut state = StateAt::new(time, trace.scenario().setup(), trace.vm_hosts(), filter).unwrap();
    trace.replay(Some(&mut state)).unwrap();
    json!(state.snapshot())
}

fn list(run: &Recorded, filter: &Filter) -> Result<Vec<String>, Error> {
    let trace = run.open();
    let mut list = EventList::new(
        Vec::new(),
        Style::Text,
        trace.scenario().setup(),
        trace.vm_hosts(),
        filter,
    )?;
    trace.replay(Some(&mut list)).unwrap();
    let text = String::from_utf8(list.finish()?).unwrap();
    Ok(text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect())
}

#[test]
fn a_snapshot_shows_what_runs_waits_and_travels() {
    let (run, all) = (record(SMALL, &[]), &Filter::default());
    let expected = json!({
        "time": 0.5,
        "running": [
            {
                "user": "alice",
                "task": "a",
                "hosts": [{ "host": "fast", "cores": 1 }],
                "gpus": 0,
                "partition": null,
                "preemptions": 0,
                "measured": true,
                "phase": "input",
                "since": 0.0,
            },
            {
                "user": "alice",
                "task": "b",
                "hosts": [{ "host": "slow", "cores": 1 }],
                "gpus": 0,
                "partition": null,
                "preemptions": 0,
                "measured": true,
                "phase": "compute",
                "since": 0.0,
            },
        ],
        "waiting": [{
            "user": "bob",
            "first": "0",
            "last": "2",
            "count": 3,
            "cores": 1,
            "gpus": 0,
            "partition": null,
            "preemptions": 0,
            "measured": true,
            "submit": 0.0,
        }],
        "in_flight": [{
            "user": "alice",
            "task": "a",
            "src": "broker",
            "dst": "fast",
            "bytes": 1e6,
            "since": 0.0,
        }],
        "down": [],
        "reserved": [],
    });
    assert_eq!(state(&run, 0.5, all), expected);
    let at_3 = state(&run, 3.0, all);
    assert_eq!(
        (&at_3["running"][0]["phase"], &at_3["in_flight"][0]["dst"]),
        (&json!("output"), &json!("broker"))
    );
    let outage = state(&run, 4.75, all);
    assert_eq!(outage["down"], json!([{ "host": "slow", "since": 4.5 }]));
    assert_eq!([&outage["waiting"][0]["first"], &outage["waiting"][1]["first"]], ["0", "2"]);
    assert_eq!(
        state(&run, 7.5, all),
        json!({
            "time": 7.5, "running": [], "waiting": [], "in_flight": [], "down": [], "reserved": [],
        })
    );
}

#[test]
fn a_snapshot_can_be_narrowed_to_one_of_many_waiting_tasks() {
    let found = state(&record(SMALL, &[]), 0.5, &filter(&["bob"], &[], &["1"]));
    assert_eq!(found["running"], json!([]));
    assert_eq!(
        found["waiting"],
        json!([{
            "user": "bob", "first": "1", "last": "1", "count": 1, "cores": 1, "gpus": 0,
            "partition": null, "preemptions": 0, "measured": true, "submit": 0.0,
        }])
    );
}

#[test]
fn an_input_sets_out_after_the_results_of_parents() {
    let run = record(WORKFLOW, &[]);
    for (time, src, bytes, since) in [(2.0, "h-0", 2e6, 1.0), (3.5, "broker", 1e6, 3.0)] {
        let expected = json!([{
            "user": "flow",
            "task": "child",
            "src": src,
            "dst": "h-1",
            "bytes": bytes,
            "since": since,
        }]);
        assert_eq!(state(&run, time, &Filter::default())["in_flight"], expected);
    }
}

#[test]
fn events_are_chosen_by_user_host_task_and_time() {
    let run = record(SMALL, &[]);
    let window = Filter { from: Some(4.5), until: Some(4.5), ..filter(&[], &["slow"], &[]) };
    let expected = [
        "4.500000 s down slow",
        "4.500000 s end task 0 of bob on slow",
        "4.500000 s finish task 0 of bob on slow: failed, to be tried again",
    ];
    assert_eq!(list(&run, &window).unwrap(), expected);
    let count = |filter| list(&run, &filter).unwrap().len();
    assert_eq!(count(Filter::default()), 33);
    assert_eq!(count(filter(&["alice"], &[], &[])), 12);
    assert_eq!(count(filter(&["alice"], &["fast"], &[])), 4);
    assert_eq!(count(filter(&[], &[], &["wide", "1"])), 7);
}

#[test]
fn a_host_takes_in_its_vms_and_a_group_its_members() {
    let run = record(WORKFLOW, &["users.flow.count=1"]);
    let on_host = list(&run, &filter(&["flow"], &["h-1"], &[])).unwrap();
    assert_eq!(on_host.len(), 6);
    assert_eq!(on_host[2], "3.000000 s arrive task child of flow-0: 2000000 B from h-0 to h-1");
    assert_eq!(list(&run, &filter(&[], &["v-1"], &[])).unwrap(), on_host);
}

#[test]
fn unknown_names_are_errors() {
    let run = record(SMALL, &[]);
    for (filter, words) in [
        (filter(&["alise"], &[], &[]), "no user `alise`: did you mean `alice`?"),
        (filter(&[], &["fats"], &[]), "no host `fats`: did you mean `fast`?"),
        (filter(&[], &[], &["3"]), "no task `3`"),
    ] {
        assert_says(&list(&run, &filter).unwrap_err(), words);
    }
}
