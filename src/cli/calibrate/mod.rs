//! `calibrate`: a scenario fitted to the measured times of a matrix product.

mod account;

use std::path::PathBuf;

use clap::Args;
use makespan_report::words::prefixed_to;
use makespan_report::words::setting;
use makespan_report::{Axis, Figure, Page, Series, Style, XyPlot};
use makespan_scenario::Warning;
use makespan_study::{BlockTime, Calibration, Fitted};
use serde_json::{Value, json};

use super::caveats::qualify;
use super::context::Context;
use super::{Result, ScenarioFile, tell, times};

const CALIBRATED: &str = "calibrated.toml";

const EXAMPLES: &str = "\
Examples:
  makespan measure matmul --out real
  makespan calibrate real/experiment.toml real/times.csv --out real
  makespan game real/calibrated.toml";

/// Estimate speed, bandwidth and latency from the measured times of a matrix product
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Calibrate {
    /// A scenario with the workers as hosts, and a matmul workload of the measured size
    scenario: PathBuf,
    /// A lone user's times: a CSV file of block,seconds
    times: PathBuf,
    #[command(flatten)]
    encoding: times::FileEncoding,
}

impl Calibrate {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let file = ScenarioFile { scenario: self.scenario.clone() };
        let scenario = context.load_showing(&file, Warning::applies_to_games)?;
        context.inputs.add(&self.times);
        let (times, folder) = (times::read(&self.times, &self.encoding)?, context.folder()?);
        let write = |value, unit: &str| prefixed_to(7, value, unit);
        let found = context.study(|runner| Calibration::new(runner, &scenario, &times, write))?;
        let (mut account, mut json) = (account::account(&found), json(&found));
        qualify(&account::caveats(&found), &mut account, &mut json);
        if folder.is_none() {
            account.say("Add --out DIR to write the calibrated scenario and the plot.");
        }
        context.show(&account, &json)?;
        let Some(folder) = folder else { return Ok(()) };
        let calibrated = folder.data(CALIBRATED, &found.scenario.resolved_toml())?;
        let title = format!("Matrices of size {} {}", found.size, setting(scenario.setup()));
        folder.conclude(
            &json,
            Page::new(&title, &account),
            &[("times", figure(&found, &title))],
        )?;
        tell(&format!("Next: makespan game {}", calibrated.display()));
        Ok(())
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
    json
}

fn figure(found: &Calibration, title: &str) -> Figure {
    let series = |name, style, of: &dyn Fn(&BlockTime) -> Option<f64>| {
        let point = |time: &BlockTime| Some((time.block as f64, of(time)?));
        Series::new(name, style, found.times.iter().filter_map(point))
    };
    let seconds = Axis::time("Finish time").log_if_wide();
    let mut plot = XyPlot::new(Axis::new("Block size").log_if_wide(), seconds)
        .series(series("simulated", Style::Line, &|time| Some(time.simulated)))
        .series(series("measured", Style::Points, &|time| Some(time.measured)));
    if found.times.iter().any(|time| time.held_out.is_some()) {
        let name = "predicted from the other half";
        plot = plot.series(series(name, Style::Points, &|time| time.held_out));
    }
    Figure::new(title).subtitle(account::estimates(found)).panel(plot.panel())
}
