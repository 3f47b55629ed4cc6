//! Slurm's accounting dumps.

use makespan_workload::{Log, Replay};

use crate::support::{Read, assert_refused, each, ids, ignored, with_file};

pub(crate) const DUMP: &str = "\
JobID|JobName|User|Submit|Start|End|Elapsed|Timelimit|NCPUS|ReqTRES
7|fit|ann|2024-02-28T23:59:00|2024-02-29T00:00:00|2024-03-01T01:00:01|1-01:00:01|\
2-00:00:00|8|cpu=8,gres/gpu=2
7.batch|batch||2024-02-29T00:00:00|2024-02-29T00:00:00|2024-03-01T01:00:01|1-01:00:01||8|
8_1|scan|bo|2024-03-01T00:00:00|2024-03-01T00:00:30|2024-03-01T00:01:30|00:01:00|\
UNLIMITED|1|mem=4G,gres/gpu=0
8_[2-9%2]|scan|bo|2024-03-01T00:00:00|Unknown|Unknown|00:00:00|UNLIMITED|1|
9|gone|bo|2024-03-01T00:00:00|None|2024-03-01T00:00:09|00:00:00|00:10:00|1|
10|long|cy|2024-03-01T00:00:00|2024-03-01T00:00:00|Unknown|00:05:00|00:10:00|1|
11|noop|cy|2024-03-01T00:00:00|2024-03-01T00:00:00|2024-03-01T00:00:00|00:00:00|00:10:00|1|
12|last|ann|2024-02-29T00:00:00|2024-02-29T00:00:00|2024-02-29T00:00:05|00:00:05|Partition_Limit|2|
";

pub(crate) fn sacct(bytes: impl AsRef<[u8]>) -> Read {
    with_file(bytes, Log::read_sacct)?.tasks(&Replay::default())
}

#[test]
fn finished_jobs_become_tasks() {
    let list = sacct(DUMP).unwrap();
    assert_eq!(ids(&list), ["7", "8_1", "12"]);
    assert_eq!(each(&list, |job| job.submit), [0.0, 86_460.0, 60.0]);
    assert_eq!(each(&list, |job| job.work), [90_001.0, 60.0, 5.0]);
    assert_eq!(each(&list, |job| job.estimate), [172_800.0, 60.0, 5.0]);
    assert_eq!(each(&list, |job| (job.cores, job.member)), [(8, 0), (1, 1), (2, 0)]);
    assert_eq!(list.members, ["ann", "bo"]);
    let skipped = [("job_step", 1), ("never_started", 2), ("not_finished", 1), ("zero_elapsed", 1)];
    assert_eq!(list.notes.skipped, skipped);
    assert_eq!(ignored(&list), [("GPUs", 1), ("memory", 1)]);
    // From `date -u -d 2024-02-28T23:59:00 +%s`.
    assert_eq!(list.notes.offset, Some(1_709_164_740.0));
    assert_eq!(list.notes.recorded_mean_wait, Some(30.0));
}

#[test]
fn other_ways_of_dumping_give_the_same_tasks() {
    for text in [
        DUMP.replace('\n', "|\r\n"),
        DUMP.replace('\n', "|\n").replacen("|\n", "\n", 1),
        DUMP.replace('|', "\t"),
        DUMP.replace('|', "|#"),
        DUMP.replace("|fit|", "|a | b|c|"),
        DUMP.replace("|Elapsed|", "|CPUTime|"),
        DUMP.replace("NCPUS", "alloc_cpus").replace("JobID", "Job ID"),
        DUMP.replace("2024-02-28T23:59:00", "1709164740"),
        DUMP.replace("2024-02-28T23:59:00", "2024-02-28 23:59:00"),
        DUMP.replace("2024-02-28T23:59:00", "2024-02-29T01:59:00+02:00"),
        format!("$ sacct -P -o jobid,submit,ncpus\n\n{DUMP}"),
    ] {
        assert_eq!(sacct(&text), Ok(sacct(DUMP).unwrap()), "{text}");
    }
}

#[test]
fn raw_columns_count_seconds_and_minutes() {
    let list = sacct("Submit|ElapsedRaw|TimelimitRaw|NCPUS\n5|90|2|1\n5|90||1\n").unwrap();
    assert_eq!(each(&list, |job| (job.work, job.estimate)), [(90.0, 120.0)]);
    assert_eq!(list.notes.skipped, [("job_step", 1)]);
}

#[test]
fn joined_dumps_hold_each_job_once() {
    let list = sacct(DUMP.repeat(2)).unwrap();
    assert_eq!(list.tasks, sacct(DUMP).unwrap().tasks);
    assert!(list.notes.skipped.ends_with(&[("repeated_header", 1), ("duplicate", 3)]));
}

#[test]
fn broken_dumps_are_refused() {
    for (from, to, line, words) in [
        ("Submit", "Sent", 0, "no header"),
        ("NCPUS", "NNodes", 1, "no column `NCPUS`"),
        ("End|Elapsed", "A|B", 1, "no column `Elapsed`"),
        ("|fit|", "|two\nlines|", 2, "line break"),
        ("|8|cpu", "|1.95K|cpu", 2, "NCPUS is `1.95K`"),
        ("2024-02-28T23:59:00", "02/28/2024 23:59", 2, "not a time"),
        ("2024-02-28T23:59:00", "2023-02-29T23:59:00", 2, "not a time"),
        ("|00:01:00|", "|00:01|", 4, "not a duration"),
    ] {
        assert_refused(sacct(DUMP.replace(from, to)), line, words);
    }
    let either_user = "JobID|JobName|User|Comment|Submit|ElapsedRaw|NCPUS\n1|a|b|c|d|0|5|1\n";
    assert_refused(sacct(either_user), 2, "this row has 8");
}
