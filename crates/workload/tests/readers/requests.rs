//! What the jobs of a dump ask for, and when they arrive.

use makespan_model::{
    Capacity, Constraints, HostGroup, NO_LIMIT, Naming, Platform, Resources, Sharing, Split,
    TaskList,
};
use makespan_workload::{Log, Offer, ReplayOptions, Request};

use crate::support::{Read, assert_refused, each, ids, ignored, with_file};

const MIB: f64 = 1_048_576.0;

/// For four hosts of 16 cores and 4 GPUs.
fn options() -> ReplayOptions {
    let resources = Resources::NONE.with_cores(16).with_gpus(4).with_memory(64_000.0 * MIB);
    let capacity = Capacity { resources, speed: 1e9, sharing: Sharing::Space };
    let mut group = HostGroup::new(Naming::new("node", Some(4)), capacity);
    group.features = ["a100", "ib", "amd"].map(str::to_owned).into();
    let offer = Offer::of(&Platform { hosts: vec![group], ..Platform::default() });
    ReplayOptions { offer, ..ReplayOptions::default() }
}

fn replay(dump: &str, options: &ReplayOptions) -> Read {
    with_file(dump, Log::read_sacct)?.tasks(options)
}

/// The dump of one job with these further columns.
fn job(headings: &str, cells: &str) -> String {
    format!("JobID|Submit|ElapsedRaw|{headings}\n1|0|60|{cells}\n")
}

fn constraints(list: &TaskList, task: usize) -> Constraints {
    let id = list.tasks[task].constraints;
    id.map(|id| list.constraints[id.index()].clone()).unwrap_or_default()
}

#[test]
fn memory_is_the_total_however_a_version_prints_it() {
    let per_cpu_before_17_02 = format!("{}Mn", (1_u64 << 31) + 1000);
    for memory in ["8000M", "4000Mn", "1000Mc", "8192000K", &per_cpu_before_17_02] {
        let list = replay(&job("NNodes|NCPUS|ReqMem", &format!("2|8|{memory}")), &options());
        assert_eq!(list.unwrap().tasks[0].request.memory(), 8000.0 * MIB, "{memory}");
    }
}

#[test]
fn gpus_are_the_total_wherever_a_version_prints_them() {
    for (heading, cell) in [
        ("ReqTRES", "cpu=8,gres/gpu=6,node=2"),
        ("ReqTRES", "cpu=8,gres/gpu:a100=6,gres/gpu=6,node=2"),
        ("AllocTRES", "cpu=8,gres/gpu:a100=6,node=2"),
        ("ReqGRES", "gpu:3"),
        ("SubmitLine", "sbatch -N2 --gres gpu:a100:3 train.sh --gpus=9"),
        ("SubmitLine", "sbatch --gpus=6 train.sh"),
        ("SubmitLine", "sbatch -n2 --gpus-per-task=a100:3 train.sh"),
    ] {
        let dump = job(&format!("NNodes|NCPUS|{heading}"), &format!("2|8|{cell}"));
        let list = replay(&dump, &options()).unwrap();
        assert_eq!(list.tasks[0].request.gpus(), 6, "{cell}");
        assert_eq!(constraints(&list, 0).split, Split::Even(2), "{cell}");
        assert_refused(replay(&dump, &ReplayOptions::default()), 0, "gpus = 4");
    }
}

#[test]
fn a_job_that_got_whole_nodes_is_exclusive() {
    let read = |cpus: u32| {
        let lists = format!("cpu=3,node=1|cpu={cpus},node=1");
        let list = replay(&job("ReqTRES|AllocTRES", &lists), &options()).unwrap();
        (list.tasks[0].request.cores(), constraints(&list, 0).is_exclusive)
    };
    assert_eq!(read(16), (3, true));
    // CPUs come in whole cores of two threads.
    assert_eq!(read(4), (4, false));
}

#[test]
fn bare_tasks_go_to_any_number_of_nodes() {
    let list = replay(&job("ReqTRES|AllocTRES", "cpu=20,node=1|cpu=20,node=3"), &options());
    let split = Split::Free { least_nodes: 1, most_nodes: 20, step: 1, is_memory_per_node: false };
    assert_eq!(constraints(&list.unwrap(), 0).split, split);
}

#[test]
fn features_are_met_refused_or_left_out() {
    let dump = |constraint: &str| job("Constraints|NCPUS", &format!("{constraint}|1"));
    let list = replay(&dump("IB&(intel|amd)"), &options()).unwrap();
    assert_eq!(constraints(&list, 0).features, [["ib"], ["amd"]]);
    assert_refused(replay(&dump("h100"), &options()), 0, "features = [\"h100\"]");
    assert_refused(replay(&dump("ib*2"), &options()), 0, "ignore = [\"features\"]");
    let without = ReplayOptions { ignore: vec![Request::Features], ..options() };
    assert_eq!(ignored(&replay(&dump("h100"), &without).unwrap()), [("node features", 1)]);
}

#[test]
fn a_limit_that_the_dump_does_not_give_is_none_and_is_named() {
    for (dump, words) in [
        (job("NCPUS", "1"), "no column `Timelimit`"),
        (job("NCPUS|Timelimit", "1|Partition_Limit"), "no `max_time`"),
    ] {
        let list = replay(&dump, &options()).unwrap();
        assert_eq!(list.tasks[0].estimate, NO_LIMIT);
        assert!(list.notes.remarks[0].contains(words), "{:?}", list.notes.remarks);
    }
}

#[test]
fn the_tasks_of_a_throttled_array_arrive_together() {
    let dump = "JobID|Submit|Eligible|Start|End|NCPUS\n\
                5_1|0|0|0|60|1\n5_2|0|0|0|90|1\n5_3|0|61|61|99|1\n6|0|70|70|80|1\n";
    let list = replay(dump, &options()).unwrap();
    assert_eq!(each(&list, |job| job.submit), [0.0, 0.0, 0.0, 70.0]);
    let limits = (0..4).map(|task| constraints(&list, task).throttle.map(|array| array.limit));
    assert_eq!(Vec::from_iter(limits), [Some(2), Some(2), Some(2), None]);
    let unheld = replay(dump, &ReplayOptions { ignore: vec![Request::Holds], ..options() });
    assert_eq!(each(&unheld.unwrap(), |job| job.submit), [0.0; 4]);
}

#[test]
fn a_later_dump_ends_a_job_that_ran_during_the_first() {
    let dump = "JobID|Submit|Start|End|ElapsedRaw|NCPUS\n1|0|0|Unknown|50|1\n1|0|0|80|80|1\n\
                1|80|90|100|10|1\n";
    let list = replay(dump, &options()).unwrap();
    assert_eq!((ids(&list), each(&list, |job| job.work)), (vec!["1", "1#2"], vec![80.0, 10.0]));
}

/// A job has run for ten days, and then one ends every ten minutes.
#[test]
fn a_dump_begins_where_jobs_begin_to_end() {
    const BEGIN: u32 = 864_000;
    let row = |job: u32| {
        let start = BEGIN + 600 * job;
        format!("{job}|{start}|{start}|{}|60|1\n", start + 1)
    };
    let short = String::from_iter((0..200).map(row));
    let header = "JobID|Submit|Start|End|TimelimitRaw|NCPUS";
    let long = format!("999|0|0|{}|20000|1", BEGIN + 5000);
    let list = replay(&format!("{header}\n{long}\n{short}"), &options()).unwrap();
    let first = &list.tasks[0];
    assert_eq!((first.submit, first.work, first.estimate), (864_000.0, 5000.0, 336_000.0));
    assert!(constraints(&list, 0).is_running && !list.records[0].is_measured);
    assert!(list.records[1..].iter().all(|record| record.is_measured));
    assert_eq!(list.notes.covered, Some((864_000.0, f64::INFINITY)));

    // A quiet weekend later on changes nothing.
    let list =
        replay(&format!("{header}\n{long}\n{short}{}", [row(700), row(701)].concat()), &options());
    assert_eq!(list.unwrap().notes.covered, Some((864_000.0, f64::INFINITY)));

    let whole = replay(&format!("{header}\n{short}"), &options()).unwrap();
    assert_eq!(whole.notes.covered, None);
}

#[test]
fn options_that_no_replay_honours_are_named() {
    for (option, name) in [
        ("--contiguous", "adjacent nodes or few switches"),
        ("--switches=1", "adjacent nodes or few switches"),
        ("--exclusive=user", "nodes without other users"),
    ] {
        let list = replay(&job("NCPUS|SubmitLine", &format!("1|sbatch {option} x")), &options());
        assert_eq!(ignored(&list.unwrap()), [(name, 1)]);
    }
}
