//! A comparison of policies.

mod equilibria;
mod plots;
mod text;

use makespan_study::{Caveat, Comparison, MeanAndEnds, PolicyDifference};

use super::Report;
use super::keys::key_name;
use super::ranking::page;
use super::title::page_title;
use crate::output::{Folder, WriteError, cell};
use crate::words::{counted, machines};
use crate::{Document, Page};

impl Report for Comparison {
    fn body(&self) -> Document {
        text::document(self)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        folder.scenario(&self.scenario)?;
        write_policies(self, folder)?;
        write_differences(self, folder)?;
        let title = title(self);
        let what = format!("A comparison by {}", varied(self));
        let heading =
            page_title(&what, &self.scenario, [&*self.variation.key], &self.ranking.seeds);
        let page = page(&heading, self.document(), &self.ranking);
        folder.illustrate(page, &plots::figures(self, &title))
    }
}

fn title(comparison: &Comparison) -> String {
    // The key may change the tasks and the machines.
    if !comparison.variation.is_of_policies() {
        return format!("{}, compared", key_name(&comparison.variation.key));
    }
    let setup = comparison.scenario.setup();
    let subject = if comparison.is_of_games() {
        "The users' game".to_owned()
    } else {
        counted(setup.task_count(), "task")
    };
    format!("{subject} {}, by policy", machines(setup))
}

/// The heading of the column that names the variants.
fn varied(comparison: &Comparison) -> &str {
    if comparison.variation.is_of_policies() { "policy" } else { &comparison.variation.key }
}

fn write_policies(comparison: &Comparison, folder: &Folder) -> Result<(), WriteError> {
    let ranking = &comparison.ranking;
    let header = ["rank", "policy", "metric", "mean", "low", "high"];
    let mut sheet = folder.sheet("policies.csv", header)?;
    for &policy in &ranking.order {
        for (index, metric) in ranking.metrics.iter().enumerate() {
            let estimate = MeanAndEnds::from(ranking.estimate(policy, index));
            let name = cell(comparison.policy(policy));
            sheet.row((ranking.ranks[policy], name, metric.key, estimate.to_array()));
        }
    }
    sheet.finish()?;
    folder.text("policies.md", &text::policies_table(comparison).markdown())
}

fn write_differences(comparison: &Comparison, folder: &Folder) -> Result<(), WriteError> {
    let header = ["first", "second", "metric", "mean", "low", "high", "p_value", "clear"];
    let mut sheet = folder.sheet("differences.csv", header)?;
    for PolicyDifference { first, second, metric, contrast } in comparison.differences() {
        let difference = MeanAndEnds::from(Some(contrast.difference)).to_array();
        let is_clear = contrast.verdict.is_clear();
        sheet.row((cell(first), cell(second), metric, difference, contrast.p_value, is_clear));
    }
    sheet.finish()?;
    let table = text::differences_table(comparison, &comparison.ranking.pairs_in_order());
    folder.text("differences.md", &table.markdown())
}
