//! The times of one size of message, sorted, with ties counted.

/// The fewest times to which laws of three parameters are fitted.
const FEWEST_TIMES: usize = 10;

/// The fewest different values among them.
const FEWEST_DISTINCT: usize = 3;

/// The usable seconds. Within them no power or ratio of times overflows.
pub(crate) const TIMES: std::ops::RangeInclusive<f64> = 1e-15..=1e9;

/// Why no law is fitted to some times.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    /// There are too few.
    #[error("a fit needs at least {FEWEST_TIMES} times, not {0}: time more messages")]
    TooFew(usize),
    /// They are all, or nearly all, the same.
    #[error(
        "a fit needs at least {FEWEST_DISTINCT} different times, not {0}: \
         use a finer clock, or a constant latency"
    )]
    Constant(usize),
    /// One is not a time.
    #[error("{0} is not a time from 1e-15 s to 1e9 s")]
    OutOfRange(f64),
    /// A law came out with unusable parameters.
    #[error("the times give no usable law: {0}")]
    Degenerate(#[from] makespan_stats::ModelError),
}

/// What was measured at one size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observed {
    /// The number of times.
    pub n: usize,
    /// The number of different times.
    pub distinct: usize,
    /// The least.
    pub min: f64,
    /// The median.
    pub median: f64,
    /// The mean.
    pub mean: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The greatest.
    pub max: f64,
    /// The least difference between two different times.
    pub tick: f64,
    /// Half the largest share of equal times. No continuous law has a lower KS distance.
    pub ks_floor: f64,
}

/// One time, and the ranks that it takes in the sorted sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tie {
    pub time: f64,
    pub before: usize,
    pub count: usize,
}

impl Tie {
    pub(crate) fn end(&self) -> usize {
        self.before + self.count
    }
}

/// Enough times for a fit, in rising order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sample {
    ties: Vec<Tie>,
}

impl Sample {
    /// The sample, and Spearman's correlation of each time with the next.
    pub(crate) fn of(times: &[f64]) -> Result<(Self, f64), Unfit> {
        if let Some(&time) = times.iter().find(|time| !TIMES.contains(time)) {
            return Err(Unfit::OutOfRange(time));
        }
        let mut sorted: Vec<_> = times.iter().copied().zip(0_usize..).collect();
        // Positive doubles are ordered as their bits are.
        sorted.sort_unstable_by_key(|(time, _)| time.to_bits());
        let (mut ties, mut before) = (Vec::new(), 0);
        let mut centred_ranks = vec![0.0; times.len()];
        for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
            let tie = Tie { time: equal[0].0, before, count: equal.len() };
            for &(_, position) in equal {
                centred_ranks[position] = (before + tie.end()) as f64 - times.len() as f64;
            }
            before = tie.end();
            ties.push(tie);
        }
        let together: f64 = centred_ranks.windows(2).map(|pair| pair[0] * pair[1]).sum();
        let alone: f64 = centred_ranks.iter().map(|rank| rank * rank).sum();
        Ok((Self::checked(ties)?, together / alone))
    }

    fn checked(ties: Vec<Tie>) -> Result<Self, Unfit> {
        match (ties.last().map_or(0, Tie::end), ties.len()) {
            (count @ ..FEWEST_TIMES, _) => Err(Unfit::TooFew(count)),
            (_, distinct @ ..FEWEST_DISTINCT) => Err(Unfit::Constant(distinct)),
            _ => Ok(Self { ties }),
        }
    }

    pub(crate) fn ties(&self) -> &[Tie] {
        &self.ties
    }

    pub(crate) fn len(&self) -> usize {
        self.ties.last().map_or(0, Tie::end)
    }

    /// The times above `cutoff`.
    pub(crate) fn above(&self, cutoff: f64) -> &[Tie] {
        &self.ties[self.ties.partition_point(|tie| tie.time <= cutoff)..]
    }

    /// The sample of the other times.
    pub(crate) fn up_to(&self, cutoff: f64) -> Result<Self, Unfit> {
        Self::checked(self.ties[..self.ties.len() - self.above(cutoff).len()].to_vec())
    }

    /// The time with `rank` others before it.
    pub(crate) fn at_rank(&self, rank: usize) -> f64 {
        self.ties[self.ties.partition_point(|tie| tie.before <= rank) - 1].time
    }

    /// Interpolated between ranks, as NumPy and R do.
    pub(crate) fn quantile(&self, p: f64) -> f64 {
        let rank = p * (self.len() - 1) as f64;
        let (low, high) = (self.at_rank(rank as usize), self.at_rank(rank as usize + 1));
        low + (high - low) * rank.fract()
    }

    pub(crate) fn observed(&self) -> Observed {
        let n = self.len();
        let steps = self.ties.windows(2).map(|pair| pair[1].time - pair[0].time);
        let most_tied = self.ties.iter().map(|tie| tie.count).max().unwrap_or(0);
        Observed {
            n,
            distinct: self.ties.len(),
            min: self.at_rank(0),
            median: self.quantile(0.5),
            mean: mean(&self.ties),
            p99: self.quantile(0.99),
            max: self.at_rank(n),
            tick: steps.fold(f64::INFINITY, f64::min),
            ks_floor: most_tied as f64 / (2 * n) as f64,
        }
    }
}

pub(crate) fn count(ties: &[Tie]) -> usize {
    ties.last().zip(ties.first()).map_or(0, |(last, first)| last.end() - first.before)
}

/// Summed from the first time, so that the mean of one value is that value.
pub(crate) fn mean(ties: &[Tie]) -> f64 {
    let origin = ties.first().map_or(0.0, |tie| tie.time);
    let excess: f64 = ties.iter().map(|tie| (tie.time - origin) * tie.count as f64).sum();
    origin + excess / count(ties) as f64
}

/// Splits times into a few hundred groups of neighbours, which shrink to single times in the tail.
/// A group ends early at the first time that is not `near` its start.
pub(crate) fn groups(
    ties: &[Tie],
    near: impl Fn(f64, f64) -> bool,
) -> impl Iterator<Item = &[Tie]> {
    let largest = count(ties) / 400;
    let mut rest = ties;
    std::iter::from_fn(move || {
        let first = rest.first()?;
        let end = first.before + largest.min(count(rest) / 20);
        let length = rest.partition_point(|tie| tie.end() <= end && near(first.time, tie.time));
        rest.split_off(..length.max(1))
    })
}
