//! Public logs, workflows and matrices, against figures from other programs.
//!
//! `MAKESPAN_REFERENCE` names the folder that holds them.

use std::path::PathBuf;

use makespan_model::{Overrun, TaskList};
use makespan_workload::{Log, ReadOptions, ReplayOptions, Request, read_etc, read_workflow};
use serde_json::Value;

use crate::support::{graph, nodes};

fn reference(folder: &str, file: &str) -> PathBuf {
    let root = std::env::var_os("MAKESPAN_REFERENCE").expect("MAKESPAN_REFERENCE is not set");
    PathBuf::from(root).join(folder).join(file)
}

fn skipped(list: &TaskList, reason: &str) -> u64 {
    let found = list.notes.skipped.iter().find(|(name, _)| *name == reason);
    found.map_or(0, |(_, count)| *count)
}

#[test]
#[ignore = "needs the reference files"]
fn swf_logs_give_the_known_jobs() {
    let expected = std::fs::read_to_string(reference("swf", "expected.json")).unwrap();
    let expected: Value = serde_json::from_str(&expected).unwrap();
    for name in ["kth-sp2", "hpc2n-head", "nasa-128", "wagap-2013"] {
        let case = &expected[name];
        let path = reference("swf", case["file"].as_str().unwrap());
        let log = Log::read_swf(&path, &ReadOptions::default()).unwrap();
        let list = log.tasks(&ReplayOptions::default()).unwrap();
        assert_eq!(case["simulated_jobs"], list.tasks.len());
        assert_eq!(case["records"], list.tasks.len() as u64 + skipped(&list, "no_runtime"));
        let number = |value: &Value| value.as_f64().unwrap();
        assert_eq!(list.notes.offset, Some(number(&case["first_submit_s"])));
        // A schedule's utilisation and span give away the core-seconds of its jobs.
        let fcfs = &case["results"]["fcfs"];
        let span = number(&fcfs["last_end_s"]) - number(&case["first_submit_s"]);
        let jobs = list.tasks.iter();
        let used: f64 =
            jobs.map(|job| job.work.min(job.estimate) * f64::from(job.request.cores())).sum();
        let utilisation = used / span / number(&case["processors"]);
        assert!((utilisation - number(&fcfs["utilisation"])).abs() < 1e-6, "{name}");
    }
}

#[test]
#[ignore = "needs the reference files"]
fn sacct_dumps_give_the_known_jobs() {
    let reasons = ["job_step", "never_started", "zero_elapsed"];
    let ignore = vec![Request::Features, Request::Holds];
    let options = ReplayOptions { ignore, overrun: Overrun::Continue, ..ReplayOptions::default() };
    for (file, dropped, running, jobs, cpu_seconds, mean_wait) in [
        ("allocations.txt", [0, 0, 58], 0, 2023, 147_189_756.0, 7387.01),
        ("steps.txt", [395, 0, 109], 0, 374, 95_925.0, 155.53),
        ("array-pending.txt", [8, 2, 0], 0, 8, 2408.0, 83.0),
        ("wide-unknown.txt", [3, 0, 0], 1, 1, 25_610.0, 1.0),
    ] {
        let log = Log::read_sacct(&reference("sacct", file), &ReadOptions::default()).unwrap();
        let list = log.tasks(&options).unwrap();
        assert_eq!(reasons.map(|reason| skipped(&list, reason)), dropped);
        assert_eq!(list.tasks.len(), running + jobs);
        let finished = list.tasks.iter().zip(&list.records).filter(|(_, job)| job.is_measured);
        let used = finished.map(|(job, _)| job.work * f64::from(job.request.cores()));
        assert_eq!(used.sum::<f64>(), cpu_seconds);
        assert!((list.notes.recorded_mean_wait.unwrap() - mean_wait).abs() < 0.005);
    }
}

#[test]
#[ignore = "needs the reference files"]
fn workflows_give_the_known_tasks_and_edges() {
    #[rustfmt::skip]
    let cases = [
        ("montage-2mass-005d.v1.5.json", 58, 114, 221.726, 549_181_584_u64),
        ("montage-2mass-03d.v1.5.json.gz", 748, 1992, 1747.181, 10_858_811_570),
        ("epigenomics-ilmn-1seq-100k.v1.4.json", 125, 153, 2578.345, 1_336_310_212),
        ("1000genome-2ch-100k.v1.3.json", 52, 76, 2771.295, 11_240_567),
        ("seismology-100p.v1.2.json", 101, 100, 71.893, 605_920),
        ("Montage_100.xml", 100, 233, 1079.34, 1_416_456_652),
        ("CyberShake_100.xml", 100, 180, 3215.75, 19_911_651_644),
    ];
    for (file, tasks, edges, seconds, bytes) in cases {
        let list = read_workflow(&reference("workflows", file), 1.0, &ReadOptions::default());
        let list = graph(list.unwrap());
        assert_eq!((list.tasks.len(), list.edges.len()), (tasks, edges));
        let work: f64 = list.tasks.iter().map(|task| task.work).sum();
        assert!((work - seconds).abs() < 1e-6, "{file}: {work}");
        let sent: f64 = list.edges.iter().map(|edge| edge.bytes).sum();
        assert_eq!(sent, bytes as f64, "{file}");
    }
}

/// Sending each task to its fastest host gives a makespan that depends on every row and column.
#[test]
#[ignore = "needs the reference files"]
fn etc_matrices_give_the_known_makespans_of_met() {
    for (file, makespan) in [
        ("u_c_hihi.0", 47_472_299.430),
        ("u_c_hilo.0", 1_185_092.969),
        ("u_c_lolo.0", 39_582.297),
        ("u_i_hihi.0", 4_508_506.792),
        ("u_i_lohi.0", 185_694.594),
        ("u_i_lolo.0", 3399.285),
        ("u_s_hilo.0", 605_363.773),
        ("u_s_lohi.0", 674_689.536),
    ] {
        let list = read_etc(&reference("etc", file), &nodes(16), &ReadOptions::default()).unwrap();
        assert_eq!(list.tasks.len(), 512);
        let mut busy = [0.0; 16];
        for row in list.times.chunks(16) {
            let fastest = (0..16).min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap();
            busy[fastest] += row[fastest];
        }
        let longest = busy.into_iter().fold(0.0, f64::max);
        assert!((longest - makespan).abs() < 1e-3, "{file}: {longest}");
    }
}
