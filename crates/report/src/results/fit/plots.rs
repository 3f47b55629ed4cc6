//! The pictures of fits.

use makespan_fit::{Fits, MeanTimes, ModelKind, Observed, Plots, SizeFit};
use makespan_stats::{Line, MessageModel, TimeLaw};

use super::{MOST_IN_DETAIL, spread};
use crate::words::{count, counted};
use crate::{Axis, Figure, Panel, Series, Style, XyPlot};

/// Densities are cut off at so many times the highest bin, which a pole would flatten.
const HEADROOM: f64 = 1.5;

/// Tails and quantiles are cut off at so many times the longest time seen.
const REACH: f64 = 3.0;

const BY_SIZE: &str = "Message time by size";

fn title(bytes: u64) -> String {
    format!("Messages of {}", counted(bytes, "byte"))
}

pub(super) fn of_fits(fits: &Fits, model: &MessageModel) -> Vec<(String, Figure)> {
    let seen = |name, of: fn(&Observed) -> f64| {
        (name, fits.sizes.iter().map(|size| (size.bytes, of(&size.observed))).collect())
    };
    let times = vec![
        seen("mean", |seen| seen.mean),
        seen("median", |seen| seen.median),
        seen("99th percentile", |seen| seen.p99),
    ];
    let sizes = (fits.sizes.len() > 1).then(|| by_size(times, model.line()));
    let each = spread(fits, MOST_IN_DETAIL).map(|size| (format!("size-{}", size.bytes), one(size)));
    sizes.into_iter().chain(each).collect()
}

pub(super) fn of_means(means: &MeanTimes) -> Vec<(String, Figure)> {
    vec![by_size(vec![("mean", means.means.clone())], means.line)]
}

fn by_size(times: Vec<(&str, Vec<(u64, f64)>)>, line: Line) -> (String, Figure) {
    let sizes = || times[0].1.iter().map(|&(bytes, _)| bytes);
    let place = |bytes: u64| bytes.max(1) as f64;
    let axes = XyPlot::new(
        Axis::in_unit("Message size", "B").log_if_wide(),
        Axis::time("One-way time").log_if_wide(),
    );
    let series = times.iter().map(|(name, times)| {
        Series::new(*name, Style::Points, times.iter().map(|&(bytes, time)| (place(bytes), time)))
    });
    let [least, most] = [sizes().min(), sizes().max()].map(|bytes| place(bytes.unwrap_or(0)));
    let across = (0..=100).map(|step| least * (most / least).powf(f64::from(step) / 100.0));
    let on_line = across.map(|bytes| (bytes, line.time(bytes)));
    let on_line = Series::new("latency + bytes / bandwidth", Style::Dashed, on_line).muted();
    let figure = Figure::new(BY_SIZE)
        .subtitle(if sizes().any(|bytes| bytes == 0) { "Empty messages stand at 1 B." } else { "" })
        .panel(series.fold(axes.series(on_line), XyPlot::series).panel());
    ("sizes".to_owned(), figure)
}

fn one(size: &SizeFit) -> Figure {
    let plots = size.plots();
    let subtitle = format!(
        "{} times, of which {} lie past the histogram. The best law is {}. Laws that came out \
         equal cover each other.",
        count(size.observed.n as u64),
        count(plots.histogram.beyond as u64),
        size.laws.best.law.kind()
    );
    Figure::new(title(size.bytes))
        .subtitle(subtitle)
        .columns(2)
        .panel(histogram(size, &plots).titled("Histogram and densities"))
        .panel(quantiles(size, &plots).titled("Q–Q plot"))
        .panel(tails(size, &plots).titled("Tails"))
}

/// A plot with a line for each law, which has the same colour in all.
fn with_laws(plot: XyPlot, size: &SizeFit, points: impl Fn(&TimeLaw) -> Vec<(f64, f64)>) -> XyPlot {
    let laws = size.laws.laws.iter().map(|fit| &fit.law);
    laws.map(|law| Series::new(law.kind().name(), Style::Line, points(law)))
        .fold(plot, XyPlot::series)
}

/// Adds the model of body and stalls, if there is one.
fn with_stalls(
    plot: XyPlot,
    size: &SizeFit,
    points: impl Fn(&dyn Fn(f64) -> f64) -> Vec<(f64, f64)>,
) -> XyPlot {
    let stalled = size.candidates().iter().filter(|offer| offer.kind == ModelKind::Stalls);
    let series = stalled.map(|offer| points(&|p| offer.distribution.quantile(p)));
    series
        .map(|points| Series::new("body and stalls", Style::Dashed, points))
        .fold(plot, XyPlot::series)
}

fn histogram(size: &SizeFit, plots: &Plots<'_>) -> Panel {
    let (edges, densities) = (&plots.histogram.edges, &plots.histogram.densities);
    let percent_per_bin = 100.0 * (edges[1] - edges[0]);
    let highest = densities.iter().copied().fold(0.0, f64::max);
    let heights = densities.iter().map(|density| density * percent_per_bin).chain([0.0]);
    let bins = Series::new("observed", Style::Steps, edges.iter().copied().zip(heights)).muted();
    let axes = XyPlot::new(Axis::time("One-way time"), Axis::in_unit("Messages in a bin", "%"));
    let curve = |law: &TimeLaw| {
        let points = plots.density(law).into_iter();
        let shown = points.filter(|&(_, density)| density <= HEADROOM * highest);
        shown.map(|(time, density)| (time, density * percent_per_bin)).collect()
    };
    with_laws(axes.series(bins), size, curve).panel()
}

fn quantiles(size: &SizeFit, plots: &Plots<'_>) -> Panel {
    let ends = [size.observed.min, size.observed.max];
    let axes = XyPlot::new(time_axis("Fitted time", size), time_axis("Observed time", size));
    let diagonal = Series::new("", Style::Dashed, ends.map(|time| (time, time))).muted();
    let points = |quantile: &dyn Fn(f64) -> f64| within_reach(size, plots.qq(quantile));
    let plot = with_laws(axes.series(diagonal), size, |law| points(&|p| law.quantile(p)));
    with_stalls(plot, size, points).panel()
}

fn tails(size: &SizeFit, plots: &Plots<'_>) -> Panel {
    let share = Axis::new("Share that takes longer").log();
    let seen = Series::new("observed", Style::Steps, plots.observed_tail()).muted();
    let axes = XyPlot::new(time_axis("One-way time", size), share).series(seen);
    let points = |quantile: &dyn Fn(f64) -> f64| within_reach(size, plots.tail(quantile));
    with_stalls(with_laws(axes, size, |law| points(&|p| law.quantile(p))), size, points).panel()
}

fn time_axis(label: &str, size: &SizeFit) -> Axis {
    let axis = Axis::time(label);
    if size.observed.max > 10.0 * size.observed.min { axis.log() } else { axis }
}

fn within_reach(size: &SizeFit, mut points: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    let Observed { min, max, .. } = size.observed;
    points.retain(|&(time, _)| time - min <= REACH * (max - min));
    points
}
