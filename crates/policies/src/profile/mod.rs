//! Free cores over time, as a plan has them.

mod holes;

use holes::Holes;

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
    /// The numbers of cores that have been looked for, in order.
    widths: Vec<u32>,
    /// For each of those.
    holes: Vec<Holes>,
    /// The steps that are being rewritten.
    draft: Vec<Step>,
}

impl Profile {
    pub(crate) fn new(cores: u64) -> Self {
        Self::releasing(cores, std::iter::empty())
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
        Self { steps, ..Self::default() }
    }

    /// The earliest time from `from` on at which `cores` stay free for `length`; infinite if none.
    pub(crate) fn earliest(&mut self, from: f64, cores: u32, length: f64) -> f64 {
        self.search(from, cores, length, f64::INFINITY).0
    }

    /// Whether that is no later than `latest`.
    pub(crate) fn fits_by(&self, from: f64, cores: u32, length: f64, latest: f64) -> bool {
        let mut start = f64::INFINITY;
        for step in &self.steps[self.step_at(from)..] {
            if step.from > from && step.from >= start + length {
                break;
            }
            let has_room = step.free >= cores.into();
            start = if has_room { start.min(step.from.max(from)) } else { f64::INFINITY };
            if start > latest && step.from > latest {
                break;
            }
        }
        start <= latest
    }

    /// Moves a task that holds its cores from `held` on to the earliest time, and gives that.
    #[inline]
    pub(crate) fn advance(&mut self, from: f64, cores: u32, length: f64, held: f64) -> f64 {
        let (start, near) = self.search(from, cores, length, held);
        let (end, change) = (start + length, i64::from(cores));
        if start < held && end >= held {
            let edges = [(start, -change), (held, change), (end, change), (held + length, -change)];
            self.rewrite(near, edges);
        } else if start < held {
            self.take(start, end, cores);
            self.give_back(held, held + length, cores);
        }
        start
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

    /// The earliest start of a task that has its cores anyway from `held` on, and its step or one
    /// soon after.
    #[inline]
    fn search(&mut self, from: f64, cores: u32, length: f64, held: f64) -> (f64, usize) {
        let place = self.widths.binary_search(&cores).unwrap_or_else(|place| {
            self.widths.insert(place, cores);
            self.holes.insert(place, Holes::default());
            place
        });
        let (holes, steps, cores) = (&mut self.holes[place], &self.steps, i64::from(cores));
        let after = holes.resume(from, length, held).next_down().max(from);
        let mut index = steps.partition_point(|step| step.from <= after) - 1;
        // A hole that is open there may have begun earlier.
        while steps[index].free >= cores && steps[index].from > from {
            index -= 1;
        }
        let mut start = if steps[index].free >= cores { from } else { f64::INFINITY };
        for step in &steps[index + 1..] {
            if step.from >= held || step.from >= start + length {
                break;
            }
            index += 1;
            if step.free >= cores {
                start = if start < step.from { start } else { step.from };
            } else if start < f64::INFINITY {
                holes.note(start, step.from);
                start = f64::INFINITY;
            }
        }
        holes.reach(start.min(held));
        (start.min(held), index)
    }

    fn shift(&mut self, from: f64, until: f64, change: i64) {
        if from < until {
            self.rewrite(self.step_at(from), [(from, change), (until, -change)]);
        }
    }

    /// Changes the free cores from each edge on. The edges are in order, and their changes add up to
    /// nothing. The first is in the step `near`, or an earlier one.
    #[inline]
    fn rewrite<const N: usize>(&mut self, near: usize, edges: [(f64, i64); N]) {
        let Self { steps, draft, .. } = self;
        let kept = steps[..=near].iter().rposition(|step| step.from < edges[0].0).unwrap_or(0);
        let (mut next, mut old, mut change) = (kept + 1, steps[kept].free, 0);
        // Where room is gained: from when, the least that was free, and the most that is.
        let mut gain = (f64::INFINITY, i64::MAX, i64::MIN);
        draft.clear();
        draft.push(steps[kept]);
        for (place, &(time, by)) in edges.iter().enumerate() {
            change += by;
            let until = edges.get(place + 1).map_or(time, |edge| edge.0);
            if until == time && place + 1 < N {
                continue;
            }
            if let Some(step) = steps.get(next).filter(|step| step.from == time) {
                (old, next) = (step.free, next + 1);
            }
            if draft[draft.len() - 1].free != old + change {
                draft.push(Step { from: time, free: old + change });
            }
            let (mut least, mut most) = (old, old);
            while let Some(step) = steps.get(next).filter(|step| step.from < until) {
                (old, next) = (step.free, next + 1);
                (least, most) = (least.min(old), most.max(old));
                draft.push(Step { from: step.from, free: old + change });
            }
            if change > 0 {
                gain = (gain.0.min(time), gain.1.min(least), gain.2.max(most + change));
            }
        }
        // Most moves keep the number of steps, and so leave the later ones where they are.
        let (end, count) = (kept + draft.len(), steps.len());
        if end != next {
            steps.resize(count.max(count + end - next), draft[0]);
            steps.copy_within(next..count, end);
            steps.truncate(count + end - next);
        }
        steps[kept..end].copy_from_slice(draft);
        if gain.0 < f64::INFINITY {
            self.note_gain(gain);
        }
    }

    fn note_gain(&mut self, (time, had, has): (f64, i64, i64)) {
        let first = self.widths.partition_point(|&width| i64::from(width) <= had);
        let wider = self.widths[first..].iter().zip(&mut self.holes[first..]);
        for (_, holes) in wider.take_while(|&(&width, _)| i64::from(width) <= has) {
            holes.forget_from(time);
        }
    }

    #[inline]
    fn step_at(&self, time: f64) -> usize {
        self.steps.partition_point(|step| step.from <= time) - 1
    }
}
