//! A sweep in words.

use makespan_study::{Estimate, Figures, Grid, PartitionResult, Point, Ranking, SweepResults};

use crate::results::ranking::{
    ShownMetric, add_in_parts, conclusion, method, shown_metrics, verdict,
};
use crate::results::run::partitions::{busiest, is_wholly_compared, shown_name};
use crate::words::count;
use crate::{DisplayUnit, Document, Table};

/// A longer table is left to the files and the JSON.
const SHOWN_ROWS: usize = 100;
/// A longer table is in order of rank, so that nobody need look for the best.
const MOST_IN_GRID_ORDER: usize = 24;

/// What the table and the plot show: the means over all seeds, or else the seeds themselves if
/// nothing else is varied.
pub(super) struct View<'a> {
    results: &'a SweepResults,
    of_seeds: bool,
    pub(super) grid: &'a Grid,
    /// The points of each of its combinations.
    points: Vec<Vec<&'a Point>>,
    /// The one that ranks comes first.
    pub(super) metrics: Vec<ShownMetric>,
    /// The first combination and those that are not clearly behind it. Seeds have no best.
    pub(super) best: Vec<usize>,
}

impl<'a> View<'a> {
    pub(super) fn new(results: &'a SweepResults) -> Self {
        let of_seeds = results.variants.variations.is_empty();
        let grid = if of_seeds { &results.grid } else { &results.variants };
        let metrics = shown_metrics(&results.ranking);
        let mut points = vec![Vec::new(); grid.size()];
        for (index, point) in results.points.iter().enumerate() {
            points[if of_seeds { index } else { point.variant }].push(point);
        }
        let best = if of_seeds || grid.size() == 1 { Vec::new() } else { results.ranking.best() };
        Self { results, of_seeds, grid, points, metrics, best }
    }

    fn is_in_rank_order(&self) -> bool {
        !self.of_seeds && self.grid.size() > MOST_IN_GRID_ORDER
    }

    /// The combinations that tables show, in their order.
    fn rows(&self) -> impl Iterator<Item = usize> {
        let place =
            |row| if self.is_in_rank_order() { self.results.ranking.order[row] } else { row };
        (0..self.grid.size().min(SHOWN_ROWS)).map(place)
    }

    /// The rank of a combination, unless it is a seed.
    pub(super) fn rank(&self, index: usize) -> Option<usize> {
        (!self.of_seeds).then(|| self.results.ranking.ranks[index])
    }

    /// The partitions whose waits are shown. A lone one has those of the whole run.
    pub(super) fn partitions(&self) -> Vec<&'a PartitionResult> {
        let mut shown = busiest(&self.results.points[0].run);
        shown.retain(|partition| partition.figures.get("tasks") > Some(0.0));
        if shown.len() > 1 { shown } else { Vec::new() }
    }

    /// The unit of all partitions' waits.
    pub(super) fn wait_unit(&self) -> DisplayUnit {
        let partitions = self.results.points.iter().flat_map(|point| &point.run.partitions);
        DisplayUnit::suiting("s", partitions.filter_map(|it| it.figures.get("mean_wait")))
    }

    /// A figure of a partition in a combination of the grid; NaN if some run has none.
    pub(super) fn of_partition(&self, index: usize, partition: &str, key: &str) -> f64 {
        let points = &self.points[index];
        let figure = |point: &&Point| figures_of(point, partition).and_then(|it| it.get(key));
        let sum: f64 = points.iter().map(|point| figure(point).unwrap_or(f64::NAN)).sum();
        sum / points.len() as f64
    }

    /// A partition's recorded mean wait, if that is over the same tasks as its mean at every point.
    pub(super) fn recorded_wait(&self, partition: &str) -> Option<f64> {
        let recorded = |point| {
            let figures = figures_of(point, partition).filter(|it| is_wholly_compared(it));
            figures?.get("recorded_mean_wait")
        };
        let first = recorded(&self.results.points[0])?;
        // The order in which tasks end moves the last digits of a sum.
        let is_same = |point| recorded(point).is_some_and(|it| (it - first).abs() <= 1e-9 * first);
        self.results.points.iter().all(is_same).then_some(first)
    }

    /// The value of a metric in a combination of the grid.
    pub(super) fn estimate(&self, index: usize, metric: usize) -> Option<Estimate> {
        let SweepResults { points, ranking, .. } = self.results;
        if !self.of_seeds {
            return ranking.estimate(index, metric);
        }
        let mean = points[index].run.figures.get(ranking.metrics[metric].key)?;
        Some(Estimate { mean, interval: None })
    }
}

fn figures_of<'a>(point: &'a Point, partition: &str) -> Option<&'a Figures> {
    Some(&point.run.partitions.iter().find(|it| it.name == partition)?.figures)
}

pub(super) fn document(results: &SweepResults) -> Document {
    let (ranking, view) = (&results.ranking, View::new(results));
    let ShownMetric { metric, unit, .. } = view.metrics[0];
    let mut document = Document::default();
    if view.of_seeds {
        let mean = unit.after(&unit.estimate(ranking.estimate(0, ranking.by)));
        document.say(format!("Averaged over the seeds, the {} is {mean}.", metric.label));
    } else {
        document.say(conclusion(ranking, metric.label, &|variant| name(view.grid, variant)));
    }
    add_in_parts(&mut document, &table(results, view.rows()), view.grid.variations.len());
    partitions(&view, &mut document);
    if view.grid.size() > SHOWN_ROWS {
        let (which, all) =
            (if view.of_seeds { "first" } else { "best" }, count(view.grid.size() as u64));
        document.say(format!(
            "These are the {which} {SHOWN_ROWS} of {all} points; --json and --out give all."
        ));
    }
    if view.of_seeds && ranking.seeds.len() > 1 {
        document.say("The margins give a 95% interval.");
    } else if ranking.is_random() {
        document.say(method(ranking, "point"));
    }
    document
}

/// The mean wait of each partition at each point, and as its log records it.
fn partitions(view: &View<'_>, document: &mut Document) {
    let (partitions, keys) = (view.partitions(), view.grid.variations.len());
    if partitions.is_empty() {
        return;
    }
    let unit = view.wait_unit();
    let mut table =
        Table::new(view.grid.keys().chain(partitions.iter().map(|it| shown_name(&it.name))));
    for index in view.rows() {
        let settings = view.grid.settings(index).into_iter().map(|it| it.text.clone());
        let waits = partitions.iter().map(|it| view.of_partition(index, &it.name, "mean_wait"));
        table.row(settings.chain(waits.map(|wait| unit.rounded(wait, 3))));
        table.mark_if(view.best.contains(&index));
    }
    let recorded = Vec::from_iter(partitions.iter().map(|it| view.recorded_wait(&it.name)));
    if recorded.iter().any(Option::is_some) {
        let mut row = vec![String::new(); keys];
        row[0] += "(recorded)";
        row.extend(recorded.iter().map(|&wait| unit.rounded(wait, 3)));
        table.row(row);
    }
    document.say(unit.heading("The mean wait in each partition") + ":");
    add_in_parts(document, &table, keys);
}

fn name(grid: &Grid, index: usize) -> String {
    let set = grid.keys().zip(grid.settings(index));
    let set: Vec<String> = set.map(|(key, setting)| format!("{key} = {}", setting.text)).collect();
    if set.len() == 1 { set.concat() } else { format!("[{}]", set.join(", ")) }
}

/// A row for each of these combinations.
pub(super) fn table(results: &SweepResults, rows: impl Iterator<Item = usize>) -> Table {
    let (ranking, view) = (&results.ranking, View::new(results));
    // Means with intervals do not show which differences are clear.
    let has_verdicts = !view.of_seeds && ranking.seeds.len() > 1;
    let (by, other_metrics) = (&view.metrics[0], &view.metrics[1..]);
    let mut header = Vec::from_iter(view.grid.keys().map(str::to_owned));
    header.extend((!view.of_seeds).then(|| "rank".to_owned()));
    header.push(by.heading());
    header.extend(has_verdicts.then(|| "against rank 1".to_owned()));
    header.extend(other_metrics.iter().map(ShownMetric::heading));
    let mut table = Table::new(header);
    for index in rows {
        let cell = |shown: &ShownMetric| shown.cell(view.estimate(index, shown.index));
        let mut row = Vec::from_iter(view.grid.settings(index).iter().map(|it| it.text.clone()));
        row.extend(view.rank(index).map(|rank| rank.to_string()));
        row.push(cell(by));
        row.extend(has_verdicts.then(|| against_the_first(ranking, index)));
        row.extend(other_metrics.iter().map(cell));
        table.row(row);
        table.mark_if(view.best.contains(&index));
    }
    table
}

fn against_the_first(ranking: &Ranking, variant: usize) -> String {
    let first = ranking.order[0];
    if variant == first {
        return String::new();
    }
    verdict(ranking, (first, variant), |variant| format!("rank {}", ranking.ranks[variant]))
}
