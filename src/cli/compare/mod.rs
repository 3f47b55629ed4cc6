//! `compare`: several policies on the same scenario.

mod account;
mod equilibria;
mod plots;

use clap::Args;
use makespan_report::Page;
use makespan_report::words::counted;
use makespan_report::words::machines;
use makespan_study::{Comparison, Difference, compare, compare_equilibria};
use serde_json::json;

use super::context::Context;
use super::folder::{Folder, cell};
use super::long::Split;
use super::ranking::{list_seeds, numbers};
use super::{Result, ScenarioFile};

const EXAMPLES: &str = "\
Examples:
  makespan compare scenario.toml --policies fcfs,easy,conservative --out out
  makespan compare scenario.toml --policies min-min,max-min --equilibrium";

/// Rank policies on the same random draws
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Compare {
    #[command(flatten)]
    file: ScenarioFile,
    /// The policies, of those that `makespan policies` lists
    #[arg(long, required = true, value_delimiter = ',', value_name = "A,B")]
    policies: Vec<String>,
    /// How many seeds a random scenario runs with [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    replications: Option<u32>,
    /// Solve the users' game under each policy, and rank by what they get once they have adapted
    #[arg(long)]
    equilibrium: bool,
    /// The metric to rank by [default: makespan if all tasks come at once, else mean_response]
    #[arg(long, value_name = "METRIC")]
    by: Option<String>,
    #[command(flatten)]
    split: Split,
}

impl Compare {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let scenario = context
            .load_showing(&self.file, |warning| !self.equilibrium || warning.applies_to_games())?;
        let folder = context.folder()?;
        let policies: Vec<String> =
            self.policies.iter().map(|policy| policy.trim().to_owned()).collect();
        let study = if self.equilibrium { compare_equilibria } else { compare };
        let comparison = context.long_study(&scenario, &self.split, |runner| {
            study(runner, &scenario, &policies, self.replications, self.by.as_deref())
        })?;
        let Some(comparison) = comparison else { return Ok(()) };

        let setup = scenario.setup();
        let subject = if self.equilibrium {
            "The users' game".to_owned()
        } else {
            counted(setup.task_count(), "task")
        };
        let title = format!("{subject} {}, by policy", machines(setup));
        let (mut account, json) = (account::account(&comparison), json!(comparison));
        context.show(&account, &json)?;
        let Some(folder) = folder else { return Ok(()) };
        folder.scenario(&scenario)?;
        write_tables(&folder, &comparison)?;
        list_seeds(&comparison.ranking, &mut account);
        folder.conclude(&json, Page::new(&title, &account), &plots::figures(&comparison, &title))
    }
}

fn write_tables(folder: &Folder, comparison: &Comparison) -> Result {
    let mut sheet =
        folder.sheet("policies.csv", ["rank", "policy", "metric", "mean", "low", "high"])?;
    let ranking = &comparison.ranking;
    for &policy in &ranking.order {
        for (index, metric) in ranking.metrics.iter().enumerate() {
            sheet.row((
                ranking.ranks[policy],
                cell(&comparison.standings[policy].policy),
                metric.key,
                numbers(ranking.estimate(policy, index)),
            ));
        }
    }
    sheet.finish()?;
    let mut sheet = folder.sheet(
        "differences.csv",
        ["first", "second", "metric", "mean", "low", "high", "p_value", "clear"],
    )?;
    for Difference { first, second, metric, contrast } in comparison.differences() {
        sheet.row((
            cell(first),
            cell(second),
            metric,
            numbers(Some(contrast.difference)),
            contrast.p_value,
            contrast.verdict.is_clear(),
        ));
    }
    sheet.finish()?;
    folder.write("policies.md", |out| {
        out.write_all(account::ranked(comparison).markdown().as_bytes())
    })?;
    folder.write("differences.md", |out| {
        out.write_all(account::paired(comparison, &ranking.pairs_in_order()).markdown().as_bytes())
    })
}
