//! What earlier searches of a profile have shown, so that the next need not begin at the front.
//!
//! A *hole* is a stretch of time in which so many cores stay free.

/// Rounding can let a task fit that is a little longer than a hole.
#[inline]
pub(super) fn length(start: f64, end: f64) -> f64 {
    end - start + 4.0 * f64::EPSILON * end
}

/// What is known of the holes for one number of cores.
#[derive(Clone, Debug, Default)]
pub(super) struct Holes {
    /// The time that has been searched, and has gained no room since.
    from: f64,
    until: f64,
    /// A step that was near `until`.
    pub(super) step: usize,
    /// Each hole in it that was longer than all before: its start, and at least its length. They
    /// may have been taken since.
    longest: Vec<(f64, f64)>,
    /// Shorter holes are left out, since no task was that short.
    floor: f64,
    /// The shortest task since the floor was last raised.
    shortest: Option<f64>,
}

impl Holes {
    /// Where a search from `from` on must resume, unless it ends at `limit` anyway: no hole of that
    /// length ends earlier.
    #[inline]
    pub(super) fn resume(&mut self, from: f64, length: f64, limit: f64) -> f64 {
        while self.longest.pop_if(|hole| hole.0 >= self.until).is_some() {}
        let too_short = self.longest.iter().filter(|hole| hole.1 < length).count();
        if let Some(&(start, _)) = self.longest.get(too_short).filter(|hole| hole.0 < limit) {
            self.longest.truncate(too_short);
            self.until = start;
        }
        self.shortest = Some(self.shortest.map_or(length, |shortest| shortest.min(length)));
        if from < self.from || self.until <= from || length < self.floor {
            self.longest.clear();
            (self.until, self.floor) = (from, self.floor.min(length));
        }
        self.from = from;
        self.until.min(limit)
    }

    /// A hole that is shorter by more than rounding need not be noted.
    #[inline]
    pub(super) fn notable(&self) -> f64 {
        self.longest.last().map_or(self.floor, |hole| hole.1.max(self.floor))
    }

    /// The search has passed a whole hole.
    #[inline]
    pub(super) fn note(&mut self, start: f64, end: f64) {
        let length = length(start, end);
        while self.longest.pop_if(|hole| hole.0 >= start).is_some() {}
        if self.longest.last().is_none_or(|hole| hole.1 < length) {
            self.longest.push((start, length));
        }
    }

    /// The search has noted all holes before `time`.
    #[inline]
    pub(super) fn reach(&mut self, time: f64, step: usize) {
        if time > self.until {
            (self.until, self.step) = (time, step);
        }
    }

    /// Room has been gained at `time`, near that `step`, in a hole of at most that `length`.
    #[inline]
    pub(super) fn gain(&mut self, time: f64, step: usize, length: f64) {
        if (time < self.until) & (length >= self.floor) {
            (self.until, self.step) = (time, step);
        }
    }

    pub(super) fn raise_floor(&mut self) {
        self.floor = self.shortest.take().unwrap_or(self.floor);
    }
}
