//! The picture of a sweep.

use makespan_study::{Estimate, SweepResults, Variation};

use super::text::View;
use crate::results::ranking::ShownMetric;
use crate::results::run::partitions::shown_name;
use crate::words::listed;
use crate::{Axis, Categories, DisplayUnit, Figure, GridPlot, Panel, Series, Style, XyPlot};

/// With more values of the second key than this, a heat map is clearer than lines.
const MOST_LINES: usize = 6;
/// The most combinations of the keys after the second that are drawn.
const MOST_SLICES: usize = 6;

/// One panel for each metric; with over two keys, for each combination of the others.
pub(super) fn figure(results: &SweepResults, title: &str) -> Figure {
    let (ranking, view) = (&results.ranking, View::new(results));
    let slices = slices(&view);
    let mut remarks = Vec::new();
    if view.estimate(ranking.order[0], ranking.by).is_some_and(|it| it.interval.is_some()) {
        let has_bars = lines(&view) <= MOST_LINES;
        let bars = if has_bars { " with 95% intervals" } else { "" };
        remarks.push(format!("Means of {} replications{bars}", ranking.seeds.len()));
    }
    if slices > MOST_SLICES {
        remarks.push(format!("The first {MOST_SLICES} of {slices} slices"));
    }
    let mut figure = Figure::new(title).columns(2);
    if !remarks.is_empty() {
        figure = figure.subtitle(remarks.join(". "));
    }
    if slices == 1 {
        let panels = view.metrics.iter().map(|shown| panel(&view, shown, 0));
        return panels.fold(figure, Figure::panel);
    }
    let of_slice = |slice: usize| {
        let others = view.grid.keys().zip(view.grid.settings(slice)).skip(2);
        let others = others.map(|(key, setting)| format!("{key} = {}", setting.text));
        panel(&view, &view.metrics[0], slice).titled(listed(others))
    };
    (0..slices.min(MOST_SLICES)).map(of_slice).fold(figure, Figure::panel)
}

/// One panel for each partition's waits, unless there are none or over two keys.
pub(super) fn partitions(results: &SweepResults, title: &str) -> Option<Figure> {
    let view = View::new(results);
    let partitions = view.partitions();
    let panels = partitions.iter().map(|it| waits(&view, &it.name).titled(shown_name(&it.name)));
    let mut subtitle = "The waits in each partition".to_owned();
    if results.ranking.seeds.len() > 1 && !results.variants.variations.is_empty() {
        subtitle += &format!(". Means of {} replications", results.ranking.seeds.len());
    }
    let figure = Figure::new(title).subtitle(subtitle).columns(2);
    (!partitions.is_empty() && slices(&view) == 1).then(|| panels.fold(figure, Figure::panel))
}

/// A partition's mean wait and, where one key leaves room, its tail and what its log records.
fn waits(view: &View<'_>, partition: &str) -> Panel {
    let y = |label| view.wait_unit().axis(label).covering([0.0]);
    let [key] = &view.grid.variations[..] else {
        let mean = |index| view.of_partition(index, partition, "mean_wait");
        return plot(view, y("Mean wait"), 0, |at| {
            Some(Estimate { mean: mean(at), interval: None })
        });
    };
    let (mut plot, style, places) = along(key, y("Wait"));
    for (name, figure) in [("mean", "mean_wait"), ("95th percentile", "p95_wait")] {
        let point = |(index, &x): (usize, &f64)| (x, view.of_partition(index, partition, figure));
        plot = plot.series(Series::new(name, style, places.iter().enumerate().map(point)));
    }
    if let Some(recorded) = view.recorded_wait(partition) {
        let level = places.iter().map(|&x| (x, recorded));
        plot = plot.series(Series::new("recorded mean", Style::Dashed, level).muted());
    }
    plot.panel()
}

/// The values of the second key.
fn lines(view: &View<'_>) -> usize {
    view.grid.variations.get(1).map_or(1, |second| second.settings.len())
}

/// The combinations of the keys after the second.
fn slices(view: &View<'_>) -> usize {
    view.grid.variations.iter().skip(2).map(|variation| variation.settings.len()).product()
}

fn panel(view: &View<'_>, shown: &ShownMetric, slice: usize) -> Panel {
    plot(view, shown.axis().log_if_wide(), slice, |index| view.estimate(index, shown.index))
}

/// Plots what `estimate` gives for the combinations of one slice.
fn plot(
    view: &View<'_>,
    y: Axis,
    slice: usize,
    estimate: impl Fn(usize) -> Option<Estimate>,
) -> Panel {
    let (first, second) = (&view.grid.variations[0], view.grid.variations.get(1));
    let (lines, slices) = (lines(view), slices(view));
    let estimate = |x: usize, line: usize| estimate((x * lines + line) * slices + slice);
    let at = |x: usize, line: usize| estimate(x, line).map_or(f64::NAN, |estimate| estimate.mean);
    if let Some(second) = second.filter(|_| lines > MOST_LINES) {
        return GridPlot::new(categories(first), categories(second), y, at).heat_map();
    }
    let (plot, style, places) = along(first, y);
    let series = |line: usize| {
        let name = second.map_or_else(String::new, |second| {
            format!("{} = {}", second.key, second.settings[line].text)
        });
        let points = places.iter().enumerate().map(|(x, &place)| (place, at(x, line)));
        let interval =
            |x: usize| estimate(x, line).and_then(|it| it.interval).unwrap_or((f64::NAN, f64::NAN));
        Series::new(name, style, points).intervals((0..places.len()).map(interval))
    };
    (0..lines).map(series).fold(plot, XyPlot::series).panel()
}

/// An empty plot over a key, the style that suits it, and where each of its values lies.
fn along(key: &Variation, y: Axis) -> (XyPlot, Style, Vec<f64>) {
    let numbers: Option<Vec<(f64, &str)>> = key.settings.iter().map(|it| it.number).collect();
    let Some(numbers) = numbers else {
        let places = (0..key.settings.len()).map(|index| index as f64).collect();
        return (XyPlot::categorical(categories(key), y), Style::Points, places);
    };
    let is_count = numbers.iter().all(|(number, unit)| unit.is_empty() && number.fract() == 0.0);
    let unit = DisplayUnit::suiting(numbers[0].1, numbers.iter().map(|&(number, _)| number));
    let x = unit.axis(&key.key).log_if_wide().whole_if(is_count);
    (XyPlot::new(x, y), Style::LineAndPoints, numbers.iter().map(|&(number, _)| number).collect())
}

fn categories(key: &Variation) -> Categories {
    Categories::new(&key.key, key.settings.iter().map(|setting| &setting.text))
}
