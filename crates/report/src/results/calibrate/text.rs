//! A calibration in words.

use makespan_study::{Calibration, FEWEST_TO_HOLD_OUT, Fitted};

use crate::words::{capitalised, counted, listed, prefixed};
use crate::{Document, Table};

pub(super) fn body(found: &Calibration) -> Document {
    let mut document = Document::default();
    document.say(format!(
        "{} come closest to the times of {}, for `{}` alone with matrices of size {}.",
        estimates(found),
        counted(found.times.len() as u64, "block size"),
        found.user,
        found.size
    ));
    document.table(parameters(found));
    let mut hosts = found.scenario.setup().platform.each_host().map(|host| host.capacity.speed);
    let first = hosts.next();
    if hosts.any(|speed| Some(speed) != first) {
        document.say("The speed is that of the first host; the others keep their ratios to it.");
    }
    document.say(accuracy(found));
    document.table(times(found));
    document
}

/// "Speed 400 Mflop/s, bandwidth 125 MB/s and latency 500 µs".
pub(super) fn estimates(found: &Calibration) -> String {
    let named = |&Fitted { parameter, value, .. }: &Fitted| {
        format!("{} {}", parameter.name(), prefixed(value, parameter.unit()))
    };
    capitalised(&listed(found.parameters.iter().map(named)))
}

fn parameters(found: &Calibration) -> Table {
    let mut table = Table::new(["parameter", "estimate", "95%: from", "to", "determined"]);
    for fitted @ &Fitted { parameter, value, low, high } in &found.parameters {
        let [value, low, high] = [value, low, high].map(|value| prefixed(value, parameter.unit()));
        let verdict = if fitted.is_determined() { "yes" } else { "no" };
        table.row([parameter.name().to_owned(), value, low, high, verdict.to_owned()]);
    }
    table
}

fn accuracy(found: &Calibration) -> String {
    let off = |(median, max)| {
        format!("off by {} at the median and {} at most", share(median), share(max))
    };
    let fit = found.errors(|time| Some(time.simulated)).map(off).unwrap_or_default();
    let check = match found.errors(|time| time.held_out) {
        Some(errors) => format!(
            "Calibrated on every second size alone, both ways round, the model predicts the sizes \
             held out with times that are {}.",
            off(errors)
        ),
        None => format!(
            "With {FEWEST_TO_HOLD_OUT} sizes or more, half would be held out to test predictions."
        ),
    };
    format!("Simulated times are {fit}. {check}")
}

fn share(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn times(found: &Calibration) -> Table {
    let is_checked = found.times.iter().any(|time| time.held_out.is_some());
    let header = ["block", "measured", "simulated", "error", "held out", "error"];
    let mut table = Table::new(header.into_iter().take(if is_checked { 6 } else { 4 }));
    for time in &found.times {
        let beside = |seconds: f64| {
            // The sum turns -0 into 0.
            let error = (1e3 * (seconds / time.measured - 1.0)).round() / 1e3 + 0.0;
            [prefixed(seconds, "s"), share(error)]
        };
        let models = std::iter::once(time.simulated).chain(time.held_out).flat_map(beside);
        table.row([time.block.to_string(), prefixed(time.measured, "s")].into_iter().chain(models));
    }
    table
}
