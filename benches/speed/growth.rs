//! Each kind of workload at a usual size and at ten times that, read and run.

use crate::row::{Row, Target};
use crate::work_dir::{WorkDir, simulate};
use crate::{Result, bag, inputs, timing};

/// Sorting and a full cache may add half. Anything quadratic would give a hundred.
pub(crate) const MOST_GROWTH: f64 = 15.0;

type Build = fn(&WorkDir, u64) -> Result<String>;

const KINDS: [(&str, u64, Build); 9] = [
    ("`matmul`", 1_000_000, |_, tasks| Ok(inputs::matmul(tasks.isqrt()))),
    ("`tasks`", 100_000, |work_dir, tasks| bag::scenario(work_dir, bag::WORKERS, tasks)),
    ("`random`", 100_000, |_, tasks| Ok(inputs::random(tasks))),
    ("`swf` under `easy`", 30_000, inputs::swf),
    ("`sacct` under `easy`", 30_000, inputs::sacct),
    ("`workflow` under `heft`", 10_000, inputs::workflow),
    ("`etc` under `ect-min-min`", 500, |work_dir, tasks| {
        inputs::etc(work_dir, tasks, "ect-min-min")
    }),
    ("`etc` under `sufferage`", 500, |work_dir, tasks| inputs::etc(work_dir, tasks, "sufferage")),
    ("`flows`", 5_000, inputs::flows),
];

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let row = |(kind, usual, build): (&str, u64, Build)| {
        let time_of = |tasks| -> Result<f64> {
            let scenario = build(work_dir, tasks)?;
            Ok(timing::best_cpu(|| simulate(&work_dir.load(&scenario)?))?.seconds)
        };
        Ok(Row::against(
            format!("{kind}, {:e} tasks", 10 * usual),
            time_of(10 * usual)?,
            ("a tenth", Ok(time_of(usual)?)),
            Target::Within(MOST_GROWTH),
        ))
    };
    KINDS.into_iter().map(row).collect()
}
