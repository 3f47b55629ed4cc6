//! Small clusters in `cases/`, whose right answers follow by hand or from the starts in their logs.

use serde_json::Value;

use super::{RUN, outcome};
use crate::support::{Desk, repository};

const HOUR: f64 = 3600.0;

const PARTITIONS: &str = "\n[[partitions]]\nname = 'cpu'\nhosts = ['cpu']\n\
                          [[partitions]]\nname = 'gpu'\nhosts = ['gpu']\n";

fn case(name: &str) -> Desk {
    let desk = Desk::new();
    desk.copy(&repository().join("tests/cli/inputs/cases").join(name), ".");
    desk
}

fn append(desk: &Desk, lines: &str) {
    desk.write("scenario.toml", desk.read("scenario.toml") + lines);
}

fn set(key: &str) -> String {
    format!("{RUN} --set {key}")
}

/// The makespan and the mean wait at each point of a sweep.
fn points(desk: &Desk, arguments: &str) -> Vec<(f64, f64)> {
    let sweep = desk.json(&format!("sweep --vary {arguments}"));
    let figures =
        |point: &Value| (point["makespan"].as_f64().unwrap(), point["mean_wait"].as_f64().unwrap());
    sweep["points"].as_array().unwrap().iter().map(figures).collect()
}

fn start_of(desk: &Desk, task: &str) -> f64 {
    desk.ok(&format!("{RUN} --out out"));
    let table = desk.read("out/tasks.csv");
    let mut rows = table.lines().map(|line| Vec::from_iter(line.split(',')));
    let start = rows.next().unwrap().iter().position(|&name| name == "start").unwrap();
    rows.find(|row| row[0] == task).unwrap()[start].parse().unwrap()
}

#[test]
fn jobs_wait_as_long_as_their_logs_say() {
    for (name, mean_wait) in [
        ("default-fcfs", 10_800.0),
        ("fairshare-never-forgets", 17_100.0),
        ("memory-ignored", 5400.0),
        ("one-node-job-split", 2400.0),
        ("outage-clock-shifts", 5400.0),
        ("running-job-dropped", 3600.0),
        ("unlimited-oracle", 21_600.0),
        ("window-starts-empty", 28_800.0),
    ] {
        let run = case(name).json(RUN);
        assert_eq!(run["mean_wait"], mean_wait, "{name}");
        assert_eq!(run["recorded_waits"]["max_absolute_error"], 0.0, "{name}");
    }
}

#[test]
fn a_window_may_be_given_in_dates() {
    let desk = case("window-starts-empty");
    let window = |keys: &str| set(&format!("users.log.workload.window={{{keys}}}"));
    assert_eq!(outcome(&desk, &window("from='2031-03-03T01:00'")).2, 28_800.0);
    assert_eq!(outcome(&desk, &window("from='2031-03-01',until='2031-03-03T01:00'")).2, 0.0);
    desk.refuses(&window("from='2031-03-01',until='2031-03-02'"), &["before the first submit"]);
}

#[test]
fn conservative_backfills_a_core_that_no_reservation_can_use() {
    assert_eq!(start_of(&case("conservative-idle-core"), "E"), 3.0);
}

#[test]
fn jobs_wait_for_gpus() {
    let table = case("csv-num-gpu");
    table.refuses(RUN, &["gpus = 4", "ignore = [\"gpus\"]"]);
    assert_eq!(outcome(&table, &set("hosts.n.gpus=8")), (4, 4.0 * HOUR, 5400.0));

    let dump = case("gpus-ignored");
    dump.refuses("sweep --vary hosts.gpu.count=1,11", &["gpus = 4", "ignore = [\"gpus\"]"]);
    let found = points(&dump, "hosts.gpu.count=1,11 --set hosts.gpu.gpus=4");
    assert_eq!(found, [(4.0 * HOUR, 5400.0), (HOUR, 0.0)]);
}

#[test]
fn utilisation_covers_the_day_that_the_dump_does() {
    let run = case("dump-edge-utilisation").json(RUN);
    assert_eq!((&run["utilisation"], &run["span"]), (&1.0.into(), &(24.0 * HOUR).into()));
}

#[test]
fn more_nodes_do_not_hasten_jobs_that_are_not_eligible() {
    assert_eq!(points(&case("eligible-ignored"), "hosts.n.count=1,4"), [(4.0 * HOUR, 0.0); 2]);
}

#[test]
fn no_job_starts_that_would_run_into_maintenance() {
    for at in ["'4 h'", "2031-03-03T04:00:00", "'2031-03-03T05:00:00+01:00'"] {
        let desk = case("maintenance-kills");
        append(&desk, &format!("\n[[maintenance]]\nat = {at}\nduration = '2 h'\n"));
        let run = set("failures.outages=[]");
        assert_eq!(outcome(&desk, &run), (2, 11.0 * HOUR, 10_800.0));
        assert_eq!(desk.json(&run)["wasted_core_seconds"], 0.0);
    }
}

#[test]
fn nodes_of_another_partition_are_of_no_use() {
    let desk = case("partitions-pooled");
    desk.refuses(RUN, &["add [[partitions]] with name = \"cpu\"", "ignore = [\"partitions\"]"]);
    assert_eq!(outcome(&desk, &set("users.log.workload.ignore=['partitions']")).2, 1800.0);
    append(&desk, PARTITIONS);
    assert_eq!(points(&desk, "hosts.gpu.count=1,11"), [(4.0 * HOUR, 5400.0); 2]);
}

#[test]
fn placement_applies_to_tasks() {
    let found = points(&case("placement-ignored"), "scheduler.placement=first-fit,best-fit");
    assert_eq!(found, [(7200.0, 899.25), (3603.0, 0.0)]);
    let wide = outcome(&case("wide-job-scattered"), &set("scheduler.placement=best-fit"));
    assert_eq!(wide, (5, 7200.0, 719.8));
}

#[test]
fn the_components_of_a_job_start_together() {
    let desk = case("sacct-hetjob");
    assert_eq!(["41+0", "41+1"].map(|task| start_of(&desk, task)), [HOUR; 2]);
}

#[test]
fn a_job_that_completed_past_its_limit_is_not_killed() {
    let run = case("sacct-overtime").json(RUN);
    assert_eq!((&run["done"], &run["makespan"]), (&1.into(), &6000.0.into()));
}

#[test]
fn both_runs_of_a_requeued_job_count() {
    let run = case("sacct-requeue").json(&set("users.log.workload.file=with-duplicates.txt"));
    assert_eq!(run["core_seconds"], 8.0 * 14_400.0);
}

#[test]
fn the_time_that_slurm_takes_to_end_a_job_is_no_work_left_undone() {
    let run = case("sacct-timeout-resubmit").json(&set("users.log.workload.overrun=resubmit"));
    assert_eq!((&run["makespan"], &run["wasted_core_seconds"]), (&HOUR.into(), &0.0.into()));
}

#[test]
fn a_dump_of_two_clusters_needs_a_choice() {
    let desk = case("two-clusters");
    desk.refuses(RUN, &["`oak` and `elm`", "cluster = \"oak\""]);
    desk.refuses(&set("users.log.workload.cluster=ash"), &["the dump has `oak` and `elm`"]);
    assert_eq!(outcome(&desk, &set("users.log.workload.cluster=oak")), (1, HOUR, 0.0));
}

#[test]
fn dated_workloads_share_one_clock() {
    let desk = case("two-workloads-lose-clock");
    append(&desk, PARTITIONS);
    assert_eq!(outcome(&desk, RUN), (3, 49.0 * HOUR, 5.0 * HOUR / 3.0));
    assert_eq!(start_of(&desk, "3"), 48.0 * HOUR);
}
