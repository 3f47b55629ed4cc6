//! Data files as people have them.

mod clusters;
mod gpus;
mod logs;
mod tables;
mod workflows;

use serde_json::Value;

use crate::support::{Desk, assert_says};

/// A desk whose scenario has `top` above one user, `u`, with a workload of this `kind` in `data`.
fn desk(top: &str, kind: &str, data: impl AsRef<[u8]>) -> Desk {
    let user = format!("{{ name = 'u', workload = {{ kind = '{kind}', file = 'data' }} }}");
    let desk = Desk::with(&format!("users = [{user}]\n{top}\n"));
    desk.write("data", data);
    desk
}

const RUN: &str = "run scenario.toml";

/// The run with one more key of the workload.
fn run_with(key: &str) -> String {
    format!("{RUN} --set users.u.workload.{key}")
}

/// The tasks, makespan and mean wait of a run.
#[track_caller]
fn outcome(desk: &Desk, arguments: &str) -> (u64, f64, f64) {
    let json = desk.json(arguments);
    let number = |key: &str| json[key].as_f64().unwrap();
    (json["tasks"].as_u64().unwrap(), number("makespan"), number("mean_wait"))
}

fn user_names(json: &Value) -> Vec<&str> {
    let users = json["users"].as_array().unwrap();
    users.iter().map(|user| user["name"].as_str().unwrap()).collect()
}

#[test]
fn every_file_that_does_not_decode_is_refused_with_its_own_fix() {
    let desk = desk("hosts = [{ name = 'h' }]", "tasks", b"id,work [Gflop]\r\ncaf\xe9,1.5\r\n");
    desk.refuses(RUN, &["data, line 2", "encoding = \"windows-1252\""]);
    desk.refuses(&run_with("encoding=klingon"), &["unknown encoding `klingon`"]);
    let run = run_with("encoding=windows-1252");
    assert_eq!(outcome(&desk, &run), (1, 1.5, 0.0));

    desk.write("plan.csv", b"task,host,start\ncaf\xe9,h,7\n");
    let planned = format!("{run} --set scheduler.policy=plan --set scheduler.plan=plan.csv");
    desk.refuses(&planned, &["plan.csv, line 2", "encoding"]);
    let printed = desk.ok(&format!("{planned} --set scheduler.encoding=latin1"));
    assert_says(&printed.err, &["the column `start` is left out"]);

    desk.write("times.csv", b"Gr\xf6\xdfe\nblock,bytes,seconds\n1,1,5\n2,1,3\n");
    desk.refuses("fit times.csv", &["line 1", "--encoding"]);
    desk.refuses("game --times times.csv", &["line 1", "--encoding"]);
    desk.refuses("game scenario.toml --encoding latin1", &["--encoding"]);
    let printed = desk.ok("game --times times.csv --encoding windows-1252");
    assert_says(&printed.out, &["the column `bytes` is left out"]);

    desk.write("scenario.toml", b"hosts = [{}]\r# caf\xe9\r");
    desk.refuses(RUN, &["line 2", "UTF-8"]);
}

#[test]
fn a_scenario_may_end_its_lines_in_any_way() {
    let desk = desk("[[hosts]]\rcores = 2\r\n[scheduler]\r", "tasks", "id,work\ra,1e9\nb,2e9\r");
    assert_eq!(outcome(&desk, RUN), (2, 2.0, 0.0));
}

#[test]
fn a_size_that_timed_out_is_named_and_left_out() {
    let desk = Desk::new();
    desk.write(
        "imb.txt",
        "# Benchmarking PingPong\n#bytes #repetitions t[usec] Mbytes/sec\n\
         0 1000 50.00 0.00\n1024 1000 60.00 17.07\n1048576 40 10500.00 99.86\n\
         2097152 time-out.; Time limit (secs_per_sample * msg_sizes_list_len) is over\n",
    );
    let json = desk.json("fit imb.txt");
    assert_eq!(json["sizes"].as_array().unwrap().len(), 3);
    assert_eq!(json["skipped"][0]["bytes"], 2_097_152);
    assert_says(&desk.ok("fit imb.txt").out, &["2,097,152 bytes", "time-out"]);
}

/// Each of its eight files is refused or read otherwise today, and its speed is overridden. The
/// expected values are those that release 1 printed.
#[test]
fn a_trace_of_release_1_keeps_the_tasks_and_users_that_it_had() {
    let desk = Desk::new();
    desk.write("old.jsonl", include_bytes!("inputs/release-1.jsonl"));
    let json = desk.json("replay old.jsonl --verify --out out");
    assert_eq!((&json["tasks"], &json["makespan"]), (&17.into(), &210900.0.into()));
    assert_eq!(user_names(&json)[..4], ["table", "ends", "slurm/m\u{fffd}ller", "slurm/carol"]);
    assert!(desk.read("out/tasks.csv").contains("d,ends,"));
    desk.ok("replay old.jsonl --at 50");
    desk.ok("diff old.jsonl old.jsonl");

    desk.refuses("replay old.jsonl --set seed=2", &["jobs.txt, line 2", "encoding"]);
    let kept = "replay old.jsonl --set users.*.count=0 --set users.ends.count=1";
    assert_says(&desk.ok(kept).err, &["read other tasks"]);
    assert_eq!(desk.json(kept)["tasks"], 4);
}
