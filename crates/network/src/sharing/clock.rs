//! Virtual time, as in fair queueing: the bytes that a flow would have moved at a resource's rate.
//!
//! A flow finishes at a fixed reading of this clock, however often the rate changes.

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct VirtualClock {
    rate: f64,
    /// The reading at the time `since`.
    bytes: f64,
    since: f64,
}

impl VirtualClock {
    pub(super) fn rate(self) -> f64 {
        self.rate
    }

    pub(super) fn reading(self, now: f64) -> f64 {
        self.bytes + self.rate * (now - self.since)
    }

    pub(super) fn time_of(self, reading: f64) -> f64 {
        self.since + (reading - self.bytes) / self.rate
    }

    pub(super) fn set_rate(&mut self, now: f64, rate: f64) {
        (self.bytes, self.since) = (self.reading(now), now);
        self.rate = rate;
    }

    /// Goes back to zero, where readings are most precise.
    pub(super) fn restart(&mut self, now: f64) {
        (self.bytes, self.since) = (0.0, now);
    }
}
