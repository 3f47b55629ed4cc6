//! One host's energy, integrated exactly between changes of its load.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_model::PowerCurve;

/// A host's full load. Loads are whole numbers, so that their sum does not depend on their order.
pub(crate) const FULL_LOAD: f64 = (1u64 << 60) as f64;

/// Adds up what a host draws beyond its idle power. It can be told of changes ahead of time and in
/// any order, which spares a task an event for the start and the end of its computing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Meter {
    load: i64,
    updated: f64,
    joules_above_idle: f64,
    /// The changes of load that are not counted yet, each after the bits of its time, which sort
    /// as the times do.
    changes: BinaryHeap<Reverse<(u64, i64)>>,
}

impl Meter {
    #[inline]
    pub(crate) fn change_load(&mut self, time: f64, change: i64) {
        self.changes.push(Reverse((time.abs().to_bits(), change)));
    }

    /// Counts the changes up to `until`, of which it must have been told by now.
    #[inline]
    pub(crate) fn count_until(&mut self, until: f64, curve: &PowerCurve) {
        self.visit_until(until, curve, |_, _, _| {});
    }

    /// The same, and tells `visit` from when until when it drew how many watts above idle.
    #[inline]
    pub(crate) fn visit_until(
        &mut self,
        until: f64,
        curve: &PowerCurve,
        mut visit: impl FnMut(f64, f64, f64),
    ) {
        while let Some(&Reverse((bits, _))) = self.changes.peek()
            && f64::from_bits(bits) <= until
        {
            let mut load = self.load;
            while let Some(&Reverse((next, change))) = self.changes.peek()
                && next == bits
            {
                // Starts may be added before the ends that make room for them.
                load = load.wrapping_add(change);
                self.changes.pop();
            }
            // Changes that cancel out must not split the sum, or they would move its last digits.
            if load != self.load {
                let (time, watts) =
                    (f64::from_bits(bits), watts(curve, self.load as f64 / FULL_LOAD));
                self.joules_above_idle += (watts - curve.watts[0]) * (time - self.updated);
                visit(self.updated, time, watts - curve.watts[0]);
                (self.load, self.updated) = (load, time);
            }
        }
    }

    pub(crate) fn joules_above_idle(&self, until: f64, curve: &PowerCurve) -> f64 {
        let mut meter = self.clone();
        meter.count_until(until, curve);
        meter.joules_above_idle
    }
}

#[inline]
pub(crate) fn watts(curve: &PowerCurve, load: f64) -> f64 {
    let steps = curve.watts.len() - 1;
    let position = load.clamp(0.0, 1.0) * steps as f64;
    let step = (position as usize).min(steps - 1);
    let (low, high) = (curve.watts[step], curve.watts[step + 1]);
    low + (high - low) * (position - step as f64)
}
