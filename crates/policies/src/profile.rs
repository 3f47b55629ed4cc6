//! Free cores over time, as a plan has them.

#[derive(Clone, Copy, Debug)]
struct Step {
    from: f64,
    free: i64,
}

/// A step function. The first step also holds for all earlier times, and the last for all later.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// No two neighbours are equal.
    steps: Vec<Step>,
}

impl Profile {
    pub(crate) fn new(cores: u64) -> Self {
        Self { steps: vec![Step { from: f64::NEG_INFINITY, free: cores as i64 }] }
    }

    /// `cores` in all, of which some are held until the given times, which must be in order.
    pub(crate) fn releasing(cores: u64, ends: impl Iterator<Item = (f64, u32)>) -> Self {
        let mut steps = vec![Step { from: f64::NEG_INFINITY, free: 0 }];
        let mut released = 0;
        for (end, cores) in ends {
            released += i64::from(cores);
            steps.pop_if(|last| last.from == end);
            steps.push(Step { from: end, free: released });
        }
        steps.iter_mut().for_each(|step| step.free += cores as i64 - released);
        Self { steps }
    }

    /// The earliest time from `from` on at which `cores` stay free for `length`; infinite if none.
    pub(crate) fn earliest(&self, from: f64, cores: u32, length: f64) -> f64 {
        self.earliest_before(from, cores, length, f64::INFINITY)
    }

    /// The same for a task that already holds its cores from `held` on; `held` if nothing is earlier.
    #[inline]
    pub(crate) fn earliest_before(&self, from: f64, cores: u32, length: f64, held: f64) -> f64 {
        let first = self.step_at(from);
        let mut start = if self.steps[first].free >= cores.into() { from } else { f64::INFINITY };
        for step in &self.steps[first + 1..] {
            if step.from >= held.min(start + length) {
                break;
            }
            start = if step.free >= cores.into() { start.min(step.from) } else { f64::INFINITY };
        }
        start.min(held)
    }

    pub(crate) fn free_at(&self, time: f64) -> i64 {
        self.steps[self.step_at(time)].free
    }

    pub(crate) fn take(&mut self, from: f64, until: f64, cores: u32) {
        self.shift(from, until, -i64::from(cores));
    }

    pub(crate) fn give_back(&mut self, from: f64, until: f64, cores: u32) {
        self.shift(from, until, cores.into());
    }

    pub(crate) fn forget_before(&mut self, time: f64) {
        self.steps.drain(..self.step_at(time));
        self.steps[0].from = f64::NEG_INFINITY;
    }

    fn shift(&mut self, from: f64, until: f64, change: i64) {
        if from >= until {
            return;
        }
        let (first, end) = (self.split(from), self.split(until));
        self.steps[first..end].iter_mut().for_each(|step| step.free += change);
        for edge in [end, first] {
            if self.steps[edge].free == self.steps[edge - 1].free {
                self.steps.remove(edge);
            }
        }
    }

    /// Makes a step begin at `time`, and gives its index.
    fn split(&mut self, time: f64) -> usize {
        let index = self.step_at(time);
        if self.steps[index].from == time {
            return index;
        }
        self.steps.insert(index + 1, Step { from: time, ..self.steps[index] });
        index + 1
    }

    #[inline]
    fn step_at(&self, time: f64) -> usize {
        self.steps.partition_point(|step| step.from <= time) - 1
    }
}
