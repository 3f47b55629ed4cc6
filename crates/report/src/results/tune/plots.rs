//! The pictures of a search.

use makespan_study::{Dimension, Setting, TriedSetting, Tuning};

use super::unit_of;
use crate::results::keys::{key_axis, key_name};
use crate::words::capitalised;
use crate::{Axis, Categories, Figure, Panel, Series, Style, XyPlot};

/// A key with more values than this is no longer shown value by value.
const MOST_CATEGORIES: usize = 80;
/// Settings that are worse by this factor would flatten all good ones on a linear axis.
const WIDE: f64 = 10.0;

pub(super) fn figures(tuning: &Tuning, title: &str) -> [(&'static str, Figure); 2] {
    let by_key = Figure::new(title)
        .subtitle("Each setting in training, by the value of each key")
        .columns(3);
    let panels = tuning.dimensions.iter().map(|dimension| of_key(tuning, dimension));
    [("search", progress(tuning, title)), ("keys", panels.fold(by_key, Figure::panel))]
}

fn metric_axis(tuning: &Tuning) -> Axis {
    let axis = unit_of(tuning, tuning.by).axis(&capitalised(tuning.by.label));
    let means = tuning
        .candidates
        .iter()
        .chain([&tuning.baseline])
        .filter_map(|it| it.training.mean(tuning.by));
    let (least, most) =
        means.fold((f64::MAX, 0.0), |(least, most), it| (it.min(least), it.max(most)));
    if least > 0.0 && most > WIDE * least { axis.log() } else { axis.zero_based() }
}

/// Adds the settings, each at the place that `x` gives it and its number, and marks the best.
fn scatter(tuning: &Tuning, mut plot: XyPlot, x: impl Fn(usize, &TriedSetting) -> f64) -> XyPlot {
    let placed = |(at, it): (usize, &TriedSetting)| Some((x(at, it), it.training.mean(tuning.by)?));
    let tried = || tuning.candidates.iter().enumerate().filter(|&it| placed(it).is_some());
    let values = |(_, it): (usize, &TriedSetting)| {
        let keys = tuning.dimensions.iter().map(|dimension| &dimension.key);
        Vec::from_iter(keys.map(|key| format!("{key} = {}", it.values[key])))
    };
    let series = |name, is_feasible: bool| {
        let shown = || tried().filter(move |(_, it)| it.is_feasible() == is_feasible);
        Series::new(name, Style::Points, shown().filter_map(placed)).details(shown().map(values))
    };
    if tried().any(|(_, it)| !it.is_feasible()) {
        plot = plot.series(series("breaks a requirement", false).muted());
    }
    let best = tried().filter(|&(at, _)| Some(at) == tuning.winner).filter_map(placed);
    best.fold(plot.series(series("a setting", true)), |plot, best| plot.annotate(best, "best"))
}

fn progress(tuning: &Tuning, title: &str) -> Figure {
    let plot = XyPlot::new(Axis::new("Settings tried").whole_if(true), metric_axis(tuning));
    let mut plot = scatter(tuning, plot, |at, _| (at + 1) as f64);
    if let Some(value) = tuning.baseline.training.mean(tuning.by) {
        let ends = [1.0, tuning.candidates.len() as f64].map(|x| (x, value));
        plot = plot.series(Series::new("baseline", Style::Dashed, ends));
    }
    Figure::new(title)
        .subtitle("Each setting in training, in the order in which they were tried")
        .panel(plot.panel())
}

fn of_key(tuning: &Tuning, dimension: &Dimension) -> Panel {
    let (key, y) = (&dimension.key, metric_axis(tuning));
    if let Some(names) = dimension.listed().filter(|it| it.len() <= MOST_CATEGORIES) {
        let place = |it: &TriedSetting| names.iter().position(|name| *name == it.values[key]);
        let plot = XyPlot::categorical(Categories::new(key_name(key), &names), y);
        return scatter(tuning, plot, |_, it| place(it).map_or(f64::NAN, |place| place as f64))
            .panel();
    }
    let settings = Vec::from_iter(tuning.candidates.iter().map(|it| Setting::new(&it.values[key])));
    let x = key_axis(key, &settings);
    let plot = XyPlot::new(if dimension.is_wide() { x.log() } else { x }, y);
    scatter(tuning, plot, |at, _| settings[at].number.map_or(f64::NAN, |it| it.0)).panel()
}
