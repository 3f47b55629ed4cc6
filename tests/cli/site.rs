//! From the files of a Slurm site to the answer to "what if?".

use serde_json::Value;

use crate::support::{Desk, assert_says, exits, repository};

const INIT: &str = "init --slurm slurm.conf --log jobs.txt";

/// ada's first job holds the GPU node for 1000 s. Her second then waits with ben's, which is later.
fn small_site() -> Desk {
    let desk = Desk::new();
    desk.write(
        "slurm.conf",
        "PriorityType=priority/multifactor PriorityCalcPeriod=1 TopologyPlugin=topology/tree
         SchedulerParameters=batch_sched_delay=0
         NodeName=c1 CPUs=8 RealMemory=8000
         NodeName=g1 CPUs=8 RealMemory=8000 Gres=gpu:a100:2
         PartitionName=cpu Nodes=c1
         PartitionName=gpu Nodes=g1",
    );
    let mut jobs =
        "JobID|User|Partition|Submit|Start|End|Timelimit|NCPUS|NNodes|State|ReqTRES\n".to_owned();
    for (id, user, submit, start, end) in
        [(1, "ada", 0, 0, 1000), (2, "ada", 100, 1000, 1500), (3, "ben", 200, 1500, 1600)]
    {
        let [submit, start, end] = [submit, start, end].map(|time| 1_930_000_000 + time);
        jobs += &format!(
            "{id}|{user}|gpu|{submit}|{start}|{end}|01:00:00|1|1|COMPLETED|cpu=1,gres/gpu:a100=2,node=1\n"
        );
    }
    desk.write("jobs.txt", jobs);
    desk
}

#[test]
fn one_sweep_adds_nodes_and_changes_a_weight() {
    let desk = small_site();
    desk.ok(INIT);
    let total_waits = |keys: &str| {
        let points = desk.json(&format!("sweep {keys}"))["points"].clone();
        let total = |point: &Value| (3.0 * point["mean_wait"].as_f64().unwrap()).round();
        Vec::from_iter(points.as_array().unwrap().iter().map(total))
    };
    // In order, 900 + 1300 s. By fair share ben goes first: 1000 + 800 s. A second node takes
    // job 2 at once, and ben's at 600 s.
    let keys = "--vary hosts.g.count=1..3 --vary scheduler.params.priority_weight_fairshare=0,1000";
    assert_eq!(total_waits(keys), [2200.0, 1800.0, 400.0, 400.0, 0.0, 0.0]);
    assert_eq!(total_waits("--vary hosts.c.count=1,10"), [2200.0, 2200.0]);
}

#[test]
fn init_says_what_it_leaves_out_and_overwrites_nothing() {
    let desk = small_site();
    assert_says(
        &desk.ok(INIT).out,
        &["Not modelled: TopologyPlugin=topology/tree", "makespan run"],
    );
    assert_says(&desk.read("scenario.toml"), &["TopologyPlugin=topology/tree"]);
    desk.write("scenario.toml", "mine");
    desk.refuses(INIT, &["scenario.toml is already there"]);
    assert_eq!(desk.read("scenario.toml"), "mine");

    let json = desk.json(&format!("{INIT} --out there"));
    assert_eq!(json["unmodelled"][0]["setting"], "TopologyPlugin=topology/tree");
    assert_eq!(desk.json("run there/scenario.toml")["done"], 3);

    let printed = exits(0, desk.command(INIT).args(["--out", "it's $HOME"])).out;
    let shown = printed.lines().find_map(|line| line.trim().strip_prefix("Try:")).unwrap();
    exits(0, &mut desk.shell(shown));
}

#[test]
fn init_writes_nothing_for_bad_files_and_warns_of_a_log_that_does_not_fit() {
    let desk = small_site();
    desk.refuses("init --slurm slurm.conf", &["--log"]);
    desk.refuses("init --slurm slurm.conf --log nothing.txt", &["nothing.txt"]);
    desk.refuses("init --slurm jobs.txt --log slurm.conf", &["jobs.txt, line 1"]);
    desk.refuses(&format!("{INIT} --qos jobs.txt"), &["sacctmgr --parsable2 show qos"]);
    assert!(!desk.path("scenario.toml").exists());
    desk.write("jobs.txt", desk.read("jobs.txt").replace("|gpu|", "|old|"));
    assert_says(&desk.ok(INIT).err, &["needs a change", "add [[partitions]] with name = \"old\""]);
}

#[test]
fn the_policy_takes_every_parameter_that_init_writes() {
    let desk = small_site();
    let settings = "
        PriorityWeightTRES=cpu=1,mem=2,gres/gpu=3,node=4 PriorityFavorSmall=yes PriorityMaxAge=1
        PriorityDecayHalfLife=0 SchedulerType=sched/builtin
        SchedulerParameters=bf_interval=1,bf_window=1,bf_resolution=1,bf_max_job_test=1,\
        bf_max_job_user=1,bf_max_job_part=1,bf_max_job_start=1,sched_interval=1,\
        batch_sched_delay=0,default_queue_depth=0,requeue_delay=0";
    desk.write("slurm.conf", desk.read("slurm.conf") + settings);
    assert_eq!(desk.json(INIT)["unmodelled"].as_array().unwrap().len(), 1);
    assert_eq!(desk.json("check")["warnings"], 0);
}

#[test]
fn the_commands_that_init_suggests_work_on_a_real_run() {
    let desk = Desk::new();
    desk.copy(&repository().join("tests/cli/docs/clusters"), ".");
    desk.ok(&format!("{INIT} --qos qos.txt --assoc assoc.txt --reservations reservations.txt"));
    let text = desk.read("scenario.toml");
    let shown = text.lines().filter_map(|line| line.strip_prefix("#   makespan "));
    let results = Vec::from_iter(shown.map(|it| desk.json(it.split(" --out").next().unwrap())));
    assert_eq!(results[0]["done"], 150);
    let once = desk.json("sweep --vary hosts.g.count=2,3 --replications 1");
    assert_eq!(once["points"][0]["mean_wait"], results[0]["mean_wait"]);

    // The log is one sample of a chaotic queue, so the sweep tries other phases of the timers.
    assert_eq!(results[1]["seeds"].as_array().unwrap().len(), 20);
    let waits = |keys: &str| {
        [2, 3, 4]
            .map(|seed| desk.json(&format!("run --set seed={seed} {keys}"))["mean_wait"].clone())
    };
    assert!(waits("").iter().any(|wait| *wait != results[0]["mean_wait"]));
    assert!(
        waits("--set scheduler.params.timer_phase=0")
            .iter()
            .all(|wait| *wait == results[0]["mean_wait"])
    );
}

/// That of docs/inputs.md is tried on a real Slurm.
#[test]
fn the_guide_has_the_same_sacct_command_as_the_reference() {
    let [guide, reference] = ["docs/clusters.md", "docs/inputs.md"].map(|page| {
        let text = std::fs::read_to_string(repository().join(page)).unwrap();
        text[text.find("\nsacct --").unwrap()..text.find("> jobs.txt").unwrap()].to_owned()
    });
    assert_eq!(guide, reference);
}
