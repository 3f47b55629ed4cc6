//! What a plan has put on one node.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use ordered_float::OrderedFloat;

use crate::profile::Profile;

#[derive(Debug)]
pub(super) struct Calendar {
    free: Profile,
    /// The cores of the tasks that start at each time. A task of no length fits just before them.
    starts: BTreeMap<OrderedFloat<f64>, u32>,
    /// The most cores that a task of no length needs at each time. No task may lie across it.
    points: BTreeMap<OrderedFloat<f64>, u32>,
    /// The start of the last task that was queued. No later one can pass it.
    pub(super) last_start: f64,
}

impl Calendar {
    pub(super) fn new(cores: u32) -> Self {
        let (starts, points) = Default::default();
        Self { free: Profile::new(cores.into()), starts, points, last_start: 0.0 }
    }

    /// The earliest time from `from` on at which a task fits.
    pub(super) fn earliest(&mut self, mut from: f64, cores: u32, length: f64) -> f64 {
        loop {
            let start = self.free.earliest(from, cores, length);
            if length == 0.0 {
                let mut seams = self.starts.range(OrderedFloat(from)..OrderedFloat(start));
                let seam = seams.find(|(time, _)| self.free_between(time.0) >= cores.into());
                return seam.map_or(start, |(time, _)| time.0);
            }
            let later = self.points.range((Excluded(OrderedFloat(start)), Unbounded));
            let mut crossed = later.take_while(|(time, _)| time.0 < start + length);
            let is_blocked = |&(time, &needed): &(&OrderedFloat<f64>, &u32)| {
                self.free_between(time.0) < i64::from(needed) + i64::from(cores)
            };
            match crossed.find(is_blocked) {
                Some((time, _)) => from = time.0,
                None => return start,
            }
        }
    }

    pub(super) fn take(&mut self, start: f64, finish: f64, cores: u32) {
        if start < finish {
            self.free.take(start, finish, cores);
            *self.starts.entry(start.into()).or_default() += cores;
        } else {
            let most = self.points.entry(start.into()).or_default();
            *most = cores.max(*most);
        }
    }

    pub(super) fn forget_before(&mut self, time: f64) {
        self.free.forget_before(time);
        for times in [&mut self.starts, &mut self.points] {
            while times.first_key_value().is_some_and(|(first, _)| first.0 < time) {
                times.pop_first();
            }
        }
    }

    /// The cores that are free once the tasks that end at `time` have, and before others start.
    fn free_between(&self, time: f64) -> i64 {
        let starting = self.starts.get(&OrderedFloat(time)).copied().unwrap_or(0);
        self.free.free_at(time) + i64::from(starting)
    }
}
