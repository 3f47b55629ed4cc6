//! The carbon intensity of a host's electricity.

use std::sync::Arc;

/// Grams per kWh over time. Each value holds until the next, and the first and last without end.
#[derive(Clone, Debug, PartialEq)]
pub struct Carbon {
    steps: Arc<[Step]>,
    /// What is added to their times.
    shift: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Step {
    time: f64,
    value: f64,
    /// The integral from the first step to this one.
    integral: f64,
}

impl Carbon {
    /// The same at all times.
    pub fn constant(value: f64) -> Self {
        Self::series(&[(0.0, value)])
    }

    /// From rising times, each with its value; at least one.
    pub fn series(points: &[(f64, f64)]) -> Self {
        let mut last = Step { time: points[0].0, value: 0.0, integral: 0.0 };
        let step = |&(time, value): &(f64, f64)| {
            last = Step { time, value, integral: last.integral + last.value * (time - last.time) };
            last
        };
        Self { steps: points.iter().map(step).collect(), shift: 0.0 }
    }

    /// The same on a clock that starts at `origin` of this one's.
    #[must_use]
    pub fn counted_from(&self, origin: f64) -> Self {
        Self { steps: Arc::clone(&self.steps), shift: self.shift - origin }
    }

    /// Its value, if it has only one.
    pub fn as_constant(&self) -> Option<f64> {
        (self.steps.len() == 1).then(|| self.steps[0].value)
    }

    /// The time of the first value.
    pub fn start(&self) -> f64 {
        self.steps[0].time + self.shift
    }

    /// When the last value has held for as long as the one before it. A constant never ends.
    pub fn end(&self) -> f64 {
        let [.., before, last] = *self.steps else { return f64::INFINITY };
        last.time + self.shift + (last.time - before.time)
    }

    /// The exact mean from one time to a later one.
    pub fn mean(&self, from: f64, to: f64) -> f64 {
        let begins = |step: &Step| step.time + self.shift;
        let index = |time: f64| self.steps[1..].partition_point(|step| begins(step) <= time);
        let (first, last) = (index(from), index(to));
        if first >= last {
            return self.steps[first].value;
        }
        let [first, second, last] = [first, first + 1, last].map(|index| &self.steps[index]);
        let ends = first.value * (begins(second) - from) + last.value * (to - begins(last));
        (ends + (last.integral - second.integral)) / (to - from)
    }

    /// The grams that so many `joules` emit at an `intensity`.
    pub fn grams(joules: f64, intensity: f64) -> f64 {
        joules * intensity / crate::units::JOULES_PER_KWH
    }
}
