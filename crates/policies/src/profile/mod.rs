//! Free cores over time, as a plan has them.

mod holes;

use std::hint::select_unpredictable;

use holes::Holes;

/// More than rounding can move a time, in its last place. Such times sort as their bits do.
const ROUNDING_STEPS: u64 = 16;

#[derive(Clone, Copy, Debug)]
struct Step {
    from: f64,
    free: i64,
}

/// Room that has come free.
struct Gain {
    from: f64,
    until: f64,
    /// The least that was free meanwhile, and the most that is.
    had: i64,
    has: i64,
    /// What is free just before it.
    before: i64,
}

/// Where a task was last found. If that is wrong by now, it only costs time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hint {
    width: usize,
    /// That of its start, or one soon after.
    step: usize,
}

/// A step function of times that are not negative. The first step also holds for all earlier times, and the last for all later.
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
        let last = self.steps[self.steps.len() - 1];
        if last.from <= from && last.free >= cores.into() {
            return from;
        }
        self.search(from, (cores, length), f64::INFINITY, &mut Hint::default())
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
    pub(crate) fn advance(
        &mut self,
        from: f64,
        (cores, length): (u32, f64),
        held: f64,
        hint: &mut Hint,
    ) -> f64 {
        let start = self.search(from, (cores, length), held, hint);
        let (end, change) = (start + length, i64::from(cores));
        if start < held && end >= held {
            let edges = [(start, -change), (held, change), (end, change), (held + length, -change)];
            self.rewrite(hint.step, edges);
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
        self.holes.iter_mut().for_each(Holes::raise_floor);
    }

    /// The earliest start of a task that has its cores anyway from `held` on.
    #[inline(always)]
    fn search(
        &mut self,
        from: f64,
        (cores, length): (u32, f64),
        held: f64,
        hint: &mut Hint,
    ) -> f64 {
        let place = self.place_of(cores, &mut hint.width);
        let (holes, steps, cores) = (&mut self.holes[place], &self.steps[..], i64::from(cores));
        let resume = holes.resume(from, length, held);
        let after = if resume > from { resume.next_down() } else { from };
        let near = if resume < held { holes.step } else { hint.step };
        let mut index = step_near(steps, after, near);
        // A hole that is open there may have begun earlier.
        while steps[index].free >= cores && steps[index].from > from {
            index -= 1;
        }
        // Only a hole that is long enough, or the longest so far, is worth a branch.
        let (mut start, mut is_open) = (from, steps[index].free >= cores);
        let mut notable = holes.notable().min(length);
        for step in &steps[index + 1..] {
            if step.from >= held {
                break;
            }
            let (has_room, needed) = (step.free >= cores, start + notable);
            let reached = step.from.to_bits() + ROUNDING_STEPS;
            if select_unpredictable(is_open, needed.to_bits(), u64::MAX) <= reached {
                if step.from >= start + length {
                    break;
                } else if !has_room {
                    holes.note(start, step.from);
                    notable = holes.notable().min(length);
                }
            }
            start =
                f64::from_bits(select_unpredictable(is_open, start.to_bits(), step.from.to_bits()));
            (is_open, index) = (has_room, index + 1);
        }
        let start = if is_open { start } else { held };
        holes.reach(start, index);
        hint.step = index;
        start
    }

    /// The place of a number of cores among the widths.
    #[inline]
    fn place_of(&mut self, cores: u32, hint: &mut usize) -> usize {
        if self.widths.get(*hint) != Some(&cores) {
            *hint = self.widths.binary_search(&cores).unwrap_or_else(|place| {
                self.widths.insert(place, cores);
                self.holes.insert(place, Holes::default());
                place
            });
        }
        *hint
    }

    fn shift(&mut self, from: f64, until: f64, change: i64) {
        if from < until {
            self.rewrite(self.step_at(from), [(from, change), (until, -change)]);
        }
    }

    /// Changes the free cores from each edge on. The edges are in order, and their changes add up to
    /// nothing, and only between the last two may they give room. The first is in the step `near`, or an earlier one.
    #[inline]
    fn rewrite<const N: usize>(&mut self, near: usize, edges: [(f64, i64); N]) {
        let Self { steps, draft, .. } = self;
        let kept = steps[..=near].iter().rposition(|step| step.from < edges[0].0).unwrap_or(0);
        let (mut next, mut old, mut change) = (kept + 1, steps[kept].free, 0);
        let mut gain = None;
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
            let before = draft[draft.len() - 1].free;
            if before != old + change {
                draft.push(Step { from: time, free: old + change });
            }
            let (mut least, mut most) = (old, old);
            while let Some(step) = steps.get(next).filter(|step| step.from < until) {
                (old, next) = (step.free, next + 1);
                (least, most) = (least.min(old), most.max(old));
                draft.push(Step { from: step.from, free: old + change });
            }
            if change > 0 {
                gain = Some(Gain { from: time, until, had: least, has: most + change, before });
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
        if let Some(gain) = gain {
            self.note_gain(&gain, end - 1);
        }
    }

    /// It ends in the step `last`.
    fn note_gain(&mut self, gain: &Gain, last: usize) {
        let around = gain.before.max(self.steps[last].free);
        let own_length = holes::length(gain.from, gain.until);
        let first = self.widths.partition_point(|&width| i64::from(width) <= gain.had);
        let wider = self.widths[first..].iter().map(|&width| i64::from(width));
        for (width, holes) in
            wider.take_while(|&width| width <= gain.has).zip(&mut self.holes[first..])
        {
            holes.gain(gain.from, last, if width > around { own_length } else { f64::INFINITY });
        }
    }

    #[inline]
    fn step_at(&self, time: f64) -> usize {
        self.steps.partition_point(|step| step.from <= time) - 1
    }
}

/// The step that has `time`, which is likely to be `near` that one.
#[inline(always)]
fn step_near(steps: &[Step], time: f64, near: usize) -> usize {
    const WINDOW: usize = 16;
    let first = near.saturating_sub(WINDOW / 2);
    let is_reached = |step: &Step| step.from <= time;
    if let Some(window) = steps.get(first..=first + WINDOW)
        && is_reached(&window[0]) & !is_reached(&window[WINDOW])
    {
        let count = |from: usize, stride: usize| {
            (1..4).map(|part| stride * usize::from(is_reached(&window[from + part * stride]))).sum()
        };
        let quarter: usize = count(0, 4);
        return first + quarter + count(quarter, 1);
    }
    steps.partition_point(is_reached) - 1
}
