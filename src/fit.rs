//! Fitting laws to measured message times.

use std::path::Path;

use makespan_model::units::{Dimension, Unit};
use makespan_study::FitResult;
use makespan_workload::ReadOptions;

use crate::result::study_result;
use crate::{Error, ModelKind, Simulator};

/// How to read and fit message times.
#[derive(Clone, Debug, Default)]
pub struct FitOptions {
    unit: Option<String>,
    model: Option<ModelKind>,
    encoding: Option<String>,
}

impl FitOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The unit of times that the file gives without one, such as `us`. By default seconds.
    #[must_use]
    pub fn unit(self, unit: impl Into<String>) -> Self {
        Self { unit: Some(unit.into()), ..self }
    }

    /// What the model draws from. By default, for each size, the simplest that holds.
    #[must_use]
    pub fn model(self, kind: ModelKind) -> Self {
        Self { model: Some(kind), ..self }
    }

    /// The file's encoding, such as `windows-1252`. By default UTF-8.
    #[must_use]
    pub fn encoding(self, name: impl Into<String>) -> Self {
        Self { encoding: Some(name.into()), ..self }
    }
}

impl Simulator {
    /// Fits laws to a CSV file of `bytes,seconds` or one column of times, or takes the means in the
    /// output of `osu_latency` or IMB PingPong.
    pub fn fit(&self, file: impl AsRef<Path>, options: &FitOptions) -> Result<Fit, Error> {
        let unit = options.unit.as_deref().map(|unit| Unit::parse(unit, Dimension::Time));
        let unit = unit.transpose().map_err(Error::bad_input)?;
        let reading = read_options(options.encoding.as_deref())?;
        let fitted = makespan_study::fit(file.as_ref(), unit, options.model, &reading);
        fitted.map(Fit).map_err(Error::of_study)
    }
}

pub(crate) fn read_options(encoding: Option<&str>) -> Result<ReadOptions, Error> {
    let encoding = encoding.map(str::parse).transpose().map_err(Error::bad_input)?;
    Ok(ReadOptions { encoding: encoding.unwrap_or_default(), ..ReadOptions::default() })
}

/// Laws fitted to message times, and the network model made of them.
#[derive(Clone, Debug)]
pub struct Fit(pub(crate) FitResult);

study_result!(Fit);

impl Fit {
    /// The latency that comes closest to the mean times, in seconds.
    pub fn latency(&self) -> f64 {
        self.0.line().latency
    }

    /// The bandwidth that does, in bytes per second. It is infinite if times do not grow with size.
    pub fn bandwidth(&self) -> f64 {
        self.0.line().bandwidth
    }

    /// The text of the file that a scenario names as `model` under `[network]`.
    pub fn model_toml(&self) -> String {
        makespan_fit::model_text(&self.0.model)
    }
}
