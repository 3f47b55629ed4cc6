//! Latency against load in a wormhole torus, by model and by simulation.

mod latency;

use std::path::{Path, PathBuf};

use makespan_scenario::TorusStudy;
use makespan_torus::{Config, Curve, Model, Point, Progress, latency_curve, model_curve};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::words::counted;
use crate::{Caveat, CaveatKind, Error};
pub use latency::{Latency, MessageKind};

/// A torus and its latency at each load. Its serialisation is the JSON of `torus`.
#[derive(Clone, Debug)]
pub struct TorusResult {
    /// The study's file.
    pub path: PathBuf,
    /// The torus and its traffic.
    pub config: Config,
    /// The saturation rate, and the latencies.
    pub curve: Curve,
    /// Its text, with overrides and defaults.
    pub resolved_toml: String,
    /// What qualifies it.
    pub caveats: Vec<Caveat>,
}

impl TorusResult {
    /// Answers the `study` that was read from `path` by the analytical model alone.
    pub fn model(path: &Path, study: &TorusStudy) -> Result<Self, Error> {
        let _span = tracing::info_span!("torus").entered();
        let curve = model_curve(&study.config)
            .map_err(|why| Error::Invalid(format!("{why}; leave out --model-only to simulate")))?;
        Ok(Self::new(path, study, curve))
    }

    /// Answers it by simulation on all cores, beside the model where that applies.
    pub fn simulate(
        path: &Path,
        study: &TorusStudy,
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Self, Error> {
        check_torus(study)?;
        let span = tracing::info_span!("torus");
        let curve = latency_curve(&study.config, study.seed, |step| {
            // This is called on the threads of the pool.
            span.in_scope(|| match step {
                Progress::Searching { rate } => tracing::info!(rate, "looking for saturation"),
                Progress::Simulating { done, total } => tracing::info!("{done} of {total} loads"),
            });
            progress(step);
        });
        Ok(Self::new(path, study, curve))
    }

    fn new(path: &Path, study: &TorusStudy, curve: Curve) -> Self {
        let mut caveats = Caveat::of_torus(study);
        caveats.extend(missed_saturation(&curve));
        let resolved_toml = study.resolved_toml.clone();
        Self { path: path.to_owned(), config: study.config.clone(), curve, resolved_toml, caveats }
    }
}

/// Refuses a torus that is too costly to simulate.
pub fn check_torus(study: &TorusStudy) -> Result<(), Error> {
    study.obstacle.clone().map_or(Ok(()), |error| Err(error.into()))
}

impl Caveat {
    /// Those of a torus that are known before anything is simulated.
    pub fn of_torus(study: &TorusStudy) -> Vec<Self> {
        let mut caveats = Self::of_warnings(&study.warnings);
        let ranges = Model::unchecked(&study.config);
        if !ranges.is_empty() && Model::new(&study.config).is_ok() {
            let ranges = ranges.join(" and ");
            let message =
                format!("The model may be far off here: it was checked only with {ranges}.");
            caveats.push(Self::new(CaveatKind::ModelMismatch, message));
        }
        caveats
    }
}

/// The caveat on a curve whose model gives latencies where the simulation finds none.
fn missed_saturation(curve: &Curve) -> Option<Caveat> {
    let missed = curve.points.iter().filter(|point| point.model.is_some() && point.is_saturated());
    let missed = missed.count() as u64;
    let message = format!(
        "At {} the model gives a latency, but the simulated network is saturated.",
        counted(missed, "rate")
    );
    (missed > 0).then(|| Caveat::new(CaveatKind::ModelMismatch, message))
}

impl Serialize for TorusResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let curve = &self.curve;
        let unmet = curve.inapplicable.iter().flat_map(|why| &why.unmet);
        let json = json!({
            "saturation": curve.saturation,
            "model_saturation": curve.model_saturation,
            "unmet_assumptions": Vec::from_iter(unmet.map(|text| text.trim_matches('`'))),
            "points": Vec::from_iter(curve.points.iter().map(point_json)),
            "caveats": self.caveats,
        });
        json.serialize(serializer)
    }
}

fn point_json(point: &Point) -> Value {
    let mut json = json!({ "rate": point.rate, "saturated": point.is_saturated() });
    for kind in MessageKind::ALL {
        for (key, value) in Latency::KEYS.into_iter().zip(kind.at(point).values()) {
            json[key][kind.name()] = json!(value);
        }
    }
    json
}
