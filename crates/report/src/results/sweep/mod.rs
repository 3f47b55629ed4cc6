//! A sweep over some keys' values.

mod plots;
mod text;

use makespan_study::{Caveat, MeanAndEnds, Point, SweepResults};
use serde_json::{Map, Value, json};

use super::Report;
use super::ranking::{page, value_cell};
use crate::output::{Folder, WriteError};
use crate::words::listed;
use crate::{Document, Page};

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
        folder.text("sweep.md", &text::table(self, usize::MAX).markdown())?;
        let title = format!("A sweep of {}", listed(self.grid.keys().map(str::to_owned)));
        let page = page(&title, self.document(), &self.ranking);
        folder.illustrate(page, &[("sweep", plots::figure(self, &title))])
    }
}

fn write_points(results: &SweepResults, folder: &Folder) -> Result<(), WriteError> {
    let SweepResults { grid, points, ranking, .. } = results;
    let is_column = |&key: &&str| {
        let is_single = |point: &Point| !point.run[key].is_array() && !point.run[key].is_object();
        key != "bottleneck"
            && grid.keys().all(|varied| varied != key)
            && points.iter().all(is_single)
    };
    let keys = points[0].run.as_object().into_iter().flat_map(Map::keys);
    let columns: Vec<&str> = keys.map(String::as_str).filter(is_column).collect();
    let header = grid.keys().chain(columns.iter().copied()).chain(["rank", "mean", "low", "high"]);
    let mut sheet = folder.sheet("sweep.csv", header)?;
    for (index, point) in points.iter().enumerate() {
        let mut row: Vec<Value> = grid.settings(index).into_iter().map(|it| json!(it)).collect();
        row.extend(columns.iter().map(|&key| point.run[key].clone()));
        row.push(ranking.ranks[point.variant].into());
        let estimate = MeanAndEnds::from(ranking.estimate(point.variant, ranking.by));
        row.extend(estimate.to_array().map(Value::from));
        sheet.row(Vec::from_iter(row.iter().map(value_cell)));
    }
    sheet.finish()
}
