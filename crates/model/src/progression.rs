//! Evenly spaced times.

/// The times origin + k × step for evenly spaced k. Each is worked out on its own, so rounding does
/// not pile up, and the thousandth is the same whether or not those before it are ever looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progression {
    origin: f64,
    step: f64,
    /// The first k, and the distance to the next.
    first: u64,
    stride: u64,
    count: u64,
    /// What is taken off each time.
    since: f64,
}

impl Progression {
    /// The times from origin + `first` × `step` on, without end. `step` is above 0.
    #[inline]
    pub fn new(origin: f64, step: f64, first: u64) -> Self {
        Self { origin, step, first, stride: 1, count: u64::MAX - first, since: 0.0 }
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The one in that place.
    #[inline]
    pub fn at(&self, place: u64) -> f64 {
        self.origin + (self.first + place * self.stride) as f64 * self.step - self.since
    }

    /// The last, of which there must be one.
    pub fn last(&self) -> f64 {
        self.at(self.count - 1)
    }

    /// Their sum.
    pub fn sum(&self) -> f64 {
        if self.count == 0 { 0.0 } else { self.count as f64 * self.at(0).midpoint(self.last()) }
    }

    /// How many of them are at most `limit`.
    pub fn count_until(&self, limit: f64) -> u64 {
        let guess = (limit - self.at(0)) / (self.step * self.stride as f64) + 1.0;
        let mut count = (guess as u64).min(self.count);
        while count > 0 && self.at(count - 1) > limit {
            count -= 1;
        }
        while count < self.count && self.at(count) <= limit {
            count += 1;
        }
        count
    }

    /// The first `count` of them.
    #[must_use]
    pub fn take(self, count: u64) -> Self {
        Self { count: count.min(self.count), ..self }
    }

    /// All but the first `count`.
    #[must_use]
    pub fn skip(self, count: u64) -> Self {
        let count = count.min(self.count);
        Self { first: self.first + count * self.stride, count: self.count - count, ..self }
    }

    /// The first, and then one in each `stride`.
    #[must_use]
    pub fn step_by(self, stride: u64) -> Self {
        Self { stride: self.stride * stride, count: self.count.div_ceil(stride), ..self }
    }

    /// Each one step later.
    #[must_use]
    pub fn later(self) -> Self {
        Self { first: self.first + 1, ..self }
    }

    /// Each counted from `time`.
    #[must_use]
    pub fn since(self, time: f64) -> Self {
        Self { since: self.since + time, ..self }
    }

    /// The time from one k to the next.
    pub fn step(&self) -> f64 {
        self.step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_sums_are_those_of_the_list() {
        let times = Progression::new(0.3, 0.1, 2).take(500).skip(3).step_by(7).since(0.25);
        let list = Vec::from_iter((5..502).step_by(7).map(|k| 0.3 + f64::from(k) * 0.1 - 0.25));
        assert_eq!((times.count(), times.last()), (list.len() as u64, list[list.len() - 1]));
        assert!((times.sum() - list.iter().sum::<f64>()).abs() < 1e-10);
        for (place, &time) in (0..).zip(&list) {
            assert_eq!(
                (times.count_until(time.next_down()), times.count_until(time)),
                (place, place + 1)
            );
        }
    }
}
