//! `sweep`: a scenario at every combination of some keys' values.

mod account;
mod plots;

use clap::Args;
use makespan_report::Page;
use makespan_report::words::listed;
use makespan_study::{Point, SweepResults};
use serde_json::{Map, Value, json};

use super::context::Context;
use super::folder::{Folder, cell};
use super::long::Split;
use super::ranking::{list_seeds, numbers};
use super::{Result, ScenarioFile, run};
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  makespan sweep scenario.toml --vary hosts.xeon.count=1..16 --out out
  makespan sweep --vary network.latency=10..1000us:x10 --vary scheduler.policy=fcfs,mct";

/// Run a scenario at every combination of some keys' values
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Sweep {
    #[command(flatten)]
    file: ScenarioFile,
    /// A key and its values: a list, or a range such as 1..8, 0..1:0.25 or 1..1024:x2
    #[arg(long, required = true, value_name = "KEY=A,B,C")]
    vary: Vec<String>,
    /// How many seeds each random point runs with [default: 20, or 1 if `seed` is varied]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    replications: Option<u32>,
    /// The metric to rank by [default: makespan if all tasks come at once, else mean_response]
    #[arg(long, value_name = "METRIC")]
    by: Option<String>,
    #[command(flatten)]
    split: Split,
}

impl Sweep {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let scenario = context.load(&self.file)?;
        let by = self.by.as_deref();
        let sweep = makespan_study::Sweep::new(&scenario, &self.vary, self.replications, by);
        let sweep = sweep.map_err(Error::of_study)?;
        let folder = context.folder()?;
        let results =
            context.long_study(&scenario, &self.split, |runner| sweep.run(runner, run::json))?;
        let Some(results) = results else { return Ok(()) };
        let (mut account, json) = (account::account(&results), json!(results));
        context.show(&account, &json)?;

        let Some(folder) = folder else { return Ok(()) };
        folder.scenario(&scenario)?;
        write_sheet(&folder, &results)?;
        let table = account::table(&results, usize::MAX);
        folder.write("sweep.md", |out| out.write_all(table.markdown().as_bytes()))?;
        list_seeds(&results.ranking, &mut account);
        let title = format!("A sweep of {}", listed(results.grid.keys().map(str::to_owned)));
        let figure = plots::figure(&results, &title);
        folder.conclude(&json, Page::new(&title, &account), &[("sweep", figure)])
    }
}

fn write_sheet(folder: &Folder, results: &SweepResults) -> Result {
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
    let text = |value: Value| match value {
        Value::Null => String::new(),
        Value::String(text) => cell(&text).into_owned(),
        other => other.to_string(),
    };
    for (index, point) in points.iter().enumerate() {
        let mut row: Vec<Value> = grid.settings(index).into_iter().map(|it| json!(it)).collect();
        row.extend(columns.iter().map(|&key| point.run[key].clone()));
        row.push(ranking.ranks[point.variant].into());
        row.extend(numbers(ranking.estimate(point.variant, ranking.by)).map(Value::from));
        sheet.row(row.into_iter().map(text).collect::<Vec<_>>());
    }
    sheet.finish()
}
