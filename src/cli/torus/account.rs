//! A latency curve in words and a table.

use makespan_report::words::{capitalised, count, counted, number, percent, rounded, with_margins};
use makespan_report::{Document, Table};
use makespan_study::{Caveat, CaveatKind};
use makespan_torus::{Config, Curve, Point};

use super::results::Kind;
use super::{load, name};

const NONE: &str = "–";

pub(super) fn of(config: &Config, curve: &Curve) -> Document {
    let mut account = Document::default();
    let simulated = curve.points.iter().any(|point| point.simulated.is_some());
    let source = match (curve.model_saturation, curve.refuted_saturation()) {
        (_, Some(rate)) => format!("simulation, below the model's {}", rounded(rate, 3)),
        (Some(_), None) => "the model".to_owned(),
        (None, None) => "simulation".to_owned(),
    };
    account.say(format!(
        "With {}, {} saturates at {} messages per node per cycle, by {source}.",
        load(config),
        name(config),
        rounded(curve.saturation, 3),
    ));
    if let Some(why) = &curve.inapplicable {
        account.say(format!("{}.", capitalised(&why.to_string())));
    }
    let errors = Kind::sent_in(config).flat_map(|kind| {
        curve.points.iter().filter_map(move |point| Some((kind.at(point).error?, kind, point.rate)))
    });
    if let Some((error, kind, rate)) = errors.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())) {
        account.say(format!(
            "Below saturation, the model's largest error against the simulation is {}, \
             for {}s at a rate of {}.",
            signed(error),
            kind.name(),
            number(rate)
        ));
    }
    account.table(table(config, curve, simulated));
    account.say(if simulated {
        format!(
            "Mean latencies in cycles, with 95% intervals over {} cycles. \
             The load is the rate's share of saturation.",
            count(config.cycles())
        )
    } else {
        "Mean latencies in cycles. The load is the rate's share of saturation.".to_owned()
    });
    account
}

/// The caveat on a curve whose model gives latencies where the simulation finds none.
pub(super) fn missed_saturation(curve: &Curve) -> Option<Caveat> {
    let missed = curve.points.iter().filter(|point| point.model.is_some() && point.is_saturated());
    let missed = missed.count() as u64;
    let message = format!(
        "At {} the model gives a latency, but the simulated network is saturated.",
        counted(missed, "rate")
    );
    (missed > 0).then(|| Caveat::new(CaveatKind::ModelMismatch, message))
}

fn table(config: &Config, curve: &Curve, simulated: bool) -> Table {
    let modelled = curve.inapplicable.is_none();
    let shown = |cells: [String; 3]| {
        let cells = cells.into_iter().zip([modelled, simulated, modelled && simulated]);
        cells.filter_map(|(cell, shown)| shown.then_some(cell))
    };
    let headings = Kind::sent_in(config).map(Kind::name).flat_map(|kind| {
        let own = if modelled { "simulated" } else { kind };
        shown([format!("{kind} model"), own.to_owned(), "error".to_owned()])
    });
    let mut table = Table::new(["rate", "load"].map(str::to_owned).into_iter().chain(headings));
    for point in &curve.points {
        let load = percent(Some((100.0 * point.rate / curve.saturation).round() / 100.0));
        let latencies = Kind::sent_in(config).flat_map(|kind| shown(cells(kind, point)));
        table.row([number(point.rate), load].into_iter().chain(latencies));
    }
    table
}

/// The model's latency, the simulated one, and the error.
fn cells(kind: Kind, point: &Point) -> [String; 3] {
    let figures = kind.at(point);
    let simulated = match (figures.simulated, figures.interval) {
        (Some(mean), Some((low, high))) => with_margins(
            format!("{mean:.1}"),
            [mean - low, high - mean].map(|it| format!("{it:.1}")),
        ),
        (Some(mean), None) => format!("{mean:.1}"),
        (None, _) => if point.is_saturated() { "saturated" } else { NONE }.to_owned(),
    };
    [
        figures.model.map_or_else(|| "saturated".to_owned(), |mean| format!("{mean:.1}")),
        simulated,
        figures.error.map_or_else(|| NONE.to_owned(), signed),
    ]
}

fn signed(share: f64) -> String {
    format!("{:+.1}%", 100.0 * share)
}
