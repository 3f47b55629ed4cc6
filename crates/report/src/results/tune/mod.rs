//! A search for the best setting of some keys.

mod plots;
mod text;

use makespan_study::{Caveat, Metric, Setting, Tuning};

use super::Report;
use super::ranking::value_cell;
use super::title::page_title;
use crate::output::{Folder, WriteError};
use crate::{DisplayUnit, Document, Page};

impl Report for Tuning {
    fn body(&self) -> Document {
        text::document(self)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        folder.scenario(&self.scenario)?;
        folder.inputs().add_scenario(&self.tuned);
        let heading = "# The scenario with the best setting that `makespan tune` found.\n";
        folder.text("tuned.toml", &format!("{heading}{}", self.tuned.resolved_toml()))?;
        let lines = self.slurm_conf();
        if !lines.is_empty() {
            folder.text("slurm-changes.conf", &(lines.join("\n") + "\n"))?;
        }
        write_trials(self, folder)?;
        let title = format!("A search by {}", self.by.label);
        let varied = self.dimensions.iter().map(|dimension| dimension.key.as_str());
        let page = Page::new(&page_title(&title, &self.tuned, varied, &[]), &self.document());
        folder.illustrate(page, &plots::figures(self, &title))
    }
}

/// The unit of a metric in the table and in the plots.
fn unit_of(tuning: &Tuning, metric: Metric) -> DisplayUnit {
    let means = [&tuning.baseline, &tuning.best].map(|setting| setting.training.mean(metric));
    DisplayUnit::suiting(metric.unit, means.into_iter().flatten())
}

fn write_trials(tuning: &Tuning, folder: &Folder) -> Result<(), WriteError> {
    let is_defined =
        |&metric: &_| tuning.candidates.iter().any(|it| it.training.mean(metric).is_some());
    let metrics = Vec::from_iter(tuning.metrics.iter().copied().filter(is_defined));
    let keys = || tuning.dimensions.iter().map(|it| it.key.as_str());
    let header = keys().chain(["feasible"]).chain(metrics.iter().map(|it| it.key));
    let mut sheet = folder.sheet("trials.csv", header)?;
    for candidate in &tuning.candidates {
        let mut row =
            Vec::from_iter(keys().map(|key| value_cell(Setting::new(&candidate.values[key]))));
        row.push(value_cell(candidate.is_feasible()));
        row.extend(metrics.iter().map(|&it| value_cell(candidate.training.mean(it))));
        sheet.row(row);
    }
    sheet.finish()
}
