//! Public logs, ETC matrices and workflows, against the results of independent programs.
//!
//! `MAKESPAN_REFERENCE` names a folder with `swf`, `sacct`, `gpu`, `etc` and `workflows` in it. Each of
//! those holds the inputs and an `expected.json`.

use std::path::PathBuf;

use makespan_model::{Setup, State};
use serde_json::{Map, Value};

use crate::plain_batch;
use crate::support::{Outcome, assert_within, join, number, run_under, setup, summarise};

fn path(folder: &str, file: &str) -> PathBuf {
    let root = std::env::var_os("MAKESPAN_REFERENCE").expect("MAKESPAN_REFERENCE is not set");
    std::path::absolute(root).unwrap().join(folder).join(file)
}

fn expected(folder: &str) -> Map<String, Value> {
    let text = std::fs::read_to_string(path(folder, "expected.json")).unwrap();
    serde_json::from_str(&text).unwrap()
}

fn with_file(platform: &str, kind: &str, folder: &str, file: &str, keys: &str) -> Setup {
    let file = path(folder, file);
    let workload = format!("kind = '{kind}', file = '{}'{keys}", file.display());
    setup(&format!("{platform}\nusers = [{{ workload = {{ {workload} }} }}]"))
}

/// A log on one host of many cores, and on many hosts of one.
fn pools(kind: &str, file: &str, cores: &Value, overrun: &str) -> [Setup; 2] {
    let ignore = if kind == "sacct" { ", ignore = ['features', 'holds']" } else { "" };
    ["cores", "count"].map(|key| {
        let hosts = format!("hosts = [{{ {key} = {cores} }}]");
        with_file(&hosts, kind, kind, file, &format!(", overrun = '{overrun}'{ignore}"))
    })
}

/// The starts of the jobs that are not too wide, in file order.
fn starts(outcome: &Outcome) -> Vec<f64> {
    let all =
        outcome.each(|timeline| (timeline.state != State::Rejected).then_some(timeline.start));
    all.into_iter().flatten().collect()
}

#[track_caller]
fn check_totals(outcome: &Outcome, expected: &Value, offset: f64, what: &str) {
    let figure = |key: &str| expected[key].as_f64().unwrap();
    let waits = outcome.each(|timeline| timeline.assign - timeline.submit).into_iter();
    assert_eq!(waits.filter(|wait| !wait.is_nan()).sum::<f64>(), figure("total_wait_s"), "{what}");
    let all = outcome.summary.all;
    assert_eq!(all.max_wait(), Some(figure("max_wait_s")), "{what}");
    assert_eq!(all.last_finish(), Some(figure("last_end_s") - offset), "{what}");
    for (actual, key) in [
        (all.mean_wait(), "mean_wait_s"),
        (all.mean_bounded_slowdown(), "mean_bounded_slowdown"),
        (outcome.summary.utilisation(), "utilisation"),
    ] {
        assert_within(actual.unwrap(), figure(key), 1e-6, &format!("{what}, {key}"));
    }
}

fn offset(setup: &Setup) -> f64 {
    setup.users[0].workload.list().unwrap().notes.offset.unwrap()
}

#[test]
#[ignore = "needs the reference files"]
fn jobs_of_swf_logs_start_when_they_do_in_pyss() {
    for (name, case) in expected("swf") {
        let listed = path("swf", case["starts_csv"].as_str().unwrap());
        let listed = std::fs::read_to_string(listed).unwrap();
        let table: Vec<Vec<_>> = listed.lines().map(|line| line.split(',').collect()).collect();
        for setup in pools("swf", case["file"].as_str().unwrap(), &case["processors"], "kill") {
            for (column, &policy) in table[0].iter().enumerate() {
                if !["fcfs", "easy", "conservative"].contains(&policy) {
                    continue;
                }
                let (outcome, what) = (run_under(&setup, policy), format!("{name}, {policy}"));
                let starts = starts(&outcome);
                assert_eq!(case["simulated_jobs"], starts.len(), "{what}");
                for (start, row) in starts.iter().zip(&table[1..]) {
                    assert_eq!(start + offset(&setup), number(row[column]), "{what}, {}", row[0]);
                }
                check_totals(&outcome, &case["results"][policy], offset(&setup), &what);
            }
        }
    }
}

/// The reference lists only the first starts, and none without killing, so a twin gives the rest.
#[test]
#[ignore = "needs the reference files"]
fn all_jobs_start_as_in_the_plain_twin_with_and_without_killing() {
    for (name, case) in expected("swf") {
        for overrun in ["kill", "continue"] {
            let setups = pools("swf", case["file"].as_str().unwrap(), &case["processors"], overrun);
            for policy in ["fcfs", "easy", "conservative"] {
                let what = format!("{name}, {policy}, {overrun}");
                let plain = plain_batch::starts(&setups[0], policy);
                for setup in &setups {
                    let outcome = run_under(setup, policy);
                    assert!(starts(&outcome) == plain, "{what}");
                    let totals = case["results"].get(format!("{policy}_no_kill"));
                    if let Some(totals) = totals.filter(|_| overrun == "continue") {
                        check_totals(&outcome, totals, offset(setup), &what);
                    }
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the reference files"]
fn sacct_dumps_give_the_means_of_pyss() {
    for file in ["allocations.txt", "steps.txt"] {
        let replay = &expected("sacct")[file]["replay"];
        for setup in pools("sacct", file, &replay["processors"], "kill") {
            for policy in ["fcfs", "easy"] {
                let what = format!("{file}, {policy}");
                check_totals(&run_under(&setup, policy), &replay[policy], 0.0, &what);
            }
        }
    }
}

#[test]
#[ignore = "needs the reference files"]
fn mapping_heuristics_on_the_braun_matrices() {
    let matrices = expected("etc");
    assert_eq!(matrices.len(), 8);
    for (file, case) in matrices {
        let setup = with_file("hosts = [{ count = 16 }]", "etc", "etc", &file, "");
        for (key, makespan) in case["makespan"].as_object().unwrap() {
            let policy = match key.as_str() {
                "min_min" => "ect-min-min",
                "max_min" => "ect-max-min",
                other => other,
            };
            let actual = summarise(&setup, policy).all.makespan().unwrap();
            assert_within(actual, makespan.as_f64().unwrap(), 1e-6, &format!("{file}, {policy}"));
        }
    }
}

#[test]
#[ignore = "needs the reference files"]
fn heft_on_real_workflows() {
    let hosts = join([1.0, 1.5, 2.0, 3.0].map(|speed| format!("{{ speed = '{speed} Gflop/s' }}")));
    let platform =
        format!("hosts = [{hosts}]\nnetwork = {{ topology = 'full', bandwidth = 12.5e6 }}");
    let expected = expected("workflows");
    let workflows = expected["instances"].as_object().unwrap();
    assert_eq!(workflows.len(), 7);
    for (file, case) in workflows {
        let setup = with_file(&platform, "workflow", "workflows", file, "");
        let makespan = summarise(&setup, "heft").all.makespan().unwrap();
        assert_within(makespan, case["heft_makespan_s"].as_f64().unwrap(), 1e-6, file);
    }
}

/// The variants of the reference that we have, with their keys of `[scheduler]`.
const GPU_VARIANTS: [(&str, &str); 10] = [
    ("fifo", "policy = 'fcfs'"),
    ("sjf", "policy = 'sjf'"),
    ("fifo_hosts", "policy = 'fcfs', placement = 'best-fit'"),
    ("sjf_hosts", "policy = 'sjf', placement = 'best-fit'"),
    ("srtf", "policy = 'srtf'"),
    ("srsf", "policy = 'srsf'"),
    ("las_sticky", "policy = 'las'"),
    ("srtf_o60", "policy = 'srtf', preemption_cost = 60"),
    ("srsf_o60", "policy = 'srsf', preemption_cost = 60"),
    ("las_sticky_o60", "policy = 'las', preemption_cost = 60"),
];

fn unzipped(folder: &str, file: &str) -> String {
    let file = std::fs::File::open(path(folder, file)).unwrap();
    std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap()
}

#[test]
#[ignore = "needs the reference files"]
fn jobs_of_gpu_traces_end_when_they_do_in_tiresias_and_helios() {
    for (name, case) in expected("gpu")["cases"].as_object().unwrap() {
        let listed = unzipped("gpu", &format!("{name}.jct.csv.gz"));
        let table: Vec<Vec<_>> = listed.lines().map(|line| line.split(',').collect()).collect();
        let keys = case["tenant"].as_str().map_or_else(String::new, |tenant| {
            format!(
                ", partitions = ['{tenant}'], columns = {{ submit = 'submit_time [us]', \
                 gpus = 'num_chips', duration = 'duration_s', partition = 'tenant' }}"
            )
        });
        let (gpus, file) = (case["gpus"].as_u64().unwrap(), case["file"].as_str().unwrap());
        for (variant, scheduler) in GPU_VARIANTS {
            let (count, gpus) = if variant.ends_with("hosts") { (gpus / 8, 8) } else { (1, gpus) };
            let rest = format!(
                "hosts = [{{ count = {count}, gpus = {gpus} }}]\nscheduler = {{ {scheduler} }}"
            );
            let setup = with_file(&rest, "tasks", "gpu", file, &keys);
            let outcome = run_under(&setup, &setup.scheduler.policy);
            let mut jobs =
                outcome.each(|timeline| (timeline.submit, timeline.finish - timeline.submit));
            jobs.sort_by(|a, b| a.0.total_cmp(&b.0));
            assert_eq!(case["jobs"], jobs.len(), "{name}");
            let column = table[0].iter().position(|&known| known == variant).unwrap();
            for ((_, response), row) in jobs.iter().zip(&table[1..]) {
                assert_eq!(*response, number(row[column]), "{name}, {variant}, row {}", row[0]);
            }
        }
    }
}
