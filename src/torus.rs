//! Latency against load in a wormhole torus.

use std::path::Path;

use makespan_scenario::Subject;
use makespan_study::TorusResult;

use crate::result::study_result;
use crate::{Error, Latency, MessageKind, Simulator, TorusProgress};

/// How to study a torus.
#[derive(Clone, Debug, Default)]
pub struct TorusOptions {
    set: Vec<String>,
    model_only: bool,
}

impl TorusOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a change to the file, as `--set` does.
    #[must_use]
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.set.push(assignment.into());
        self
    }

    /// Whether to answer at once from the analytical model, without simulating.
    #[must_use]
    pub fn model_only(self, model_only: bool) -> Self {
        Self { model_only, ..self }
    }
}

impl Simulator {
    /// Finds the latency of unicasts and broadcasts against load, for a file with `[torus]`.
    pub fn torus(&self, file: impl AsRef<Path>, options: &TorusOptions) -> Result<Torus, Error> {
        self.torus_with(file, options, |_| {})
    }

    /// The same, and tells `progress` how it advances.
    pub fn torus_with(
        &self,
        file: impl AsRef<Path>,
        options: &TorusOptions,
        progress: impl Fn(TorusProgress) + Sync,
    ) -> Result<Torus, Error> {
        let path = file.as_ref();
        let subject =
            Subject::load(path, &options.set, &self.infos()).map_err(Error::of_scenario)?;
        Torus::new(path, &subject, options.model_only, progress)
    }
}

/// The latencies in a torus at each load. Rates are in messages per node per cycle.
#[derive(Clone, Debug)]
pub struct Torus(pub(crate) TorusResult);

study_result!(Torus);

impl Torus {
    pub(crate) fn new(
        path: &Path,
        subject: &Subject,
        model_only: bool,
        progress: impl Fn(TorusProgress) + Sync,
    ) -> Result<Self, Error> {
        let Subject::Torus(study) = subject else {
            return Err(Error::bad_input(format!(
                "{} describes a cluster, and has no [torus]: use `makespan run` on it, \
                 or start from `makespan init torus-broadcast`",
                path.display()
            )));
        };
        let result = if model_only {
            TorusResult::model(path, study)
        } else {
            TorusResult::simulate(path, study, progress)
        };
        result.map(Self).map_err(Error::of_study)
    }

    /// The rate at which the network saturates.
    pub fn saturation(&self) -> f64 {
        self.0.curve.saturation
    }

    /// The same by the model, if that applies.
    pub fn model_saturation(&self) -> Option<f64> {
        self.0.curve.model_saturation
    }

    /// Each rate, with the latency of one kind of message there.
    pub fn latencies(&self, kind: MessageKind) -> impl Iterator<Item = (f64, Latency)> {
        self.0.curve.points.iter().map(move |point| (point.rate, kind.at(point)))
    }
}
