//! The Standard Workload Format.

use makespan_workload::{Log, ReplayOptions};

use crate::support::{Read, assert_refused, each, ids, ignored, with_file};

pub(crate) const LOG: &str = "\
; MaxProcs: 8
;
  1   50  0  -1  2   -1 -1  2  60  -1 5 7 1 -1 1 1 -1 -1
  2  100 10  30  4 29.5 -1  8  60 512 1 7 1 -1 1 1 -1 -1
  3   -1  0  -1 -1   -1 -1 -1  -1  -1 1 7 1 -1 1 1 -1 -1

  5  400 -1  90 -1   -1 -1  2  80  -1 0 9 1 -1 1 2  2  0 {1,2} extra
  6  200 20 7.5  1   -1 -1 -1  -1  -1 1 7 1 -1 1 2 -1 -1
  7  500  0  10  0   -1 -1 -1  60  -1 1 8 1 -1 1 1 -1 -1
  8  500  0   0 -1   -1 -1 -1  60  -1 1 8 1 -1 1 1 -1 -1
";

pub(crate) fn swf(bytes: impl AsRef<[u8]>) -> Read {
    with_file(bytes, Log::read_swf)?.tasks(&ReplayOptions::default())
}

#[test]
fn jobs_keep_their_order_and_count_from_the_first_usable_submit() {
    let list = swf(LOG).unwrap();
    assert_eq!(ids(&list), ["2", "5", "6"]);
    assert_eq!(each(&list, |job| job.submit), [0.0, 300.0, 100.0]);
    assert_eq!(each(&list, |job| job.work), [30.0, 90.0, 7.5]);
    assert_eq!(each(&list, |job| job.request.cores()), [4, 2, 1]);
    assert_eq!(each(&list, |job| job.estimate), [60.0, 80.0, 7.5]);
    assert_eq!(each(&list, |job| job.member), [0, 1, 0]);
    assert_eq!(list.members, ["7", "9"]);
}

#[test]
fn notes_account_for_all_that_is_left_out() {
    let list = swf(LOG).unwrap();
    let skipped = [("no_runtime", 2), ("no_submit", 1), ("no_processors", 1)];
    assert_eq!(list.notes.skipped, skipped);
    assert_eq!(ignored(&list), [("memory", 1), ("dependencies or holds", 1)]);
    assert_eq!(list.notes.offset, Some(100.0));
    assert_eq!(list.notes.recorded_mean_wait, Some(15.0));
}

#[test]
fn line_ends_tabs_and_headings_change_nothing() {
    let edited = LOG.replace('\n', "\r\n").replace("  ", "\t");
    assert_eq!(swf(format!("Jobs of 2024\n# job submit wait run\n{edited}")), swf(LOG));
    assert_refused(swf(format!("{LOG}job submit wait run\n")), 11, "this line has 4");
    assert_refused(swf(format!("1,0,0,5\n{LOG}")), 1, "this line has 4");
    assert_refused(swf(format!("{LOG}Total{}", " 1".repeat(17))), 11, "total");
    let job = "1 0 -1 5 1 -1 -1 -1 -1 -1 1 7 1 -1 1 1 -1 -1";
    for saved in [job.replace(' ', ","), format!("\"{}\"", job.replace(' ', "\";\""))] {
        assert_eq!(swf(saved), Ok(swf(job).unwrap()));
    }
    assert_refused(swf([LOG.as_bytes(), b"; \xc5ke\n"].concat()), 11, "encoding");
}

#[test]
fn a_job_that_ran_in_parts_is_one_job() {
    let line = |job, submit, run, status| {
        format!("{job} {submit} 0 {run} 8 -1 -1 8 200 -1 {status} 1 1 -1 1 1 -1 -1\n")
    };
    let parts = line(1, 0, 60, 2) + &line(2, 5, 7, 1) + &line(1, -1, 40, 3);
    for (text, skipped) in [(line(1, 0, 100, 1) + &parts, 2), (parts, 1)] {
        let list = swf(text).unwrap();
        assert_eq!(each(&list, |job| (job.submit, job.work)), [(0.0, 100.0), (5.0, 7.0)]);
        assert_eq!(list.notes.skipped, [("partial_execution", skipped)]);
    }
}

#[test]
fn unknown_users_are_members_only_beside_known_ones() {
    let job = |user| format!("1 0 -1 5 1 -1 -1 -1 -1 -1 1 {user} 1 -1 1 1 -1 -1\n");
    let alone = swf(job(-1)).unwrap();
    assert!(alone.members.is_empty());
    assert_eq!(alone.notes.recorded_mean_wait, None);
    assert_eq!(swf(job(-1) + &job(3)).unwrap().members, ["(unknown)", "3"]);
}

#[test]
fn broken_lines_are_refused() {
    assert_refused(swf(format!("{LOG}9 600 0")), 11, "this line has 3");
    assert_refused(swf(LOG.replace("7.5", "7,5")), 8, "field 4 (run time)");
    assert_refused(swf(LOG.replace("7.5", "nan")), 8, "not a number");
    assert_refused(swf(LOG.replace("30  4", "30 4.5")), 4, "whole number");
    assert_refused(swf("; only a header\n"), 0, "no jobs");
}
