//! The hosts' power over time.

use makespan_engine::Summary;
use makespan_model::{Bins, Setup};

use super::clock::ChartClock;
use crate::output::{Folder, WriteError};
use crate::words::duration;
use crate::{Axis, Figure, Series, Style, XyPlot};

/// Writes `power.csv` and gives its plot, if hosts draw power.
pub(super) fn power_over_time(
    folder: &Folder,
    (setup, summary): (&Setup, &Summary),
    title: &str,
) -> Result<Option<Figure>, WriteError> {
    let Some(bins) = &summary.power else { return Ok(None) };
    let groups = setup.platform.hosts.iter().map(|group| group.naming.name.as_str());
    let groups = Vec::from_iter(groups.take(bins.tracks() - 1));
    let (origin, steps) = (setup.origin(), steps(bins));

    let of_groups = groups.iter().map(|name| format!("power_{name}"));
    let header =
        Vec::from_iter(["start", "end", "power"].map(str::to_owned).into_iter().chain(of_groups));
    let mut sheet = folder.sheet("power.csv", header)?;
    for Step { from, to, watts } in &steps {
        sheet.row((origin + from, origin + to, watts));
    }
    sheet.finish()?;

    let clock = ChartClock::new(setup);
    let mut plot = XyPlot::new(clock.axis(), Axis::in_unit("Power", "W").covering([0.0]));
    let total = if groups.is_empty() { "" } else { "all hosts" };
    for (track, name) in [total].into_iter().chain(groups).enumerate() {
        let starts = steps.iter().map(|step| (step.from, step.watts[track]));
        let points = starts.chain(steps.last().map(|step| (step.to, step.watts[track])));
        let points = points.map(|(time, watts)| (origin - clock.origin + time, watts));
        plot = plot.series(Series::new(name, Style::Steps, points));
    }
    let what = format!("Power, averaged over steps of {}", duration(Some(bins.width())));
    Ok(Some(Figure::new(title).subtitle(clock.subtitle(what)).panel(plot.panel())))
}

struct Step {
    from: f64,
    to: f64,
    /// The mean of each track.
    watts: Vec<f64>,
}

fn steps(bins: &Bins) -> Vec<Step> {
    let step = |(from, to)| Step { from, to, watts: Vec::new() };
    let mut steps = Vec::from_iter(bins.periods().map(step));
    for track in 0..bins.tracks() {
        for (step, mean) in steps.iter_mut().zip(bins.means(track)) {
            // Edges that cancel leave a trace of rounding.
            step.watts.push((mean * 1e9).round() / 1e9);
        }
    }
    // A sliver at either end would magnify that trace.
    steps.retain(|step| step.to - step.from > 1e-6 * bins.width());
    steps
}
