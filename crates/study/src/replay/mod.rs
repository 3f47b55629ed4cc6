//! A run rebuilt from its trace, or run again with other settings.

mod diff;
mod scenario;
mod verify;

use std::fs::File;
use std::path::{Path, PathBuf};

use makespan_engine::{Observer, Summary};
use makespan_model::HostId;
use makespan_scenario::{PolicyInfo, Scenario};
use makespan_trace::{Limits, Snapshot, StateAt, Trace};
use makespan_workload::Rules;
use serde::Serialize;

use crate::words::{counted, duration};
use crate::{Caveat, CaveatKind, Error, FinishedRun, RunResult, Runner};
pub use diff::{DiffResult, diff};
pub(crate) use scenario::scenario_of_trace;
pub use scenario::{is_trace, load_scenario};
pub use verify::{Verification, verify};

/// A trace that is open, and ready to be replayed.
#[derive(Debug)]
pub struct Replayer {
    path: PathBuf,
    trace: Trace<'static>,
    overrides: Vec<String>,
    /// The trace's, after any overrides.
    scenario: Scenario,
}

/// A replayed or varied run. Its serialisation is the JSON of `replay`.
#[derive(Clone, Debug, Serialize)]
pub struct ReplayResult {
    /// The run's scenario and totals.
    #[serde(skip)]
    pub run: FinishedRun,
    /// Its result, with the caveats of the replay added.
    #[serde(flatten)]
    pub result: RunResult,
    /// Where the trace ends early, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken: Option<BrokenTrace>,
    /// Whether simulating again was found to give the same events.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub verified: bool,
    /// The run in the trace, if this one was varied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<RecordedRun>,
    /// The cluster at the moment that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Snapshot>,
}

/// Where a trace ends early or is damaged.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BrokenTrace {
    /// What is wrong, and in which line.
    pub error: String,
    /// The events before it.
    pub events: u64,
    /// The time of the last of those.
    pub time: f64,
}

/// The run from which a varied one starts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecordedRun {
    /// Its policy.
    pub policy: String,
    /// Its makespan.
    pub makespan: Option<f64>,
    /// Its mean wait.
    pub mean_wait: Option<f64>,
    /// What the varied run changes.
    #[serde(skip)]
    pub overrides: Vec<String>,
}

impl Replayer {
    /// Reads the header of a trace. With `overrides`, its scenario will be changed and run again
    /// under one of `policies`.
    pub fn open(path: &Path, overrides: &[String], policies: &[PolicyInfo]) -> Result<Self, Error> {
        let trace = open(path)?;
        let scenario = match overrides {
            [] => trace.scenario().clone(),
            _ => trace.what_if(overrides, Path::new(""), policies)?,
        };
        Ok(Self { path: path.to_owned(), trace, overrides: overrides.to_vec(), scenario })
    }

    /// The scenario of the run that an observer will see.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The host of each VM in that run.
    pub fn vm_hosts(&self) -> Vec<Option<HostId>> {
        if self.overrides.is_empty() {
            self.trace.vm_hosts().to_vec()
        } else {
            let setup = self.scenario.setup();
            makespan_host::Machines::new(&setup.platform, setup.scheduler.placement).vm_hosts()
        }
    }

    /// Shows the run to `observer`. A broken trace gives what it has, unless it is to be varied.
    pub fn run(
        self,
        runner: Runner<'_>,
        observer: &mut dyn Observer,
    ) -> Result<ReplayResult, Error> {
        let _span = tracing::info_span!("replay", trace = %self.path.display()).entered();
        if self.overrides.is_empty() {
            Ok(self.rebuild(observer))
        } else {
            self.vary(runner, observer)
        }
    }

    fn rebuild(self, observer: &mut dyn Observer) -> ReplayResult {
        let broken = match self.trace.replay(Some(observer)) {
            Ok(summary) => {
                tracing::info!(events = summary.events, "read the whole trace");
                return ReplayResult::new(FinishedRun::new(&self.scenario, summary));
            }
            Err(broken) => *broken,
        };
        let (events, time) = (broken.events, broken.time);
        let message = format!(
            "The trace is not whole. This is only what had ended in its first {}, up to {}.",
            counted(events, "event"),
            duration(Some(time))
        );
        let mut replay = ReplayResult::new(FinishedRun::new(&self.scenario, broken.before));
        replay.result.caveats.push(Caveat::new(CaveatKind::BrokenTrace, message));
        replay.broken = Some(BrokenTrace { error: broken.error.to_string(), events, time });
        replay
    }

    fn vary(self, runner: Runner<'_>, observer: &mut dyn Observer) -> Result<ReplayResult, Error> {
        let policy = self.trace.scenario().setup().scheduler.policy.clone();
        let to_rerun = has_older_rules(&self.trace).then(|| self.trace.scenario().clone());
        let recorded = self.trace.replay(None).map_err(|broken| unreadable(&self.path, broken))?;
        let mut replay = ReplayResult::new(crate::run(runner, &self.scenario, Some(observer))?);
        let runs = [&recorded, &replay.run.summary];
        replay.result.caveats.extend(diff::different_work(runs, ["the recorded run", "this one"]));
        if let Some(unchanged) = to_rerun {
            let rerun = crate::run(runner, &unchanged, None).ok().map(|run| run.summary);
            replay.result.caveats.extend(older_rules(&recorded, rerun.as_ref()));
        }
        replay.recorded = Some(RecordedRun {
            policy,
            makespan: recorded.all.makespan(),
            mean_wait: recorded.all.mean_wait(),
            overrides: self.overrides,
        });
        Ok(replay)
    }
}

/// Keeps the effect of corrected rules from being taken for that of the overrides. `rerun` is the
/// recorded scenario under the current rules, if that can run.
fn older_rules(recorded: &Summary, rerun: Option<&Summary>) -> Option<Caveat> {
    let figures = |run: &Summary| [run.all.makespan(), run.all.mean_wait()].map(duration);
    let consequence = match rerun.map(figures) {
        Some(same) if same == figures(recorded) => return None,
        Some([makespan, wait]) => format!(
            "Without the overrides, this build gives a makespan of {makespan} \
             and a mean wait of {wait}: compare with those."
        ),
        None => "So the runs may differ by more than the overrides.".to_owned(),
    };
    let cause = "Release 1 recorded this trace, under rules that have been corrected since.";
    Some(Caveat::new(CaveatKind::OlderRules, format!("{cause} {consequence}")))
}

impl ReplayResult {
    fn new(run: FinishedRun) -> Self {
        let result = RunResult::new(&run.scenario, &run.summary);
        Self { run, result, broken: None, verified: false, recorded: None, at: None }
    }

    /// Adds the moment that `state` watched for, unless the trace broke off before it had passed.
    pub fn add_moment(&mut self, state: &StateAt) {
        self.at = (self.broken.is_none() || state.is_past()).then(|| state.snapshot());
    }

    /// It is an error if the trace, which is at `path`, was not whole.
    pub fn require_whole(&self, path: &Path) -> Result<(), Error> {
        self.broken.as_ref().map_or(Ok(()), |broken| Err(unreadable(path, &broken.error)))
    }
}

fn open(path: &Path) -> Result<Trace<'static>, Error> {
    let file = File::open(path)
        .map_err(|error| Error::Invalid(format!("cannot read {}: {error}", path.display())))?;
    Trace::open(file, Limits::default()).map_err(|error| unreadable(path, error))
}

fn has_older_rules(trace: &Trace<'_>) -> bool {
    trace.bundle().rules != Rules::Current
}

fn unreadable(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("{}: {why}", path.display()))
}
