//! A scenario, and the studies of one.

use std::path::PathBuf;
use std::sync::Arc;

use makespan::{
    AuditOptions, Bundle, CompareOptions, GameOptions, Outputs, Progress, Simulator, SweepOptions,
    TuneOptions,
};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyByteArray;

use crate::call::Call;
use crate::errors::exception;
use crate::outcome::{Outcome, Studied};
use crate::policy::{PythonPolicy, shared};
use crate::simulation::Simulation;

/// The tasks of a longer run under a Python policy are not kept, as they would take over 400 MB.
const MOST_KEPT_TASKS: u64 = 2_000_000;

/// The fields of a [`Bundle`].
type Bundled = (String, String, Vec<Vec<String>>, Vec<(String, usize, PathBuf, Vec<u8>)>);

/// The replications, and the metric that ranks.
type Ranking = (Option<u32>, Option<String>);

#[pyclass(frozen, module = "makespan._native")]
pub(crate) struct Scenario {
    pub(crate) inner: makespan::Scenario,
    pub(crate) policies: Vec<Arc<PythonPolicy>>,
}

/// The name and summary of each built-in policy.
#[pyfunction]
pub(crate) fn policies() -> Vec<(String, String)> {
    let named = |policy: &makespan::Policy| (policy.name().to_owned(), policy.summary().to_owned());
    Simulator::new().policies().iter().map(named).collect()
}

/// The key of each metric, and whether more of it is better.
#[pyfunction]
pub(crate) fn metrics() -> Vec<(&'static str, bool)> {
    makespan::metric_keys().collect()
}

fn in_memory(data: Vec<(String, PyBackedBytes)>) -> Vec<(String, Arc<[u8]>)> {
    data.into_iter().map(|(name, bytes)| (name, Arc::from(&*bytes))).collect()
}

/// What to write, as `makespan run` names it.
pub(crate) fn outputs([out, trace, perfetto]: [Option<PathBuf>; 3]) -> Outputs {
    let outputs = out.into_iter().fold(Outputs::new(), Outputs::folder);
    let outputs = trace.into_iter().fold(outputs, Outputs::trace);
    perfetto.into_iter().fold(outputs, Outputs::perfetto)
}

impl Scenario {
    fn read(
        py: Python<'_>,
        policies: Vec<PythonPolicy>,
        read: impl FnOnce(Simulator) -> Result<makespan::Scenario, makespan::Error> + Send + 'static,
    ) -> PyResult<Self> {
        let (call, policies) = (Call::new(), shared(policies));
        let simulator = call.simulator(&policies);
        Ok(Self { inner: call.wait(py, (Some(1), &[]), || read(simulator))?, policies })
    }

    /// A further study needs only a method that calls this, and a line in `studied!`.
    fn study<R: Studied>(
        &self,
        py: Python<'_>,
        jobs: Option<usize>,
        study: impl FnOnce(makespan::Scenario, &dyn Progress) -> Result<R, makespan::Error>
        + Send
        + 'static,
    ) -> PyResult<Outcome> {
        let inner = self.inner.clone();
        Outcome::of(py, (jobs, &self.policies), move |simulator, progress| {
            Ok((study(simulator.adopt(&inner)?, progress)?, None))
        })
    }

    /// This scenario, heeding `call`.
    pub(crate) fn within(&self, call: &Arc<Call>) -> PyResult<makespan::Scenario> {
        call.simulator(&self.policies).adopt(&self.inner).map_err(|error| exception(&error))
    }
}

#[pymethods]
impl Scenario {
    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        changes: Vec<String>,
        policies: Vec<PythonPolicy>,
    ) -> PyResult<Self> {
        Self::read(py, policies, move |simulator| simulator.load_with(path, &changes))
    }

    #[staticmethod]
    fn parse(
        py: Python<'_>,
        text: String,
        folder: PathBuf,
        data: Vec<(String, PyBackedBytes)>,
        policies: Vec<PythonPolicy>,
    ) -> PyResult<Self> {
        let data = in_memory(data);
        Self::read(py, policies, move |simulator| simulator.parse_with(&text, folder, &data))
    }

    #[staticmethod]
    fn unbundle(
        py: Python<'_>,
        bundle: Bundled,
        folder: PathBuf,
        policies: Vec<PythonPolicy>,
    ) -> PyResult<Self> {
        let (label, text, changes, files) = bundle;
        let bundle = Bundle { label, text, changes, files };
        Self::read(py, policies, move |simulator| simulator.unbundle(bundle, folder))
    }

    fn bundle(&self, py: Python<'_>) -> PyResult<Bundled> {
        let bundle = py.detach(|| self.inner.bundle()).map_err(|error| exception(&error))?;
        Ok((bundle.label, bundle.text, bundle.changes, bundle.files))
    }

    fn set(
        &self,
        py: Python<'_>,
        changes: Vec<String>,
        data: Vec<(String, PyBackedBytes)>,
        policies: Vec<PythonPolicy>,
    ) -> PyResult<Self> {
        let (inner, data) = (self.inner.clone(), in_memory(data));
        Self::read(py, policies, move |simulator| simulator.adopt_with(&inner, &changes, &data))
    }

    fn warnings(&self) -> Vec<String> {
        self.inner.warnings().collect()
    }

    fn toml(&self) -> String {
        self.inner.toml()
    }

    fn policy(&self) -> &str {
        self.inner.policy()
    }

    fn task_count(&self) -> u64 {
        self.inner.task_count()
    }

    fn node_names(&self) -> Vec<String> {
        self.inner.node_names()
    }

    fn run(&self, py: Python<'_>, files: [Option<PathBuf>; 3]) -> PyResult<Outcome> {
        let is_python = self.policies.iter().any(|policy| policy.name == self.inner.policy());
        let has_folder = files[0].is_some();
        // To simulate again for them would double the time, and a policy may not repeat itself.
        let outputs =
            outputs(files).keep_tasks(is_python && self.inner.task_count() <= MOST_KEPT_TASKS);
        let run = move |scenario: makespan::Scenario| {
            scenario.run_writing(&outputs).map(|(run, files)| (run, Some(files)))
        };
        if is_python && !has_folder {
            let call = Call::new();
            let scenario = self.within(&call)?;
            return Ok(Outcome::new(call.inline(|| run(scenario))?, &call, &self.policies));
        }
        let (inner, threads) = (self.inner.clone(), (!has_folder).then_some(1));
        Outcome::of(
            py,
            (threads, &self.policies),
            move |simulator, _| run(simulator.adopt(&inner)?),
        )
    }

    fn compare(
        &self,
        py: Python<'_>,
        values: Vec<String>,
        ranking: Ranking,
        vary: Option<String>,
        of_games: (bool, bool),
        jobs: Option<usize>,
    ) -> PyResult<Outcome> {
        let (replications, by) = ranking;
        let (equilibrium, audit) = of_games;
        let options = CompareOptions::new().equilibrium(equilibrium).audit(audit);
        let options = replications.into_iter().fold(options, CompareOptions::replications);
        let options = by.into_iter().fold(options, CompareOptions::by);
        let options = vary.into_iter().fold(options, CompareOptions::vary);
        self.study(py, jobs, move |it, progress| it.compare_with(values, &options, progress))
    }

    fn sweep(
        &self,
        py: Python<'_>,
        vary: Vec<String>,
        ranking: Ranking,
        jobs: Option<usize>,
    ) -> PyResult<Outcome> {
        let (replications, by) = ranking;
        let options =
            replications.into_iter().fold(SweepOptions::new(), SweepOptions::replications);
        let options = by.into_iter().fold(options, SweepOptions::by);
        self.study(py, jobs, move |it, progress| it.sweep_with(vary, &options, progress))
    }

    fn game(
        &self,
        py: Python<'_>,
        search: bool,
        sample: bool,
        simulated_times: bool,
        jobs: Option<usize>,
    ) -> PyResult<Outcome> {
        let options =
            GameOptions::new().search(search).sample(sample).simulated_times(simulated_times);
        self.study(py, jobs, move |it, progress| it.game_with(&options, progress))
    }

    fn audit(
        &self,
        py: Python<'_>,
        users: Option<usize>,
        replications: Option<u32>,
        jobs: Option<usize>,
    ) -> PyResult<Outcome> {
        let options = users.into_iter().fold(AuditOptions::new(), AuditOptions::users);
        let options = replications.into_iter().fold(options, AuditOptions::replications);
        self.study(py, jobs, move |it, progress| it.audit_with(&options, progress))
    }

    fn tune(
        &self,
        py: Python<'_>,
        space: (Vec<String>, Option<String>),
        goal: (Option<String>, Vec<String>, bool),
        effort: (Option<u32>, Option<u32>),
        jobs: Option<usize>,
    ) -> PyResult<Outcome> {
        let ((vary, policy), (by, require, equilibrium)) = (space, goal);
        let (evaluations, replications) = effort;
        let options = TuneOptions::new().equilibrium(equilibrium);
        let options = vary.into_iter().fold(options, TuneOptions::vary);
        let options = policy.into_iter().fold(options, TuneOptions::policy);
        let options = by.into_iter().fold(options, TuneOptions::by);
        let options = require.into_iter().fold(options, TuneOptions::require);
        let options = evaluations.into_iter().fold(options, TuneOptions::evaluations);
        let options = replications.into_iter().fold(options, TuneOptions::replications);
        self.study(py, jobs, move |it, progress| it.tune_with(&options, progress))
    }

    fn calibrate(
        &self,
        py: Python<'_>,
        times: Vec<(u64, f64)>,
        jobs: Option<usize>,
    ) -> PyResult<Outcome> {
        self.study(py, jobs, move |it, progress| it.calibrate_with(&times, progress))
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        assignments: PyBuffer<u32>,
        wants_all: bool,
        jobs: Option<usize>,
    ) -> PyResult<Vec<(&'static str, Bound<'py, PyByteArray>)>> {
        let count = assignments.shape().first().copied().unwrap_or_default();
        let (call, nodes) = (Call::new(), assignments.to_vec(py)?);
        let scenario = self.within(&call)?;
        let evaluation = call.wait(py, (jobs, &[]), move || {
            let width = nodes.len() / count.max(1);
            let rows = Vec::from_iter((0..count).map(|row| &nodes[row * width..][..width]));
            if wants_all { scenario.evaluate(&rows) } else { scenario.evaluate_times(&rows) }
        })?;
        let bytes = |values: &[f64]| Vec::from_iter(values.iter().flat_map(|it| it.to_ne_bytes()));
        Ok(evaluation
            .metrics()
            .map(|(key, all)| (key, PyByteArray::new(py, &bytes(all))))
            .collect())
    }

    fn simulation(&self, plans_ahead: bool) -> PyResult<Simulation> {
        let call = Call::new();
        let scenario = self.within(&call)?;
        let begin = || {
            if plans_ahead { scenario.simulation_planning_ahead() } else { scenario.simulation() }
        };
        Ok(Simulation::new(call.inline(begin)?, &call))
    }
}
