//! The real experiment of the scheduling game: a matrix product, block by block, on workers.
//!
//! Each block of the result is one task. The next free worker is sent its rows of the first matrix
//! and its columns of the second, and is free again when the block has come back.

mod matrices;
mod multiplier;
mod scheduler;

use std::net::SocketAddr;
use std::time::Duration;

use self::matrices::Factors;
pub(crate) use self::multiplier::Multiplier;
use crate::Error;
use crate::channel::WORD;
use crate::error::{Result, check_free_memory, check_range, check_timeout};
use crate::server::MOST_CONNECTIONS;

/// Up to this side every sum in the check of a product is exact.
const LARGEST_SIDE: usize = 10_000;

/// Which products to time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatmulPlan {
    /// The side of the two square matrices, whose elements have 8 bytes.
    pub size: usize,
    /// The sides of the blocks to try. One that does not divide `size` leaves smaller last blocks.
    pub blocks: Vec<usize>,
    /// How often each is tried.
    pub repetitions: usize,
    /// How long a worker may be silent. One that is computing sends ten heartbeats a second.
    pub timeout: Duration,
}

impl MatmulPlan {
    /// The bytes of the largest task.
    pub fn largest_frame(&self) -> usize {
        scheduler::task_bytes(self.size, self.blocks.iter().copied().max().unwrap_or(0))
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        check_range("the matrices' size", self.size, 1, LARGEST_SIDE)?;
        check_range("the number of block sizes", self.blocks.len(), 1, LARGEST_SIDE)?;
        for &block in &self.blocks {
            check_range("a block's size", block, 1, self.size)?;
        }
        check_range("the number of repetitions", self.repetitions, 1, 10_000)?;
        check_timeout(self.timeout)
    }
}

/// What was measured.
#[derive(Clone, Debug, PartialEq)]
pub struct MatmulTimes {
    /// The times, in the order of the plan's blocks.
    pub blocks: Vec<BlockTimes>,
}

/// The times of one block size.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockTimes {
    /// The side of a block.
    pub block: usize,
    /// For each run, the time from sending the first task to having the last result.
    pub seconds: Vec<f64>,
}

impl BlockTimes {
    /// The median, which one disturbed run does not move; not a number without runs.
    pub fn median(&self) -> f64 {
        let mut sorted = self.seconds.clone();
        sorted.sort_by(f64::total_cmp);
        let middle = sorted.len() / 2;
        sorted
            .get(middle)
            .map_or(f64::NAN, |upper| upper.midpoint(sorted[sorted.len() - 1 - middle]))
    }
}

impl MatmulTimes {
    /// The table `block,seconds`, with the median of each block size.
    pub fn csv(&self) -> String {
        let rows =
            self.blocks.iter().map(|times| format!("{},{:.9}\n", times.block, times.median()));
        std::iter::once("block,seconds\n".to_owned()).chain(rows).collect()
    }
}

/// Multiplies two matrices on `workers` with each block size, and checks every product.
pub fn measure_matmul(plan: &MatmulPlan, workers: &[SocketAddr]) -> Result<MatmulTimes> {
    plan.check()?;
    check_range("the number of workers", workers.len(), 1, MOST_CONNECTIONS)?;
    // Three matrices, and a block from each worker that gets one.
    let answers = |&block: &usize| {
        (block as u64).pow(2) * workers.len().min(plan.size.div_ceil(block).pow(2)) as u64
    };
    let elements =
        3 * (plan.size as u64).pow(2) + plan.blocks.iter().map(answers).fold(0, u64::max);
    check_free_memory(elements * WORD as u64)?;
    let factors = Factors::new(plan.size);
    let untimed = |&block| BlockTimes { block, seconds: Vec::new() };
    let mut blocks: Vec<_> = plan.blocks.iter().map(untimed).collect();
    // In rounds, so that a busy spell of the machine does not spoil all runs of one size.
    for _ in 0..plan.repetitions {
        for BlockTimes { block, seconds } in &mut blocks {
            let (product, time) = scheduler::multiply(&factors, *block, workers, plan.timeout)?;
            if !factors.have_product(&product) {
                return Err(Error::WrongProduct(*block));
            }
            tracing::info!("blocks of {block} took {time:.6} s");
            seconds.push(time);
        }
    }
    Ok(MatmulTimes { blocks })
}
