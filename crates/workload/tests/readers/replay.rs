//! The options of a replay.

use makespan_model::{Nature, Overrun, Timing};
use makespan_workload::{Log, ReplayOptions};

use crate::support::{Read, assert_refused, each, ids, ignored, with_file};
use crate::swf::LOG;

fn replay(change: impl FnOnce(&mut ReplayOptions)) -> Read {
    let mut options = ReplayOptions::default();
    change(&mut options);
    with_file(LOG, Log::read_swf)?.tasks(&options)
}

#[test]
fn recorded_times_are_seconds_or_work_at_the_reference_speed() {
    let nature =
        Nature { staged: false, spans: true, timing: Timing::Seconds, overrun: Overrun::Kill };
    assert_eq!(replay(|_| {}).unwrap().tasks[0].nature, nature);
    let job = replay(|r| r.reference_speed = Some(2e9)).unwrap().tasks[0];
    assert_eq!((job.work, job.estimate), (60e9, 60.0));
    assert_eq!(job.nature.timing, Timing::Flop);
}

#[test]
fn a_window_holds_its_start_but_not_its_end() {
    let list = replay(|r| (r.from, r.until) = (100.0, Some(300.0))).unwrap();
    assert_eq!(ids(&list), ["6"]);
    assert_eq!(list.tasks[0].submit, 0.0);
    assert_eq!(list.notes.offset, Some(200.0));
    assert_eq!(list.notes.recorded_mean_wait, Some(20.0));
    assert_eq!(list.notes.skipped.last(), Some(&("outside_window", 2)));
    assert_eq!(ignored(&list), []);
    assert_refused(replay(|r| r.from = 301.0), 0, "3 outside_window");
}

#[test]
fn partitions_keep_only_their_jobs_and_users() {
    let list = replay(|r| r.partitions = vec!["2".into()]).unwrap();
    assert_eq!(ids(&list), ["5", "6"]);
    assert_eq!(list.members, ["9", "7"]);
    assert_eq!(each(&list, |job| job.member), [0, 1]);
    assert_eq!(list.notes.skipped.last(), Some(&("other_partition", 1)));
    let unknown = replay(|r| r.partitions = vec!["3".into()]);
    assert_refused(unknown, 0, "the log has `1`, `2`");
}

#[test]
fn the_load_scale_divides_submit_times_alone() {
    let list = replay(|r| r.load_scale = 4.0).unwrap();
    let expected = [(0.0, 30.0), (75.0, 90.0), (25.0, 7.5)];
    assert_eq!(each(&list, |job| (job.submit, job.work)), expected);
    assert_refused(replay(|r| r.load_scale = 0.0), 0, "out of range");
}

#[test]
fn only_jobs_that_run_on_have_their_estimates_raised() {
    for (overrun, estimates) in [
        (Overrun::Kill, [45.0, 60.0, 5.625]),
        (Overrun::Resubmit, [45.0, 60.0, 5.625]),
        (Overrun::Continue, [45.0, 90.0, 7.5]),
    ] {
        let list = replay(|r| (r.estimate_scale, r.overrun) = (0.75, overrun)).unwrap();
        assert_eq!(each(&list, |job| job.estimate), estimates);
        assert_eq!(each(&list, |job| job.work), [30.0, 90.0, 7.5]);
        assert_eq!(each(&list, |job| job.nature.overrun), [overrun; 3]);
    }
}
