//! What earlier searches of a profile have shown, so that the next need not begin at the front.
//!
//! A *hole* is a stretch of time in which so many cores stay free.

/// What is known of the holes for one number of cores.
#[derive(Clone, Debug, Default)]
pub(super) struct Holes {
    /// The time that has been searched, and has gained no room since.
    from: f64,
    until: f64,
    /// Each hole in it that was longer than all before: its start, and at least its length. They
    /// may have been taken since.
    longest: Vec<(f64, f64)>,
}

impl Holes {
    /// Where a search from `from` on must resume, unless it ends at `limit` anyway: no hole of that
    /// length ends earlier.
    #[inline]
    pub(super) fn resume(&mut self, from: f64, length: f64, limit: f64) -> f64 {
        let long_enough = self.longest.iter().find(|hole| hole.1 >= length);
        if let Some(&(start, _)) = long_enough.filter(|hole| hole.0 < limit) {
            self.forget_from(start);
        }
        if from < self.from || self.until <= from {
            self.longest.clear();
            self.until = from;
        }
        self.from = from;
        self.until.min(limit)
    }

    /// The search has passed a whole hole.
    #[inline]
    pub(super) fn note(&mut self, start: f64, end: f64) {
        // Rounding can let a task fit that is a little longer.
        let length = end - start + 4.0 * f64::EPSILON * end.abs();
        while self.longest.pop_if(|hole| hole.0 >= start).is_some() {}
        if self.longest.last().is_none_or(|hole| hole.1 < length) {
            self.longest.push((start, length));
        }
    }

    /// The search has noted all holes before `time`.
    #[inline]
    pub(super) fn reach(&mut self, time: f64) {
        self.until = self.until.max(time);
    }

    #[inline]
    pub(super) fn forget_from(&mut self, time: f64) {
        if time < self.until {
            self.until = time;
            while self.longest.pop_if(|hole| hole.0 >= time).is_some() {}
        }
    }
}
