//! The distribution of waits, in memory that does not grow with the number of tasks.

use makespan_engine::{Attempt, Observer};
use makespan_model::State;
use rustc_hash::FxHashMap;

/// A distribution of waits is given at so many even steps from the least to the greatest.
pub const WAIT_QUANTILES: usize = 200;

/// Waits that agree in the first 16 bits of their mantissa, that is to 0.002%, count as one.
const IGNORED_BITS: u32 = 52 - 16;

#[derive(Debug, Default)]
pub(crate) struct Waits {
    /// The count and the longest wait of each bin.
    bins: FxHashMap<u64, (u64, f64)>,
}

impl Observer for Waits {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        let timeline = attempt.timeline;
        if !attempt.again && matches!(timeline.state, State::Done | State::Killed) {
            let wait = (timeline.assign - timeline.submit).max(0.0);
            let bin = self.bins.entry(wait.to_bits() >> IGNORED_BITS).or_default();
            *bin = (bin.0 + 1, bin.1.max(wait));
        }
    }
}

impl Waits {
    /// For each step, the least wait that so large a share of the tasks does not exceed.
    pub(crate) fn quantiles(self) -> Vec<f64> {
        let mut bins: Vec<(u64, f64)> = self.bins.into_values().collect();
        bins.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let mut total = 0;
        for (count, _) in &mut bins {
            total += *count;
            *count = total;
        }
        let at = |step: u64| {
            bins.get(bins.partition_point(|bin| bin.0 * (WAIT_QUANTILES as u64) < total * step))
        };
        (0..=WAIT_QUANTILES as u64).filter_map(|step| Some(at(step)?.1)).collect()
    }
}
