//! `measure messages`: the one-way time of each message, over TCP or MPI.

use clap::Args;
use makespan_measure::{ClockSync, MessagePlan, MessageTimes, SizeTimes, measure_messages};
use makespan_report::words::{count, counted, prefixed, rounded};
use makespan_report::{Document, Table};
use makespan_study::{Caveat, CaveatKind};
use serde_json::{Value, json};

use super::{Peers, bytes, folder};
use crate::Error;
use crate::cli::context::Context;
use crate::cli::plain::PlainResult;
use crate::cli::{Result, tell};

const FILE: &str = "messages.csv";

/// What the `mpirun` of Open MPI, and that of MPICH and its kin, set for each rank.
const LAUNCHER_VARIABLES: [&str; 2] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"];

const EXAMPLES: &str = "\
Examples:
  makespan measure messages --out real
  makespan measure messages --connect node1:7000,node2:7000 --sizes 0,1KiB,1MiB --out real
  mpirun -np 2 makespan measure messages --out real";

/// Time single messages over TCP, or over MPI under mpirun, for `fit`
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Messages {
    /// The sizes of the messages
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', value_parser = bytes)]
    #[arg(default_values_t = MessagePlan::default().sizes)]
    sizes: Vec<usize>,
    /// The messages timed for each size and pair
    #[arg(long, value_name = "N", default_value_t = MessagePlan::default().repetitions)]
    repetitions: usize,
    /// The messages sent untimed before each size
    #[arg(long, value_name = "N", default_value_t = MessagePlan::default().warm_up)]
    warm_up: usize,
    /// The TCP pairs that send at once [default: one for each worker named, or one]
    #[arg(long, value_name = "N")]
    pairs: Option<usize>,
    /// Use MPI, under a launcher that is not recognised
    #[arg(long, conflicts_with_all = ["connect", "pairs"])]
    mpi: bool,
    #[command(flatten)]
    peers: Peers,
}

impl Messages {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let plan = MessagePlan {
            sizes: self.sizes.clone(),
            warm_up: self.warm_up,
            repetitions: self.repetitions,
            timeout: self.peers.timeout,
        };
        let is_launched = LAUNCHER_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
        let uses_mpi = self.mpi || (is_launched && self.peers.connect.is_empty());
        if uses_mpi && self.pairs.is_some() {
            return Err(Error::bad_input(
                "under MPI every two ranks are a pair: leave out --pairs",
            ));
        }
        let folder = folder(context)?;
        let (transport, times) = if uses_mpi {
            let Some(times) = over_mpi(&plan)? else { return Ok(()) };
            ("MPI", times)
        } else {
            let pairs = self.pairs.unwrap_or(self.peers.connect.len().max(1));
            let measure = |workers: &[_]| measure_messages(&plan, workers, pairs);
            ("TCP", self.peers.with(pairs, plan.largest_frame(), measure)?)
        };
        let kept = folder.map(|folder| folder.data(FILE, &times.csv()).map(|path| (folder, path)));
        let result = PlainResult {
            title: "Measured message times",
            body: body(&times, transport),
            json: json(&times, transport),
            caveats: Vec::from_iter(discarded(&times)),
        };
        context.print_result(&result)?;
        if let Some((folder, path)) = kept.transpose()? {
            folder.save(&result)?;
            tell(&format!("Next: makespan fit {}", path.display()));
        }
        Ok(())
    }
}

/// Only rank 0 gets the times.
#[cfg(feature = "mpi")]
fn over_mpi(plan: &MessagePlan) -> Result<Option<MessageTimes>> {
    makespan_measure::measure_messages_mpi(plan).map_err(super::failure)
}

#[cfg(not(feature = "mpi"))]
fn over_mpi(_: &MessagePlan) -> Result<Option<MessageTimes>> {
    Err(Error::bad_input(
        "this makespan was built without MPI: install it with `--features mpi`, \
         or measure TCP without mpirun",
    ))
}

/// The least, the mean and the greatest time; not numbers if all were discarded.
fn extent(size: &SizeTimes) -> [f64; 3] {
    let times = || size.seconds.iter().copied();
    let mean = times().sum::<f64>() / size.seconds.len() as f64;
    [times().fold(f64::NAN, f64::min), mean, times().fold(f64::NAN, f64::max)]
}

fn body(times: &MessageTimes, transport: &str) -> Document {
    let worst = |of: fn(&ClockSync) -> f64| times.clocks.iter().map(of).fold(0.0, f64::max);
    let mut document = Document::default();
    document.say(format!(
        "Timed one-way messages over {transport} on {}. The clocks' drift of up to {} ppm is \
         corrected. Had the two directions been unequal, times could be off by up to {}.",
        counted(times.clocks.len() as u64, "pair"),
        rounded(1e6 * worst(|clock| clock.drift.abs()), 2),
        prefixed(worst(|clock| clock.uncertainty), "s")
    ));
    let mut table = Table::new(["bytes", "n", "least", "mean", "greatest"]);
    for size in &times.sizes {
        let counts = [size.bytes, size.seconds.len()].map(|number| count(number as u64));
        table.row(counts.into_iter().chain(extent(size).map(|time| prefixed(time, "s"))));
    }
    document.table(table);
    document
}

fn discarded(times: &MessageTimes) -> Option<Caveat> {
    let discarded = counted(times.discarded as u64, "time");
    let message = format!("Left out {discarded} that the clocks' error made 0 or less.");
    (times.discarded > 0).then(|| Caveat::new(CaveatKind::SkippedRecords, message))
}

fn json(times: &MessageTimes, transport: &str) -> Value {
    let size = |size: &SizeTimes| {
        let [min, mean, max] = extent(size);
        json!({
            "bytes": size.bytes,
            "n": size.seconds.len(),
            "min": min,
            "mean": mean,
            "max": max,
        })
    };
    let pair = |ClockSync { offset, drift, uncertainty }: &ClockSync| {
        json!({
            "offset": offset,
            "drift": drift,
            "uncertainty": uncertainty,
        })
    };
    json!({
        "transport": transport.to_lowercase(),
        "sizes": times.sizes.iter().map(size).collect::<Value>(),
        "pairs": times.clocks.iter().map(pair).collect::<Value>(),
        "discarded": times.discarded,
    })
}
