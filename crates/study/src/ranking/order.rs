//! Putting variants in order.
//!
//! A variant ranks below each one that clearly leaves less work unfinished. That relation is not
//! transitive, so it is no key to sort by. But it follows the means, so it has no cycle: each place
//! goes to the best by the metric among those that no remaining variant outdoes.

use std::collections::BTreeSet;

use ordered_float::OrderedFloat;

use super::{Ranking, Verdict};
use crate::Metric;

impl Ranking {
    /// The variants from first to last by a metric, and the rank of each.
    pub fn ranked_by(&self, metric: usize) -> (Vec<usize>, Vec<usize>) {
        let levels = self.levels(metric);
        let order = self.finishers_first(&levels.concat());
        let mut level_of = vec![0; order.len()];
        for (level, variants) in levels.iter().enumerate() {
            variants.iter().for_each(|&variant| level_of[variant] = level);
        }

        let mut ranks = vec![0; order.len()];
        // The place where the current rank begins, and the least unfinished work within it.
        let (mut start, mut least) = (0, f64::INFINITY);
        for (place, &variant) in order.iter().enumerate() {
            let (peers, unfinished) = (&order[start..place], self.unfinished(variant));
            let is_outdone =
                unfinished > least && peers.iter().any(|&peer| self.outdoes(peer, variant));
            if is_outdone || level_of[variant] != level_of[order[start]] {
                (start, least) = (place, unfinished);
            }
            least = least.min(unfinished);
            ranks[variant] = start + 1;
        }
        (order, ranks)
    }

    /// For each variant, the one with least unfinished work among those that outdo it.
    pub(super) fn find_outdone(&self) -> Vec<Option<usize>> {
        let unfinished = Vec::from_iter((0..self.order.len()).map(|of| self.unfinished(of)));
        let mut rising = self.order.clone();
        rising.sort_by_key(|&variant| OrderedFloat(unfinished[variant]));
        let outdone_by = |variant: usize| {
            let mut fewer = rising.iter().take_while(|&&it| unfinished[it] < unfinished[variant]);
            fewer.find(|&&other| self.outdoes(other, variant)).copied()
        };
        (0..rising.len()).map(outdone_by).collect()
    }

    /// Whether `first` clearly leaves less work unfinished than `second`.
    pub fn outdoes(&self, first: usize, second: usize) -> bool {
        let metric = self.index_of(Metric::UNFINISHED);
        metric.is_some_and(|metric| self.verdict(first, second, metric) == Some(Verdict::Better))
    }

    /// The variants by a metric alone, best first. Those whose means tie are together, as listed.
    fn levels(&self, metric: usize) -> Vec<Vec<usize>> {
        let sign = if self.metrics[metric].more_is_better { -1.0 } else { 1.0 };
        // NaN sorts last, and equals itself.
        let key = |variant| OrderedFloat(sign * self.mean(variant, metric).unwrap_or(f64::NAN));
        let mut sorted: Vec<usize> = (0..self.samples.len()).collect();
        sorted.sort_by_cached_key(|&variant| key(variant));
        let ties = |a: usize, b: usize| {
            key(a) == key(b) || (key(a).0 - key(b).0).abs() <= self.rounding(a, b, metric)
        };
        let mut levels: Vec<Vec<usize>> = Vec::new();
        for variant in sorted {
            match levels.last_mut() {
                Some(level) if ties(level[0], variant) => level.push(variant),
                _ => levels.push(vec![variant]),
            }
        }
        levels.iter_mut().for_each(|level| level.sort_unstable());
        levels
    }

    /// The order `sorted`, but with each variant held back until all that outdo it are placed.
    fn finishers_first(&self, sorted: &[usize]) -> Vec<usize> {
        // The sets and lists below hold places in `sorted`.
        let key = |place: usize| (OrderedFloat(self.unfinished(sorted[place])), place);
        let mut remaining: BTreeSet<_> = (0..sorted.len()).map(key).collect();
        let mut candidates: BTreeSet<usize> = (0..sorted.len()).collect();
        let mut waiting_for = vec![Vec::new(); sorted.len()];
        let mut order = Vec::new();
        while let Some(place) = candidates.pop_first() {
            // The nearest is likely to be placed last, so few candidates are looked at twice.
            let mut fewer = remaining.range(..(key(place).0, 0)).rev().map(|&(_, other)| other);
            if let Some(other) = fewer.find(|&other| self.outdoes(sorted[other], sorted[place])) {
                waiting_for[other].push(place);
            } else {
                order.push(sorted[place]);
                remaining.remove(&key(place));
                candidates.extend(std::mem::take(&mut waiting_for[place]));
            }
        }
        order
    }
}
