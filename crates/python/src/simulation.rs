//! A run that a Python loop takes from decision to decision.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use makespan::Progress;
use pyo3::prelude::*;

use crate::call::Call;
use crate::decision::Decision;
use crate::errors::Error;
use crate::run::{Run, Source, idle};

#[pyclass(frozen, module = "makespan")]
pub(crate) struct Simulation(Arc<Run>);

impl Simulation {
    pub(crate) fn new(simulation: makespan::Simulation, call: &Arc<Call>) -> Self {
        Self(Run::new(Source::Stepped(Box::new(Mutex::new(simulation))), call))
    }

    fn inner(&self) -> &Mutex<makespan::Simulation> {
        let Source::Stepped(simulation) = &self.0.source else { unreachable!("it was made so") };
        simulation
    }
}

#[pymethods]
impl Simulation {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&self) -> PyResult<Option<Decision>> {
        if self.0.call.is_cancelled() {
            return Err(Error::new_err("this simulation was interrupted, and cannot go on"));
        }
        let (mut simulation, next) = (idle(self.inner())?, Decision::next(&self.0));
        let is_open = self.0.call.inline(|| Ok(simulation.next_decision()?.is_some()))?;
        Ok(is_open.then_some(next))
    }

    fn metrics(&self) -> PyResult<BTreeMap<&'static str, f64>> {
        Ok(idle(self.inner())?.totals().metrics().into_iter().collect())
    }
}
