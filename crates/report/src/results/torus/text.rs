//! A latency curve in words and a table.

use makespan_study::MessageKind;
use makespan_torus::{Config, Curve, Point};

use super::{load, name};
use crate::words::{capitalised, count, number, percent, rounded, with_margins};
use crate::{Document, Table};

const NONE: &str = "–";

pub(super) fn body(config: &Config, curve: &Curve) -> Document {
    let mut document = Document::default();
    let simulated = curve.points.iter().any(|point| point.simulated.is_some());
    let source = match (curve.model_saturation, curve.refuted_saturation()) {
        (_, Some(rate)) => format!("simulation, below the model's {}", rounded(rate, 3)),
        (Some(_), None) => "the model".to_owned(),
        (None, None) => "simulation".to_owned(),
    };
    document.say(format!(
        "With {}, {} saturates at {} messages per node per cycle, by {source}.",
        load(config),
        name(config),
        rounded(curve.saturation, 3),
    ));
    if let Some(why) = &curve.inapplicable {
        document.say(format!("{}.", capitalised(&why.to_string())));
    }
    let errors = MessageKind::sent_in(config).flat_map(|kind| {
        curve.points.iter().filter_map(move |point| Some((kind.at(point).error?, kind, point.rate)))
    });
    if let Some((error, kind, rate)) = errors.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())) {
        document.say(format!(
            "Below saturation, the model's largest error against the simulation is {}, \
             for {}s at a rate of {}.",
            signed(error),
            kind.name(),
            number(rate)
        ));
    }
    document.table(table(config, curve, simulated));
    document.say(if simulated {
        format!(
            "Mean latencies in cycles, with 95% intervals over {} cycles. \
             The load is the rate's share of saturation.",
            count(config.cycles())
        )
    } else {
        "Mean latencies in cycles. The load is the rate's share of saturation.".to_owned()
    });
    document
}

fn table(config: &Config, curve: &Curve, simulated: bool) -> Table {
    let modelled = curve.inapplicable.is_none();
    let shown = |cells: [String; 3]| {
        let cells = cells.into_iter().zip([modelled, simulated, modelled && simulated]);
        cells.filter_map(|(cell, shown)| shown.then_some(cell))
    };
    let headings = MessageKind::sent_in(config).map(MessageKind::name).flat_map(|kind| {
        let own = if modelled { "simulated" } else { kind };
        shown([format!("{kind} model"), own.to_owned(), "error".to_owned()])
    });
    let mut table = Table::new(["rate", "load"].map(str::to_owned).into_iter().chain(headings));
    for point in &curve.points {
        let load = percent(Some((100.0 * point.rate / curve.saturation).round() / 100.0));
        let latencies = MessageKind::sent_in(config).flat_map(|kind| shown(cells(kind, point)));
        table.row([number(point.rate), load].into_iter().chain(latencies));
    }
    table
}

/// The model's latency, the simulated one, and the error.
fn cells(kind: MessageKind, point: &Point) -> [String; 3] {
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
