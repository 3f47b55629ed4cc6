//! The clock, and the events that are still to come.

use std::num::NonZeroU64;

use rustc_hash::FxHashSet;

use crate::radix_heap::{Entry, RadixHeap};

/// Up to this many cancelled events are left in the queue, however few others it holds.
const FEW_CANCELLED: usize = 1024;

/// The last time that belongs to the instant that begins at `time`.
#[inline]
pub fn instant_end(time: f64) -> f64 {
    time + time * 1e-12
}

/// The handle by which a scheduled event can be cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventId(NonZeroU64);

/// An event was scheduled in the past, or at a time that is not a number.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("an event cannot be scheduled at {time} s when the clock reads {now} s")]
pub struct InvalidTime {
    /// The time that was asked for.
    pub time: f64,
    /// The clock.
    pub now: f64,
}

/// A clock, and the events that are still to come. An event at an infinite time never comes.
#[derive(Debug)]
pub struct EventQueue<E> {
    pending: RadixHeap<(EventId, E)>,
    /// These stay in `pending` until they come first, so that no other event pays for a search.
    cancelled: FxHashSet<EventId>,
    /// How many events have been put into `pending`, and how many have been taken out.
    added: u64,
    removed: u64,
    now: f64,
}

impl<E: Copy> Default for EventQueue<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: Copy> EventQueue<E> {
    /// An empty queue at time 0.
    pub fn new() -> Self {
        let (pending, cancelled) = (RadixHeap::new(), FxHashSet::default());
        Self { pending, cancelled, added: 0, removed: 0, now: 0.0 }
    }

    /// The time at which the current instant began.
    #[inline]
    pub fn now(&self) -> f64 {
        self.now
    }

    /// The last time that belongs to the current instant.
    #[inline]
    pub fn instant_end(&self) -> f64 {
        let end = instant_end(self.now);
        if end < f64::MAX { end } else { f64::MAX }
    }

    /// Adds an event.
    ///
    /// # Errors
    /// If `time` is NaN, or before the current instant.
    #[inline(always)]
    pub fn schedule(&mut self, time: f64, event: E) -> Result<EventId, InvalidTime> {
        let entry = self.new_entry(time, event)?;
        self.pending.push(entry);
        Ok(entry.value.0)
    }

    /// The same, but quicker for an event that is likely to be the next.
    ///
    /// # Errors
    /// As [`schedule`](Self::schedule).
    #[inline]
    pub fn schedule_early(&mut self, time: f64, event: E) -> Result<EventId, InvalidTime> {
        let entry = self.new_entry(time, event)?;
        self.pending.push_early(entry);
        Ok(entry.value.0)
    }

    #[inline(always)]
    fn new_entry(&mut self, time: f64, event: E) -> Result<Entry<(EventId, E)>, InvalidTime> {
        let is_valid = time >= self.now || instant_end(time) >= self.now;
        if !is_valid {
            return Err(InvalidTime { time, now: self.now });
        }
        let id = EventId(NonZeroU64::MIN.saturating_add(self.added));
        self.added += 1;
        Ok(Entry { key: key(time), value: (id, event) })
    }

    /// Calls off an event. That has no effect on one that has come already.
    pub fn cancel(&mut self, event: EventId) {
        if self.pending.remove_first_if(|first| first.value.0 == event) {
            self.removed += 1;
            return;
        }
        self.cancelled.insert(event);
        let half = (self.added - self.removed) as usize / 2;
        if self.cancelled.len() > half.max(FEW_CANCELLED) {
            let cancelled = std::mem::take(&mut self.cancelled);
            self.removed += self.pending.retain(|entry| !cancelled.contains(&entry.value.0)) as u64;
        }
    }

    /// When the next event is due; infinite if there is none.
    pub fn next_time(&mut self) -> f64 {
        self.first_until(f64::MAX).map_or(f64::INFINITY, |(time, _)| time)
    }

    /// When the first event that is `wanted` is due; infinite if there is none. It looks at all.
    pub fn earliest(&self, wanted: impl Fn(&E) -> bool) -> f64 {
        let entries = self.pending.iter();
        let entries = entries
            .filter(|entry| wanted(&entry.value.1) && !self.cancelled.contains(&entry.value.0));
        entries.map(|entry| f64::from_bits(entry.key)).fold(f64::INFINITY, f64::min)
    }

    /// Takes the next event with its time, which begins a new instant.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(f64, E)> {
        let (time, event) = self.pop_until(f64::MAX)?;
        if time > self.now {
            self.now = time;
        }
        Some((time, event))
    }

    /// The next event with its time, if it is sure to be the only one of its instant.
    #[inline(always)]
    pub fn peek_alone(&mut self) -> Option<(f64, E)> {
        let (time, event) = self.first_until(f64::MAX)?;
        (time > self.now && self.pending.is_first_alone_until(key(instant_end(time))))
            .then_some((time, event))
    }

    /// Takes the event that [`peek_alone`](Self::peek_alone) has just shown, with that `time`.
    #[inline(always)]
    pub fn pop_peeked(&mut self, time: f64) {
        self.remove_first();
        self.now = time;
    }

    /// Takes the next event if it belongs to the current instant.
    #[inline(always)]
    pub fn pop_same_instant(&mut self) -> Option<(f64, E)> {
        self.pop_until(self.instant_end())
    }

    /// Takes the next event if it is due at the very start of the current instant.
    #[inline]
    pub fn pop_same_time(&mut self) -> Option<(f64, E)> {
        self.pop_until(self.now)
    }

    #[inline(always)]
    fn pop_until(&mut self, limit: f64) -> Option<(f64, E)> {
        let first = self.first_until(limit)?;
        self.remove_first();
        Some(first)
    }

    #[inline(always)]
    fn first_until(&mut self, limit: f64) -> Option<(f64, E)> {
        if !self.cancelled.is_empty() {
            self.skip_cancelled(limit);
        }
        let entry = self.pending.first_until(key(limit))?;
        Some((f64::from_bits(entry.key), entry.value.1))
    }

    #[inline(never)]
    fn skip_cancelled(&mut self, limit: f64) {
        while let Some(entry) = self.pending.first_until(key(limit))
            && self.cancelled.remove(&entry.value.0)
        {
            self.remove_first();
        }
    }

    #[inline(always)]
    fn remove_first(&mut self) {
        self.pending.remove_first();
        self.removed += 1;
    }
}

/// The bits of non-negative doubles sort as their values do. `abs` takes the sign off −0.
#[inline]
fn key(time: f64) -> u64 {
    time.abs().to_bits()
}
