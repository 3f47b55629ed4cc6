//! A Python class as a policy.

use std::ops::Bound::{Included, Unbounded};
use std::sync::Arc;

use makespan::{Parameter, Params, Policy, Refused, Scheduler, Trait};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::{Call, Turn};
use crate::decision::Decision;
use crate::errors::InputError;
use crate::params;
use crate::run::{Run, Source};

/// The fields of `makespan._policy.Policy`.
#[derive(FromPyObject)]
pub(crate) struct PythonPolicy {
    pub(crate) name: String,
    summary: String,
    parameters: Vec<Declared>,
    traits: Vec<Fact>,
    bytes_per_task: u32,
    mistaken_for: Option<String>,
    /// Whether `make` wants all that the scenario tells a policy, besides its parameters.
    prepares: bool,
    make: Py<PyAny>,
}

struct Declared(Parameter, Kind);

#[derive(Clone, Copy)]
enum Kind {
    Number,
    Flag,
    Text,
    Numbers,
}

impl FromPyObject<'_, '_> for Declared {
    type Error = PyErr;

    fn extract(declared: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (name, default) = (declared.getattr("name")?.to_string(), declared.getattr("default")?);
        let bound = |side| {
            let bound: Option<f64> = declared.getattr(side)?.extract()?;
            PyResult::Ok(bound.map_or(Unbounded, Included))
        };
        let range = (bound("least")?, bound("most")?);
        let (parameter, kind) = match declared.getattr("kind")?.to_string().as_str() {
            "number" => (Parameter::number(&name, default.extract()?, range), Kind::Number),
            "time" => (Parameter::time(&name, default.extract()?, range), Kind::Number),
            "flag" => (Parameter::flag(&name, default.extract()?), Kind::Flag),
            "rising" => (Parameter::rising(&name, &default.extract::<Vec<f64>>()?), Kind::Numbers),
            _ => {
                let words: Vec<String> = declared.getattr("words")?.extract()?;
                let words = Vec::from_iter(words.iter().map(String::as_str));
                (Parameter::choice(&name, &words), Kind::Text)
            }
        };
        Ok(Self(parameter.with_help(&declared.getattr("help")?.to_string()), kind))
    }
}

struct Fact(Trait<'static>);

impl FromPyObject<'_, '_> for Fact {
    type Error = PyErr;

    fn extract(word: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let facts = [
            ("uses-ties", Trait::UsesTies),
            ("uses-order", Trait::UsesOrder),
            ("uses-plan", Trait::UsesPlan),
            ("random", Trait::Random),
            ("random-with-dates", Trait::RandomWithDates),
            ("serves-smallest-first", Trait::ServesSmallestFirst),
            ("solves-in-bulk", Trait::SolvesInBulk),
            ("needs-one-host", Trait::NeedsOneHost),
            ("keeps-limits", Trait::KeepsLimits),
            ("places-vms", Trait::PlacesVms),
            ("migrates-vms", Trait::MigratesVms),
        ];
        one_of(&word.to_string(), "trait", &facts).map(Self)
    }
}

/// The value that `word` stands for.
pub(crate) fn one_of<T: Copy>(word: &str, what: &str, known: &[(&str, T)]) -> PyResult<T> {
    known.iter().find(|(name, _)| *name == word).map(|&(_, value)| value).ok_or_else(|| {
        let names = Vec::from_iter(known.iter().map(|&(name, _)| name)).join(", ");
        InputError::new_err(format!("there is no {what} `{word}`: use one of {names}"))
    })
}

pub(crate) fn shared(policies: Vec<PythonPolicy>) -> Vec<Arc<PythonPolicy>> {
    policies.into_iter().map(Arc::new).collect()
}

impl PythonPolicy {
    /// The policy whose exceptions end `call`.
    pub(crate) fn bind(self: &Arc<Self>, call: &Arc<Call>) -> Policy {
        let (own, call) = (Arc::clone(self), Arc::clone(call));
        let policy = Policy::new(&self.name, &self.summary, move |params| {
            let turn = call.take_turn();
            in_python(&call, |py| own.scheduler(py, params, &call, turn))
        });
        let policy = self.parameters.iter().fold(policy, |policy, it| policy.param(it.0.clone()));
        let policy = self.traits.iter().fold(policy, |policy, fact| policy.with(fact.0));
        let namesake = self.mistaken_for.as_deref().map(Trait::MistakenFor);
        namesake
            .into_iter()
            .fold(policy, Policy::with)
            .with(Trait::BytesPerTask(self.bytes_per_task))
    }

    fn scheduler(
        &self,
        py: Python<'_>,
        params: &Params<'_>,
        call: &Arc<Call>,
        turn: Turn,
    ) -> PyResult<PythonScheduler> {
        let values = PyDict::new(py);
        let wrong = |why: Refused| InputError::new_err(format!("policy `{}` {why}", self.name));
        for Declared(parameter, kind) in &self.parameters {
            let name = parameter.name();
            match kind {
                Kind::Number => values.set_item(name, params.number(name).map_err(wrong)?),
                Kind::Flag => values.set_item(name, params.flag(name).map_err(wrong)?),
                Kind::Text => values.set_item(name, params.text(name).map_err(wrong)?),
                Kind::Numbers => values.set_item(name, params.numbers(name).map_err(wrong)?),
            }?;
        }
        let told = self.prepares.then(|| params::fields(py, params)).transpose()?;
        let scheduler = self.make.bind(py).call1((values, told))?;
        Ok(PythonScheduler {
            decide: scheduler.getattr(intern!(py, "decide"))?.unbind(),
            plans_ahead: scheduler.getattr(intern!(py, "plans_ahead"))?.is_truthy()?,
            binds_to_hosts: scheduler.getattr(intern!(py, "binds_to_hosts"))?.is_truthy()?,
            run: Run::new(Source::Lent(Box::default()), call),
            _turn: turn,
        })
    }
}

/// The library passes on only the refusal, so the exception itself goes to the call.
fn in_python<T>(call: &Call, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Refused> {
    if makespan::Progress::is_cancelled(call) {
        return Err(Refused::new("was interrupted"));
    }
    Python::attach(|py| {
        work(py).map_err(|exception| {
            call.raise(exception);
            Refused::new("raised an exception")
        })
    })
}

struct PythonScheduler {
    decide: Py<PyAny>,
    plans_ahead: bool,
    binds_to_hosts: bool,
    run: Arc<Run>,
    _turn: Turn,
}

impl Scheduler for PythonScheduler {
    fn decide(&mut self, decision: &mut makespan::Decision<'_>) -> Result<(), Refused> {
        let Source::Lent(place) = &self.run.source else { unreachable!("it was made so") };
        in_python(&self.run.call, |py| {
            let now = Decision::next(&self.run);
            place.lend(decision, || self.decide.bind(py).call1((now,))).map(drop)
        })
    }

    fn plans_ahead(&self) -> bool {
        self.plans_ahead
    }

    fn binds_to_hosts(&self) -> bool {
        self.binds_to_hosts
    }
}
