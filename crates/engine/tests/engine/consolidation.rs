//! Loads, migrations and sleep, against two independent programs that follow docs/clouds.md.
//!
//! Each line of `consolidation.jsonl` is a small case with its answers, worked out in fractions.

use std::fmt::Write;

use makespan_engine::{Observer, Summary};
use makespan_model::{CloudEvent, Event, METRICS, Setup, Timestamp};
use serde_json::Value;

use crate::support::{assert_close, policy, setup};

/// The events of a cloud, with their times.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Log(pub(crate) Vec<(f64, CloudEvent)>);

impl Observer for Log {
    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        if let Event::Cloud(event) = event {
            self.0.push((time.user(), *event));
        }
    }
}

impl Log {
    /// The times of the events of one kind.
    pub(crate) fn times(&self, kind: &str) -> Vec<f64> {
        self.0.iter().filter(|(_, event)| event.parts().0 == kind).map(|&(time, _)| time).collect()
    }

    /// The start, end, VM, source and target of each migration.
    fn moves(&self, hosts: usize) -> Vec<[f64; 5]> {
        let (mut moves, mut places) = (Vec::new(), std::collections::HashMap::new());
        for &(time, event) in &self.0 {
            match event {
                CloudEvent::Place(vm, host) => drop(places.insert(vm, (host, 0))),
                CloudEvent::Migrate(vm, to) => {
                    let (from, _) = places.insert(vm, (to, moves.len())).unwrap();
                    let [vm, from, to] = [vm.index() - hosts, from.index(), to.index()];
                    moves.push([time, f64::NAN, vm as f64, from as f64, to as f64]);
                }
                CloudEvent::Land(vm, _) => moves[places[&vm].1][1] = time,
                _ => {}
            }
        }
        moves
    }
}

pub(crate) fn watch(setup: &Setup) -> (Summary, Log) {
    let (policy, mut log) = (policy(&setup.scheduler.policy), Log::default());
    (makespan_engine::run(setup, &policy, Some(&mut log)).unwrap(), log)
}

pub(crate) fn metric(summary: &Summary, key: &str) -> f64 {
    METRICS.iter().find(|metric| metric.key == key).unwrap().of(&summary.totals()).unwrap()
}

/// The scenario of `hosts`, and of the text of `vms`, under a policy as the literature names it.
fn scenario(hosts: &[Value], vms: &str, name: &str, megabytes: f64, has_limit: bool) -> Setup {
    let mut text = String::new();
    if let [detector, selector, parameter] = Vec::from_iter(name.split('-'))[..] {
        let memory = if has_limit { "enforced" } else { "ignored" };
        text = format!(
            "[consolidation]\ndetector = '{detector}'\nselector = '{selector}'\n\
             parameter = {parameter}\nbandwidth = '{megabytes} MB/s'\nmemory = '{memory}'\n"
        );
    }
    for (index, host) in hosts.iter().enumerate() {
        let [cores, mips, memory, watts] =
            ["cores", "mips", "memory_mb", "watts"].map(|it| &host[it]);
        let full = watts.as_array().unwrap().last().unwrap();
        let power = match name {
            "npa" => format!("idle = {full}, full = {full}"),
            _ => format!("curve = {watts}, off_when_empty = true"),
        };
        let size = format!("cores = {cores}\nspeed = '{mips} MIPS'\nmemory = '{memory} MB'");
        writeln!(text, "[[hosts]]\nname = 'h{index}'\n{size}\npower = {{ {power} }}").unwrap();
    }
    setup(&(text + vms))
}

#[track_caller]
fn check(setup: &Setup, expected: &Value, what: &str) -> Summary {
    let (summary, log) = watch(setup);
    let moves = log.moves(setup.platform.host_count());
    let wanted = expected.get("moves").or(expected.get("first_moves")).and_then(Value::as_array);
    for (found, wanted) in moves.iter().zip(wanted.into_iter().flatten()) {
        for (place, &number) in found.iter().enumerate() {
            assert_close(
                number,
                wanted[place].as_f64().unwrap(),
                1e-12,
                &format!("{what}: {found:?}"),
            );
        }
    }
    for key in ["migrations", "shutdowns"] {
        assert_eq!(Some(metric(&summary, key)), expected[key].as_f64(), "{what}: {key}");
    }
    let tally = summary.cloud.as_ref().unwrap().tally;
    let figures = [
        ("energy_j", metric(&summary, "energy")),
        ("energy_kwh", metric(&summary, "energy") / 3.6e6),
        ("active_host_s", tally.host_seconds),
        ("overload_host_s", tally.overloaded_seconds),
        ("demand_mi", tally.demanded / 1e6),
    ];
    let shares = ["slatah", "pdm", "slav"].map(|key| (key, metric(&summary, key)));
    let known = figures.into_iter().chain(shares).filter(|(key, _)| expected.get(key).is_some());
    assert_eq!(known.clone().count(), 7, "{what}");
    for (key, found) in known {
        assert_close(found, expected[key].as_f64().unwrap(), 1e-9, &format!("{what}: {key}"));
    }
    summary
}

#[test]
fn the_small_cases_give_their_exact_answers() {
    for line in include_str!("consolidation.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut vms = String::new();
        for vm in case["vms"].as_array().unwrap() {
            let [mips, memory, percent] = ["mips", "memory_mb", "percent"].map(|key| &vm[key]);
            let host = vm.get("host").map(|host| format!("host = 'h{host}'")).unwrap_or_default();
            let load = format!("load = {{ percent = {percent}, step = {} }}", case["interval_s"]);
            writeln!(vms, "[[vms]]\nspeed = '{mips} MIPS'\nmemory = '{memory} MB'\n{load}\n{host}")
                .unwrap();
        }
        for (name, expected) in case["expected"].as_object().unwrap() {
            let (hosts, speed) = (case["hosts"].as_array().unwrap(), &case["migration_mb_per_s"]);
            let setup =
                scenario(hosts, &vms, name, speed.as_f64().unwrap(), case["memory_limit"] == true);
            let summary = check(&setup, expected, &format!("{name} in {}", case["about"]));
            let last = Vec::from_iter(summary.vm_hosts.iter().map(|host| host.unwrap().index()));
            assert_eq!(Value::from(last), expected["final_hosts"], "{name}");
        }
    }
}

/// `MAKESPAN_REFERENCE` names a folder with `consolidation` in it, which holds PlanetLab's day.
mod public_files {
    use std::path::Path;
    use std::process::Command;

    use serde_json::json;

    use super::*;

    fn check_day(size: &str, hosts: usize, vms: usize) {
        let root = std::env::var_os("MAKESPAN_REFERENCE").expect("MAKESPAN_REFERENCE is not set");
        let (root, day) = (Path::new(&root).join("consolidation"), tempfile::tempdir().unwrap());
        let mut tar = Command::new("tar");
        tar.arg("-xf").arg(root.join("planetlab-20110303.tar.gz")).arg("-C").arg(day.path());
        assert!(tar.status().unwrap().success());
        let expected = std::fs::read_to_string(root.join("expected.json")).unwrap();
        let expected: Value = serde_json::from_str(&expected).unwrap();

        let kinds = [
            (1860, json!([86, 89.4, 92.6, 96, 99.5, 102, 106, 108, 112, 114, 117])),
            (2660, json!([93.7, 97, 101, 105, 110, 116, 121, 125, 129, 133, 135])),
        ]
        .map(
            |(mips, watts)| json!({ "cores": 2, "mips": mips, "memory_mb": 4096, "watts": watts }),
        );
        let hosts = Vec::from_iter(kinds.into_iter().cycle().take(hosts));
        let load =
            format!("load = {{ files = '{}/20110303/*', step = 300 }}", day.path().display());
        let group = |(mips, memory)| {
            let size = format!("speed = '{mips} MIPS'\nmemory = '{memory} MB'");
            format!("[[vms]]\ncount = {}\n{size}\n{load}\n", vms / 4)
        };
        let vms = [(2500, 870), (2000, 1740), (1000, 1740), (500, 613)].map(group).concat();
        for (memory, cases) in expected[size].as_object().unwrap() {
            for (name, answers) in cases.as_object().unwrap() {
                let setup = scenario(&hosts, &vms, name, 62.5, memory == "memory_limited");
                let summary = check(&setup, answers, &format!("{name} with {memory}"));
                if let Some(theirs) = expected["cloudsim"].get(name)
                    && (size, memory.as_str()) == ("full", "memory_unlimited")
                {
                    check_cloudsim(name, &summary, theirs);
                }
            }
        }
    }

    /// docs/cloudsim.md says why these bounds are so loose.
    fn check_cloudsim(name: &str, summary: &Summary, theirs: &Value) {
        let ratio = |key, their_key| metric(summary, key) / theirs[their_key].as_f64().unwrap();
        let energy = match name {
            "npa" => 0.996..=1.004,
            "dvfs" => 1.0..=1.4,
            _ => 0.65..=1.0,
        };
        assert!(energy.contains(&(ratio("energy", "energy_kwh") / 3.6e6)), "{name}");
        for (key, factor) in [("migrations", 4.0), ("pdm", 3.0)] {
            assert!(
                !name.contains('-') || (1.0 / factor..=factor).contains(&ratio(key, key)),
                "{name}"
            );
        }
    }

    #[test]
    #[ignore = "needs MAKESPAN_REFERENCE"]
    fn sixty_vms_of_planetlab() {
        check_day("mid", 50, 60);
    }

    #[test]
    #[ignore = "needs MAKESPAN_REFERENCE"]
    fn all_vms_of_planetlab() {
        check_day("full", 800, 1052);
    }
}
