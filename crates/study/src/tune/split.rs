//! The parts of a log: one to search on, and one that the search never sees.

use makespan_model::{Setup, User};

/// The held-out part is also replayed in so many stretches, whose differences give the interval.
pub(super) const STRETCHES: usize = 10;
/// With fewer jobs than this for each stretch, a log is not split.
const FEWEST_JOBS: usize = 10;

/// Which jobs of the scenario's logs a run measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Training,
    HeldOut,
    Stretch(usize),
}

/// Where each log is cut.
#[derive(Clone, Debug, Default)]
pub(super) struct Split {
    /// Each log's name, and the times of its `window` at which the stretches begin.
    logs: Vec<(String, Vec<f64>)>,
}

impl Split {
    /// Each log is cut in the middle of its measured jobs.
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            logs: setup.users.iter().filter_map(|it| Some((it.name.clone(), cuts(it)?))).collect(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.logs.is_empty()
    }

    /// Those that make a scenario measure a part. The outer ends of a window stay as they are.
    pub(super) fn overrides(&self, part: Part) -> Vec<String> {
        let mut overrides = Vec::new();
        for (name, cuts) in &self.logs {
            let (from, until) = match part {
                Part::Training => (None, cuts.first()),
                Part::HeldOut => (cuts.first(), None),
                Part::Stretch(index) => (cuts.get(index), cuts.get(index + 1)),
            };
            for (key, time) in [("from", from), ("until", until)] {
                overrides
                    .extend(time.map(|time| format!("users.{name}.workload.window.{key}={time}")));
            }
        }
        overrides
    }
}

fn cuts(user: &User) -> Option<Vec<f64>> {
    let list = user.workload.list()?;
    let (zero, scale) = list.notes.window_clock?;
    let measured =
        (0..).zip(&list.tasks).filter(|&(index, _)| user.workload.record(index).is_measured);
    let mut times = Vec::from_iter(measured.map(|(_, task)| (zero + task.submit * scale).round()));
    times.sort_by(f64::total_cmp);
    // Jobs that were submitted together stay together, and each stretch has some.
    let earliest = *times.first()?;
    let later = &times[(times.len() / 2).max(times.partition_point(|&time| time <= earliest))..];
    let cuts = (0..STRETCHES).map(|index| later.get(index * later.len() / STRETCHES).copied());
    let cuts: Vec<f64> = cuts.collect::<Option<_>>()?;
    (later.len() >= STRETCHES * FEWEST_JOBS && cuts.is_sorted_by(|a, b| a < b)).then_some(cuts)
}
