//! The pictures of a comparison.

use makespan_study::{Comparison, WAIT_QUANTILES};

use crate::results::ranking::{ShownMetric, shown_metrics};
use crate::{Axis, Figure, RowPlot, Series, Style, XyPlot};

/// The plot of differences spans at least this share of the first one's mean.
const LEAST_SPAN: f64 = 0.1;

pub(super) fn figures(comparison: &Comparison, title: &str) -> Vec<(&'static str, Figure)> {
    let figures = [
        Some(("metrics", metrics(comparison, title))),
        (comparison.ranking.seeds.len() > 1 && comparison.standings.len() > 1)
            .then(|| ("differences", differences(comparison, title))),
        comparison
            .standings
            .iter()
            .any(|standing| !standing.waits.is_empty())
            .then(|| ("waits", waits(comparison, title))),
        comparison
            .standings
            .iter()
            .any(|standing| !standing.active_hosts.is_empty())
            .then(|| ("active_hosts", active_hosts(comparison, title))),
    ];
    figures.into_iter().flatten().collect()
}

fn metrics(comparison: &Comparison, title: &str) -> Figure {
    let (ranking, metrics) = (&comparison.ranking, shown_metrics(&comparison.ranking));
    // A game's metrics are one quantity under different conduct, so they share a scale.
    let all = ranking.order.iter().flat_map(|&policy| {
        metrics.iter().filter_map(move |shown| ranking.mean(policy, shown.index))
    });
    let shared: Vec<f64> = all.filter(|_| comparison.is_of_games()).collect();
    let panel = |shown: &ShownMetric| {
        let mut plot = RowPlot::new(shown.axis().zero_based().covering(shared.iter().copied()));
        for &policy in &ranking.order {
            let estimate = ranking.estimate(policy, shown.index);
            plot = plot.row(
                &comparison.standings[policy].policy,
                estimate.map_or(f64::NAN, |estimate| estimate.mean),
                estimate.and_then(|estimate| estimate.interval),
            );
        }
        if comparison.ranking.seeds.len() > 1 { plot.intervals() } else { plot.bars() }
    };
    let subtitle = match comparison.ranking.seeds.len() {
        1 => "One run of each, in order of rank".to_owned(),
        runs => format!("Means of {runs} replications with 95% intervals, in order of rank"),
    };
    // Bars are twice as wide as intervals.
    let columns = if ranking.seeds.len() > 1 { 3 } else { 2 };
    metrics
        .iter()
        .map(panel)
        .fold(Figure::new(title).subtitle(subtitle).columns(columns), Figure::panel)
}

fn differences(comparison: &Comparison, title: &str) -> Figure {
    let ranking = &comparison.ranking;
    let ShownMetric { metric, unit, .. } = ShownMetric::new(ranking, ranking.by);
    let span = LEAST_SPAN * ranking.mean(ranking.order[0], ranking.by).unwrap_or(0.0);
    let axis = unit.axis(&format!("Difference in {}", metric.label));
    let axis = axis.covering([if metric.more_is_better { span } else { -span }]);
    let mut plot = RowPlot::new(axis).reference(0.0);
    for (first, second) in ranking.pairs_in_order() {
        if let Some(contrast) = ranking.contrast(first, second, ranking.by) {
            let name = format!("{} − {}", comparison.name(first), comparison.name(second));
            plot = plot.row(name, contrast.difference.mean, contrast.difference.interval);
        }
    }
    Figure::new(title)
        .subtitle("Paired differences, whose 95% intervals hold together")
        .panel(plot.intervals())
}

fn waits(comparison: &Comparison, title: &str) -> Figure {
    let positive = || {
        comparison
            .standings
            .iter()
            .flat_map(|standing| &standing.waits)
            .copied()
            .filter(|&wait| wait > 0.0)
    };
    let is_wide =
        positive().fold(0.0, f64::max) > 1000.0 * positive().fold(f64::INFINITY, f64::min);
    let waits = if is_wide { Axis::time("Wait").log() } else { Axis::time("Wait") };
    let mut plot = XyPlot::new(
        waits,
        Axis::in_unit("Tasks with at most this wait", "%").covering([0.0, 100.0]),
    );
    for &index in &comparison.ranking.order {
        let points = comparison.standings[index]
            .waits
            .iter()
            .enumerate()
            .map(|(step, &wait)| (wait, 100.0 * step as f64 / WAIT_QUANTILES as f64));
        plot = plot.series(Series::new(comparison.name(index), Style::Steps, points));
    }
    Figure::new(title).subtitle("The distribution of waits").panel(plot.panel())
}

fn active_hosts(comparison: &Comparison, title: &str) -> Figure {
    let standings = &comparison.standings;
    let counts = || standings.iter().flat_map(|it| &it.active_hosts).map(|&(_, hosts)| hosts);
    // The first packing would otherwise squeeze the rest of the run into a strip.
    let (least, most) = (counts().fold(f64::INFINITY, f64::min), counts().fold(0.0, f64::max));
    let hosts = if least > 0.0 && most > 5.0 * least {
        Axis::new("Hosts that are awake (log scale)").log()
    } else {
        Axis::new("Hosts that are awake").covering([0.0])
    };
    let (mut plot, origin) =
        (XyPlot::new(Axis::time("Time"), hosts), comparison.scenario.setup().origin());
    for &index in &comparison.ranking.order {
        let points =
            standings[index].active_hosts.iter().map(|&(time, hosts)| (origin + time, hosts));
        plot = plot.series(Series::new(comparison.name(index), Style::Steps, points));
    }
    let which = if comparison.ranking.seeds.len() > 1 { " in the first replication" } else { "" };
    Figure::new(title)
        .subtitle(format!("Active hosts{which}, averaged over short steps"))
        .panel(plot.panel())
}
