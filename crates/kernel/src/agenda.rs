//! The events that are still to come.

use std::cmp::Reverse;
use std::hash::Hash;

use priority_queue::PriorityQueue;
use rustc_hash::FxBuildHasher;

use crate::queue::{Entry, Queue};

/// The events still to come, by time and then in order of scheduling.
///
/// A [scheduled](Self::schedule) event is cheap and final. An [armed](Self::arm) one is a timer,
/// which can be moved or called off. Times must not be negative or NaN.
pub struct Agenda<E> {
    scheduled: Queue<(u64, E)>,
    /// A priority is a key and then a number, in one integer, which compares without a branch.
    timers: PriorityQueue<E, Reverse<u128>, FxBuildHasher>,
    next_number: u64,
}

impl<E: Copy + Eq + Hash> Default for Agenda<E> {
    fn default() -> Self {
        Self {
            scheduled: Queue::new(),
            timers: PriorityQueue::with_default_hasher(),
            next_number: 0,
        }
    }
}

impl<E: Copy + Eq + Hash> Agenda<E> {
    /// Adds an event for good.
    #[inline]
    pub fn schedule(&mut self, time: f64, event: E) {
        let value = (self.number(), event);
        self.scheduled.push(Entry { key: key(time), value });
    }

    /// Sets the timer for `event`, in place of any earlier setting.
    pub fn arm(&mut self, time: f64, event: E) {
        let number = self.number();
        self.timers.push(event, Reverse(u128::from(key(time)) << 64 | u128::from(number)));
    }

    /// Calls off the timer for `event`, if it is set.
    pub fn disarm(&mut self, event: E) {
        self.timers.remove(&event);
    }

    /// Sets the timer for `event` if there is a time, and else calls it off.
    pub fn rearm(&mut self, time: Option<f64>, event: E) {
        match time {
            Some(time) => self.arm(time, event),
            None => self.disarm(event),
        }
    }

    /// Whether the timer for `event` is set.
    pub fn is_armed(&self, event: E) -> bool {
        self.timers.get(&event).is_some()
    }

    /// When the next event is due; infinite if there is none.
    pub fn next_time(&mut self) -> f64 {
        let timer = self.timers.peek().map_or(f64::INFINITY, |(_, first)| unpack(first).0);
        self.scheduled.first_until(key(timer)).map_or(timer, |entry| f64::from_bits(entry.key))
    }

    /// Takes the next event, with its time. An event at an infinite time never comes.
    #[inline]
    pub fn pop(&mut self) -> Option<(f64, E)> {
        self.pop_until(f64::MAX)
    }

    /// Takes the next event if it is due by `limit`.
    #[inline(always)]
    pub fn pop_until(&mut self, limit: f64) -> Option<(f64, E)> {
        if !self.timers.is_empty() {
            return self.pop_with_timers(limit);
        }
        self.pop_scheduled((key(limit), u64::MAX))
    }

    fn pop_with_timers(&mut self, limit: f64) -> Option<(f64, E)> {
        let (time, number) = unpack(self.timers.peek()?.1);
        if time > limit {
            return self.pop_scheduled((key(limit), u64::MAX));
        }
        self.pop_scheduled((key(time), number)).or_else(|| Some((time, self.timers.pop()?.0)))
    }

    #[inline(always)]
    fn pop_scheduled(&mut self, before: (u64, u64)) -> Option<(f64, E)> {
        let &Entry { key, value: (number, event) } = self.scheduled.first_until(before.0)?;
        if key == before.0 && number > before.1 {
            return None;
        }
        self.scheduled.remove_first();
        Some((f64::from_bits(key), event))
    }

    #[inline]
    fn number(&mut self) -> u64 {
        self.next_number += 1;
        self.next_number
    }
}

/// A timer's time and number.
#[inline]
fn unpack(&Reverse(priority): &Reverse<u128>) -> (f64, u64) {
    (f64::from_bits((priority >> 64) as u64), priority as u64)
}

/// The bits of non-negative doubles sort as their values do.
#[inline]
fn key(time: f64) -> u64 {
    debug_assert!(time >= 0.0, "an event at time {time}");
    time.abs().to_bits()
}
