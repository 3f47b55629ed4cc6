//! The picture of a sweep.

use makespan_study::{Estimate, SweepResults, Variation};

use super::text::View;
use crate::results::keys::{key_axis, key_name};
use crate::results::ranking::ShownMetric;
use crate::results::run::partitions::shown_name;
use crate::{Axis, Categories, Figure, GridPlot, Marks, Panel, Series, Shape, Style, XyPlot};

/// With more values of the second key than this, a heat map is clearer than lines.
const MOST_LINES: usize = 6;
/// The most combinations of the keys after the second that are drawn.
const MOST_SLICES: usize = 6;
/// Colours reach down to this share of the greatest value, so that a small change looks small.
const COLOURS_FROM: f64 = 0.75;

/// One panel for each metric; with over two keys, for each combination of the others.
pub(super) fn figure(results: &SweepResults) -> Figure {
    let (ranking, view) = (&results.ranking, View::new(results));
    let slices = slices(&view);
    let mut remarks = Vec::new();
    if view.estimate(ranking.order[0], ranking.by).is_some_and(|it| it.interval.is_some()) {
        let has_bars = lines(&view) <= MOST_LINES;
        let bars = if has_bars { " with 95% intervals" } else { "" };
        remarks.push(format!("Means of {} replications{bars}", ranking.seeds.len()));
    }
    if slices > MOST_SLICES {
        remarks.push(format!("{MOST_SLICES} of {slices} slices"));
    }
    remarks.extend(what_is_marked(&view));
    let figure = Figure::new(title(&view)).subtitle(remarks.join(". ")).columns(2);
    if slices == 1 {
        let panels = view.metrics.iter().map(|shown| panel(&view, shown, 0));
        return panels.fold(figure, Figure::panel);
    }
    let of_slice = |slice: usize| {
        let others = view.grid.keys().zip(view.grid.settings(slice)).skip(2);
        let others = others.map(|(key, setting)| format!("{}: {}", key_name(key), setting.text));
        panel(&view, &view.metrics[0], slice).titled(Vec::from_iter(others).join("; "))
    };
    // Those with the best points are never left out for others.
    let mut shown = Vec::from_iter(0..slices);
    let first_best = |slice: &usize| view.best.iter().position(|best| best % slices == *slice);
    shown.sort_by_cached_key(|slice| first_best(slice).unwrap_or(usize::MAX));
    shown.truncate(MOST_SLICES);
    shown.sort_unstable();
    shown.into_iter().map(of_slice).fold(figure, Figure::panel)
}

fn title(view: &View<'_>) -> String {
    Vec::from_iter(view.grid.keys().map(key_name)).join(" × ")
}

fn what_is_marked(view: &View<'_>) -> Option<String> {
    let (mark, by) =
        (if lines(view) > MOST_LINES { "star" } else { "ring" }, view.metrics[0].metric.label);
    match view.best.len() {
        0 => None,
        1 => Some(format!("A {mark} marks the best point by {by}")),
        _ => Some(format!(
            "A {mark} marks the first point by {by}, and each that is not clearly behind it"
        )),
    }
}

/// One panel for each partition's waits, unless there are none or over two keys.
pub(super) fn partitions(results: &SweepResults) -> Option<Figure> {
    let view = View::new(results);
    let partitions = view.partitions();
    let panels = partitions.iter().map(|it| waits(&view, &it.name).titled(shown_name(&it.name)));
    let mut subtitle = "The waits in each partition".to_owned();
    if results.ranking.seeds.len() > 1 && !results.variants.variations.is_empty() {
        subtitle += &format!(". Means of {} replications", results.ranking.seeds.len());
    }
    subtitle.extend(what_is_marked(&view).map(|remark| format!(". {remark}")));
    let figure = Figure::new(title(&view)).subtitle(subtitle).columns(2);
    (!partitions.is_empty() && slices(&view) == 1).then(|| panels.fold(figure, Figure::panel))
}

/// A partition's mean wait and, where one key leaves room, its tail and what its log records.
fn waits(view: &View<'_>, partition: &str) -> Panel {
    let y = |label| view.wait_unit().axis(label);
    let [key] = &view.grid.variations[..] else {
        let mean = |index| view.of_partition(index, partition, "mean_wait");
        return plot(view, y("Mean wait"), 0, |at| {
            Some(Estimate { mean: mean(at), interval: None })
        });
    };
    let (mut plot, style, places) = along(key, y("Wait").zero_based());
    for (name, figure) in [("mean", "mean_wait"), ("95th percentile", "p95_wait")] {
        let point = |(index, &x): (usize, &f64)| (x, view.of_partition(index, partition, figure));
        plot = plot.series(Series::new(name, style, places.iter().enumerate().map(point)));
    }
    for &best in &view.best {
        plot = plot.annotate((places[best], view.of_partition(best, partition, "mean_wait")), "");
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
    let index = |x: usize, line: usize| (x * lines + line) * slices + slice;
    let estimate = |x: usize, line: usize| estimate(index(x, line));
    let at = |x: usize, line: usize| estimate(x, line).map_or(f64::NAN, |estimate| estimate.mean);
    let best = view.best.iter().filter(|&best| best % slices == slice);
    let best = best.map(|best| (best / slices / lines, best / slices % lines));
    let mark = if view.best.len() == 1 { "best" } else { "among the best" };
    if let Some(second) = second.filter(|_| lines > MOST_LINES) {
        let values = (0..first.settings.len() * lines).map(|cell| at(cell / lines, cell % lines));
        let most = values.filter(|value| value.is_finite()).fold(0.0, f64::max);
        let colour = y.covering([COLOURS_FROM * most]);
        let grid = GridPlot::new(categories(first), categories(second), colour, at);
        return grid.marks(Marks::new(mark, Shape::Star, best)).described_heat_map();
    }
    let (plot, style, places) = along(first, y.zero_based());
    let series = |line: usize| {
        let name = second.map_or_else(String::new, |second| {
            format!("{}: {}", key_name(&second.key), second.settings[line].text)
        });
        let points = places.iter().enumerate().map(|(x, &place)| (place, at(x, line)));
        let interval =
            |x: usize| estimate(x, line).and_then(|it| it.interval).unwrap_or((f64::NAN, f64::NAN));
        let standing = |x: usize| {
            let rank = view.rank(index(x, line)).map(|rank| format!("Rank: {rank}"));
            Vec::from_iter(
                rank.into_iter()
                    .chain(view.best.contains(&index(x, line)).then(|| mark.to_owned())),
            )
        };
        let series = Series::new(name, style, points).intervals((0..places.len()).map(interval));
        series.details((0..places.len()).map(standing))
    };
    let plot = (0..lines).map(series).fold(plot, XyPlot::series);
    let best = best.map(|(x, line)| (places[x], at(x, line))).filter(|(_, y)| y.is_finite());
    best.fold(plot, |plot, point| plot.annotate(point, "")).panel()
}

/// An empty plot over a key, the style that suits it, and where each of its values lies.
fn along(key: &Variation, y: Axis) -> (XyPlot, Style, Vec<f64>) {
    let numbers: Option<Vec<f64>> = key.settings.iter().map(|it| Some(it.number?.0)).collect();
    let Some(numbers) = numbers else {
        let places = (0..key.settings.len()).map(|index| index as f64).collect();
        return (XyPlot::categorical(categories(key), y), Style::Points, places);
    };
    let x = key_axis(&key.key, &key.settings).log_if_wide().through(numbers.iter().copied());
    (XyPlot::new(x, y), Style::LineAndPoints, numbers)
}

fn categories(key: &Variation) -> Categories {
    Categories::new(key_name(&key.key), key.settings.iter().map(|setting| &setting.text))
}
