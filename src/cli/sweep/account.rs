//! A sweep in words.

use makespan_report::words::heading;
use makespan_report::{Document, Table};
use makespan_study::{Estimate, Grid, SweepResults};

use crate::cli::ranking::{
    conclusion, headings, method, shown, shown_in, telling_metrics, verdict,
};

/// A longer table is left to the files and the JSON.
const SHOWN_ROWS: usize = 100;

/// The metrics with a column and a panel, beside the one that ranks and the mean response.
const SHOWN_METRICS: [&str; 7] = [
    "makespan",
    "mean_wait",
    "mean_bounded_slowdown",
    "utilisation",
    "energy",
    "cost",
    "unfinished",
];

/// What the table and the plot show: the means over all seeds, or else the seeds themselves if
/// nothing else is varied.
pub(super) struct View<'a> {
    results: &'a SweepResults,
    of_seeds: bool,
    pub(super) grid: &'a Grid,
    /// By their indices in the ranking.
    pub(super) metrics: Vec<usize>,
}

impl<'a> View<'a> {
    pub(super) fn new(results: &'a SweepResults) -> Self {
        let of_seeds = results.variants.variations.is_empty();
        let grid = if of_seeds { &results.grid } else { &results.variants };
        let metrics = telling_metrics(&results.ranking, |key| SHOWN_METRICS.contains(&key));
        Self { results, of_seeds, grid, metrics }
    }

    /// The value of a metric in a combination of the grid.
    pub(super) fn estimate(&self, index: usize, metric: usize) -> Option<Estimate> {
        let SweepResults { points, ranking, .. } = self.results;
        if !self.of_seeds {
            return ranking.estimate(index, metric);
        }
        let mean = points[index].run[ranking.metrics[metric].key].as_f64()?;
        Some(Estimate { mean, interval: None })
    }
}

pub(super) fn account(results: &SweepResults) -> Document {
    let (ranking, view) = (&results.ranking, View::new(results));
    let metric = ranking.metrics[ranking.by];
    let mut account = Document::default();
    if view.of_seeds {
        let (what, mean) = (heading(metric.label, metric.unit), ranking.estimate(0, ranking.by));
        account.say(format!("Averaged over the seeds, the {what} is {}.", shown(mean)));
    } else {
        account.say(conclusion(ranking, metric.label, &|variant| name(view.grid, variant)));
    }
    account.table(table(results, SHOWN_ROWS));
    if view.grid.size() > SHOWN_ROWS {
        account.say(format!("These are the first {SHOWN_ROWS} points; --json and --out give all."));
    }
    if view.of_seeds && ranking.seeds.len() > 1 {
        account.say("The margins give a 95% interval.");
    } else if ranking.is_random() {
        account.say(method(ranking, "point"));
    }
    account.caveats(results.caveats());
    account
}

fn name(grid: &Grid, index: usize) -> String {
    let set = grid.keys().zip(grid.settings(index));
    let set: Vec<String> = set.map(|(key, setting)| format!("{key} = {}", setting.text)).collect();
    if set.len() == 1 { set.concat() } else { format!("[{}]", set.join(", ")) }
}

/// The first so many combinations, in the order of the grid.
pub(super) fn table(results: &SweepResults, rows: usize) -> Table {
    let (ranking, view) = (&results.ranking, View::new(results));
    // Means with intervals do not show which differences are clear.
    let has_verdicts = !view.of_seeds && ranking.seeds.len() > 1;
    let mut header = Vec::from_iter(view.grid.keys().map(str::to_owned));
    header.extend((!view.of_seeds).then(|| "rank".to_owned()));
    header.extend(headings(ranking, &view.metrics));
    header.extend(has_verdicts.then(|| "against rank 1".to_owned()));
    let mut table = Table::new(header);
    let by_rank = |variant: usize| format!("rank {}", ranking.ranks[variant]);
    for index in 0..view.grid.size().min(rows) {
        let mut row = Vec::from_iter(view.grid.settings(index).iter().map(|it| it.text.clone()));
        row.extend((!view.of_seeds).then(|| ranking.ranks[index].to_string()));
        row.extend(
            view.metrics
                .iter()
                .map(|&metric| shown_in(ranking, metric, view.estimate(index, metric))),
        );
        if has_verdicts {
            let first = ranking.order[0];
            row.push(if index == first {
                String::new()
            } else {
                verdict(ranking, (first, index), by_rank)
            });
        }
        table.row(row);
    }
    table
}
