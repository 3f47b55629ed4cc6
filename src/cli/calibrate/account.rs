//! A calibration in words.

use makespan_report::words::{capitalised, counted, listed, percent, prefixed};
use makespan_report::{Document, Table};
use makespan_study::{
    ASSUMED_ERROR, Calibration, Caveat, CaveatKind, FEWEST_TO_HOLD_OUT, Fitted, Parameter,
};

/// Past this median error, the scenario does not describe the experiment.
const POOR_FIT: f64 = 0.15;

pub(super) fn account(found: &Calibration) -> Document {
    let mut account = Document::default();
    account.say(format!(
        "{} come closest to the times of {}, for `{}` alone with matrices of size {}.",
        estimates(found),
        counted(found.times.len() as u64, "block size"),
        found.user,
        found.size
    ));
    account.table(parameters(found));
    let mut hosts = found.scenario.setup().platform.each_host().map(|host| host.capacity.speed);
    let first = hosts.next();
    if hosts.any(|speed| Some(speed) != first) {
        account.say("The speed is that of the first host; the others keep their ratios to it.");
    }
    account.say(accuracy(found));
    account.table(times(found));
    account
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
