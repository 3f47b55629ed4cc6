//! A temporary folder, and the ways to run makespan in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use makespan_broker::policy_info;
use makespan_engine::Summary;
use makespan_model::Setup;
use makespan_policies::built_in;
use makespan_scenario::Scenario;
use serde_json::Value;
use tempfile::TempDir;

use crate::row::{IfPresent, Missing};
use crate::timing::{self, Timed};
use crate::{Result, peers};

const MAKESPAN: &str = env!("CARGO_BIN_EXE_makespan");

pub(crate) struct WorkDir(TempDir);

impl WorkDir {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?))
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        fs::write(self.path(name), content)?;
        Ok(self.path(name))
    }

    /// Reads a scenario and the files that it names.
    pub(crate) fn load(&self, scenario: &str) -> Result<Setup> {
        let known = Vec::from_iter(built_in().iter().map(policy_info));
        Ok(Scenario::parse(scenario, "scenario", self.0.path(), &[], &known)?.setup().clone())
    }

    /// Runs the `makespan` program on `scenario`, which is its default file.
    pub(crate) fn program(&self, scenario: &str, arguments: &str) -> Result<Timed<Value>> {
        let Timed { seconds, value } = self.execute(Command::new(MAKESPAN), scenario, arguments)?;
        Ok(Timed { seconds, value: serde_json::from_str(&value)? })
    }

    /// The peak resident bytes of the program. A direct child would inherit this process's peak.
    pub(crate) fn peak_memory(&self, scenario: &str, arguments: &str) -> Result<IfPresent<f64>> {
        let mut time = Command::new("time");
        if !peers::works(Command::new("time").arg("--version")) {
            return Ok(Err(Missing("`apt-get install time`")));
        }
        time.args(["--format=%M", "--output=peak", MAKESPAN]);
        self.execute(time, scenario, arguments)?;
        Ok(Ok(fs::read_to_string(self.path("peak"))?.trim().parse::<f64>()? * 1024.0))
    }

    fn execute(&self, mut command: Command, scenario: &str, words: &str) -> Result<Timed<String>> {
        self.write("scenario.toml", scenario)?;
        timing::process(command.current_dir(self.0.path()).args(words.split(' ')).arg("--json"))
    }
}

/// One run through the engine of `makespan run`. Tasks that never ran would flatter its time.
pub(crate) fn simulate(setup: &Setup) -> Result<Summary> {
    let policy = built_in().into_iter().find(|policy| policy.name() == setup.scheduler.policy);
    let summary = makespan_engine::run(setup, &policy.ok_or("there is no such policy")?, None)?;
    match setup.task_count() - summary.all.done - summary.all.killed {
        0 => Ok(summary),
        left => Err(format!("{left} tasks did not run").into()),
    }
}

/// The CPU seconds that the engine takes for each task, with the results.
pub(crate) fn time_per_task(setup: &Setup) -> Result<Timed<Summary>> {
    let Timed { seconds, value } = timing::best_cpu(|| simulate(setup))?;
    Ok(Timed { seconds: seconds / setup.task_count() as f64, value })
}

pub(crate) fn number(json: &Value, key: &str) -> Result<f64> {
    Ok(json[key].as_f64().ok_or_else(|| format!("the program printed no `{key}`"))?)
}
