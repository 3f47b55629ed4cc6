//! `compare`: several policies, or values of a key, on the same scenario.

use clap::Args;
use makespan_scenario::Scenario;
use makespan_study::{
    AuditOptions, Contenders, EquilibriumStudy, GamingStudy, PolicyStudy, Variation,
};

use super::context::Context;
use super::long::Split;
use super::{Result, ScenarioFile};
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  makespan compare scenario.toml --policies fcfs,easy,conservative --out out
  makespan compare run.jsonl.zst --policies all
  makespan compare scenario.toml --vary scheduler.placement=first-fit,best-fit
  makespan compare scenario.toml --policies min-min,max-min --equilibrium
  makespan compare scenario.toml --policies fcfs,easy,sjf --audit";

/// Rank policies, or the values of any key, on the same random draws
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Compare {
    #[command(flatten)]
    file: ScenarioFile,
    /// The policies, of those that `makespan policies` lists; `all` for each that suits the scenario
    #[arg(long, required_unless_present = "vary", value_delimiter = ',', value_name = "A,B")]
    policies: Vec<String>,
    /// A key and the values to rank in place of policies: a list, or a range as in `sweep`
    #[arg(long, conflicts_with = "policies", value_name = "KEY=A,B")]
    vary: Option<String>,
    /// How many seeds a random scenario runs with [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    replications: Option<u32>,
    /// Solve the users' game under each policy, and rank by what they get once they have adapted
    #[arg(long)]
    equilibrium: bool,
    /// Audit each policy, and rank by how much gaming pays
    #[arg(long, conflicts_with = "equilibrium")]
    audit: bool,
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
        let Contenders { variation, caveats } = self.contenders(context, &scenario)?;
        let (replications, by) = (self.replications, self.by.as_deref());
        let comparison = if self.equilibrium {
            let study = EquilibriumStudy::new(&scenario, &variation, replications, by);
            context.long_study(&scenario, &self.split, &study.map_err(Error::of_study)?)?
        } else if self.audit {
            let options = AuditOptions { users: None, replications };
            let study = GamingStudy::new(&scenario, &variation, options, by);
            context.long_study(&scenario, &self.split, &study.map_err(Error::of_study)?)?
        } else {
            let study = PolicyStudy::new(&scenario, &variation, replications, by);
            context.long_study(&scenario, &self.split, &study.map_err(Error::of_study)?)?
        };
        let Some(mut comparison) = comparison else { return Ok(()) };
        comparison.caveats.extend(caveats);
        context.report(&comparison, folder)
    }

    fn contenders(&self, context: &Context<'_>, scenario: &Scenario) -> Result<Contenders> {
        if let Some(argument) = &self.vary {
            return Ok(Variation::read(argument, scenario).map_err(Error::of_study)?.into());
        }
        let runner = context.simulator.runner();
        // In another build, `all` may have stood for other policies.
        if Contenders::asks_for_all(runner, &self.policies)
            && let Some(shards) = &context.request.merging
            && let Some(mut names) = shards.recorded_policies(scenario)
        {
            let known = context.simulator.policies();
            names.sort_by_key(|name| known.iter().position(|policy| policy.name() == name));
            return Ok(Variation::of_policies(&names).into());
        }
        Contenders::of_policies(runner, scenario, &self.policies).map_err(Error::of_study)
    }
}
