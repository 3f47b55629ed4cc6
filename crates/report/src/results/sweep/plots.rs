//! The picture of a sweep.

use makespan_study::{Estimate, SweepResults, Variation};

use super::text::View;
use crate::results::run::partitions::shown_name;
use crate::words::{axis, capitalised, listed};
use crate::{Axis, Categories, Figure, GridPlot, Panel, Series, Style, XyPlot};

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
        let panels = view.metrics.iter().map(|&metric| panel(results, &view, metric, 0));
        return panels.fold(figure, Figure::panel);
    }
    let of_slice = |slice: usize| {
        let others = view.grid.keys().zip(view.grid.settings(slice)).skip(2);
        let others = others.map(|(key, setting)| format!("{key} = {}", setting.text));
        panel(results, &view, ranking.by, slice).titled(listed(others))
    };
    (0..slices.min(MOST_SLICES)).map(of_slice).fold(figure, Figure::panel)
}

/// One panel for each partition's mean wait, unless there are none or over two keys.
pub(super) fn partitions(results: &SweepResults, title: &str) -> Option<Figure> {
    let view = View::new(results);
    let partitions = view.partitions();
    let panels = partitions.iter().map(|partition| {
        let estimate =
            |index| Some(Estimate { mean: view.mean_wait(index, &partition.name), interval: None });
        plot(&view, axis("Mean wait", "s").covering([0.0]), 0, estimate)
            .titled(shown_name(&partition.name))
    });
    let figure = Figure::new(title).subtitle("The mean wait in each partition").columns(2);
    (!partitions.is_empty() && slices(&view) == 1).then(|| panels.fold(figure, Figure::panel))
}

/// The values of the second key.
fn lines(view: &View<'_>) -> usize {
    view.grid.variations.get(1).map_or(1, |second| second.settings.len())
}

/// The combinations of the keys after the second.
fn slices(view: &View<'_>) -> usize {
    view.grid.variations.iter().skip(2).map(|variation| variation.settings.len()).product()
}

fn panel(results: &SweepResults, view: &View<'_>, metric: usize, slice: usize) -> Panel {
    let shown = results.ranking.metrics[metric];
    let y = axis(&capitalised(shown.label), shown.unit).log_if_wide();
    plot(view, y, slice, |index| view.estimate(index, metric))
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
    let categories = |variation: &Variation| {
        Categories::new(&variation.key, variation.settings.iter().map(|setting| &setting.text))
    };
    if let Some(second) = second.filter(|_| lines > MOST_LINES) {
        return GridPlot::new(categories(first), categories(second), y, at).heat_map();
    }
    let numbers: Option<Vec<(f64, &str)>> =
        first.settings.iter().map(|setting| setting.number).collect();
    let (plot, style) = match &numbers {
        Some(numbers) => {
            (XyPlot::new(axis(&first.key, numbers[0].1).log_if_wide(), y), Style::LineAndPoints)
        }
        None => (XyPlot::categorical(categories(first), y), Style::Points),
    };
    let series = |line: usize| {
        let name = second.map_or_else(String::new, |second| {
            format!("{} = {}", second.key, second.settings[line].text)
        });
        let places = 0..first.settings.len();
        let point =
            |x: usize| (numbers.as_ref().map_or(x as f64, |numbers| numbers[x].0), at(x, line));
        let interval =
            |x: usize| estimate(x, line).and_then(|it| it.interval).unwrap_or((f64::NAN, f64::NAN));
        Series::new(name, style, places.clone().map(point)).intervals(places.map(interval))
    };
    (0..lines).map(series).fold(plot, XyPlot::series).panel()
}
