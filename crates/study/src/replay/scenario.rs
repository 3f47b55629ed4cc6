//! A trace in the place of a scenario file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use makespan_scenario::{PolicyInfo, Scenario};

use crate::Error;

/// Whether the file at `path` begins as a trace does. A pipe is not looked into, and so is none.
pub fn is_trace(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(8).read_to_end(&mut start)).is_ok()
        && makespan_trace::may_begin_with(&start)
}

/// Reads the scenario in the TOML file or the trace at `path`, with `overrides`.
pub fn load_scenario(
    path: &Path,
    overrides: &[String],
    policies: &[PolicyInfo],
) -> Result<Scenario, Error> {
    if is_trace(path) {
        scenario_of_trace(path, overrides, policies, false)
    } else {
        Ok(Scenario::load(path, overrides, policies)?)
    }
}

/// As [`Scenario::of_trace`].
pub(crate) fn scenario_of_trace(
    path: &Path,
    overrides: &[String],
    policies: &[PolicyInfo],
    is_recorded: bool,
) -> Result<Scenario, Error> {
    let trace = super::open(path)?;
    // Other policies can be compared on the trace of one that this program lacks.
    let is_foreign = |own: &&PolicyInfo| policies.iter().all(|known| known.name != own.name);
    let foreign = trace.scenario().policy().filter(is_foreign);
    let policies = Vec::from_iter(policies.iter().chain(foreign).cloned());
    Ok(Scenario::of_trace(trace.bundle(), path, overrides, &policies, is_recorded)?)
}
