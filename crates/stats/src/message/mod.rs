//! One-way message times, for every size of message.

mod distribution;
mod empirical;
mod line;

use std::sync::Arc;

use makespan_kernel::Stream;

pub use self::distribution::{CappedLaw, Distribution, Stalled};
pub use self::empirical::Empirical;
pub use self::line::Line;
use crate::LawError;

/// The longest mean time in seconds. It keeps sums of times far from overflow.
const LONGEST_MEAN: f64 = 1e15;

/// Why parts make no model of message times.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    /// A law or a parameter is wrong.
    #[error(transparent)]
    Law(#[from] LawError),
    /// The mean is infinite, or as good as infinite.
    #[error("the mean time is infinite or above 1e15 s, so a lower `max` is needed")]
    Unbounded,
    /// The times of an empirical distribution are wrong.
    #[error("`times` must hold at least one time, in rising order, from 0 to 1e15 s")]
    Times,
    /// Its counts are wrong.
    #[error("`counts` must hold a count above 0 for each time, adding up to at most 2^53")]
    Counts,
    /// A stall would be faster than an ordinary message.
    #[error("every stall must take at least the `max` of the law")]
    ShortStall,
    /// There is no size.
    #[error("the model has no sizes")]
    NoSizes,
    /// A size comes twice.
    #[error("the size of {0} bytes comes more than once")]
    RepeatedSize(u64),
}

/// Distributions of one-way times at some sizes, extended to all sizes. Clones are cheap.
///
/// Between two sizes each quantile is interpolated, so the mean is too, and a rare stall stays as
/// rare and as long. Past the largest size, further bytes move at the bandwidth of [`Self::line`].
/// Below the smallest, times shrink in proportion to that line.
#[derive(Clone, Debug, PartialEq)]
pub struct MessageModel {
    sizes: Arc<[(u64, Distribution)]>,
    line: Line,
}

impl MessageModel {
    /// The model with these distributions at these sizes in bytes, in any order.
    pub fn new(mut sizes: Vec<(u64, Distribution)>) -> Result<Self, ModelError> {
        sizes.sort_by_key(|(bytes, _)| *bytes);
        if let Some(pair) = sizes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(ModelError::RepeatedSize(pair[0].0));
        }
        let means: Vec<_> = sizes.iter().map(|(bytes, times)| (*bytes, times.mean())).collect();
        let line = Line::through(&means).ok_or(ModelError::NoSizes)?;
        Ok(Self { sizes: sizes.into(), line })
    }

    /// The sizes in rising order, each with its distribution.
    pub fn sizes(&self) -> &[(u64, Distribution)] {
        &self.sizes
    }

    /// The latency and bandwidth that come closest to the mean times.
    pub fn line(&self) -> Line {
        self.line
    }

    /// Draws the seconds that one message takes. It uses exactly one value of the stream, so a
    /// change of size or of model leaves the draws of later messages as they were.
    pub fn sample(&self, bytes: f64, stream: &mut Stream) -> f64 {
        let p = stream.uniform();
        self.at(bytes, |times| times.quantile(p))
    }

    /// The mean of the draws for a message of this size.
    pub fn mean(&self, bytes: f64) -> f64 {
        self.at(bytes, Distribution::mean)
    }

    fn at(&self, bytes: f64, time_of: impl Fn(&Distribution) -> f64) -> f64 {
        let bytes = bytes.max(0.0);
        let next = self.sizes.partition_point(|(size, _)| *size as f64 <= bytes);
        let point = |(size, times): &(u64, Distribution)| (*size as f64, time_of(times));
        let Some(previous) = next.checked_sub(1) else {
            let (size, time) = point(&self.sizes[0]);
            // With no time on the line the ratio is not a number, which `min` drops.
            return time * (self.line.time(bytes) / self.line.time(size)).min(1.0);
        };
        let (size, time) = point(&self.sizes[previous]);
        match self.sizes.get(next).filter(|_| bytes > size).map(point) {
            Some((next_size, next_time)) => {
                let weight = (bytes - size) / (next_size - size);
                (1.0 - weight) * time + weight * next_time
            }
            None => time + (bytes - size) / self.line.bandwidth,
        }
    }
}
