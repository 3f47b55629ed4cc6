//! `measure matmul`: a real matrix product, block by block, on worker processes.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use clap::Args;
use makespan_measure::{BlockTimes, MatmulPlan, MatmulTimes, measure_matmul};
use makespan_report::words::{counted, prefixed};
use makespan_report::{Document, Table};
use serde_json::{Value, json};

use super::{Peers, folder};
use crate::cli::context::Context;
use crate::cli::plain::PlainResult;
use crate::cli::{Result, tell};

const TIMES_FILE: &str = "times.csv";
const SCENARIO_FILE: &str = "experiment.toml";

/// The size of the paper's matrices, and the most of its workers and of its blocks to a side.
const SIZE: usize = 1200;
const WORKERS: usize = 7;
const ACROSS: usize = 120;

const EXAMPLES: &str = "\
Examples:
  makespan measure matmul --out real
  makespan measure matmul --size 600 --blocks 10,30,100,300 --workers 2
  makespan measure matmul --connect node1:7000,node2:7000 --out real";

/// Time a real matrix product with each block size, for `calibrate`
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Matmul {
    /// The rows of each matrix
    #[arg(long, value_name = "N", default_value_t = SIZE)]
    size: usize,
    /// The block sizes [default: up to 23, from the size down to a 120th of it]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    blocks: Vec<usize>,
    /// The products timed for each block size, of which the median counts
    #[arg(long, value_name = "N", default_value_t = 3)]
    repetitions: usize,
    /// The local workers [default: one for each core, up to 7]
    #[arg(long, value_name = "N", conflicts_with = "connect")]
    workers: Option<usize>,
    #[command(flatten)]
    peers: Peers,
}

impl Matmul {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let (size, repetitions, timeout) = (self.size, self.repetitions, self.peers.timeout);
        let plan = MatmulPlan { size, blocks: self.blocks(), repetitions, timeout };
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let local = self.workers.unwrap_or(cores.min(WORKERS));
        let folder = folder(context)?;
        let (workers, times) = self.peers.with(local, plan.largest_frame(), |workers| {
            plan.check()?;
            let products = counted((plan.blocks.len() * repetitions) as u64, "product");
            tell(&format!("Timing {products}; -v shows each."));
            Ok((workers.len(), measure_matmul(&plan, workers)?))
        })?;
        let kept = folder.map(|folder| {
            let times = folder.data(TIMES_FILE, &times.csv())?;
            let scenario = folder.data(SCENARIO_FILE, &scenario(&plan, workers))?;
            Result::Ok((folder, scenario, times))
        });
        let result = PlainResult {
            title: "Measured matrix products",
            body: body(&plan, workers, &times),
            json: json(&plan, workers, &times),
            caveats: Vec::new(),
        };
        context.print_result(&result)?;
        if let Some((folder, scenario, times)) = kept.transpose()? {
            folder.save(&result)?;
            let (scenario, times) = (scenario.display(), times.display());
            tell(&format!("Next: makespan calibrate {scenario} {times}"));
        }
        Ok(())
    }

    fn blocks(&self) -> Vec<usize> {
        let mut blocks: BTreeSet<usize> = self.blocks.iter().copied().collect();
        if blocks.is_empty() {
            let across = (1..=ACROSS).filter(|&across| SIZE.is_multiple_of(across));
            blocks.extend(across.map(|across| self.size.div_ceil(across)));
        }
        blocks.into_iter().collect()
    }
}

/// The experiment as a scenario, with a second user for the game.
fn scenario(MatmulPlan { size, blocks, .. }: &MatmulPlan, workers: usize) -> String {
    let block = blocks[blocks.len() / 2];
    format!(
        r#"# The experiment of {TIMES_FILE}.
# `makespan calibrate` finds its speed, bandwidth and latency.
format = 1

[[hosts]]
name = "worker"
count = {workers}

[scheduler]
policy = "min-min"

[[users]]
name = "user"
count = 2
workload = {{ kind = "matmul", size = {size}, block = {block} }}

[game]
strategies = {blocks:?}
"#
    )
}

fn body(plan: &MatmulPlan, workers: usize, times: &MatmulTimes) -> Document {
    let mut document = Document::default();
    document.say(format!(
        "Multiplied matrices of size {} on {}, {} with each block size. Every product passed its \
         check.",
        plan.size,
        counted(workers as u64, "worker"),
        counted(plan.repetitions as u64, "time")
    ));
    let mut table = Table::new(["block", "median", "least", "greatest"]);
    for times in &times.blocks {
        let end = |pick| times.seconds.iter().copied().fold(f64::NAN, pick);
        let picks: [fn(f64, f64) -> f64; 2] = [f64::min, f64::max];
        let seconds = std::iter::once(times.median()).chain(picks.map(end));
        let cells = seconds.map(|seconds| prefixed(seconds, "s"));
        table.row(std::iter::once(times.block.to_string()).chain(cells));
    }
    document.table(table);
    document
}

fn json(plan: &MatmulPlan, workers: usize, times: &MatmulTimes) -> Value {
    let block = |times: &BlockTimes| {
        json!({
            "block": times.block,
            "seconds": times.median(),
            "runs": times.seconds,
        })
    };
    let times: Value = times.blocks.iter().map(block).collect();
    json!({ "size": plan.size, "workers": workers, "times": times })
}
