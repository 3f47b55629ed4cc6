//! Finding, among tasks that differ only in work, the one that would suffer most.
//!
//! A completion is linear in the work. So between two tasks, no gap exceeds what any two nodes
//! give at either end, and bisection can leave out most tasks. Where the best two nodes are equally
//! fast the gaps differ only by rounding, and each is worked out.

use std::cmp::Reverse;

use makespan_broker::{Decision, Job, NodeId};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use super::pools::{Offer, least_two};

/// A gap or a completion, and a number of arrival. The greatest is mapped first.
pub(super) type Need = (OrderedFloat<f64>, Reverse<usize>);

/// More than rounding can add to a gap, as a share of the completions.
const ROUNDING: f64 = 32.0 * f64::EPSILON;

/// Tasks of one kind but for their requests, by rising work. Identical ones share a *rung*.
#[derive(Debug, Default)]
pub(super) struct Ladder {
    /// Each rung's place among the jobs.
    jobs: Vec<u32>,
    /// Each rung's earliest number of arrival, as a type that compares as quickly as the gaps do.
    numbers: Vec<f64>,
    /// Each rung's time on some nodes.
    times: FxHashMap<NodeId, Vec<f64>>,
}

/// An offer, with the completions that it gives at both ends of some rungs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    offer: Offer,
    ends: [f64; 2],
}

/// One search.
pub(super) struct Search<'a> {
    pub(super) decision: &'a Decision<'a>,
    pub(super) jobs: &'a [Job],
    /// Those of each level of the bisection, the deepest last.
    pub(super) lines: &'a mut Vec<Line>,
    /// The greatest so far, of any ladder.
    pub(super) best: Option<Need>,
    /// Its rung, if it is of this one.
    pub(super) rung: Option<usize>,
}

impl Search<'_> {
    #[inline]
    fn weigh(&mut self, rung: usize, gap: f64, number: f64) {
        let need = Some((OrderedFloat(gap), Reverse(number as usize)));
        if need > self.best {
            (self.best, self.rung) = (need, Some(rung));
        }
    }
}

impl Ladder {
    pub(super) fn push(&mut self, job: usize, number: usize) {
        self.jobs.push(job as u32);
        self.numbers.push(number as f64);
    }

    pub(super) fn job(&self, rung: usize) -> usize {
        self.jobs[rung] as usize
    }

    pub(super) fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Gives a rung the number of its next task, or removes it if it has none.
    pub(super) fn renumber(&mut self, rung: usize, number: Option<usize>) {
        if let Some(number) = number {
            return self.numbers[rung] = number as f64;
        }
        self.jobs.remove(rung);
        self.numbers.remove(rung);
        self.times.values_mut().for_each(|times| _ = times.remove(rung));
    }

    /// Looks for a wider gap than the search has.
    pub(super) fn search(&mut self, search: &mut Search<'_>, offers: &[Offer]) {
        let last = self.jobs.len() - 1;
        search.lines.clear();
        search.lines.extend(offers.iter().map(|&offer| Line { offer, ends: [0.0; 2] }));
        self.weigh(search, 0, 0, 0);
        if last > 0 {
            self.weigh(search, 0, 1, last);
            self.search_between(search, 0, [0, last]);
        }
    }

    /// Makes a rung one `end` of the lines from `first` on, and weighs it.
    fn weigh(&self, search: &mut Search<'_>, first: usize, end: usize, rung: usize) {
        let (decision, job) = (search.decision, &search.jobs[self.job(rung)]);
        let (best, second) = least_two(search.lines[first..].iter_mut().map(|line| {
            line.ends[end] = line.offer.ready + decision.time_on(job, line.offer.like);
            line.ends[end]
        }));
        search.weigh(rung, second - best, self.numbers[rung]);
    }

    /// Searches between two rungs that have been weighed, and are the ends of the lines from `first` on.
    fn search_between(&mut self, search: &mut Search<'_>, first: usize, [low, high]: [usize; 2]) {
        let lines = &search.lines[first..];
        let least = [0, 1].map(|end| least_two(lines.iter().map(|line| line.ends[end])));
        // The second completion is never later than both of the lines that lead at the low end.
        let leaders = lines.iter().filter(|line| line.ends[0] <= least[0].1);
        let latest = [least[0].1, least_two(leaders.map(|line| line.ends[1])).1];
        let rounding = ROUNDING * latest[1];
        let widest = (latest[0] - least[0].0).max(latest[1] - least[1].0) + rounding;
        if high - low < 2 || search.best.is_some_and(|(gap, _)| widest < gap.0) {
            return;
        }
        let own = search.lines.len();
        for place in first..own {
            let line = search.lines[place];
            if (0..2).any(|end| line.ends[end] <= latest[end] + rounding) {
                search.lines.push(line);
            }
        }
        let rise = |line: &Line| line.ends[1] - line.ends[0];
        match search.lines[own..] {
            [a, b]
                if least[1].0.is_finite()
                    && (latest[1].is_infinite() || (rise(&a) - rise(&b)).abs() <= rounding) =>
            {
                self.scan(search, [a.offer, b.offer], low + 1..high);
            }
            _ => self.bisect(search, own, [low, high]),
        }
        search.lines.truncate(own);
    }

    fn bisect(&mut self, search: &mut Search<'_>, first: usize, [low, high]: [usize; 2]) {
        let (middle, lower) = (low.midpoint(high), search.lines.len());
        search.lines.extend_from_within(first..);
        self.weigh(search, lower, 1, middle);
        for place in first..lower {
            search.lines[place].ends[0] = search.lines[place + lower - first].ends[1];
        }
        self.search_between(search, lower, [low, middle]);
        search.lines.truncate(lower);
        self.search_between(search, first, [middle, high]);
    }

    /// Weighs each of some rungs, for which no other offers count.
    fn scan(&mut self, search: &mut Search<'_>, offers: [Offer; 2], rungs: std::ops::Range<usize>) {
        const BLOCK: usize = 32;
        for Offer { like, .. } in offers {
            let time = |&job: &u32| search.decision.time_on(&search.jobs[job as usize], like);
            self.times.entry(like).or_insert_with(|| self.jobs.iter().map(time).collect());
        }
        let ([a, b], times) = (offers, offers.map(|offer| &self.times[&offer.like]));
        for first in rungs.clone().step_by(BLOCK) {
            let block = first..rungs.end.min(first + BLOCK);
            let pairs = times[0][block.clone()].iter().zip(&times[1][block.clone()]);
            let gaps = pairs.map(|(on_a, on_b)| ((b.ready + on_b) - (a.ready + on_a)).abs());
            let needs = gaps.zip(&self.numbers[block.clone()]);
            let (widest, earliest) =
                search.best.map_or((0.0, f64::INFINITY), |best| (best.0.0, best.1.0 as f64));
            // Without a branch, so that several are compared at once.
            let beats = |(gap, &number): (f64, &f64)| {
                (gap > widest) | ((gap == widest) & (number < earliest))
            };
            if needs.clone().fold(0, |count, need| count + u64::from(beats(need))) > 0 {
                for (rung, need) in block.zip(needs).filter(|&(_, need)| beats(need)) {
                    search.weigh(rung, need.0, *need.1);
                }
            }
        }
    }
}
