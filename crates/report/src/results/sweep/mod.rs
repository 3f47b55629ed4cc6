//! A sweep over some keys' values.

mod plots;
mod text;

use makespan_study::{Caveat, MeanAndEnds, RunResult, SweepResults};

use super::Report;
use super::ranking::{page, value_cell};
use super::title::page_title;
use crate::output::{Folder, WriteError};
use crate::words::listed;
use crate::{Document, Page};
use text::View;

impl Report for SweepResults {
    fn body(&self) -> Document {
        text::document(self)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        folder.scenario(&self.scenario)?;
        write_points(self, folder)?;
        write_partitions(self, folder)?;
        folder.text("sweep.md", &text::table(self, 0..View::new(self).grid.size()).markdown())?;
        let title = format!("A sweep of {}", listed(self.grid.keys().map(str::to_owned)));
        let heading = page_title(&title, &self.scenario, self.grid.keys(), &self.ranking.seeds);
        let page = page(&heading, self.document(), &self.ranking);
        let mut figures = vec![("sweep", plots::figure(self))];
        figures.extend(plots::partitions(self).map(|figure| ("partitions", figure)));
        folder.illustrate(page, &figures)
    }
}

fn write_points(results: &SweepResults, folder: &Folder) -> Result<(), WriteError> {
    let SweepResults { grid, points, ranking, .. } = results;
    let columns_of = |run| {
        let mut columns = run_columns(run);
        columns.retain(|&(key, _)| grid.keys().all(|varied| varied != key));
        columns
    };
    let run_keys = columns_of(&points[0].run).into_iter().map(|(key, _)| key);
    let header = grid.keys().chain(run_keys).chain(["rank", "mean", "low", "high"]);
    let mut sheet = folder.sheet("sweep.csv", header)?;
    // One estimate is over all seeds, and serves as many points.
    let variants = 0..results.variants.size();
    let estimates = Vec::from_iter(variants.map(|variant| ranking.estimate(variant, ranking.by)));
    for (index, point) in points.iter().enumerate() {
        let estimate = MeanAndEnds::from(estimates[point.variant]);
        let mut row = Vec::from_iter(grid.settings(index).into_iter().map(value_cell));
        row.extend(columns_of(&point.run).into_iter().map(|(_, cell)| cell));
        row.push(ranking.ranks[point.variant].to_string());
        row.extend(estimate.to_array().map(value_cell));
        sheet.row(row);
    }
    sheet.finish()
}

/// A row for each partition at each point, if there are any.
fn write_partitions(results: &SweepResults, folder: &Folder) -> Result<(), WriteError> {
    let SweepResults { grid, points, .. } = results;
    let Some(first) = points.iter().find_map(|point| point.run.partitions.first()) else {
        return Ok(());
    };
    let header = grid.keys().chain(["partition"]).chain(first.figures.iter().map(|(key, _)| key));
    let mut sheet = folder.sheet("partitions.csv", header)?;
    for (index, point) in points.iter().enumerate() {
        for partition in &point.run.partitions {
            let mut row = Vec::from_iter(grid.settings(index).into_iter().map(value_cell));
            row.push(value_cell(&partition.name));
            row.extend(partition.figures.iter().map(|(_, number)| value_cell(number)));
            sheet.row(row);
        }
    }
    sheet.finish()
}

/// The heading and the cell of each column that a run fills.
fn run_columns(run: &RunResult) -> Vec<(&str, String)> {
    let mut columns = vec![("policy", value_cell(&run.policy)), ("seed", value_cell(run.seed))];
    columns.extend(run.figures.iter().map(|(key, number)| (key, value_cell(number))));
    columns
}
