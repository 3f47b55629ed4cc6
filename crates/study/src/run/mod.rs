//! One run, and its result.

mod figures;
mod mean;
mod partitions;
mod result;
mod timeline;

use std::sync::OnceLock;

use makespan_engine::{Observer, Summary};
use makespan_model::State;
use makespan_scenario::Scenario;
use serde::{Serialize, Serializer};

use crate::error::SizeCheck;
use crate::trials::steps;
use crate::words::{counted, sample};
use crate::{Error, Runner};
pub use figures::Figures;
pub use partitions::PartitionResult;
pub use result::{
    Bottleneck, HostGroupResult, InputSummary, LowerBounds, RunResult, UserResult, VmPlacement,
};
pub use timeline::{Names, Timeline};

/// Simulates a scenario once. A run that stalls is no error: see [`FinishedRun::stall`].
pub fn run(
    runner: Runner<'_>,
    scenario: &Scenario,
    observer: Option<&mut dyn Observer>,
) -> Result<FinishedRun, Error> {
    let setup = scenario.setup();
    check_size(scenario, observer.is_some())?;
    tracing::info!(tasks = setup.task_count(), policy = setup.scheduler.policy, "simulating");
    let summary = runner.run(setup, observer)?;
    tracing::info!(done = summary.all.done, events = summary.events, "the run is over");
    Ok(FinishedRun::new(scenario, summary))
}

/// Refuses a run that would step through too many tasks. One that `is_watched` steps through all.
pub fn check_size(scenario: &Scenario, is_watched: bool) -> Result<(), Error> {
    let check = |steps, remedy| {
        SizeCheck { limits: scenario.limits(), study: "scenario", remedy }.run(steps)
    };
    check(steps(scenario), "use fewer tasks")?;
    let remedy = "run it without writing files, which list every task";
    if is_watched { check(scenario.setup().task_count(), remedy) } else { Ok(()) }
}

/// A scenario with the totals of its run. It serialises as its [`RunResult`].
#[derive(Clone, Debug)]
pub struct FinishedRun {
    /// What was run.
    pub scenario: Scenario,
    /// The totals.
    pub summary: Summary,
    /// The name of each user.
    pub users: Vec<String>,
    /// Worked out when first needed, since a search over many runs may want only one total.
    result: OnceLock<RunResult>,
}

impl FinishedRun {
    /// The run of `scenario` that gave `summary`.
    pub fn new(scenario: &Scenario, summary: Summary) -> Self {
        let users = scenario.setup().user_names();
        Self { scenario: scenario.clone(), summary, users, result: OnceLock::new() }
    }

    /// All its figures, and its caveats.
    pub fn result(&self) -> &RunResult {
        self.result.get_or_init(|| RunResult::new(&self.scenario, &self.summary))
    }

    /// If the run stalled, a sentence that names the tasks that are stuck.
    pub fn stall(&self) -> Option<String> {
        let total = self.summary.all.stuck;
        let stuck = self.summary.unfinished.iter().filter(|(_, state)| *state == State::Stuck);
        let names = stuck.map(|&(task, _)| self.scenario.setup().describe(task));
        (total > 0).then(|| {
            let tasks = counted(total, "stuck task");
            format!("the run can go no further, and leaves {tasks}: {}", sample(names, total))
        })
    }
}

impl Serialize for FinishedRun {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.result().serialize(serializer)
    }
}
