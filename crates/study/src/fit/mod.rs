//! Laws fitted to measured message times, and a network model made of them.

mod json;

use std::path::{Path, PathBuf};

use makespan_fit::{
    Fits, IMPLAUSIBLE_SECONDS, MeanTimes, Measurements, ModelKind, SizeFit, Warning, read_times,
};
use makespan_model::units::Unit;
use makespan_stats::MessageModel;
use makespan_workload::ReadOptions;

use crate::words::{counted, prefixed};
use crate::{Caveat, CaveatKind, Error};

/// What was found in a file of message times. Its serialisation is the JSON of `fit`.
#[derive(Clone, Debug)]
pub struct FitResult {
    /// The file.
    pub path: PathBuf,
    /// What was found for each size.
    pub sizes: SizeResults,
    /// The kind of model that was asked for, if any.
    pub wanted: Option<ModelKind>,
    /// The network model.
    pub model: MessageModel,
    /// What qualifies the model as a whole. Each size has its own warnings.
    pub caveats: Vec<Caveat>,
}

/// What was found for each size of message.
#[derive(Clone, Debug)]
pub enum SizeResults {
    /// Laws, from the time of each message.
    Laws(Fits),
    /// Only a mean, which is all that a benchmark gives.
    Means(MeanTimes),
}

/// Fits the times in the file at `path`. `unit` is that of times which the file gives without one.
pub fn fit(
    path: &Path,
    unit: Option<Unit>,
    wanted: Option<ModelKind>,
    options: &ReadOptions,
) -> Result<FitResult, Error> {
    let _span = tracing::info_span!("fit", file = %path.display()).entered();
    let fault = |why: &dyn std::fmt::Display| Error::Invalid(format!("{}: {why}", path.display()));
    let (measurements, warning) = read_times(path, unit, options)
        .map_err(|error| Error::Invalid(error.without_scenario().to_string()))?;
    let (model, mut caveats, sizes) = match measurements {
        Measurements::Messages(series) => {
            tracing::info!(sizes = series.len(), "fitting laws");
            let fits = makespan_fit::fit(&series).map_err(|error| fault(&error))?;
            (fits.model(wanted), caveats(&fits, unit, wanted), SizeResults::Laws(fits))
        }
        Measurements::Means(means) if wanted.is_some() || unit.is_some() => {
            return Err(fault(&format!(
                "{} gives one mean for each size, in microseconds: leave out --model and --unit",
                means.benchmark
            )));
        }
        Measurements::Means(means) => (means.model(), Vec::new(), SizeResults::Means(means)),
    };
    caveats.extend(warning.map(Caveat::of_left_out));
    Ok(FitResult {
        path: path.to_owned(),
        sizes,
        wanted,
        model: model.map_err(|error| fault(&error))?,
        caveats,
    })
}

impl FitResult {
    /// The latency and bandwidth that come closest to the mean times.
    pub fn line(&self) -> makespan_stats::Line {
        match &self.sizes {
            SizeResults::Laws(_) => self.model.line(),
            SizeResults::Means(means) => means.line,
        }
    }
}

fn caveats(fits: &Fits, unit: Option<Unit>, wanted: Option<ModelKind>) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    let is_thin = |size: &&SizeFit| matches!(size.warnings()[..], [Warning::FewTimes(_), ..]);
    let thin = fits.sizes.iter().filter(is_thin).count() as u64;
    if thin > 0 {
        let sizes = counted(thin, "size");
        let message = format!("At {sizes}, times are so few that almost any law holds.");
        caveats.push(Caveat::new(CaveatKind::WeakData, message));
    }
    let quickest = fits.sizes.iter().map(|size| size.observed.median).fold(f64::INFINITY, f64::min);
    if quickest > IMPLAUSIBLE_SECONDS && unit.is_none() {
        let time = prefixed(quickest, "s");
        let message =
            format!("A typical message takes {time}. Check the unit that the file gives.");
        caveats.push(Caveat::new(CaveatKind::WeakData, message));
    }
    let failing = fits.sizes.iter().filter(|size| !size.chosen(wanted).holds).count() as u64;
    if failing > 0 && wanted.is_some() {
        let message = format!("The model asked for does not hold at {}.", counted(failing, "size"));
        caveats.push(Caveat::new(CaveatKind::ModelMismatch, message));
    }
    if let Some((bytes, why)) = fits.skipped.first() {
        let skipped = counted(fits.skipped.len() as u64, "size");
        let message =
            format!("The model leaves out {skipped}. At {}, {why}.", counted(*bytes, "byte"));
        caveats.push(Caveat::new(CaveatKind::SkippedRecords, message));
    }
    caveats
}
