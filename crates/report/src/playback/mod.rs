//! A run, collected for the page.
//!
//! Every entry that begins before a horizon is kept, so the picture up to there is exact. The
//! horizon moves in only when memory or the file's size demands it, and then averages over bands of
//! lanes stand in for what lies beyond.

mod columns;
mod data;
mod entry;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use crate::Slice;
use crate::gantt::{Bands, Bins, Span, Subject, stretch};
pub(crate) use data::{HostShares, Names};
use entry::Entry;
pub(crate) use entry::{Course, Outcome};

const OVERVIEW_BINS: u64 = 2048;
const QUEUE_BINS: u64 = 1 << 16;
/// In characters. Names are cut to this, to bound memory.
const LONGEST_NAME: usize = 100;

#[derive(Clone, Copy, Debug)]
struct Limits {
    /// The entries that are kept in memory.
    entries: usize,
    /// Their spans, one for each lane that they hold.
    spans: usize,
    /// The size of the packed data.
    bytes: usize,
}

/// Collects a run in any order and in bounded memory, for
/// [`Page::playback`](crate::Page::playback).
#[derive(Clone, Debug)]
pub struct Playback {
    /// A sentence to stand above the chart.
    pub note: Option<String>,
    pub(crate) subject: &'static Subject,
    /// The user's time of the chart's time 0.
    pub(crate) origin: f64,
    /// Its Unix time, if the run has dates.
    pub(crate) epoch: Option<f64>,
    /// With these, the curve of cores is the hosts' utilisation.
    pub(crate) host_shares: Option<HostShares>,
    lanes: usize,
    limits: Limits,
    kept: Vec<Entry>,
    kept_spans: usize,
    /// What more there is to say of entries, which many share, each with its index.
    remarks: FxHashMap<String, u32>,
    horizon: f64,
    /// All spans, once some have been let go.
    overview: Option<Bands>,
    /// All waits, for the page to fall back on then.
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
            origin: 0.0,
            epoch: None,
            host_shares: None,
            lanes,
            limits: Limits { entries: 1_200_000, spans: 3_000_000, bytes: 17_000_000 },
            kept: Vec::new(),
            kept_spans: 0,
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

    /// Adds a slice that did not wait, and asks for its name if it is kept. One with an unknown
    /// lane or impossible times is only counted.
    pub fn push(&mut self, slice: Slice, label: impl FnOnce() -> String) {
        let course = Course::waiting(slice.group, slice.assign, slice.assign);
        self.push_course(course, &[slice], || (label(), String::new()));
    }

    /// Adds a wait and the `slices` that follow it, which differ only in lane and cores. Asks for
    /// a name and a remark if it is kept.
    pub(crate) fn push_course(
        &mut self,
        course: Course,
        slices: &[Slice],
        texts: impl FnOnce() -> (String, String),
    ) {
        self.last_group = self.last_group.max(course.group);
        let entry = Entry::of_course(self.lanes, course, slices);
        let wait = stretch(course.since, course.until).filter(|(from, to)| from < to);
        if let Some((from, to)) = wait.filter(|_| entry.is_some()) {
            self.cover(from, to);
            self.never_started += usize::from(to.is_infinite());
            self.queue.get_or_insert_with(|| Bins::new(1, QUEUE_BINS, from)).add(0, 1.0, from, to);
        }
        self.add(entry, texts);
    }

    /// Shows a lane of so many cores as down. An infinite `to` outlasts the run.
    pub fn outage(&mut self, lane: usize, cores: u32, from: f64, to: f64) {
        let span = Span::of_outage(self.lanes, lane, cores, from, to);
        self.add(span.map(Entry::of_lane), || (String::new(), "Outage".to_owned()));
    }

    /// The same for a lane that is kept free for this `reason`.
    pub fn reservation(&mut self, lane: usize, cores: u32, from: f64, to: f64, reason: &str) {
        let span = Span::of_reservation(self.lanes, lane, cores, from, to);
        self.add(span.map(Entry::of_lane), || (String::new(), reason.to_owned()));
    }

    fn add(&mut self, entry: Option<Entry>, texts: impl FnOnce() -> (String, String)) {
        let Some(mut entry) = entry else {
            self.invalid += 1;
            return;
        };
        self.cover(entry.span.from, entry.span.to);
        if let Some(overview) = &mut self.overview {
            entry.spans().for_each(|span| overview.add(&span));
        }
        if entry.span.from < self.horizon {
            let (label, remark) = texts();
            let next = self.remarks.len() as u32;
            if !remark.is_empty() {
                entry.remark = *self.remarks.entry(shortened(remark)).or_insert(next);
            }
            entry.label = shortened(label).into();
            self.kept_spans += entry.span_count();
            self.kept.push(entry);
        }
        while self.kept.len() > self.limits.entries || self.kept_spans > self.limits.spans {
            self.overview = self.overview.take().or_else(|| Some(self.overview_of_kept()));
            // Leaving some room makes this rare.
            self.horizon = horizon_for(self.kept.iter(), self.kept.len() * 7 / 8);
            self.kept.retain(|entry| entry.span.from < self.horizon);
            self.kept_spans = self.kept.iter().map(Entry::span_count).sum();
        }
    }

    /// Makes the chart hold these times, as far as they are finite.
    pub(crate) fn cover(&mut self, from: f64, to: f64) {
        let to = if to.is_finite() { to } else { from };
        let [first, last] = self.range.unwrap_or([from, to]);
        self.range = Some([first.min(from), last.max(to)]);
    }

    fn overview_of_kept(&self) -> Bands {
        Bands::of(self.lanes, OVERVIEW_BINS, self.kept.iter().flat_map(Entry::spans))
    }
}

/// The latest time before which at most `most` entries begin.
fn horizon_for<'a>(kept: impl Iterator<Item = &'a Entry>, most: usize) -> f64 {
    nth_smallest(kept.map(|entry| entry.span.from).collect(), most).unwrap_or(f64::INFINITY)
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
