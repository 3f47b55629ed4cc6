//! `torus`: latency against load in a wormhole torus, by model and by simulation.

mod account;
mod plot;
mod results;

use clap::Args;
use makespan_report::words::{count, number, percent};
use makespan_report::{Document, Page};
use makespan_scenario::{Subject, TorusStudy};
use makespan_study::{Caveat, CaveatKind};
use makespan_torus::{Config, Curve, Model, Progress, latency_curve, model_curve};
use serde_json::json;

use super::caveats::qualify;
use super::context::Context;
use super::progress::Bar;
use super::{Result, ScenarioFile};
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  makespan init torus-broadcast
  makespan torus torus-broadcast.toml --out out
  makespan torus torus-broadcast.toml --model-only --set torus.radix=16";

/// Find the latency of unicasts and broadcasts against load in a wormhole torus
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Torus {
    #[command(flatten)]
    file: ScenarioFile,
    /// Answer at once from the analytical model, without simulating
    #[arg(long)]
    model_only: bool,
}

impl Torus {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let Subject::Torus(study) = context.load_subject(&self.file)? else {
            return Err(Error::bad_input(format!(
                "{} describes a cluster, and has no [torus]: use `makespan run` on it, \
                 or start from `makespan init torus-broadcast`",
                self.file.scenario.display()
            )));
        };
        if !self.model_only {
            check_cost(&study)?;
        }
        let folder = context.folder()?;
        let curve = if self.model_only {
            model_curve(&study.config).map_err(|why| {
                Error::bad_input(format!("{why}; leave out --model-only to simulate"))
            })?
        } else {
            simulate(&study)
        };
        let (mut account, mut json) = (account::of(&study.config, &curve), results::json(&curve));
        let mut caveats = caveats(&study);
        caveats.extend(account::missed_saturation(&curve));
        qualify(&caveats, &mut account, &mut json);
        context.show(&account, &json)?;
        let Some(folder) = folder else { return Ok(()) };
        folder.resolved(&study.resolved_toml)?;
        results::write_csv(&curve, &folder)?;
        let title = format!("Latency against load in {}", name(&study.config));
        let figure = plot::figure(&title, &study.config, &curve);
        folder.conclude(&json, Page::new(&title, &account), &[("latency", figure)])
    }
}

fn check_cost(study: &TorusStudy) -> Result {
    study.obstacle.clone().map_or(Ok(()), |error| Err(Error::of_scenario(error)))
}

/// Those that are known before anything is simulated.
fn caveats(study: &TorusStudy) -> Vec<Caveat> {
    let mut caveats = Caveat::of_warnings(&study.warnings);
    let ranges = Model::unchecked(&study.config);
    if !ranges.is_empty() && Model::new(&study.config).is_ok() {
        let ranges = ranges.join(" and ");
        let message = format!("The model may be far off here: it was checked only with {ranges}.");
        caveats.push(Caveat::new(CaveatKind::ModelMismatch, message));
    }
    caveats
}

fn simulate(study: &TorusStudy) -> Curve {
    let bar = Bar::with_template("{wide_bar} {msg}");
    latency_curve(&study.config, study.seed, |progress| match progress {
        Progress::Searching { rate } => {
            bar.show(format!("looking for saturation near {}", number(rate)), 0, 1);
        }
        Progress::Simulating { done, total } => {
            bar.show(format!("{done} of {total} loads"), done, total);
        }
    })
}

/// What `check` says of a study.
pub(super) fn check(context: &Context<'_>, file: &ScenarioFile, study: &TorusStudy) -> Result {
    check_cost(study)?;
    let (config, mut account) = (&study.config, Document::default());
    let path = file.scenario.display();
    account.say(format!("{path} is in order: {} with {}.", name(config), load(config)));
    if let Err(why) = Model::new(config) {
        account.say(format!("`makespan torus` will only simulate it, since {why}."));
    }
    let nodes = config.settings().radix.pow(config.settings().dimensions as u32);
    let mut json = json!({ "nodes": nodes, "warnings": study.warnings.len() });
    qualify(&caveats(study), &mut account, &mut json);
    context.show(&account, &json)
}

/// "the 8×8 torus".
fn name(config: &Config) -> String {
    match (config.settings().radix, config.settings().dimensions) {
        (radix, 1) => format!("the ring of {radix}"),
        (radix, dimensions) => {
            format!("the {} torus", vec![radix.to_string(); dimensions].join("×"))
        }
    }
}

/// "32-flit messages, 1% of them broadcasts".
fn load(config: &Config) -> String {
    let settings = config.settings();
    let share = percent(Some(settings.broadcast_share));
    format!("{}-flit messages, {share} of them broadcasts", count(settings.message_flits))
}
