//! Contended networks, time-shared VMs, the price of outages and power curves, and the memory of very large runs.

use crate::row::{Row, Target};
use crate::work_dir::{WorkDir, time_per_task};
use crate::{Result, bag, inputs, peers};

const FLOWS: u64 = 100_000;

pub(crate) fn fat_tree(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let ours = time_per_task(&work_dir.load(&inputs::flows(work_dir, FLOWS)?)?)?;
    let (duration, makespan) = (ours.value.all.mean_response(), ours.value.all.makespan());
    let at_once = duration.zip(makespan).map_or(0.0, |(mean, span)| mean * FLOWS as f64 / span);
    let simgrid =
        peers::simgrid(work_dir, &format!("fat-tree {} flows.csv", inputs::PORTS), duration)?;
    Ok(vec![Row::against(
        format!("1e5 random flows on a fat tree of 1,024 hosts, {at_once:.0} at once, per flow"),
        ours.seconds,
        ("SimGrid", simgrid.map(|seconds| seconds / FLOWS as f64)),
        Target::Faster(5.0),
    )])
}

pub(crate) fn time_sharing(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let time_of = |tasks: u64| {
        time_per_task(&work_dir.load(&format!(
            "hosts = [{{ count = 125, cores = 8 }}]
            vms = [{{ count = 1000, sharing = 'time' }}]
            [[users]]
            workload = {{ kind = 'random', count = {tasks}, work = {WORK} }}"
        ))?)
    };
    let (ours, fewer) = (time_of(1_000_000)?.seconds, time_of(100_000)?.seconds);
    Ok(vec![
        Row::against(
            "1e6 tasks time-sharing 1,000 VMs, all at once, per task",
            ours,
            ("bare loop", Ok(bag::bare_loop(bag::WORKERS)?)),
            Target::Within(15.0),
        ),
        Row::against("The same", ours, ("1e5 tasks", Ok(fewer)), Target::Within(2.0)),
    ])
}

const WORK: &str = "{ law = 'exponential', mean = '1 Gflop' }";

/// A bag with each feature against the same bag without.
pub(crate) fn features(work_dir: &WorkDir) -> Result<Vec<Row>> {
    const POWER: &str = ", power.curve = [100, 150, 180, 200]";
    const OUTAGE: &str = "failures.outages = [{ host = 'w-0', at = 1e9 }]";
    let time_of = |hosts: &str, rest: &str| -> Result<f64> {
        let scenario = format!(
            "hosts = [{{ name = 'w', {hosts} }}]
            {rest}
            users = [{{ workload = {{ kind = 'random', count = 2e6, work = {WORK}, input = 1e5 }} }}]"
        );
        Ok(time_per_task(&work_dir.load(&scenario)?)?.seconds)
    };
    let row = |work: &str, ours, plain| {
        Row::against(work, ours, ("without", Ok(plain)), Target::Within(1.3))
    };
    let (single, multi) = ("count = 1000", "count = 125, cores = 8");
    let plain = time_of(single, inputs::STAR)?;
    Ok(vec![
        row(
            "2e6 tasks on 1,000 hosts with an outage that never comes, per task",
            time_of(single, &format!("{}\n{OUTAGE}", inputs::STAR))?,
            plain,
        ),
        row(
            "The same with a bent power curve",
            time_of(&format!("{single}{POWER}"), inputs::STAR)?,
            plain,
        ),
        row(
            "That curve on hosts of 8 cores, without a network",
            time_of(&format!("{multi}{POWER}"), "")?,
            time_of(multi, "")?,
        ),
    ])
}

pub(crate) fn memory(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let hosts = format!(
        "hosts = [{{ count = 1e6 }}]
        {}
        users = [{{ workload = {{ kind = 'random', count = 1e7, work = {WORK} }} }}]",
        inputs::STAR
    );
    Ok(vec![
        Row::megabytes(
            "Matmul with 1e8 tasks",
            work_dir.peak_memory(&inputs::matmul(10_000), "run")?,
            50.0,
        ),
        Row::megabytes(
            "1e6 hosts, 1e7 random tasks at once",
            work_dir.peak_memory(&hosts, "run")?,
            1000.0,
        ),
    ])
}
