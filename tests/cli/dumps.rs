//! What the jobs of a dump asked for holds on other hosts than theirs.

use crate::support::Desk;

const HEADER: &str = "JobID|Partition|Submit|Start|End|State|ReqTRES|AllocTRES|SubmitLine";

/// `site` is the rest of a scenario, and `rows` are under [`HEADER`].
fn desk(site: &str, rows: &[&str]) -> Desk {
    let users = "users = [{ name = 'all', workload = { kind = 'sacct', file = 'jobs.txt' } }]";
    let desk = Desk::with(&format!("{users}\n{site}"));
    desk.write("jobs.txt", format!("{HEADER}\n{}\n", rows.join("\n")));
    desk
}

/// The tasks that were done under `fcfs`, and the makespan.
fn outcome(desk: &Desk, options: &str) -> (u64, f64) {
    let run = desk.json(&format!("run --set scheduler.policy=fcfs {options}"));
    (run["done"].as_u64().unwrap(), run["makespan"].as_f64().unwrap())
}

#[test]
fn cpus_that_come_with_gpus_are_no_whole_node() {
    let site = "hosts = [{ name = 'c', cores = 16 }, { name = 'g', cores = 32, gpus = 4 }]";
    let row =
        |id| format!("{id}||0|0|100|COMPLETED|cpu=1,gres/gpu=2,node=1|cpu=16,gres/gpu=2,node=1|");
    assert_eq!(outcome(&desk(site, &[&row(1), &row(2)]), ""), (2, 100.0));
}

#[test]
fn overridden_hosts_do_not_change_what_jobs_asked_for() {
    // They got whole nodes of 16 cores, and would on any others.
    let site = "hosts = [{ name = 'a', cores = 16 }, { name = 'b', cores = 32 }]";
    let row = |id| format!("{id}||0|0|100|COMPLETED|cpu=12,node=1|cpu=16,node=1|");
    let desk = desk(site, &[&row(1), &row(2), &row(3)]);
    assert_eq!(outcome(&desk, ""), (3, 200.0));
    assert_eq!(outcome(&desk, "--set hosts.*.cores=64"), (3, 200.0));
    assert_eq!(outcome(&desk, "--set hosts.*.cores=12"), (3, 200.0));
}

#[test]
fn a_job_that_asks_for_all_memory_takes_what_its_hosts_have() {
    let site = "hosts = [{ name = 'h', count = 2, cores = 8, memory = '8 GiB' }]";
    let row = |id| {
        format!("{id}||0|0|100|COMPLETED|cpu=1,mem=8G,node=1|cpu=1,mem=8G,node=1|sbatch --mem=0 x")
    };
    let desk = desk(site, &[&row(1), &row(2), &row(3)]);
    for memory in ["4GiB", "8GiB", "32GiB"] {
        assert_eq!(outcome(&desk, &format!("--set hosts.h.memory={memory}")), (3, 200.0));
    }
}

#[test]
fn a_job_that_ran_on_unequal_hosts_runs_there_again() {
    let site = "hosts = [{ name = 'a', cores = 32, gpus = 8, memory = '64 GiB' },
                         { name = 'b', count = 2, cores = 16, gpus = 2, memory = '8 GiB' }]";
    for lists in [
        "cpu=3,gres/gpu=10,node=3|cpu=3,gres/gpu=10,node=3",
        "cpu=1,gres/gpu=10,node=1|cpu=2,gres/gpu=10,node=2",
        "cpu=40,gres/gpu=12,node=3|cpu=40,gres/gpu=12,node=3",
        "cpu=3,mem=24G,node=3|cpu=64,mem=80G,node=3",
    ] {
        let desk = desk(site, &[&format!("1||0|0|100|COMPLETED|{lists}|")]);
        for policy in ["fcfs", "easy", "conservative", "slurm"] {
            let run = desk.json(&format!("run --set scheduler.policy={policy}"));
            assert_eq!(run["done"], 1, "{lists} under {policy}");
        }
    }
}

const TIERS: &str = "hosts = [{ name = 'h', count = 2, cores = 4 }]
    partitions = [{ name = 'low', hosts = ['h'], preempt_mode = 'requeue' },
                  { name = 'high', hosts = ['h'], priority_tier = 2 }]";

#[test]
fn a_preempted_run_that_outlasted_the_next_counts_and_comes_before_it() {
    let rows = [
        "1|high|0|0|500|COMPLETED|cpu=8,node=2|cpu=8,node=2|",
        "2|low|1|1|301|PREEMPTED|cpu=1,node=1|cpu=1,node=1|",
        "2|low|301|400|450|COMPLETED|cpu=1,node=1|cpu=1,node=1|",
    ];
    assert_eq!(outcome(&desk(TIERS, &rows), ""), (3, 500.0 + 300.0 + 50.0));
}

#[test]
fn a_job_that_forbids_a_requeue_ends_when_it_is_preempted() {
    for (option, killed) in [("--requeue", 0), ("--no-requeue", 1)] {
        let low = format!("1|low|0|0|900|COMPLETED|cpu=8,node=2|cpu=8,node=2|sbatch {option} x");
        let high = "2|high|100|900|1000|COMPLETED|cpu=8,node=2|cpu=8,node=2|";
        let run = desk(TIERS, &[&low, high]).json("run");
        assert_eq!([&run["preemptions"], &run["killed"]], [1, killed]);
    }
}
