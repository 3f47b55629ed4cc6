//! Ordinary scenarios against their plain neighbours. Only a log is timed with its reading.

use crate::Result;
use crate::row::{Row, Target};
use crate::schedulers::public_log;
use crate::timing::best_cpu;
use crate::work_dir::{WorkDir, simulate};

/// `tasks` are the keys that random ones have besides their work.
fn scenario(hosts: &str, policy: &str, tasks: &str) -> String {
    format!(
        "hosts = [{hosts}]
        scheduler = {{ policy = '{policy}' }}
        [[users]]
        workload = {{ kind = 'random', work = {{ law = 'exponential', mean = 1e11 }}, {tasks} }}"
    )
}

/// A stream of tasks with inputs, on 10,000 hosts with the keys that `host` gives each.
fn unequal(host: fn(f64) -> String) -> String {
    let hosts = Vec::from_iter((0..10_000).map(|index| format!("{{ {} }}", host(index.into()))));
    let tasks = "count = 1e5, input = { law = 'uniform', min = 1e6, max = 1e7 }, output = 1e6, \
                 interarrival = { law = 'exponential', mean = 0.02 }";
    let network = "network = { bandwidth = '1 Gbit/s', latency = '50 us' }";
    format!("{network}\n{}", scenario(&hosts.join(",\n"), "fcfs", tasks))
}

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let time = |text: &str| -> Result<f64> {
        let setup = work_dir.load(text)?;
        Ok(best_cpu(|| simulate(&setup))?.seconds)
    };
    let row = |work: &str, ours: String, (name, plain): (&str, String), most| -> Result<Row> {
        Ok(Row::against(work, time(&ours)?, (name, Ok(time(&plain)?)), Target::Within(most)))
    };
    let easy = |work, hosts, tasks| {
        let under = |policy| scenario(hosts, policy, &format!("count = 3e4, {tasks}"));
        row(work, under("easy"), ("`fcfs`", under("fcfs")), 4.0)
    };
    let limited = |work, tasks| {
        let hosts = "{ count = 1e4, cores = 32, gpus = 2, memory = '32 GB' }";
        let with = |tasks| scenario(hosts, "fcfs", &format!("count = 1e5, {tasks}"));
        row(work, with(tasks), ("by cores", with("cores = 16")), 4.0)
    };
    let mapping = |work, hosts| {
        let under = |policy| scenario(hosts, policy, "count = 5000");
        row(work, under("sufferage"), ("`ect-min-min`", under("ect-min-min")), 10.0)
    };
    let overload = "Reading KTH-SP2 and replaying it under `conservative` at load 1.5";
    let overload = match public_log("KTH-SP2.swf.gz") {
        Ok(path) => {
            let at = |load: f64| {
                format!(
                    "hosts = [{{ cores = 100 }}]
                    scheduler = {{ policy = 'conservative' }}
                    [[users]]
                    workload = {{ kind = 'swf', file = '{}', load_scale = {load} }}",
                    path.display()
                )
            };
            let time = |load| best_cpu(|| simulate(&work_dir.load(&at(load))?));
            let usual = ("load 1", Ok(time(1.0)?.seconds));
            Row::against(overload, time(1.5)?.seconds, usual, Target::Within(15.0))
        }
        Err(missing) => Row::skipped(overload, missing),
    };
    Ok(vec![
        easy("`easy` when free cores fit no task", "{ count = 100, cores = 8 }", "cores = 3")?,
        easy(
            "`easy` when free memory fits no task",
            "{ count = 100, cores = 32, memory = '32 GB' }",
            "memory = '12 GB'",
        )?,
        limited("Tasks limited by memory on 1e4 hosts", "memory = '12 GB'")?,
        limited("Tasks limited by GPUs on 1e4 hosts", "gpus = 1")?,
        row(
            "A different link on each of 1e4 hosts",
            unequal(|index| format!("link.bandwidth = {}", 1e8 + 1e3 * index)),
            ("different speeds", unequal(|index| format!("speed = {}", 1e9 + 1e4 * index))),
            5.0,
        )?,
        overload,
        mapping("`sufferage` on a bag of 5,000 and equal hosts", "{ count = 100, cores = 8 }")?,
        mapping(
            "The same on hosts of two speeds",
            "{ count = 50, cores = 8 }, { count = 50, cores = 8, speed = 1.7e9 }",
        )?,
    ])
}
