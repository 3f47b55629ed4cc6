//! A run that can be followed by hand, and ways to record and read.

use std::fs;

use makespan_broker::{Policy, policy_info};
use makespan_engine::{Attempt, Observer, Summary};
use makespan_model::{Directory, Event, HostId, Timestamp};
use makespan_policies::built_in;
use makespan_scenario::{PolicyInfo, Scenario};
use makespan_trace::{Compression, Error, Limits, Recorder, Trace};
use serde_json::Value;

/// - `a` on `fast`: input until 1 s, computing until 3 s, output until 4 s.
/// - `b` on `slow` until 3 s. `wide` is rejected.
/// - Bob's 0 on `slow` from 3 s, lost at 4.5 s. His 1 on `fast` from 4 s to 5 s.
/// - His other two on `fast` from 5 s to 6 s, and on `slow` from 5.5 s to 7.5 s.
pub(crate) const SMALL: &str = r#"
hosts = [{ name = "fast", speed = "2 Gflop/s" }, { name = "slow" }]
network = { bandwidth = "1 MB/s" }
failures = { outages = [{ host = "slow", at = 4.5, duration = 1 }] }
users = [
  { name = "alice", workload = { kind = "tasks", file = "tasks.csv" } },
  { name = "bob", workload = { kind = "random", count = 3, work = "2 Gflop" } },
]
"#;
pub(crate) const TASKS: &str =
    "id,work,input,output,cores\na,4e9,1e6,1e6,1\nb,3e9,0,0,1\nwide,1e9,0,0,9\n";

pub(crate) fn infos(policies: &[Policy]) -> Vec<PolicyInfo> {
    policies.iter().map(policy_info).collect()
}

pub(crate) fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// A run, whose files are gone by now.
pub(crate) struct Recorded {
    pub(crate) bytes: Vec<u8>,
    pub(crate) summary: Summary,
    pub(crate) told: Told,
}

impl Recorded {
    pub(crate) fn text(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap()
    }

    pub(crate) fn open(&self) -> Trace<'_> {
        open(&self.bytes).unwrap()
    }
}

pub(crate) fn record_with(
    text: &str,
    files: &[(&str, &[u8])],
    overrides: &[&str],
    policies: &[Policy],
    compression: Compression,
) -> Recorded {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files.iter().chain([&("s.toml", text.as_bytes())]) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let scenario =
        Scenario::load(&folder.path().join("s.toml"), &owned(overrides), &infos(policies));
    let scenario = scenario.unwrap_or_else(|error| panic!("{error}"));
    let setup = scenario.setup();
    let policy = policies.iter().find(|policy| policy.name() == setup.scheduler.policy).unwrap();
    let recorder = Recorder::new(Vec::new(), compression, &scenario, policy).unwrap();
    let mut both = (recorder, Told::default());
    let summary = makespan_engine::run(setup, policy, Some(&mut both));
    let summary = summary.unwrap_or_else(|error| panic!("{error}\n{text}"));
    Recorded { bytes: both.0.finish(&summary).unwrap(), summary, told: both.1 }
}

pub(crate) fn record(text: &str, overrides: &[&str]) -> Recorded {
    record_with(text, &[("tasks.csv", TASKS.as_bytes())], overrides, &built_in(), Compression::None)
}

pub(crate) fn open(bytes: &[u8]) -> Result<Trace<'_>, Error> {
    Trace::open(bytes, Limits::default())
}

pub(crate) fn read(bytes: &[u8]) -> Result<Summary, Error> {
    open(bytes)?.replay(None).map_err(|broken| broken.error)
}

pub(crate) fn events(text: &str) -> Vec<Value> {
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line.get("event").is_some()).collect()
}

/// All that a summary offers. Debug output tells any two numbers apart.
pub(crate) fn totals(summary: &Summary, names: &Directory) -> String {
    let Summary { all, users, hosts, host_energy, host_cost, vm_hosts, .. } = summary;
    let Summary { span, unmeasured, partitions, events, outages, unfinished, used_chance, .. } =
        summary;
    let used = summary.utilisation_of(std::slice::from_ref(&(0..hosts.len())));
    let mut links = Vec::new();
    summary.each_link(|link| links.push((link.name(names), link.bytes, link.utilisation)));
    let tables = (all, users, hosts, host_energy, host_cost, vm_hosts, links);
    format!(
        "{tables:?} {:?}",
        (span, unmeasured, partitions, events, outages, unfinished, used_chance, used)
    )
}

/// Every call that an observer gets.
#[derive(Default)]
pub(crate) struct Told(pub(crate) Vec<String>);

impl Observer for Told {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        self.0.push(format!("{attempt:?}"));
    }

    fn host(&mut self, time: f64, host: HostId, up: bool) {
        self.0.push(format!("{time:?} {host:?} {up}"));
    }

    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        self.0.push(format!("{time:?} {event:?}"));
    }
}

/// Gives edited lines the marks that the manual describes.
pub(crate) fn reseal(text: &str) -> Vec<u8> {
    let (mut out, mut events) = (String::new(), 0);
    for line in text.lines() {
        events += usize::from(line.starts_with(r#"{"t":"#));
        match line.split_once(r#""events":"#).filter(|_| line.starts_with(r#"{"mark":"#)) {
            Some((kind, _)) => {
                out += &format!(r#"{kind}"events":{events},"crc32":""#);
                out += &format!("{:08x}\"}}\n", crc32fast::hash(out.as_bytes()));
            }
            None => out += &format!("{line}\n"),
        }
    }
    out.into_bytes()
}

pub(crate) fn assert_says(error: &impl ToString, words: &str) {
    let message = error.to_string();
    assert!(message.contains(words), "`{message}` should say `{words}`");
}
