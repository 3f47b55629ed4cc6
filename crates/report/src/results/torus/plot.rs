//! The picture of a latency curve.

use makespan_study::MessageKind;
use makespan_torus::{Config, Curve, Model};

use super::load;
use crate::words::{capitalised, counted, rounded};
use crate::{Axis, Figure, Panel, Series, Style, XyPlot};

/// The straight pieces in the model's line.
const PIECES: u32 = 50;
/// The line stops at this share of saturation unless a point lies further, since it soon soars.
const REACH: f64 = 0.95;

pub(super) fn figure(title: &str, config: &Config, curve: &Curve) -> Figure {
    let saturation = rounded(curve.saturation, 3);
    let mut subtitle = format!("{}. Saturation at {saturation}.", load(config));
    if let Some(rate) = curve.refuted_saturation() {
        subtitle += &format!(" The model's {} is too high.", rounded(rate, 3));
    }
    let beyond = curve.points.iter().filter(|point| point.is_saturated()).count();
    if beyond > 0 {
        subtitle += &format!(" Not drawn: {}.", counted(beyond as u64, "saturated point"));
    }
    let panels = MessageKind::sent_in(config).map(|kind| panel(kind, config, curve));
    panels.fold(Figure::new(title).subtitle(subtitle), Figure::panel)
}

fn panel(kind: MessageKind, config: &Config, curve: &Curve) -> Panel {
    let mut plot = XyPlot::new(
        Axis::in_unit("Rate", "messages per node per cycle").covering([0.0, curve.saturation]),
        Axis::in_unit("Mean latency", "cycles").covering([0.0]),
    );
    let model = Model::new(config).ok();
    if let Some(model) = &model {
        let rates = curve.points.iter().map(|point| point.rate);
        let end =
            rates.filter(|&rate| rate <= curve.saturation).fold(REACH * curve.saturation, f64::max);
        let rates = (0..=PIECES).map(|piece| end * f64::from(piece) / f64::from(PIECES));
        let line = rates.filter_map(|rate| Some((rate, kind.of(model.latencies(rate))?)));
        plot = plot.series(Series::new("model", Style::Line, line));
    }
    let measured = curve.points.iter().filter_map(|point| {
        let figures = kind.at(point);
        Some(((point.rate, figures.simulated?), figures.interval.unwrap_or((f64::NAN, f64::NAN))))
    });
    let (means, intervals): (Vec<_>, Vec<_>) = measured.unzip();
    if !means.is_empty() {
        let style = if model.is_some() { Style::Points } else { Style::LineAndPoints };
        plot = plot
            .series(Series::new("simulated, with 95% interval", style, means).intervals(intervals));
    }
    plot.panel().titled(format!("{}s", capitalised(kind.name())))
}
