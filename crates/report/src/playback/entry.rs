//! What the page can tell of by itself: an attempt, a VM's stay or wait, an outage or a reservation.

use makespan_model::{State, TaskRef};

use crate::Slice;
use crate::gantt::{Layer, Span, stretch};

/// What slices leave unsaid of an attempt or a stay.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    pub group: usize,
    /// When it began to wait.
    pub since: f64,
    /// When it stopped waiting: infinite if it never did, and `since` if it never joined the queue.
    pub until: f64,
    /// Whether it still went on when the run ended.
    pub is_open: bool,
    /// None for a VM.
    pub outcome: Option<Outcome>,
}

/// How an attempt at a task ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub task: TaskRef,
    pub state: State,
    /// Whether another attempt follows.
    pub again: bool,
    pub is_measured: bool,
    /// Those that it asked for.
    pub cores: u32,
    pub gpus: u32,
    pub recorded_wait: Option<f64>,
}

impl Course {
    /// That of something which is no task.
    pub(crate) fn waiting(group: usize, since: f64, until: f64) -> Self {
        Self { group, since, until, is_open: false, outcome: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Its times, and its first lane. If it has none, the instant at which it stopped waiting.
    pub span: Span,
    /// Each further lane with its cores, or none if it has no lane at all.
    further: Option<Box<[(usize, u32)]>>,
    /// None for an outage or a reservation.
    pub group: Option<usize>,
    pub since: f64,
    pub is_open: bool,
    pub outcome: Option<Outcome>,
    pub label: Box<str>,
    pub remark: u32,
}

impl Entry {
    /// An outage or a reservation.
    pub(super) fn of_lane(span: Span) -> Self {
        Self {
            span,
            further: Some(Box::default()),
            group: None,
            since: span.from,
            is_open: span.to.is_infinite(),
            outcome: None,
            label: Box::default(),
            remark: 0,
        }
    }

    /// None if a lane is not one of so many `lanes`, or if the times are impossible.
    pub(super) fn of_course(lanes: usize, course: Course, slices: &[Slice]) -> Option<Self> {
        let Course { group, since, until, is_open, outcome } = course;
        // Within an instant, times may be out of order in their last digits.
        let (since, until) = stretch(since.min(until), until)?;
        let placed = match slices.split_first() {
            Some((&first, others)) => {
                let part = |it: &Slice| (it.lane < lanes).then_some((it.lane, it.cores));
                let further = others.iter().map(part).collect::<Option<_>>()?;
                Self { further: Some(further), ..Self::of_lane(Span::of_slice(lanes, first)?) }
            }
            None => {
                let time = if until.is_finite() { until } else { since };
                let span = Span::of_outage(1, 0, 0, time, time)?;
                let span = Span { layer: Layer::compute(group), ..span };
                Self { further: None, ..Self::of_lane(span) }
            }
        };
        let is_open = is_open || until.is_infinite();
        Some(Self { group: Some(group), since, is_open, outcome, ..placed })
    }

    pub(super) fn span_count(&self) -> usize {
        self.further.as_ref().map_or(0, |further| 1 + further.len())
    }

    /// One for each of its lanes.
    pub(super) fn spans(&self) -> impl Iterator<Item = Span> {
        let first = self.further.is_some().then_some(self.span);
        let further = self.further.iter().flatten();
        first.into_iter().chain(further.map(|&(lane, cores)| Span { lane, cores, ..self.span }))
    }
}
