//! The pictures of a search.

use makespan_study::{Dimension, Setting, TriedSetting, Tuning};

use super::unit_of;
use crate::words::capitalised;
use crate::{Axis, Categories, DisplayUnit, Figure, Panel, Series, Style, XyPlot};

/// A key with more values than this is no longer shown value by value.
const MOST_CATEGORIES: usize = 80;

pub(super) fn figures(tuning: &Tuning, title: &str) -> [(&'static str, Figure); 2] {
    let by_key = Figure::new(title)
        .subtitle("Each setting in training, by the value of each key")
        .columns(3);
    let panels = tuning.dimensions.iter().map(|dimension| of_key(tuning, dimension));
    [("search", progress(tuning, title)), ("keys", panels.fold(by_key, Figure::panel))]
}

fn metric_axis(tuning: &Tuning) -> Axis {
    unit_of(tuning, tuning.by).axis(&capitalised(tuning.by.label)).log_if_wide()
}

/// Adds the settings, each at the place that `x` gives it and its number, and marks the best.
fn scatter(tuning: &Tuning, mut plot: XyPlot, x: impl Fn(usize, &TriedSetting) -> f64) -> XyPlot {
    let points = |is_shown: &dyn Fn(&TriedSetting) -> bool| {
        let shown = tuning.candidates.iter().enumerate().filter(|(_, it)| is_shown(it));
        Vec::from_iter(shown.filter_map(|(at, it)| Some((x(at, it), it.training.mean(tuning.by)?))))
    };
    let broken = points(&|it| !it.is_feasible());
    if !broken.is_empty() {
        plot = plot.series(Series::new("breaks a requirement", Style::Points, broken).muted());
    }
    plot = plot.series(Series::new("a setting", Style::Points, points(&TriedSetting::is_feasible)));
    points(&|it| it.values == tuning.best.values)
        .into_iter()
        .fold(plot, |plot, best| plot.annotate(best, "best"))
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
    let label = key.strip_prefix("scheduler.params.").unwrap_or(key);
    if let Some(names) = dimension.listed().filter(|it| it.len() <= MOST_CATEGORIES) {
        let place = |it: &TriedSetting| names.iter().position(|name| *name == it.values[key]);
        let plot = XyPlot::categorical(Categories::new(label, &names), y);
        return scatter(tuning, plot, |_, it| place(it).map_or(f64::NAN, |place| place as f64))
            .panel();
    }
    let number = |it: &TriedSetting| Setting::new(&it.values[key]).number;
    let numbers = || tuning.candidates.iter().filter_map(number);
    let base = numbers().next().map_or("", |(_, unit)| unit);
    let x = DisplayUnit::suiting(base, numbers().map(|(number, _)| number)).axis(label);
    let plot = XyPlot::new(if dimension.is_wide() { x.log() } else { x }, y);
    scatter(tuning, plot, |_, it| number(it).map_or(f64::NAN, |it| it.0)).panel()
}
