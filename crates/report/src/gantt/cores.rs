//! Which cores of a lane each span is drawn on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use super::Span;

#[derive(Default)]
pub(crate) struct Cores {
    /// The end of each free range below `peak`, by its start.
    free: BTreeMap<u64, u64>,
    /// When each taken range comes free, as bits, which sort as times do. Then its start and end.
    taken: BinaryHeap<Reverse<(u64, u64, u64)>>,
    peak: u64,
}

impl Cores {
    /// Gives a span the first free cores, which may lie in several pieces. Spans must come in the
    /// order of their beginnings.
    pub(crate) fn take(&mut self, span: &Span) -> Vec<Range<u64>> {
        // A task may follow another at an instant that differs by rounding alone.
        self.release_until(span.from * (1.0 + 1e-12));
        let mut pieces = Vec::new();
        let mut wanted = u64::from(span.cores.max(1));
        while wanted > 0 {
            let (start, free_end) = self.free.pop_first().unwrap_or((self.peak, self.peak));
            // At the top, the lane grows.
            let end =
                if free_end == self.peak { start + wanted } else { free_end.min(start + wanted) };
            if end < free_end {
                self.free.insert(end, free_end);
            }
            self.peak = self.peak.max(end);
            self.taken.push(Reverse((span.to.to_bits(), start, end)));
            wanted -= end - start;
            pieces.push(start..end);
        }
        pieces
    }

    fn release_until(&mut self, time: f64) {
        while let Some(&Reverse((until, start, end))) = self.taken.peek()
            && f64::from_bits(until) <= time
        {
            self.taken.pop();
            let end = self.free.remove(&end).unwrap_or(end);
            let touching = self.free.range(..start).next_back().filter(|below| *below.1 == start);
            self.free.insert(touching.map_or(start, |below| *below.0), end);
        }
    }

    /// The most cores in use at once.
    pub(crate) fn peak(&self) -> u64 {
        self.peak
    }
}
