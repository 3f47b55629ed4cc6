//! The state behind `makespan/Queue-v0`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use makespan::QueueOptions;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::call::{Call, lock};
use crate::decision::Decision;
use crate::errors::{exception, refused};
use crate::outcome::{Columns, columns};
use crate::scenario::Scenario;

/// The slots, whether to backfill, and the time scale.
type Options = (usize, bool, f64);
/// The bytes of a slots × features array, and how many slots have a job.
type Observation<'py> = (Bound<'py, PyByteArray>, usize);
type Metrics = BTreeMap<&'static str, f64>;

fn queue_options((slots, backfill, time_scale): Options) -> QueueOptions {
    QueueOptions::new().slots(slots).backfill(backfill).time_scale(time_scale)
}

fn observation<'py>(
    py: Python<'py>,
    jobs: &[[f32; 8]],
    slots: usize,
) -> PyResult<Observation<'py>> {
    let array = PyByteArray::new_with(py, slots * size_of::<[f32; 8]>(), |bytes| {
        let cells = bytes.as_chunks_mut().0.iter_mut().zip(jobs.as_flattened());
        cells.for_each(|(cell, value)| *cell = value.to_ne_bytes());
        Ok(())
    })?;
    Ok((array, jobs.len()))
}

#[pyclass(frozen, module = "makespan._native")]
pub(crate) struct QueueEnv {
    inner: Arc<makespan::QueueEnv>,
    slots: usize,
}

#[pymethods]
impl QueueEnv {
    #[new]
    fn new(scenario: &Scenario, options: Options, episode_jobs: Option<usize>) -> PyResult<Self> {
        let all = episode_jobs.into_iter().fold(queue_options(options), QueueOptions::episode_jobs);
        let inner = scenario.inner.queue_env(all).map_err(|error| exception(&error))?;
        Ok(Self { inner: Arc::new(inner), slots: options.0 })
    }

    fn episode(&self, seed: u64) -> PyResult<Episode> {
        let inner = self.inner.episode(seed).map_err(|error| exception(&error))?;
        Ok(Episode { inner: Mutex::new(inner), slots: self.slots })
    }

    fn baseline(&self, py: Python<'_>, seed: u64, scenario: &Scenario) -> PyResult<Metrics> {
        let (call, env) = (Call::new(), Arc::clone(&self.inner));
        let (threads, scenario) = ((Some(1), &*scenario.policies), scenario.within(&call)?);
        call.wait(py, threads, move || Ok(env.baseline(seed, &scenario)?.into_iter().collect()))
    }
}

#[pyclass(frozen, module = "makespan._native")]
pub(crate) struct Episode {
    inner: Mutex<makespan::Episode>,
    slots: usize,
}

#[pymethods]
impl Episode {
    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Observation<'py>> {
        let jobs = lock(&self.inner).observe();
        observation(py, &jobs, self.slots)
    }

    fn pick(&self, slot: usize) -> PyResult<f64> {
        lock(&self.inner).pick(slot).map_err(|error| exception(&error))
    }

    fn metrics(&self) -> Metrics {
        lock(&self.inner).metrics().into_iter().collect()
    }

    fn tasks<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        let table = lock(&self.inner).tasks().map_err(|error| exception(&error))?;
        Ok(columns(py, &table))
    }
}

#[pyclass(frozen, module = "makespan._native")]
pub(crate) struct AgentQueue {
    inner: Mutex<makespan::AgentQueue>,
    slots: usize,
}

#[pymethods]
impl AgentQueue {
    #[new]
    fn new(options: Options) -> Self {
        Self {
            inner: Mutex::new(makespan::AgentQueue::new(queue_options(options))),
            slots: options.0,
        }
    }

    fn open(&self, now: &Decision) -> PyResult<bool> {
        now.with(|now| {
            let mut queue = lock(&self.inner);
            queue.picker().open(now).map(|()| queue.picker().needs_pick(now))
        })?
        .map_err(refused)
    }

    fn observe<'py>(&self, py: Python<'py>, now: &Decision) -> PyResult<Observation<'py>> {
        observation(py, &now.with(|now| lock(&self.inner).observe(now))?, self.slots)
    }

    fn pick(&self, now: &Decision, slot: usize) -> PyResult<bool> {
        now.with(|now| {
            let mut queue = lock(&self.inner);
            queue.picker().pick(now, slot).map(|()| queue.picker().needs_pick(now))
        })?
        .map_err(refused)
    }
}
