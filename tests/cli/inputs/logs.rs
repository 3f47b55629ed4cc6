//! Logs of batch systems.

use super::{RUN, desk, outcome, run_with, user_names};
use crate::support::repository;

const FOUR_CORES: &str = "hosts = [{ cores = 4 }]";
/// Without the timers of Slurm, which a dump gets by default.
const EIGHT_CORES: &str =
    "hosts = [{ name = 'n', cores = 8, speed = '1 Gflop/s' }]\nscheduler.policy = 'fcfs'";

const BATSIM: &str = r#"{"nb_res": 4, "jobs": [
{"id": "11", "subtime": 0, "res": 4, "walltime": 200, "profile": "long"},
{"id": 12, "subtime": 10, "res": 2, "walltime": -1, "profile": "short"}],
"profiles": {"long": {"type": "delay", "delay": 100},
  "short": {"type": "DelayProfile", "delay": 50}, "unused": {"type": "smpi"}}}"#;

const FIXED_WIDTH: &str = "\
JobID             User              Submit                 End    Elapsed      NCPUS 
------------ --------- ------------------- ------------------- ---------- ---------- 
11                 ann 2025-03-01T00:00:00 2025-03-01T00:01:40   00:01:40          4 
11.batch               2025-03-01T00:00:00 2025-03-01T00:01:40   00:01:40          4 
12                 bob 2025-03-01T00:00:10 2025-03-01T00:02:30   00:00:50          2 
";

const LINE_BREAK: &str = "\
JobID|User|Submit|SubmitLine|Elapsed|NCPUS
11|ann|2025-03-01T00:00:00|sbatch --wrap cd run
./solve|00:01:40|4
11.batch||2025-03-01T00:00:00||00:01:40|4
12|bob|2025-03-01T00:00:10|sbatch post.sh|00:00:50|2
";

const TRES: &str = "\
JobID|User|Submit|Elapsed|AllocTRES
11|ann|2025-03-01T00:00:00|00:01:40|cpu=4,mem=2G,node=1
11.batch||2025-03-01T00:00:00|00:01:40|cpu=4,mem=2G,node=1
12|bob|2025-03-01T00:00:10|00:00:50|cpu=2,mem=2G,node=1
";

const HEADED_SWF: &str = "\
no sub wait run procs cpu mem rprocs rtime rmem status uid gid app queue part prev think
1 0 0 100 4 -1 -1 4 200 -1 1 1 1 1 1 1 -1 -1
2 10 90 50 2 -1 -1 2 200 -1 1 2 1 1 1 1 -1 -1
";

/// Two jobs of four hours, one after the other.
const LONG_JOBS: &str = "JobID|Submit|Elapsed|NCPUS\n1|0|04:00:00|8\n2|0|04:00:00|8\n";

#[test]
fn every_format_gives_the_same_two_jobs() {
    for (kind, text) in [
        ("batsim", BATSIM),
        ("workflow", BATSIM),
        ("sacct", FIXED_WIDTH),
        ("sacct", LINE_BREAK),
        ("sacct", TRES),
        ("sacct", &TRES.replace('|', ",")),
        ("swf", &HEADED_SWF.replace(' ', "\t")),
    ] {
        assert_eq!(outcome(&desk(FOUR_CORES, kind, text), RUN), (2, 150.0, 45.0), "{text}");
    }
}

#[test]
fn a_refusal_names_the_real_cause() {
    let dump = "JobID|State|Start|End\n11|COMPLETED|2025-03-01T00:00:00|2025-03-01T00:01:40\n";
    desk(FOUR_CORES, "sacct", dump).refuses(RUN, &["no column `Submit`", "no column `NCPUS`"]);
    desk(FOUR_CORES, "swf", b"\xfd7zXZ\0\0\x04\xe6").refuses(RUN, &["compressed with xz"]);
    let parallel = BATSIM.replace("DelayProfile", "parallel");
    desk(FOUR_CORES, "batsim", parallel).refuses(RUN, &["job `12`", "the type `parallel`"]);
}

/// `tests/slurm/run` gives that command to Slurm.
#[test]
fn a_refusal_shows_the_documented_command() {
    let page = std::fs::read_to_string(repository().join("docs/inputs.md")).unwrap();
    let command = &page[page.find("\nsacct --").unwrap() + 1..page.find(" > jobs.txt").unwrap()];
    let command = command.replace("\\\n", "").split_whitespace().collect::<Vec<_>>().join(" ");
    desk(FOUR_CORES, "sacct", "1|ann\n").refuses(RUN, &[&command, "--duplicates", "--starttime"]);
}

#[test]
fn a_job_runs_as_long_as_its_log_says() {
    let digits =
        "JobID|Submit|Elapsed|NCPUS\n1|20250304105959|00:00:10|1\n2|20250304110000|00:00:10|1";
    let steps = "User|Partition|Submit|Elapsed|Timelimit|NCPUS\nines|work|0|01:00:00|02:00:00|8\n\
                 ||0|01:00:00||8\n||1|00:59:59|01:30:00|8\n";
    let suspended =
        "JobID|Submit|Start|End|Suspended|Timelimit|NCPUS\n1|0|0|14400|03:00:00|02:00:00|8";
    let overtime = "1 0 0 7200 8 -1 -1 8 600 -1 1 1 1 -1 1 1 -1 -1\n";
    let parts = "1 0 0 100 8 -1 -1 8 200 -1 1 1 1 -1 1 1 -1 -1\n\
                 1 0 0 60 8 -1 -1 8 200 -1 2 1 1 -1 1 1 -1 -1\n\
                 1 -1 30 40 8 -1 -1 8 200 -1 3 1 1 -1 1 1 -1 -1\n";
    for (kind, text, tasks, makespan) in [
        ("sacct", digits, 2, 11.0),
        ("sacct", steps, 1, 3600.0),
        ("sacct", suspended, 1, 3600.0),
        ("swf", &format!("; AllowOveruse: True\n{overtime}"), 1, 7200.0),
        ("swf", &format!("; AllowOveruse: False\n{overtime}"), 1, 600.0),
        ("swf", parts, 1, 100.0),
    ] {
        let run = format!("{RUN} --set scheduler.policy=fcfs");
        assert_eq!(outcome(&desk(EIGHT_CORES, kind, text), &run), (tasks, makespan, 0.0), "{text}");
    }
}

#[test]
fn users_who_differ_in_an_accent_stay_apart() {
    let dump = b"JobID|User|Submit|ElapsedRaw|NCPUS\n1|m\xfcller|0|5|1\n2|m\xf6ller|0|5|1\n";
    let desk = desk(FOUR_CORES, "sacct", dump);
    desk.refuses(RUN, &["line 2", "encoding"]);
    let json = desk.json(&run_with("encoding=windows-1252"));
    assert_eq!(user_names(&json), ["u/müller", "u/möller"]);
}

#[test]
fn ignored_requests_stay_counted() {
    let desk = desk(FOUR_CORES, "sacct", TRES);
    let all = "ignore=['gpus','memory','nodes','partitions','holds','features']";
    assert_eq!(desk.json(&run_with(all))["inputs"][0]["ignored"]["memory"], 2);
    desk.refuses(&run_with("ignore=['gpu']"), &["did you mean `gpus`?"]);
}

#[test]
fn recorded_times_hold_at_the_speed_in_the_file() {
    let desk = desk(EIGHT_CORES, "sacct", LONG_JOBS);
    let makespan = |arguments: &str| outcome(&desk, arguments).1;
    let sweep = desk.json("sweep scenario.toml --vary hosts.n.speed=0.5Gflop/s,1Gflop/s,2Gflop/s");
    for (point, expected) in [57_600.0, 28_800.0, 14_400.0].into_iter().enumerate() {
        assert_eq!(sweep["points"][point]["makespan"], expected);
    }
    let faster = format!("{RUN} --set hosts.n.speed=2Gflop/s");
    assert_eq!(makespan(&format!("{faster} --out out --trace t.jsonl")), 14_400.0);
    assert_eq!(makespan("run out/scenario.toml"), 14_400.0);
    assert_eq!(makespan("replay t.jsonl --verify"), 14_400.0);
    assert_eq!(makespan("replay t.jsonl --set hosts.n.speed=4Gflop/s"), 7200.0);
    let recorded = format!("{faster} --set users.u.workload.reference_speed=recorded");
    assert_eq!(makespan(&recorded), 28_800.0);
}

#[test]
fn a_file_of_several_speeds_gives_no_reference() {
    let desk = desk("hosts = [{ speed = 1e9 }, { speed = 2e9 }]", "sacct", LONG_JOBS);
    desk.refuses(&format!("{RUN} --set hosts.*.speed=3e9"), &["reference_speed = "]);
}

#[test]
fn calibrating_the_hosts_keeps_a_logs_times() {
    let desk = desk(EIGHT_CORES, "sacct", LONG_JOBS);
    let product = "{ name = 'm', workload = { kind = 'matmul', size = 400, block = 400 } }";
    desk.write(
        "scenario.toml",
        desk.read("scenario.toml").replacen("}]", &format!("}}, {product}]"), 1),
    );
    desk.write("times.csv", "block,seconds\n25,0.004\n50,0.004\n100,0.004\n200,0.008\n400,0.032\n");
    let speed = desk.json("calibrate scenario.toml times.csv --out out")["speed"]["value"].clone();
    assert!(speed.as_f64().unwrap() > 3e9, "{speed}");
    assert_eq!(outcome(&desk, "run out/calibrated.toml --set users.m.count=0").1, 28_800.0);
}
