//! The figures of each point, and their JSON and CSV.

use makespan_torus::{Config, Curve, Latencies, Point};
use serde_json::{Value, json};

use crate::cli::Result;
use crate::cli::folder::Folder;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Unicast,
    Broadcast,
}

const KINDS: [Kind; 2] = [Kind::Unicast, Kind::Broadcast];
const FIGURES: [&str; 5] = ["model", "simulated", "low", "high", "error"];

/// What is known of one kind of message at one load.
pub(super) struct Figures {
    pub(super) model: Option<f64>,
    pub(super) simulated: Option<f64>,
    pub(super) interval: Option<(f64, f64)>,
    pub(super) error: Option<f64>,
}

impl Kind {
    /// The kinds that the traffic holds.
    pub(super) fn sent_in(config: &Config) -> impl Iterator<Item = Self> {
        let share = config.settings().broadcast_share;
        KINDS
            .into_iter()
            .zip([share < 1.0, share > 0.0])
            .filter_map(|(kind, sent)| sent.then_some(kind))
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Unicast => "unicast",
            Self::Broadcast => "broadcast",
        }
    }

    pub(super) fn of<T>(self, latencies: Option<Latencies<T>>) -> Option<T> {
        match self {
            Self::Unicast => latencies?.unicast,
            Self::Broadcast => latencies?.broadcast,
        }
    }

    pub(super) fn at(self, point: &Point) -> Figures {
        let estimate = self.of(point.simulated.and_then(|simulated| simulated.latencies));
        let interval = estimate.and_then(|estimate| estimate.interval);
        Figures {
            model: self.of(point.model),
            simulated: estimate.map(|estimate| estimate.mean),
            interval: interval.map(|interval| (interval.low, interval.high)),
            error: self.of(Some(point.model_error())),
        }
    }
}

impl Figures {
    /// In the order of `FIGURES`.
    fn values(&self) -> [Option<f64>; 5] {
        let (low, high) = self.interval.unzip();
        [self.model, self.simulated, low, high, self.error]
    }
}

pub(super) fn json(curve: &Curve) -> Value {
    let point = |point: &Point| {
        let mut json = json!({ "rate": point.rate, "saturated": point.is_saturated() });
        for kind in KINDS {
            for (figure, value) in FIGURES.into_iter().zip(kind.at(point).values()) {
                json[figure][kind.name()] = json!(value);
            }
        }
        json
    };
    json!({
        "saturation": curve.saturation,
        "model_saturation": curve.model_saturation,
        "unmet_assumptions": Vec::from_iter(
            curve.inapplicable.iter().flat_map(|why| &why.unmet).map(|text| text.trim_matches('`'))
        ),
        "points": curve.points.iter().map(point).collect::<Value>(),
    })
}

pub(super) fn write_csv(curve: &Curve, folder: &Folder) -> Result {
    let columns = KINDS.map(|kind| FIGURES.map(|figure| format!("{}_{figure}", kind.name())));
    let header = ["rate", "saturated"].map(str::to_owned).into_iter().chain(columns.concat());
    let mut sheet = folder.sheet("torus.csv", header)?;
    for point in &curve.points {
        sheet.row((point.rate, point.is_saturated(), KINDS.map(|kind| kind.at(point).values())));
    }
    sheet.finish()
}
