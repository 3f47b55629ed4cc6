//! `check`: a scenario and its data files, read but not run.

use std::path::Path;

use clap::Args;
use makespan_report::Document;
use makespan_report::results::{run, torus};
use makespan_report::words::{counted, setting};
use makespan_scenario::{Scenario, Subject, TorusStudy};
use makespan_study::Caveat;
use makespan_torus::Model;
use serde_json::json;

use super::context::{Context, Flag};
use super::plain::PlainResult;
use super::{Result, ScenarioFile};
use crate::Error;

const TITLE: &str = "A checked scenario";

/// Check a scenario and its data files without running it
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  makespan check scenario.toml --set hosts.xeon.count=20")]
pub(super) struct Check {
    #[command(flatten)]
    file: ScenarioFile,
}

impl Check {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("check", &[Flag::Out])?;
        let path = &self.file.scenario;
        let result = match context.load_subject(&self.file)? {
            Subject::Cluster(scenario) => {
                context.simulator.runner().check(scenario.setup()).map_err(Error::of_study)?;
                // It may be meant for a larger machine.
                let runner = context.simulator.runner();
                let policy = runner.policy(scenario.setup()).map_err(Error::of_study)?;
                if let Err(lack) = makespan_engine::check_memory(scenario.setup(), policy) {
                    super::warn(&format!("on this machine, {lack}"));
                }
                makespan_study::check_size(&scenario, false).map_err(Error::of_study)?;
                of_cluster(path, &scenario)
            }
            Subject::Torus(study) => {
                makespan_study::check_torus(&study).map_err(Error::of_study)?;
                of_torus(path, &study)
            }
        };
        context.report(&result, None)
    }
}

fn of_cluster(path: &Path, scenario: &Scenario) -> PlainResult {
    let setup = scenario.setup();
    let users = setup.user_names().len();
    let mut body = Document::default();
    let work = match users {
        0 => "the loads".to_owned(),
        _ => {
            format!("{} of {}", counted(setup.task_count(), "task"), counted(users as u64, "user"))
        }
    };
    body.say(format!("{} is in order: {work} {}.", path.display(), setting(setup)));
    run::describe_clocks(setup, &mut body);
    let json = json!({
        "hosts": setup.platform.host_count(),
        "vms": setup.platform.vm_count(),
        "users": users,
        "tasks": setup.task_count(),
        "policy": setup.scheduler.policy,
        "warnings": scenario.warnings().len(),
    });
    PlainResult { title: TITLE, body, json, caveats: Caveat::of_scenario(scenario) }
}

fn of_torus(path: &Path, study: &TorusStudy) -> PlainResult {
    let (config, mut body) = (&study.config, Document::default());
    let (name, load) = (torus::name(config), torus::load(config));
    body.say(format!("{} is in order: {name} with {load}.", path.display()));
    if let Err(why) = Model::new(config) {
        body.say(format!("`makespan torus` will only simulate it, since {why}."));
    }
    let nodes = config.settings().radix.pow(config.settings().dimensions as u32);
    let json = json!({ "nodes": nodes, "warnings": study.warnings.len() });
    PlainResult { title: TITLE, body, json, caveats: Caveat::of_torus(study) }
}
