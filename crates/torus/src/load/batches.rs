//! Confidence intervals by batch means, since the latencies of neighbours in time are correlated.

use makespan_stats::{Interval, mean_interval};

const BATCHES: usize = 10;

/// A mean latency found by simulation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The mean, in cycles.
    pub mean: f64,
    /// Its 95% interval; none if all the messages fell into one tenth of the window.
    pub interval: Option<Interval>,
    /// How many messages were measured.
    pub messages: u64,
}

/// The sum and count of latencies for each tenth of the window.
#[derive(Clone, Debug, Default)]
pub(super) struct Batches([(f64, u64); BATCHES]);

impl Batches {
    /// Records a message born `offset` cycles into a window of `cycles`.
    pub(super) fn record(&mut self, offset: u64, cycles: u64, latency: u64) {
        let (sum, count) = &mut self.0[(offset * BATCHES as u64 / cycles) as usize];
        *sum += latency as f64;
        *count += 1;
    }

    pub(super) fn estimate(&self) -> Option<Estimate> {
        let filled: Vec<_> = self.0.iter().filter(|&&(_, count)| count > 0).collect();
        if filled.is_empty() {
            return None;
        }
        let messages: u64 = filled.iter().map(|(_, count)| count).sum();
        let mean = filled.iter().map(|(sum, _)| sum).sum::<f64>() / messages as f64;
        // Batches differ in size, so each deviation is weighted as in a ratio estimator.
        let mean_size = messages as f64 / filled.len() as f64;
        let weighted =
            |&&(sum, count): &&(f64, u64)| mean + (sum - mean * count as f64) / mean_size;
        let values: Vec<f64> = filled.iter().map(weighted).collect();
        let interval = mean_interval(&values).map(|interval| Interval { mean, ..interval });
        Some(Estimate { mean, interval, messages })
    }
}
