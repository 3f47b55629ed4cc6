//! A run, collected for the page.
//!
//! Every span that begins before a horizon is kept, so the picture up to there is exact. The
//! horizon moves in only when memory or the file's size demands it, and then averages over bands of
//! lanes stand in for what lies beyond.

mod columns;
mod data;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use crate::Slice;
use crate::gantt::{Bands, Bins, Span, Subject, stretch};
pub(crate) use data::Names;

const OVERVIEW_BINS: u64 = 2048;
const QUEUE_BINS: u64 = 1 << 16;
/// In characters. Names are cut to this, to bound memory.
const LONGEST_NAME: usize = 100;

#[derive(Clone, Copy, Debug)]
struct Limits {
    /// The spans that are kept in memory.
    spans: usize,
    /// The size of the packed data.
    bytes: usize,
}

/// A span that is shown by itself.
#[derive(Clone, Debug)]
struct Kept {
    span: Span,
    /// None for an outage.
    group: Option<usize>,
    label: Box<str>,
    remark: u32,
}

/// Collects a run in any order and in bounded memory, for
/// [`Page::playback`](crate::Page::playback).
#[derive(Clone, Debug)]
pub struct Playback {
    /// A sentence to stand above the chart.
    pub note: Option<String>,
    pub(crate) subject: &'static Subject,
    lanes: usize,
    limits: Limits,
    kept: Vec<Kept>,
    /// What more there is to say of spans, which many share, each with its index.
    remarks: FxHashMap<String, u32>,
    horizon: f64,
    /// All spans, once some have been let go.
    overview: Option<Bands>,
    queue: Option<Bins>,
    never_started: usize,
    /// The first and the last time that came.
    range: Option<[f64; 2]>,
    invalid: usize,
    last_group: usize,
}

impl Playback {
    /// An empty run on so many lanes.
    pub fn new(lanes: usize) -> Self {
        Self {
            note: None,
            subject: Subject::TASKS,
            lanes,
            limits: Limits { spans: 1_200_000, bytes: 17_000_000 },
            kept: Vec::new(),
            remarks: FxHashMap::from_iter([(String::new(), 0)]),
            horizon: f64::INFINITY,
            overview: None,
            queue: None,
            never_started: 0,
            range: None,
            invalid: 0,
            last_group: 0,
        }
    }

    pub(crate) fn of(self, subject: &'static Subject) -> Self {
        Self { subject, ..self }
    }

    /// This run, in at most so many bytes of the page.
    pub(crate) fn within(self, bytes: usize) -> Self {
        Self { limits: Limits { bytes, ..self.limits }, ..self }
    }

    /// Adds a slice, and asks for its task's name if it is kept. One with an unknown lane or
    /// impossible times is only counted.
    pub fn push(&mut self, slice: Slice, label: impl FnOnce() -> String) {
        self.push_remarked(slice, || (label(), String::new()));
    }

    /// The same for a task that has a name and a remark.
    pub fn push_remarked(&mut self, slice: Slice, texts: impl FnOnce() -> (String, String)) {
        self.last_group = self.last_group.max(slice.group);
        self.add(Span::of_slice(self.lanes, slice), Some(slice.group), texts);
    }

    /// Counts one attempt in the queue. `until` is infinite for a task that never ran.
    pub fn waited(&mut self, submit: f64, until: f64) {
        if let Some((from, to)) = stretch(submit, until).filter(|(from, to)| from < to) {
            self.cover(from, to);
            self.never_started += usize::from(to.is_infinite());
            self.queue.get_or_insert_with(|| Bins::new(1, QUEUE_BINS, from)).add(0, 1.0, from, to);
        }
    }

    /// Shows a lane of so many cores as down. An infinite `to` lasts until the chart ends.
    pub fn outage(&mut self, lane: usize, cores: u32, from: f64, to: f64) {
        self.add(Span::of_outage(self.lanes, lane, cores, from, to), None, Default::default);
    }

    /// Shows a lane as kept free for this `reason`.
    pub fn reservation(&mut self, lane: usize, cores: u32, from: f64, to: f64, reason: &str) {
        let span = Span::of_reservation(self.lanes, lane, cores, from, to);
        self.add(span, None, || (String::new(), reason.to_owned()));
    }

    fn add(
        &mut self,
        span: Option<Span>,
        group: Option<usize>,
        texts: impl FnOnce() -> (String, String),
    ) {
        let Some(span) = span else {
            self.invalid += 1;
            return;
        };
        self.cover(span.from, span.to);
        if let Some(overview) = &mut self.overview {
            overview.add(&span);
        }
        if span.from < self.horizon {
            let (label, remark) = texts();
            let next = self.remarks.len() as u32;
            let remark = if remark.is_empty() {
                0
            } else {
                *self.remarks.entry(shortened(remark)).or_insert(next)
            };
            self.kept.push(Kept { span, group, label: shortened(label).into(), remark });
        }
        if self.kept.len() > self.limits.spans {
            self.overview = self.overview.take().or_else(|| Some(self.overview_of_kept()));
            // Leaving some room makes this rare.
            self.horizon = horizon_for(self.kept.iter(), self.limits.spans * 7 / 8);
            self.kept.retain(|kept| kept.span.from < self.horizon);
        }
    }

    fn cover(&mut self, from: f64, to: f64) {
        let to = if to.is_finite() { to } else { from };
        let [first, last] = self.range.unwrap_or([from, to]);
        self.range = Some([first.min(from), last.max(to)]);
    }

    fn overview_of_kept(&self) -> Bands {
        Bands::of(self.lanes, OVERVIEW_BINS, self.kept.iter().map(|kept| &kept.span))
    }
}

/// The latest time before which at most `most` spans begin.
fn horizon_for<'a>(kept: impl Iterator<Item = &'a Kept>, most: usize) -> f64 {
    nth_smallest(kept.map(|kept| kept.span.from).collect(), most).unwrap_or(f64::INFINITY)
}

fn nth_smallest(mut values: Vec<f64>, index: usize) -> Option<f64> {
    (index < values.len()).then(|| *values.select_nth_unstable_by(index, f64::total_cmp).1)
}

fn shortened(mut name: String) -> String {
    if let Some((end, _)) = name.char_indices().nth(LONGEST_NAME) {
        name.replace_range(end.., "…");
    }
    name
}
