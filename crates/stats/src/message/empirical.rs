//! Times drawn as often as they were seen.

use super::{LONGEST_MEAN, ModelError};

/// Past this, doubles skip whole numbers.
const LARGEST_TOTAL: u64 = 1 << 53;

/// A list of times, each drawn in proportion to its count.
#[derive(Clone, Debug, PartialEq)]
pub struct Empirical {
    times: Vec<f64>,
    /// How many were seen before each time, and then in all.
    before: Vec<u64>,
    mean: f64,
}

impl Empirical {
    /// `times` in seconds, in rising order, and how often each was seen.
    pub fn new(times: Vec<f64>, counts: &[u64]) -> Result<Self, ModelError> {
        let in_range = times.iter().all(|time| (0.0..=LONGEST_MEAN).contains(time));
        if times.is_empty() || !in_range || !times.is_sorted() {
            return Err(ModelError::Times);
        }
        let (mut before, mut total) = (vec![0], 0_u64);
        for &count in counts {
            total = total.saturating_add(count);
            before.push(total);
        }
        if counts.len() != times.len() || counts.contains(&0) || total > LARGEST_TOTAL {
            return Err(ModelError::Counts);
        }
        let sum: f64 = times.iter().zip(counts).map(|(time, &count)| time * count as f64).sum();
        Ok(Self { times, before, mean: sum / total as f64 })
    }

    /// The times, in rising order.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// How often each time was seen.
    pub fn counts(&self) -> impl Iterator<Item = u64> {
        self.before.windows(2).map(|pair| pair[1] - pair[0])
    }

    pub(super) fn mean(&self) -> f64 {
        self.mean
    }

    pub(super) fn cdf(&self, x: f64) -> f64 {
        self.before[self.times.partition_point(|&time| time <= x)] as f64 / self.total()
    }

    pub(super) fn quantile(&self, p: f64) -> f64 {
        let rank = p * self.total();
        let later_starts = &self.before[1..self.times.len()];
        self.times[later_starts.partition_point(|&seen| (seen as f64) < rank)]
    }

    fn total(&self) -> f64 {
        self.before[self.times.len()] as f64
    }
}
