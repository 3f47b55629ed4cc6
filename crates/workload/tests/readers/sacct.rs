//! Slurm's accounting dumps.

use makespan_model::NO_LIMIT;
use makespan_workload::{Log, ReplayOptions, Request};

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

/// On a pool of cores.
pub(crate) fn sacct(bytes: impl AsRef<[u8]>) -> Read {
    let options = ReplayOptions { ignore: vec![Request::Gpus], ..ReplayOptions::default() };
    with_file(bytes, Log::read_sacct)?.tasks(&options)
}

/// As plain `sacct` prints it, padded by bytes.
pub(crate) fn fixed_width(dump: &str) -> String {
    let pad = |cell: &str| format!("{}{cell} ", " ".repeat(20 - cell.len()));
    let mut lines =
        Vec::from_iter(dump.lines().map(|line| String::from_iter(line.split('|').map(pad))));
    lines.insert(1, pad(&"-".repeat(20)).repeat(10));
    lines.join("\n")
}

#[test]
fn fixed_columns_must_be_kept_and_wide_enough() {
    assert_refused(sacct(fixed_width(&DUMP.replace("|ann|", "|annabell+|"))), 3, "cut short");
    assert_refused(sacct(fixed_width(DUMP).replace(" fit", " fitter")), 3, "keep to the columns");
}

#[test]
fn adjacent_lists_between_commas_are_told_apart() {
    let text = "JobID,ReqTRES,AllocTRES,NodeList,Submit,ElapsedRaw\n\
                1,cpu=3,mem=2G,node=2,cpu=4,mem=2G,node=2,n[1,3-4],0,5\n";
    let list = sacct(text).unwrap();
    assert_eq!(each(&list, |job| (job.request.cores(), job.work)), [(4, 5.0)]);
    assert_eq!(ignored(&list), [("memory", 1), ("node counts", 1)]);
}

#[test]
fn free_text_at_the_end_of_a_row_may_have_line_breaks() {
    let text = "JobID|Submit|ElapsedRaw|NCPUS|SubmitLine\n1|0|5|1|cd run\nls | wc\n2|0|6|1|x\n";
    let list = sacct(text).unwrap();
    assert_eq!(each(&list, |job| job.work), [5.0, 6.0]);
    assert_eq!(list.notes.skipped, [("continued_line", 1)]);
    assert_refused(sacct(format!("{text}3|0")), 5, "cut short");
}

#[test]
fn jobs_that_ran_become_tasks() {
    let list = sacct(DUMP).unwrap();
    assert_eq!(ids(&list), ["7", "8_1", "10", "12"]);
    assert_eq!(each(&list, |job| job.submit), [0.0, 86_460.0, 86_460.0, 60.0]);
    assert_eq!(each(&list, |job| job.work), [90_001.0, 60.0, 300.0, 5.0]);
    assert_eq!(each(&list, |job| job.estimate), [172_800.0, NO_LIMIT, 600.0, NO_LIMIT]);
    assert_eq!(
        each(&list, |job| (job.request.cores(), job.member)),
        [(8, 0), (1, 1), (1, 2), (2, 0)]
    );
    assert!(list.records.iter().map(|job| job.is_measured).eq([true, true, false, true]));
    assert_eq!(list.members, ["ann", "bo", "cy"]);
    let skipped = [("job_step", 1), ("never_started", 2), ("zero_elapsed", 1)];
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
        DUMP.replace("NCPUS", "alloc_cpus").replace("JobID", "Job ID"),
        DUMP.replace("2024-02-28T23:59:00", "1709164740"),
        DUMP.replace("2024-02-28T23:59:00", "2024-02-28 23:59:00"),
        DUMP.replace("2024-02-28T23:59:00", "2024-02-29T01:59:00+02:00"),
        DUMP.replace("2024-02-28T23:59:00", "20240228235900"),
        DUMP.replace("2024-02-28T23:59:00", "2024/02/28 23:59:00"),
        DUMP.replace("|fit|", "|two\n\nlines | and\r\na pipe|"),
        DUMP.replace('|', ","),
        DUMP.replace('|', ",").replace(",fit,", ",a,b,"),
        DUMP.replace("|cpu=8,gres/gpu=2", "|\"cpu=8,gres/gpu=2\"").replace('|', ","),
        DUMP.replace('|', ",").replace(",fit,", ",\"a,\nb\","),
        fixed_width(DUMP),
        fixed_width(&DUMP.replace("fit", "é fit")),
        format!("$ sacct -P -o jobid,submit,ncpus\n\n{DUMP}"),
    ] {
        assert_eq!(sacct(&text), Ok(sacct(DUMP).unwrap()), "{text}");
    }
}

#[test]
fn without_elapsed_a_running_job_has_run_until_the_last_end() {
    let list = sacct(DUMP.replace("|Elapsed|", "|CPUTime|")).unwrap();
    assert_eq!(each(&list, |job| job.work), [90_001.0, 60.0, 3601.0, 5.0]);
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
    assert!(list.notes.skipped.ends_with(&[("repeated_header", 1), ("duplicate", 4)]));
}

#[test]
fn broken_dumps_are_refused() {
    for (from, to, line, words) in [
        ("Submit", "Sent", 1, "no column `Submit`"),
        (DUMP, "7|fit|ann\n", 0, "no header"),
        ("NCPUS|ReqTRES", "NNodes|X", 1, "no column `NCPUS`"),
        ("End|Elapsed", "A|B", 1, "no column `Elapsed`"),
        ("7|fit|", "6|cut\n7|fit|", 2, "cut short"),
        ("2024-02-28T23:59:00", "1709164740000", 2, "not a time"),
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
