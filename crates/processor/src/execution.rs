//! The computing of one task.

/// Work that is done at a rate, and can be stopped and resumed. Its work is in seconds at rate 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Execution {
    /// What was left at `since`.
    work: f64,
    rate: f64,
    /// When it last began to run at this rate; infinite while it is stopped.
    since: f64,
}

impl Execution {
    /// An execution at rate 1 that has not begun.
    #[inline]
    pub fn new(work: f64) -> Self {
        Self { work, rate: 1.0, since: f64::INFINITY }
    }

    /// Lets one that is stopped run from `time` on, which may lie ahead.
    #[inline]
    pub fn resume(&mut self, time: f64) {
        if time < self.since {
            self.since = time;
        }
    }

    /// Stops it, keeping what it has done by `now`.
    pub fn stop(&mut self, now: f64) {
        (self.work, self.since) = (self.remaining(now), f64::INFINITY);
    }

    /// Changes its rate from `now` on.
    pub fn set_rate(&mut self, now: f64, rate: f64) {
        *self = Self { work: self.remaining(now), rate, since: self.since.max(now) };
    }

    /// The work that is left at `now`.
    pub fn remaining(&self, now: f64) -> f64 {
        if now <= self.since || self.rate == 0.0 {
            return self.work;
        }
        // Counted back from the end, so that rounding leaves nothing to do there.
        ((self.end() - now) * self.rate).max(0.0).min(self.work)
    }

    /// When it is done if nothing changes; infinite while it is stopped.
    #[inline]
    pub fn end(&self) -> f64 {
        // Without work it is done at once, even at rate 0, where the quotient is NaN.
        let seconds = self.work / self.rate;
        self.since + if seconds > 0.0 { seconds } else { 0.0 }
    }
}
