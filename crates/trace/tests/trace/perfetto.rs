//! The export keeps to the rules of Chrome's format.

use std::collections::HashMap;

use makespan_trace::{Compression, Filter, Perfetto};
use serde_json::Value;

use crate::support::*;
use crate::varied::record_varied;

/// A process, a name, and the start and end in microseconds.
type Slice = (String, String, f64, f64);

/// Fails unless slices nest on every track and no thread id is in two processes.
fn slices(run: &Recorded, filter: &Filter) -> Vec<Slice> {
    let trace = run.open();
    let mut export =
        Perfetto::new(Vec::new(), trace.scenario().setup(), trace.vm_hosts(), filter).unwrap();
    trace.replay(Some(&mut export)).unwrap();
    let file: Value = serde_json::from_slice(&export.finish().unwrap()).unwrap();
    let (mut processes, mut owners, mut found) = (HashMap::new(), HashMap::new(), Vec::new());
    let mut tracks = HashMap::<_, (f64, Vec<(&str, f64)>)>::new();
    for event in file["traceEvents"].as_array().unwrap() {
        let (pid, name) = (&event["pid"], event["name"].as_str().unwrap());
        assert_eq!(*owners.entry(&event["tid"]).or_insert(pid), pid);
        if name == "process_name" {
            processes.insert(pid, event["args"]["name"].as_str().unwrap());
        }
        let Some(time) = event["ts"].as_f64() else { continue };
        let (latest, open) = tracks.entry((&event["tid"], &event["id2"])).or_default();
        assert!(time >= std::mem::replace(latest, time), "{event}");
        if let Some("B" | "b") = event["ph"].as_str() {
            open.push((name, time));
        } else {
            let (opened, start) = open.pop().unwrap();
            assert_eq!(opened, name);
            found.push((processes[pid].to_owned(), name.to_owned(), start, time));
        }
    }
    assert!(tracks.values().all(|(_, open)| open.is_empty()));
    found
}

fn slice(process: &str, name: &str, from: f64, until: f64) -> Slice {
    (process.to_owned(), name.to_owned(), from, until)
}

#[test]
fn phases_nest_in_their_task_in_microseconds() {
    let run = record(SMALL, &[]);
    let expected = [
        slice("fast", "input", 0.0, 1e6),
        slice("fast", "compute", 1e6, 3e6),
        slice("fast", "output", 3e6, 4e6),
        slice("fast", "alice a", 0.0, 4e6),
    ];
    let early = Filter { hosts: owned(&["fast"]), until: Some(2.0), ..Filter::default() };
    assert_eq!(slices(&run, &early), expected);
    assert!(slices(&run, &Filter::default()).contains(&slice("slow", "down", 4.5e6, 5.5e6)));
}

#[test]
fn varied_runs_have_a_well_nested_slice_for_each_attempt_transfer_and_outage() {
    for seed in 0..80 {
        let run = record_varied(seed, Compression::None);
        let found = slices(&run, &Filter::default());
        let count = |start| found.iter().filter(|slice| slice.1.starts_with(start)).count() as u64;
        let attempts = run.summary.hosts.iter().map(|host| host.attempts).sum();
        let arrivals = run.text().matches(r#""event":"arrive""#).count() as u64;
        assert_eq!(
            [count("u"), count("incoming"), count("down")],
            [attempts, arrivals, run.summary.outages]
        );
    }
}
