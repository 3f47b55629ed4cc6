//! The distribution of one user's waits, in memory that stops growing with the number of tasks.

use crate::Progression;

/// So many waits are kept as they are.
const KEPT_EXACTLY: usize = 1 << 16;
/// Later ones count as the longest of their bin. A doubling has 2¹² bins, each 0.025% wide at most.
const BIN_BITS: u32 = 12;
const BINS: usize = 1 << BIN_BITS;
const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    count: u64,
    longest: f64,
}

/// The waits of some tasks.
#[derive(Clone, Debug, Default)]
pub struct Waits {
    exact: Vec<f64>,
    /// By the exponent of the wait, and then by the first bits of its mantissa.
    bins: Vec<Option<Box<[Bin; BINS]>>>,
}

impl Waits {
    /// Adds a wait.
    #[inline(always)]
    pub fn add(&mut self, wait: f64) {
        // Within an instant, a task can take its cores a rounding error before its submit.
        let wait = if wait > 0.0 { wait } else { 0.0 };
        if self.exact.len() < KEPT_EXACTLY {
            return self.exact.push(wait);
        }
        self.add_to_bin(wait, 1);
    }

    /// How many more it takes in any order, since it keeps the first as they are.
    pub fn room_in_order(&self) -> u64 {
        match KEPT_EXACTLY - self.exact.len() {
            0 => u64::MAX,
            room => room as u64,
        }
    }

    /// Adds so many `copies` of each of some waits, which must be above 0 and have
    /// [room](Self::room_in_order).
    pub fn add_all(&mut self, mut waits: Progression, copies: u64) {
        if self.exact.len() < KEPT_EXACTLY {
            let each = (0..waits.count()).map(|place| waits.at(place));
            return self.exact.extend(each.flat_map(|wait| (0..copies).map(move |_| wait)));
        }
        while waits.count() > 0 {
            let end_of_bin = waits.at(0).to_bits() | ((1 << (MANTISSA_BITS - BIN_BITS)) - 1);
            let count = waits.count_until(f64::from_bits(end_of_bin));
            self.add_to_bin(waits.at(count - 1), count * copies);
            waits = waits.skip(count);
        }
    }

    #[inline(always)]
    fn add_to_bin(&mut self, longest: f64, count: u64) {
        let exponent = (longest.to_bits() >> MANTISSA_BITS) as usize;
        let bins = match self.bins.get_mut(exponent) {
            Some(Some(bins)) => bins,
            _ => self.new_bins(exponent),
        };
        let bin = &mut bins[(longest.to_bits() >> (MANTISSA_BITS - BIN_BITS)) as usize % BINS];
        bin.count += count;
        if longest > bin.longest {
            bin.longest = longest;
        }
    }

    #[cold]
    fn new_bins(&mut self, exponent: usize) -> &mut Box<[Bin; BINS]> {
        self.bins.resize(self.bins.len().max(exponent + 1), None);
        self.bins[exponent].insert(Box::new([Bin::default(); BINS]))
    }

    /// For each of `steps`, which must rise, the least wait that `step / out_of` of the tasks of these
    /// `parts` do not exceed. There are none without tasks.
    pub fn quantiles<'a>(
        parts: impl IntoIterator<Item = &'a Self> + Clone,
        steps: impl IntoIterator<Item = u64>,
        out_of: u64,
    ) -> Vec<f64> {
        let mut exact: Vec<f64> =
            parts.clone().into_iter().flat_map(|part| &part.exact).copied().collect();
        let bins = parts
            .into_iter()
            .flat_map(|part| part.bins.iter().flatten())
            .flat_map(|bins| bins.iter());
        let mut bins: Vec<&Bin> = bins.filter(|bin| bin.count > 0).collect();
        // Waits are not negative, so their bits sort as they do.
        exact.sort_unstable_by_key(|wait| wait.to_bits());
        bins.sort_by_key(|bin| bin.longest.to_bits());
        let tasks = exact.len() as u64 + bins.iter().map(|bin| bin.count).sum::<u64>();

        let (mut exact, mut bins) = (exact.into_iter().peekable(), bins.into_iter().peekable());
        let (mut passed, mut latest) = (0, 0.0);
        let quantile = |step: u64| {
            let rank = (u128::from(tasks) * u128::from(step)).div_ceil(out_of.into()).max(1) as u64;
            while passed < rank {
                let is_next = |bin: &&Bin| exact.peek().is_none_or(|&wait| bin.longest < wait);
                let next = bins.next_if(is_next).copied();
                let next =
                    next.or_else(|| exact.next().map(|longest| Bin { count: 1, longest }))?;
                (passed, latest) = (passed + next.count, next.longest);
            }
            Some(latest)
        };
        steps.into_iter().map_while(quantile).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_exact_for_few_waits_and_close_for_many() {
        for (count, tolerance) in [(1, 0.0), (1000, 0.0), (400_000, 2.5e-4)] {
            let mut waits: Vec<f64> =
                (0..count).map(|task| (task * 7919 % 100_003) as f64 / 7.0).collect();
            let mut users = [Waits::default(), Waits::default()];
            waits.iter().enumerate().for_each(|(task, &wait)| users[task % 2].add(wait));
            waits.sort_by(f64::total_cmp);
            let found = Waits::quantiles(&users, 0..=100, 100);
            assert_eq!(found.len(), 101);
            for (percent, found) in found.into_iter().enumerate() {
                let expected = waits[(count * percent).div_ceil(100).max(1) - 1];
                assert!(
                    (found - expected).abs() <= tolerance * expected,
                    "{found} is not {expected}"
                );
            }
        }
        assert_eq!(Waits::quantiles(&[Waits::default()], 0..=100, 100), []);
    }
}
