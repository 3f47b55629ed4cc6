//! Jobs on GPUs, in tables with the columns of public traces and in dumps.

use super::{RUN, desk, outcome, run_with};
use crate::support::{Desk, assert_says};

const NODE: &str = "hosts = [{ cores = 64, gpus = 8, features = ['T4'] }]";

/// In each, a job takes all eight GPUs for 100 s, and one of 50 s that needs one comes after 10 s.
const TRACES: [(&str, &str); 6] = [
    // ITP
    ("", "job_id,submission_time,duration,num_gpu\na,5,100,8\nb,15,50,1\n"),
    // Tiresias
    (
        "id = 'job_id'",
        "job_id,num_gpu,submit_time,iterations,model_name,duration,interval\n\
         0,8,0,600,vgg19,100,10\n1,1,10,130,vgg11,50,20\n",
    ),
    // Helios
    (
        "start = 'start_time'",
        "job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue\n\
         1,ua,vca,8,32,1,FAILED,2020-05-01 00:00:00,2020-05-01 00:00:00,2020-05-01 00:01:40,100,0\n\
         2,ub,vca,1,0,1,FAILED,2020-05-01 00:00:10,2020-05-01 00:01:40,2020-05-01 00:02:30,50,90\n",
    ),
    // Acme, with a job that was still running
    (
        "start = 'start_time', end = 'end_time'",
        "job_id,user,node_num,gpu_num,cpu_num,type,submit_time,start_time,end_time,duration,queue\n\
         1,ua,1,8,64,Eval,2023-03-01 08:00:00+08:00,2023-03-01 08:00:00+08:00,2023-03-01 08:01:40+08:00,100,0.0\n\
         2,ub,1,1,4,Eval,2023-03-01 08:00:10+08:00,2023-03-01 08:01:40+08:00,2023-03-01 08:02:30+08:00,140,90.0\n\
         3,ub,1,1,4,Eval,2023-03-01 08:00:20+08:00,2023-03-01 08:01:40+08:00,,,80.0\n",
    ),
    // Alibaba's of 2020
    (
        "gpus = 'num_gpu [fraction]', cores = 'num_cpu [fraction]'",
        "job_id,num_inst,submit_time,num_cpu,num_gpu,gpu_type,duration,user\n\
         0,1,0,6.0,8.0,T4,100,ua\n1,1,10,0.5,0.25,T4,50,ub\n",
    ),
    // Alibaba's of 2023, with a pod that never started
    (
        "submit = 'creation_time', start = 'scheduled_time', end = 'deletion_time', \
         cores = 'cpu_milli [milli]'",
        "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_time\n\
         a,12000,1024,8,1000,T4|V100,0,100,0\nx,4000,1024,1,1000,,5,9,\nb,3152,1024,1,460,,10,150,100\n",
    ),
];

fn with_columns(columns: &str, table: &str) -> Desk {
    let desk = desk(NODE, "tasks", table);
    let keys = format!("'data', columns = {{ {columns} }}");
    desk.write("scenario.toml", desk.read("scenario.toml").replace("'data'", &keys));
    desk
}

#[test]
fn public_traces_need_at_most_a_line_of_columns() {
    for (columns, table) in TRACES {
        let desk = with_columns(columns, table);
        assert_eq!(outcome(&desk, RUN), (2, 150.0, 45.0), "{table}");
        if columns.contains("start") {
            assert_eq!(desk.json(RUN)["recorded_waits"]["recorded_mean_wait"], 45.0, "{table}");
        }
    }
}

#[test]
fn shares_are_rounded_up_only_on_request() {
    let (columns, table) = TRACES[4];
    let line = "columns = { cores = \"num_cpu [fraction]\", gpus = \"num_gpu [fraction]\" }";
    with_columns("cores = 'num_cpu [fraction]'", table).refuses(RUN, &["line 3", line]);
    assert_says(&with_columns(columns, table).ok(RUN).out, &["a share of a GPU takes it all"]);
}

#[test]
fn starts_and_ends_need_the_clock_of_the_submits() {
    let table = "made,began,ended\n0,1,3\n5000,6,8\n";
    let desk = |submit: &str, others: &str| {
        let columns =
            format!("submit = 'made{submit}', start = 'began{others}', end = 'ended{others}'");
        with_columns(&columns, table)
    };
    desk("", "").refuses(RUN, &["line 3", "before the task's submit"]);
    desk("[ms]", "").refuses(RUN, &["line 2", "start = \"began [s]\""]);
    assert_eq!(outcome(&desk("[ms]", "[s]"), RUN), (2, 7.0, 0.0));
    with_columns("start = 'began', end = 'ended'", table).refuses(RUN, &["no `submit`"]);
}

#[test]
fn submits_that_span_centuries_need_their_unit() {
    let desk = desk(NODE, "tasks", "submit_time,duration\n0,10\n5000000000,10\n");
    desk.refuses(RUN, &["line 3", "columns = { submit = \"submit_time [ms]\" }, or [us]"]);
    assert_eq!(outcome(&desk, &run_with("columns.submit=submit_time[us]")).1, 5010.0);
}

/// Eight jobs of an hour that each need a whole GPU node, and eight that need half a CPU node.
fn mixed_cluster() -> Desk {
    let row = |job: u32| match job % 2 {
        0 => format!("{job}|0|3600|60|4|cpu=4,gres/gpu:a100=4,mem=8G,node=1\n"),
        _ => format!("{job}|0|3600|60|2|cpu=2,mem=30G,node=1\n"),
    };
    let header = "JobID|Submit|ElapsedRaw|TimelimitRaw|NCPUS|ReqTRES\n".to_owned();
    let hosts = "hosts = [{ name = 'cpu', count = 4, cores = 16, memory = '64 GiB' }, \
        { name = 'old', cores = 16, gpus = 4, memory = '16 GiB', features = ['k80'] }, \
        { name = 'gpu', count = 1, cores = 16, gpus = 4, memory = '16 GiB', features = ['a100'] }]";
    desk(hosts, "sacct", header + &String::from_iter((0..16).map(row)))
}

#[test]
fn only_gpu_nodes_help_jobs_that_wait_for_gpus() {
    let desk = mixed_cluster();
    let bought =
        |hosts: &str| outcome(&desk, &format!("{RUN} --set scheduler.policy=easy {hosts}"));
    assert_eq!(bought(""), (16, 28_800.0, 6300.0));
    assert_eq!(bought("--set hosts.cpu.count=14"), (16, 28_800.0, 6300.0));
    assert_eq!(bought("--set hosts.gpu.count=11"), (16, 3600.0, 0.0));
}

#[test]
fn every_policy_keeps_jobs_to_the_hosts_that_have_what_they_ask_for() {
    let desk = mixed_cluster();
    let policies = desk.json("policies");
    let names =
        policies["policies"].as_array().unwrap().iter().map(|p| p["name"].as_str().unwrap());
    for policy in names.filter(|&name| name != "plan") {
        let run = desk.json(&format!("{RUN} --set scheduler.policy={policy} --out {policy}"));
        assert_eq!(run["done"], 16, "{policy}");
        assert!(run["makespan"].as_f64().unwrap() >= 28_800.0, "{policy}");
        for row in desk.read(&format!("{policy}/tasks.csv")).lines().skip(1) {
            let cells = Vec::from_iter(row.split(','));
            let group = if cells[0].parse::<u32>().unwrap() % 2 == 0 { "gpu-" } else { "cpu-" };
            assert!(cells[2].starts_with(group), "{policy}: {row}");
        }
    }
}
