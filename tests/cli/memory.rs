//! Under a cap on memory, the program runs or says what it needs. It is never aborted.

use crate::support::{Desk, Printed, assert_says, exits};

const WORK: &str = "{ law = 'exponential', mean = 1e9 }";

/// Runs a command with so many megabytes of address space.
#[track_caller]
fn capped(status: i32, desk: &Desk, megabytes: u32, command: &str) -> Printed {
    // Each thread would otherwise set 64 MB of it aside.
    let line = format!("ulimit -v {megabytes}000; MALLOC_ARENA_MAX=1 makespan {command} --jobs 2");
    exits(status, &mut desk.shell(&line))
}

fn with_tasks(host: &str, tasks: &str) -> Desk {
    Desk::with(&format!(
        "hosts = [{{ {host} }}]
        users = [{{ name = 'u', workload = {{ kind = 'random', {tasks} }} }}]"
    ))
}

#[test]
fn too_many_tasks_at_once_are_refused_with_the_memory_that_they_need() {
    let desk = with_tasks("", &format!("count = 2e8, work = {WORK}"));
    let words = ["needs about", "MB of memory", "200000000 random tasks that wait at once"];
    for command in ["run", "compare --policies fcfs,sjf --replications 2", "sweep --vary seed=1,2"]
    {
        assert_says(&capped(2, &desk, 4000, command).err, &words);
    }
    assert_says(&capped(0, &desk, 4000, "check").err, &["on this machine, this run needs about"]);

    let desk = with_tasks("sharing = 'time'", "count = 2e8, work = 1e9");
    assert_says(&capped(2, &desk, 4000, "run").err, &["200000000 tasks that run at once"]);
}

#[test]
fn a_queue_that_outgrows_the_memory_ends_the_run_with_a_message() {
    for host in ["", "sharing = 'time'"] {
        let desk = with_tasks(host, &format!("count = 2e8, work = {WORK}, interarrival = 1e-4"));
        assert_says(&capped(2, &desk, 300, "run").err, &["needs about", "faster than they end"]);
    }
}

#[test]
fn a_user_takes_less_than_two_kilobytes() {
    let desk = with_tasks("", &format!("count = 1, work = {WORK}"));
    assert_says(&capped(0, &desk, 300, "run --set users.u.count=1e5").out, &["100,000 users"]);
    assert_says(&capped(2, &desk, 600, "run --set users.u.count=1e6").err, &["1000000 users"]);
}

#[test]
fn a_sweep_keeps_the_figures_of_users_only_for_its_json() {
    let desk = with_tasks("", "count = 1, work = 1e9");
    let sweep = "sweep --set users.u.count=3 --vary seed=1,2";
    assert_eq!(desk.json(sweep)["points"][1]["users"][2]["finish"], 3.0);
    assert_eq!(desk.ok(sweep).out, desk.ok(&format!("{sweep} --out out")).out);

    let vast = "sweep --set users.u.count=2000 --vary seed=1..1000 --json";
    assert_says(&capped(2, &desk, 300, vast).err, &["keeping the results of this sweep needs"]);
}
