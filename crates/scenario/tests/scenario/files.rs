//! Workloads and plans that stand in data files.

use std::{fs, ptr};

use makespan_model::{Overrun, Timing, node_id};

use crate::samples::{LISTED, LOGGED, PLANNED, folder};
use crate::support::{Folder, SMALL, assert_says, list, owned, parse, workload};

const TASKS: &str = "users.alice.workload={ kind = 'tasks', file = 'tasks.csv' }";

#[test]
fn a_sweep_parses_a_file_once() {
    let folder = folder(SMALL);
    let base = folder.load(&[TASKS]).unwrap();
    assert_eq!(base.input_files(), [folder.path("tasks.csv")]);
    fs::remove_file(folder.path("tasks.csv")).unwrap();
    let with = |change| base.with(&owned(&[change])).unwrap();
    assert!(ptr::eq(list(&with("hosts.xeon.count=9"), 0), list(&base, 0)));
    let scaled = with("users.alice.workload.estimate_scale=3");
    assert_eq!(Vec::from_iter(list(&scaled, 0).tasks.iter().map(|task| task.estimate)), [3.0, 6.0]);
    assert!(ptr::eq(list(&scaled.with(&owned(&["seed=2"])).unwrap(), 0), list(&scaled, 0)));
}

#[test]
fn pinned_tasks_follow_their_host_when_others_are_added() {
    let folder = Folder::new(SMALL, &[("tasks.csv", "work,on\n1e9,big\n")]);
    let base = folder.load(&[TASKS, "hosts=[{ count = 3 }, { name = 'big' }]"]).unwrap();
    let larger = base.with(&owned(&["hosts.host.count=7"])).unwrap();
    assert_eq!(list(&base, 0).tasks[0].on, Some(node_id(3)));
    assert_eq!(list(&larger, 0).tasks[0].on, Some(node_id(7)));
}

#[test]
fn a_log_is_cut_and_scaled() {
    let folder = folder(LOGGED);
    let scenario = folder.load(&[]).unwrap();
    let jobs = list(&scenario, 0);
    assert_eq!(Vec::from_iter(jobs.ids.iter()), ["2", "4"]);
    assert_eq!(jobs.tasks[1].submit - jobs.tasks[0].submit, 20.0);
    let job = jobs.tasks[0];
    assert_eq!((job.work, job.estimate, job.nature.overrun), (6e10, 120.0, Overrun::Kill));
    fs::remove_file(folder.path("jobs.swf")).unwrap();
    let recorded = scenario.with(&owned(&["users.log.workload.reference_speed=recorded"])).unwrap();
    let job = list(&recorded, 0).tasks[0];
    assert_eq!((job.work, job.nature.timing), (30.0, Timing::Seconds));
}

#[test]
fn a_log_on_unequal_hosts_needs_a_reference_speed() {
    let (folder, log) = (folder(SMALL), workload("kind = 'swf', file = 'jobs.swf'"));
    assert_eq!(list(&folder.load(&[&log]).unwrap(), 0).tasks[0].nature.timing, Timing::Seconds);
    let error = folder.load(&[&log, "hosts=[{ speed = 1e9 }, { speed = 2e9 }]"]).unwrap_err();
    assert_says(&error, &["needs `reference_speed`", "\"recorded\""]);
}

#[test]
fn each_kind_reaches_its_reader() {
    let sacct = "JobID|Submit|Start|End|Elapsed|NCPUS\n\
                 5|2024-01-01T00:00:00|2024-01-01T00:00:10|2024-01-01T00:01:10|00:01:00|2\n";
    let dax = r#"<adag><job id="a" runtime="4"/></adag>"#;
    let cases = [
        ("kind = 'sacct'", sacct, 60.0),
        ("kind = 'workflow'", dax, 4e9),
        ("kind = 'workflow', reference_speed = '2 Gflop/s'", dax, 8e9),
        ("kind = 'etc'", "1 2 6\n4 5 6\n", 3e9),
    ];
    for (keys, text, work) in cases {
        let folder = Folder::new(SMALL, &[("data", text)]);
        let scenario = folder.load(&[&workload(&format!("file = 'data', {keys}"))]).unwrap();
        assert_eq!(list(&scenario, 0).tasks[0].work, work, "{keys}");
    }
}

#[test]
fn flows_are_the_same_inline_and_in_a_file() {
    let folder = Folder::new(LISTED, &[("flows.csv", "id,src,dst,bytes,start\nup,a,b,2 MB,1\n")]);
    let read =
        folder.load(&["users.copies.workload={ kind = 'flows', file = 'flows.csv' }"]).unwrap();
    assert_eq!(read.setup(), parse(LISTED, &[]).unwrap().setup());
}

#[test]
fn faults_name_the_data_file_and_its_line() {
    let folder = Folder::new(SMALL, &[]);
    assert_says(
        &folder.load(&[TASKS]).unwrap_err(),
        &["cannot read", "tasks.csv", "scenario file's folder"],
    );
    folder.write("tasks.csv", "work\n1 Gflop\nlots\n");
    assert_says(&folder.load(&[TASKS]).unwrap_err(), &["tasks.csv, line 3", "lots"]);
    folder.write("tasks.csv", "work,memory\n1 Gflop,512\n");
    assert_says(&folder.load(&[TASKS]).unwrap().warnings()[0], &["tasks.csv", "512"]);
}

#[test]
fn a_file_past_a_limit_names_that_limit() {
    let folder = folder(SMALL);
    for (key, most) in [("tasks", 1), ("line_length", 5), ("file_size", 20)] {
        let error = folder.load(&[TASKS, &format!("limits.{key}={most}")]).unwrap_err();
        assert_says(&error, &["tasks.csv", &format!("--set limits.{key}=N")]);
    }
}

#[test]
fn a_plan_keeps_its_order() {
    let folder = folder(PLANNED);
    let steps = |overrides: &[&str]| {
        let plan = folder.load(overrides).unwrap().setup().scheduler.plan.clone();
        Vec::from_iter(
            plan.iter().map(|step| format!("{} {} {}", step.user, step.index, step.node.index())),
        )
    };
    assert_eq!(steps(&[]), ["alice 1 4", "alice 0 0"]);
    assert!(steps(&["scheduler.policy=fcfs"]).is_empty());
    folder.write("plan.csv", "User;Task;Host\nalice-1;0;node-2\nalice-0;0;node-3\n");
    let pair = ["users.alice.count=2", &workload("kind = 'matmul', size = 2, block = 2")];
    assert_eq!(steps(&pair), ["alice-1 0 2", "alice-0 0 3"]);
}

#[test]
fn a_plan_must_match_tasks_and_hosts() {
    let cases = [
        ("task,host\nx,node-5\n", "line 2: unknown host or VM `node-5`"),
        ("task,host\nzzz,node-0\n", "line 2: user `alice` has no task `zzz`"),
        ("task,host\nx,node-0\nx,node-1\n", "line 3: task `x` stands twice"),
        ("task,host\nx,node-0\n", "leaves out task `y` of user `alice`"),
        ("task,host,user\nx,node-0,alise\n", "did you mean `alice`?"),
    ];
    let folder = folder(PLANNED);
    assert_says(&folder.load(&["users.alice.count=2"]).unwrap_err(), &["column `user`"]);
    assert_says(&folder.load(&["vms=[{}]"]).unwrap_err(), &["tasks run on VMs"]);
    for (plan, words) in cases {
        folder.write("plan.csv", plan);
        assert_says(&folder.load(&[]).unwrap_err(), &["plan.csv", words]);
    }
}

#[test]
fn threads_share_a_file_that_only_their_overrides_name() {
    let folder = folder(SMALL);
    let base = folder.load(&[]).unwrap();
    let [first, second] = std::thread::scope(|scope| {
        let threads = [(); 2].map(|()| scope.spawn(|| base.with(&owned(&[TASKS])).unwrap()));
        threads.map(|thread| thread.join().unwrap())
    });
    assert!(ptr::eq(list(&first, 0), list(&second, 0)));
}
