//! `init --slurm` and `run`, against what Slurm 22.05.8 did with the same jobs.
//!
//! Each folder in `real_slurm/` is one run on invented nodes. Slurm takes up to 5 s to start a job.

use std::collections::HashMap;

use crate::support::{Desk, repository};

const DELAY: f64 = 5.0;

type Row = HashMap<String, String>;

fn rows(text: &str, separator: char) -> Vec<Row> {
    let mut lines = text.lines().map(|line| line.split(separator).map(str::to_owned));
    let header = lines.next().unwrap();
    lines.map(|cells| header.clone().zip(cells).collect()).collect()
}

/// No run goes past midnight.
fn time_of_day(date: &str) -> f64 {
    let (_, clock) = date.rsplit_once('T').unwrap();
    clock.split(':').fold(0.0, |sum, part| 60.0 * sum + part.parse::<f64>().unwrap())
}

/// The names in a list such as `c[1,3-4]`.
fn expand(list: &str) -> Vec<String> {
    let Some((prefix, ranges)) = list.trim_end_matches(']').split_once('[') else {
        return vec![list.to_owned()];
    };
    let numbers = ranges.split(',').flat_map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        first.parse::<u32>().unwrap()..=last.parse().unwrap()
    });
    numbers.map(|number| format!("{prefix}{number}")).collect()
}

/// One job, as it ran and as it is simulated.
struct Job {
    id: String,
    eligible: f64,
    starts: [f64; 2],
    nodes: [Vec<String>; 2],
}

fn replay(case: &str, log: &str) -> Vec<Job> {
    let desk = Desk::new();
    desk.copy(&repository().join("tests/cli/real_slurm").join(case), "");
    let mut init = format!("init --slurm slurm.conf --log {log} --qos qos.txt --assoc assoc.txt");
    if desk.path("reservations.txt").exists() {
        init += " --reservations reservations.txt";
    }
    desk.ok(&init);

    let real = rows(&desk.read(log), '|');
    let first = real.iter().map(|row| time_of_day(&row["Submit"])).fold(f64::INFINITY, f64::min);
    let mut run = "run --out out".to_owned();
    // Only the cases in which a job waits for the timer have a clock.
    if desk.path("clock.txt").exists() {
        let phase = first - time_of_day(desk.read("clock.txt").lines().next().unwrap());
        run += &format!(" --set scheduler.params.timer_phase={phase}");
    }
    desk.ok(&run);

    let simulated = rows(&desk.read("out/tasks.csv"), ',');
    let ran = real.iter().filter(|row| !["PENDING", "PREEMPTED"].contains(&row["State"].as_str()));
    let job = |real: &Row| {
        let id = real["JobID"].clone();
        let ours = simulated.iter().find(|row| row["task"] == id).unwrap();
        let preemptions = desk.read(log).matches(&format!("\n{id}|")).count() - 1;
        assert_eq!(ours["preemptions"], preemptions.to_string(), "{case}, job {id}");
        let mut hosts = Vec::from_iter(ours["hosts"].split(' ').map(str::to_owned));
        hosts.sort();
        Job {
            id,
            eligible: time_of_day(&real["Eligible"]) - first,
            starts: [time_of_day(&real["Start"]) - first, ours["start"].parse().unwrap()],
            nodes: [expand(&real["NodeList"]), hosts],
        }
    };
    ran.map(job).collect()
}

fn check(cases: &[&str]) {
    for case in cases {
        let jobs = replay(case, "jobs.txt");
        assert!(jobs.len() >= 4, "{case}");
        for Job { id, starts: [real, ours], nodes, .. } in &jobs {
            assert!((real - ours).abs() <= DELAY, "{case}: job {id} starts at {ours}, not {real}");
            assert_eq!(nodes[1], nodes[0], "{case}, job {id}");
            let mut later = jobs.iter().filter(|other| other.starts[0] > real + DELAY);
            assert!(later.all(|other| other.starts[1] > *ours), "{case}: job {id} is out of order");
        }
    }
}

#[test]
fn jobs_get_the_nodes_that_slurm_gave_them() {
    check(&["gpus", "memory", "nodes-and-tasks", "exclusive", "node-choice"]);
}

#[test]
fn the_queue_is_in_slurms_order() {
    check(&["partition-tiers", "multifactor", "fair-tree"]);
}

#[test]
fn the_same_jobs_are_backfilled() {
    check(&["backfill-gpus", "backfill-window", "backfill-depth", "reservation"]);
}

#[test]
fn the_same_jobs_are_held_back() {
    check(&["limits", "array-throttle", "eligible", "time-limit"]);
}

#[test]
fn the_same_jobs_are_preempted() {
    check(&["preempt-partition", "preempt-qos"]);
}

/// Six runs of the same 150 jobs, whose starts differ from one another by 19 s on average.
#[test]
fn a_busy_cluster_is_replayed_nearly_as_well_as_slurm_repeats_itself() {
    let logs = ["jobs.txt", "jobs-2.txt", "jobs-3.txt", "jobs-4.txt", "jobs-5.txt", "jobs-6.txt"];
    let jobs = Vec::from_iter(logs.into_iter().flat_map(|log| replay("mixed-a", log)));
    let mean = |of: &dyn Fn(&Job) -> f64| jobs.iter().map(of).sum::<f64>() / 900.0;
    let error = mean(&|job| (job.starts[1] - job.starts[0]).abs());
    let [real, ours] = [0, 1].map(|which| mean(&|job| job.starts[which] - job.eligible));
    assert_eq!(jobs.len(), 900);
    assert!(error <= 26.0, "starts are off by {error} s");
    assert!((ours / real - 1.0).abs() <= 0.2, "the mean wait is {ours} s, not {real} s");
}
