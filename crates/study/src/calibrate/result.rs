//! The caveats and the JSON of a calibration.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{ASSUMED_ERROR, BlockTime, Calibration, Fitted, Parameter};
use crate::words::{listed, percent};
use crate::{Caveat, CaveatKind};

/// Past this median error, the scenario does not describe the experiment.
const POOR_FIT: f64 = 0.15;

pub(super) fn caveats(found: &Calibration) -> Vec<Caveat> {
    let open = found.parameters.iter().filter(|fitted| !fitted.is_determined());
    let open: Vec<Parameter> = open.map(|fitted| fitted.parameter).collect();
    let names = listed(open.iter().map(|parameter| parameter.name().to_owned()));
    let remedies = listed(open.iter().map(|&parameter| {
        let blocks = match parameter {
            Parameter::Speed => "large",
            Parameter::Bandwidth => "middling",
            Parameter::Latency => "the smallest",
        };
        format!("{} shows most with {blocks} blocks", parameter.name())
    }));
    let finding = match open.len() {
        0 => None,
        1 => Some(format!("These times do not determine {names} to within a factor of two.")),
        _ => Some(format!(
            "These times cannot tell {names} apart: none is known to within a factor of two."
        )),
    };
    let mut caveats = Caveat::of_game(&found.scenario);
    if let Some(finding) = finding {
        let message = format!("{finding} Measure more sizes: {remedies}.");
        caveats.push(Caveat::new(CaveatKind::WeakData, message));
    }
    if found.error_is_assumed {
        let error = percent(Some(ASSUMED_ERROR));
        let message =
            format!("So few times cannot show their own error, so the intervals assume {error}.");
        caveats.push(Caveat::new(CaveatKind::WeakData, message));
    }
    let (median, _) = found.errors(|time| Some(time.simulated)).unwrap_or_default();
    if median > POOR_FIT {
        let message = "The fit is poor. Check that the scenario has the size and the workers of \
                       the experiment, and that the machines were otherwise idle.";
        caveats.push(Caveat::new(CaveatKind::ModelMismatch, message));
    }
    caveats
}

impl Serialize for Calibration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json(self).serialize(serializer)
    }
}

fn json(found: &Calibration) -> Value {
    let errors = |errors: Option<(f64, f64)>| {
        errors.map(|(median, max)| json!({ "median": median, "max": max }))
    };
    let time = |&BlockTime { block, measured, simulated, held_out }| {
        json!({
            "block": block,
            "measured": measured,
            "simulated": simulated,
            "held_out": held_out,
        })
    };
    let mut json = json!({});
    for fitted @ Fitted { parameter, value, low, high } in &found.parameters {
        json[parameter.name()] = json!({
            "value": value,
            "low": low,
            "high": high,
            "determined": fitted.is_determined(),
        });
    }
    json["error"] = errors(found.errors(|time| Some(time.simulated))).into();
    json["held_out_error"] = errors(found.errors(|time| time.held_out)).into();
    json["times"] = found.times.iter().map(time).collect();
    json["caveats"] = json!(found.caveats);
    json
}
