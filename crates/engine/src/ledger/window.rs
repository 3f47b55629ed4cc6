//! The stretch of time over which the use of hosts is measured.

use makespan_model::Setup;

/// What the logs of a run cover, or else all time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Window {
    from: f64,
    until: f64,
}

impl Window {
    pub(super) const ALWAYS: Self = Self { from: f64::NEG_INFINITY, until: f64::INFINITY };

    /// From the earliest time that a log of `setup` covers to the latest.
    pub(super) fn of(setup: &Setup) -> Self {
        let covered = setup.users.iter().filter_map(|user| {
            let (from, until) = user.workload.list()?.notes.covered?;
            Some((user.start + from, user.start + until))
        });
        let hull = covered.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        hull.map_or(Self::ALWAYS, |(from, until)| Self { from, until: until.max(from).max(0.0) })
    }

    /// The nearest time within it.
    #[inline]
    pub(super) fn clamp(self, time: f64) -> f64 {
        if time < self.from {
            self.from
        } else if time > self.until {
            self.until
        } else {
            time
        }
    }

    /// The part that lies within it of an `amount` that is spread evenly from `start` to `end`.
    #[inline]
    pub(super) fn cut(self, amount: f64, start: f64, end: f64) -> f64 {
        if start >= self.from && end <= self.until {
            amount
        } else if end > start {
            (self.clamp(end) - self.clamp(start)) * (amount / (end - start))
        } else {
            0.0
        }
    }
}
