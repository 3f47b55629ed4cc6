//! *Signals*, which are flits or credits, on their way along channels. All take equally long, so
//! those sent in one cycle arrive together.

use std::collections::VecDeque;

/// Each signal is the number of the lane that it travels along.
#[derive(Clone, Debug, Default)]
pub(super) struct DelayLine {
    /// The signals are `lanes[start..end]`. Batches are plain slices, which keeps the loops tight.
    lanes: Vec<u32>,
    start: usize,
    end: usize,
    /// When each batch is due, and its size.
    batches: VecDeque<(u64, usize)>,
}

impl DelayLine {
    /// The bytes for each signal, with the slack that makes moving them to the front cheap.
    pub(super) const SIGNAL_BYTES: u64 = 2 * size_of::<u32>() as u64;

    pub(super) fn next_due(&self) -> Option<u64> {
        self.batches.front().map(|&(due, _)| due)
    }

    /// Space in which to write a batch of up to `size` signals.
    #[inline]
    pub(super) fn room(&mut self, size: usize) -> &mut [u32] {
        if self.end + size > self.lanes.len() {
            self.lanes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.lanes.resize(self.lanes.len().max(2 * (self.end + size)), 0);
        }
        &mut self.lanes[self.end..self.end + size]
    }

    /// Sends the first `size` signals written to the space that `room` gave.
    #[inline]
    pub(super) fn send(&mut self, size: usize, due: u64) {
        if size > 0 {
            self.end += size;
            self.batches.push_back((due, size));
        }
    }

    /// Removes the signals that are due `now`.
    #[inline]
    pub(super) fn arrivals(&mut self, now: u64) -> &[u32] {
        let size = self.batches.pop_front_if(|(due, _)| *due == now).map_or(0, |(_, size)| size);
        let arrived = self.start..self.start + size;
        self.start = arrived.end;
        if self.start == self.end {
            (self.start, self.end) = (0, 0);
        }
        &self.lanes[arrived]
    }

    /// Each signal as (cycles left, lane), in an order that depends on nothing else.
    pub(super) fn contents(&self, now: u64) -> Vec<(u64, u32)> {
        let waits = self.batches.iter().flat_map(|&(due, n)| std::iter::repeat_n(due - now, n));
        let mut signals: Vec<_> = waits.zip(self.lanes[self.start..].iter().copied()).collect();
        signals.sort_unstable();
        signals
    }
}
