//! What a shuffle, a long sweep, many users and a game's plots cost.

use std::fmt::Write;

use crate::row::{Row, Target};
use crate::work_dir::{WorkDir, simulate};
use crate::{Result, bag, inputs, timing};

const WORK: &str = "{ law = 'exponential', mean = '100 Gflop' }";
const PAPER: &str = include_str!("../../scenarios/paper.toml");

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let mut rows = vec![Row::against(
        "10,000 flows at once between the halves of a fat tree of 256 hosts",
        shuffle(work_dir, 10_000)?,
        ("a tenth", Ok(shuffle(work_dir, 1000)?)),
        Target::Within(30.0),
    )];
    rows.extend(memory(work_dir)?);
    rows.push(plots(work_dir)?);
    Ok(rows)
}

fn shuffle(work_dir: &WorkDir, flows: u32) -> Result<f64> {
    let (mut stream, mut table) = (inputs::stream(), "src,dst,bytes\n".to_owned());
    for _ in 0..flows {
        let (src, dst) = (stream.below(128), 128 + stream.below(128));
        writeln!(table, "h-{src},h-{dst},{}e5", 1 + stream.below(1000))?;
    }
    work_dir.write("shuffle.csv", table)?;
    let scenario = "hosts = [{ name = 'h', count = 256 }]
        network = { topology = 'fat-tree', bandwidth = '1 Gbit/s', latency = '50 us' }
        users = [{ workload = { kind = 'flows', file = 'shuffle.csv' } }]";
    Ok(timing::best_cpu(|| simulate(&work_dir.load(scenario)?))?.seconds)
}

fn memory(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let random = |users: u32, tasks: u32| {
        format!(
            "hosts = [{{}}]
            users = [{{ count = {users}, workload = {{ kind = 'random', count = {tasks}, work = {WORK} }} }}]"
        )
    };
    let points = work_dir.peak_memory(&random(1, 10), "sweep --vary seed=1..150000")?;
    let log = inputs::swf(work_dir, 30_000)?;
    let of_log = work_dir.peak_memory(&log, "sweep --jobs 2 --vary hosts.0.count=16..115")?;
    Ok(vec![
        Row::megabytes("A sweep of 150,000 points", points, 600.0),
        Row::megabytes("A sweep of 100 points with a log of 30,000 jobs", of_log, 60.0),
        Row::megabytes("1e6 users", work_dir.peak_memory(&random(1_000_000, 1), "run")?, 1500.0),
    ])
}

/// Release 1 took 2.5 times the bare loop for these tasks, and about 0.8 times more for the plots.
fn plots(work_dir: &WorkDir) -> Result<Row> {
    const TASKS: f64 = 7.1e7;
    let ours = timing::best(|| work_dir.program(PAPER, "game --out out"))?;
    Ok(Row::against(
        "The paper's surface with all its plots, whole process",
        ours.seconds,
        ("bare loop, 7 workers", Ok(bag::bare_loop(7)? * TASKS)),
        Target::Within(1.0),
    ))
}
