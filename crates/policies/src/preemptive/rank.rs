//! How the preemptive policies rank tasks.

use makespan_broker::{Decision, Job, Resources};
use ordered_float::OrderedFloat;

/// A task's place in the ranking, the least first.
pub(super) type Key = (OrderedFloat<f64>, i64);

/// Who goes first.
#[derive(Clone, Debug)]
pub(crate) enum Rank {
    /// The least remaining time.
    Time,
    /// The least remaining time times width.
    Service,
    /// The one whose time so far, times its width, has reached the fewest of these thresholds.
    Attained(Vec<f64>),
}

/// Its GPUs or, if it has none, its cores.
fn width(request: Resources) -> f64 {
    f64::from(if request.gpus() > 0 { request.gpus() } else { request.cores() })
}

impl Rank {
    /// The key of a task that has not run since `job` was looked up, and by how much its value
    /// falls in each second of its estimate. Under `Attained` the list decides instead.
    pub(super) fn by_estimate(&self, decision: &Decision<'_>, job: &Job) -> (Key, f64) {
        let factor = if matches!(self, Self::Service) { width(job.request()) } else { 1.0 };
        ((OrderedFloat(decision.estimate(job) * factor), job.arrival() as i64), factor)
    }

    /// After how many seconds of running a task leaves a level, if it ever does. A whole threshold
    /// is reached after a whole number of seconds, as in Tiresias.
    pub(super) fn seconds_to_leave(&self, level: usize, request: Resources) -> Option<f64> {
        let Self::Attained(thresholds) = self else { return None };
        let threshold = *thresholds.get(level)?;
        let seconds = threshold / width(request);
        Some(if threshold.fract() == 0.0 { seconds.ceil() } else { seconds })
    }
}

/// The lists of least attained service: one for each level, with the chosen tasks ahead.
#[derive(Debug, Default)]
pub(super) struct Lists {
    /// The last places given at either end.
    front: i64,
    back: i64,
}

impl Lists {
    /// Behind the tasks of that level that have been chosen.
    pub(super) fn chosen(&mut self, level: usize) -> Key {
        self.back += 1;
        (OrderedFloat((2 * level) as f64), self.back)
    }

    /// Ahead of the tasks of that level that wait.
    pub(super) fn first(&mut self, level: usize) -> Key {
        self.front -= 1;
        (OrderedFloat((2 * level + 1) as f64), self.front)
    }

    /// At the tail of that level.
    pub(super) fn last(&mut self, level: usize) -> Key {
        self.back += 1;
        (OrderedFloat((2 * level + 1) as f64), self.back)
    }

    /// Where a task goes that has not been chosen: ahead of the others that wait, if it had been.
    pub(super) fn passed_over(&mut self, key: Key) -> Key {
        if !Self::is_chosen(key) {
            return key;
        }
        self.front -= 1;
        (key.0 + 1.0, self.front)
    }

    fn is_chosen(key: Key) -> bool {
        key.0.0 % 2.0 == 0.0
    }
}
