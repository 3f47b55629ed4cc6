//! The parts of a log or table: one to search on, and one that the search never measures.

use std::sync::Arc;

use makespan_model::{JobRecord, Setup, TaskList, User, Workload};
use makespan_scenario::Scenario;

/// The held-out part is also measured in so many stretches, whose differences give the interval.
pub(super) const STRETCHES: usize = 10;
/// With fewer jobs than this for each stretch, a log is not split.
const FEWEST_JOBS: usize = 10;

/// Which jobs of the scenario's logs a run measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Training,
    HeldOut,
    /// A stretch of the held-out part, amid the rest of it.
    Stretch(usize),
    /// The same as a window of its own, which is all that a game can play.
    Window(usize),
}

/// Where each log is cut.
#[derive(Clone, Debug)]
pub(super) struct Split {
    /// Each log's name, and the times of its `window` at which the stretches begin.
    logs: Vec<(String, Vec<f64>)>,
    /// Whether some jobs are listed, and yet not held out.
    pub(super) repeats_jobs: bool,
}

impl Split {
    /// Each log is cut in the middle of its measured jobs, if it takes a `window`.
    pub(super) fn new(scenario: &Scenario) -> Self {
        let cut = |user: &User| {
            let cuts = cuts(user)?;
            scenario.with(&[window(&user.name, "from", cuts[0])]).ok()?;
            Some((user.name.clone(), cuts))
        };
        let is_recorded = |user: &&User| user.workload.list().is_some_and(|it| !it.notes.is_drawn);
        let recorded = scenario.setup().users.iter().filter(is_recorded);
        let logs = Vec::from_iter(recorded.clone().filter_map(cut));
        Self { repeats_jobs: logs.len() < recorded.count(), logs }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.logs.is_empty()
    }

    /// Those that make a scenario replay a part. The outer ends of a window stay as they are.
    pub(super) fn overrides(&self, part: Part) -> Vec<String> {
        let mut overrides = Vec::new();
        for (name, cuts) in &self.logs {
            let (from, until) = match part {
                Part::Training => (None, cuts.first()),
                Part::HeldOut | Part::Stretch(_) => (cuts.first(), None),
                Part::Window(index) => (cuts.get(index), cuts.get(index + 1)),
            };
            for (key, time) in [("from", from), ("until", until)] {
                overrides.extend(time.map(|&time| window(name, key, time)));
            }
        }
        overrides
    }

    /// The setup of the held-out part with only one stretch measured. Replayed alone, a stretch
    /// would start on an empty machine, and so have shorter queues than the figure that it is to test.
    pub(super) fn measuring(&self, stretch: usize, setup: &Setup) -> Setup {
        let mut setup = setup.clone();
        for User { name, workload, .. } in &mut setup.users {
            let cuts = self.logs.iter().find(|log| log.0 == *name);
            let (Some((_, cuts)), Workload::Listed(list)) = (cuts, workload) else { continue };
            let times = cuts[stretch]..cuts.get(stretch + 1).copied().unwrap_or(f64::INFINITY);
            let list = Arc::make_mut(list);
            list.records.resize(list.tasks.len(), JobRecord::EMPTY);
            list.names.resize(list.names.len().max(1), String::new());
            for index in 0..list.tasks.len() {
                list.records[index].is_measured &= times.contains(&window_time(list, index));
            }
            let (zero, scale) = list.notes.window_clock.unwrap_or((0.0, 1.0));
            let [from, until] = [times.start, times.end].map(|time| (time - zero) / scale);
            let covered = list.notes.covered.unwrap_or((from, until));
            list.notes.covered = Some((covered.0.max(from), covered.1.min(until)));
        }
        setup
    }
}

fn window(name: &str, end: &str, time: f64) -> String {
    format!("users.{name}.workload.window.{end}={time}")
}

/// A task's submit as a `window` counts it. A log has whole seconds.
fn window_time(list: &TaskList, index: usize) -> f64 {
    let submit = list.tasks[index].submit;
    list.notes.window_clock.map_or(submit, |(zero, scale)| (zero + submit * scale).round())
}

fn cuts(user: &User) -> Option<Vec<f64>> {
    let list = user.workload.list()?;
    let measured = (0..list.tasks.len()).filter(|&it| user.workload.record(it as u64).is_measured);
    let mut times = Vec::from_iter(measured.map(|index| window_time(list, index)));
    times.sort_by(f64::total_cmp);
    // Jobs that were submitted together stay together, and each stretch has some.
    let earliest = *times.first()?;
    let later = &times[(times.len() / 2).max(times.partition_point(|&time| time <= earliest))..];
    let cuts = (0..STRETCHES).map(|index| later.get(index * later.len() / STRETCHES).copied());
    let cuts: Vec<f64> = cuts.collect::<Option<_>>()?;
    (later.len() >= STRETCHES * FEWEST_JOBS && cuts.is_sorted_by(|a, b| a < b)).then_some(cuts)
}
