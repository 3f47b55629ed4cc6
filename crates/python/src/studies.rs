//! The studies that begin with no scenario, and the command line.

use std::ffi::OsString;
use std::path::PathBuf;

use makespan::{Filter, FitOptions, Game, ModelKind, Program, ReplayOptions, TorusOptions};
use pyo3::prelude::*;

use crate::call::Call;
use crate::outcome::Outcome;
use crate::policy::{PythonPolicy, one_of, shared};
use crate::scenario::outputs;

/// The users, hosts, tasks and partitions to show, and the time at which.
type Shown = ([Vec<String>; 4], Option<f64>);

const MODELS: [(&str, ModelKind); 3] =
    [("law", ModelKind::Law), ("stalls", ModelKind::Stalls), ("empirical", ModelKind::Empirical)];

#[pyfunction]
pub(crate) fn replay(
    py: Python<'_>,
    trace: PathBuf,
    changes: Vec<String>,
    partial: bool,
    shown: Shown,
    files: [Option<PathBuf>; 3],
    policies: Vec<PythonPolicy>,
) -> PyResult<Outcome> {
    let (mut filter, (names, at)) = (Filter::default(), shown);
    [filter.users, filter.hosts, filter.tasks, filter.partitions] = names;
    let options = ReplayOptions::new().partial(partial).filter(filter);
    let options = changes.into_iter().fold(options, ReplayOptions::set);
    let options = at.into_iter().fold(options, ReplayOptions::at);
    Outcome::of(py, (None, &shared(policies)), move |simulator, _| {
        let (replay, files) = simulator.replay_writing(trace, &options, &outputs(files))?;
        Ok((replay, Some(files)))
    })
}

#[pyfunction]
pub(crate) fn verify(
    py: Python<'_>,
    trace: PathBuf,
    policies: Vec<PythonPolicy>,
) -> PyResult<Outcome> {
    Outcome::of(py, (None, &shared(policies)), |simulator, _| Ok((simulator.verify(trace)?, None)))
}

#[pyfunction]
pub(crate) fn diff(py: Python<'_>, a: PathBuf, b: PathBuf) -> PyResult<Outcome> {
    Outcome::of(py, (None, &[]), |simulator, _| Ok((simulator.diff(a, b)?, None)))
}

#[pyfunction]
pub(crate) fn game_from_times(py: Python<'_>, times: Vec<(u64, f64)>) -> PyResult<Outcome> {
    Outcome::of(py, (None, &[]), move |_, _| Ok((Game::from_times(&times)?, None)))
}

#[pyfunction]
pub(crate) fn fit(
    py: Python<'_>,
    file: PathBuf,
    unit: Option<String>,
    model: Option<&str>,
    encoding: Option<String>,
) -> PyResult<Outcome> {
    let model = model.map(|word| one_of(word, "model", &MODELS)).transpose()?;
    let options = unit.into_iter().fold(FitOptions::new(), FitOptions::unit);
    let options = model.into_iter().fold(options, FitOptions::model);
    let options = encoding.into_iter().fold(options, FitOptions::encoding);
    Outcome::of(py, (None, &[]), move |simulator, _| Ok((simulator.fit(file, &options)?, None)))
}

#[pyfunction]
pub(crate) fn torus(
    py: Python<'_>,
    file: PathBuf,
    changes: Vec<String>,
    model_only: bool,
) -> PyResult<Outcome> {
    let options = TorusOptions::new().model_only(model_only);
    let options = changes.into_iter().fold(options, TorusOptions::set);
    Outcome::of(py, (None, &[]), move |simulator, _| Ok((simulator.torus(file, &options)?, None)))
}

#[pyfunction]
pub(crate) fn main(
    py: Python<'_>,
    arguments: Vec<OsString>,
    command: Vec<OsString>,
    files: Vec<PathBuf>,
    jobs: Option<usize>,
    policies: Vec<PythonPolicy>,
) -> PyResult<u8> {
    let (call, policies) = (Call::new(), shared(policies));
    let simulator = call.simulator(&policies);
    let program = Program::new(command, files);
    call.wait(py, (jobs, &policies), move || Ok(simulator.main_as(program, arguments)))
}
