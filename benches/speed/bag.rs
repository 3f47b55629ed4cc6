//! A bag of tasks on a star: BAG on dedicated links, SHARED behind one uplink, and the bare loop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::row::{Row, Target};
use crate::work_dir::{WorkDir, number, time_per_task};
use crate::{Result, inputs, peers, timing};

pub(crate) const WORKERS: u32 = 1_000;
const TASKS: u64 = 1_000_000;
const SHARED_TASKS: u64 = 100_000;
const BANDWIDTH: f64 = 125e6;
const LATENCY: f64 = 50e-6;
const UPLINK: f64 = 1.25e9;
const OUTPUT: u64 = 10_000;

fn speed(worker: u32) -> f64 {
    (1.0 + 0.25 * f64::from(worker % 7)) * 1e9
}

/// A task's flop, and its bytes of input.
fn task(index: u64) -> (u64, u64) {
    ((100 + index * 7919 % 1000) * 1_000_000, (1 + index % 10) * 100_000)
}

/// Writes the file of tasks, and gives a scenario that ends in its `[network]`.
pub(crate) fn scenario(work_dir: &WorkDir, workers: u32, tasks: u64) -> Result<String> {
    let rows = (0..tasks).map(task).map(|(work, input)| format!("{work},{input},{OUTPUT}"));
    work_dir.write("bag.csv", inputs::table("work,input,output", rows))?;
    let hosts = String::from_iter((0..workers).map(|at| format!("{{ speed = {} }},", speed(at))));
    Ok(format!(
        "hosts = [{hosts}]
        users = [{{ workload = {{ kind = 'tasks', file = 'bag.csv' }} }}]
        [network]
        bandwidth = {BANDWIDTH}
        latency = {LATENCY}"
    ))
}

pub(crate) fn dedicated(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let scenario = scenario(work_dir, WORKERS, TASKS)?;
    let ours = time_per_task(&work_dir.load(&scenario)?)?;
    let whole = timing::best(|| work_dir.program(&scenario, "run"))?;
    let makespan = ours.value.all.makespan();
    peers::check_agreement(makespan, number(&whole.value, "makespan")?)?;
    let simgrid = peers::simgrid(work_dir, &format!("bag {WORKERS} {TASKS}"), makespan)?;
    Ok(vec![
        Row::against(
            "BAG, 1,000 workers, 1e6 tasks in memory, per task",
            ours.seconds,
            ("SimGrid", simgrid.map(|seconds| seconds / TASKS as f64)),
            Target::Faster(100.0),
        ),
        Row::against(
            "The same",
            ours.seconds,
            ("bare loop", Ok(bare_loop(WORKERS)?)),
            Target::Within(2.0),
        ),
        Row::against(
            "The same from a CSV file, whole process",
            whole.seconds,
            ("SimGrid", simgrid),
            Target::Faster(40.0),
        ),
    ])
}

pub(crate) fn shared(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let time_with = |workers| {
        let scenario = scenario(work_dir, workers, SHARED_TASKS)?;
        time_per_task(&work_dir.load(&format!("{scenario}\nuplink = {UPLINK}"))?)
    };
    let (ours, wider) = (time_with(WORKERS)?, time_with(10 * WORKERS)?);
    let arguments = format!("bag {WORKERS} {SHARED_TASKS} {UPLINK}");
    let simgrid = peers::simgrid(work_dir, &arguments, ours.value.all.makespan())?;
    Ok(vec![
        Row::against(
            "SHARED, 1,000 workers, 1e5 tasks, per task",
            ours.seconds,
            ("SimGrid", simgrid.map(|seconds| seconds / SHARED_TASKS as f64)),
            Target::Faster(50.0),
        ),
        Row::against(
            "The same with 10,000 workers",
            wider.seconds,
            ("1,000 workers", Ok(ours.seconds)),
            Target::Within(2.0),
        ),
    ])
}

/// The seconds per task of BAG with no engine, in one heap step each: the practical limit.
pub(crate) fn bare_loop(workers: u32) -> Result<f64> {
    let tasks = (0..TASKS).map(task).map(|(work, input)| (work as f64, (input + OUTPUT) as f64));
    let (tasks, mut speeds) = (Vec::from_iter(tasks), Vec::from_iter((0..workers).map(speed)));
    speeds.sort_by(|a, b| b.total_cmp(a));
    let timed = timing::best_cpu(|| {
        // A key is the time at which a worker is free, and then its rank.
        let mut free = BinaryHeap::from_iter((0..workers).map(|rank| Reverse(u128::from(rank))));
        for &(work, bytes) in &tasks {
            let mut first = free.peek_mut().ok_or("there is no worker")?;
            let (now, rank) = (f64::from_bits((first.0 >> 64) as u64), first.0 as u64);
            let seconds = 2.0 * LATENCY + bytes / BANDWIDTH + work / speeds[rank as usize];
            first.0 = u128::from((now + seconds).to_bits()) << 64 | u128::from(rank);
        }
        Ok(free.into_iter().min())
    })?;
    Ok(timed.seconds / TASKS as f64)
}
