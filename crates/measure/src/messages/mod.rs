//! The one-way time of each message, measured as Grove and Coddington's MPIBench does.
//!
//! The leader of a pair notes when it starts to send, and the worker when it has received. An echo
//! keeps one message in flight. The two clocks are compared before and after each size.

mod clock;
mod leader;
#[cfg(feature = "mpi")]
mod mpi;
mod tcp;

use std::time::Duration;

pub use self::clock::ClockSync;
use self::leader::PairTimes;
#[cfg(feature = "mpi")]
pub use self::mpi::measure_messages_mpi;
pub use self::tcp::measure_messages;
use crate::channel::{DEFAULT_TIMEOUT, WORD};
use crate::error::{Result, check_range, check_timeout};

const LARGEST_MESSAGE: usize = 1 << 30;

/// The most times of one experiment, all of which are held in memory.
const MOST_TIMES: usize = 100_000_000;

/// Which messages to time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MessagePlan {
    /// The sizes in bytes.
    pub sizes: Vec<usize>,
    /// The messages sent untimed before each size.
    pub warm_up: usize,
    /// The messages timed for each size and pair.
    pub repetitions: usize,
    /// How long a peer may be silent.
    pub timeout: Duration,
}

impl Default for MessagePlan {
    fn default() -> Self {
        let sizes = vec![0, 64, 1 << 10, 1 << 14, 1 << 18];
        Self { sizes, warm_up: 200, repetitions: 5000, timeout: DEFAULT_TIMEOUT }
    }
}

impl MessagePlan {
    fn check(&self, pairs: usize) -> Result<()> {
        check_range("the number of sizes", self.sizes.len(), 1, 10_000)?;
        for &size in &self.sizes {
            check_range("a message's size", size, 0, LARGEST_MESSAGE)?;
        }
        let most = MOST_TIMES / self.sizes.len() / pairs;
        check_range("the number of repetitions", self.repetitions, 1, most)?;
        check_range("the number of warm-up messages", self.warm_up, 0, MOST_TIMES)?;
        check_timeout(self.timeout)
    }

    /// The bytes of the longest message, or else of the times of arrival of one size.
    pub fn largest_frame(&self) -> usize {
        self.sizes.iter().copied().fold(self.repetitions.saturating_mul(WORD), usize::max)
    }
}

/// What was measured.
#[derive(Clone, Debug, PartialEq)]
pub struct MessageTimes {
    /// The times, in the order of the plan's sizes.
    pub sizes: Vec<SizeTimes>,
    /// How the two clocks of each pair compared.
    pub clocks: Vec<ClockSync>,
    /// The times left out because the error of the clocks made them 0 or less.
    pub discarded: usize,
}

/// The times of one size.
#[derive(Clone, Debug, PartialEq)]
pub struct SizeTimes {
    /// The size.
    pub bytes: usize,
    /// One-way times, pair after pair, each in the order of sending.
    pub seconds: Vec<f64>,
}

impl MessageTimes {
    fn new(plan: &MessagePlan, pairs: &[PairTimes]) -> Self {
        let of_size = |(index, &bytes)| {
            let times = pairs.iter().flat_map(|pair| &pair.seconds[index]).copied();
            SizeTimes { bytes, seconds: times.filter(|&time: &f64| time > 0.0).collect() }
        };
        let sizes: Vec<_> = (0_usize..).zip(&plan.sizes).map(of_size).collect();
        let kept: usize = sizes.iter().map(|size| size.seconds.len()).sum();
        let discarded = pairs.len() * sizes.len() * plan.repetitions - kept;
        Self { sizes, clocks: pairs.iter().map(|pair| pair.clock).collect(), discarded }
    }

    /// The table `bytes,seconds`, with a row for each message.
    pub fn csv(&self) -> String {
        let mut text = String::from("bytes,seconds\n");
        for SizeTimes { bytes, seconds } in &self.sizes {
            text.extend(seconds.iter().map(|time| format!("{bytes},{time:e}\n")));
        }
        text
    }
}
