//! The commands that describe and do not simulate.

use clap::{Args, CommandFactory};
use makespan_report::output::write_json;
use makespan_report::{Document, Table};
use makespan_scenario::Setting;
use serde_json::json;

use super::context::{Context, Flag, print};
use super::{Arguments, Result};

pub(super) fn policies(context: &Context<'_>) -> Result {
    context.refuse("policies", &[Flag::Set, Flag::Out])?;
    let mut policies = Table::new(["policy", "what it does"]);
    let (mut list, mut settings) = (Vec::new(), Vec::<(Setting, Vec<&str>)>::new());
    for policy in context.simulator.policies.iter() {
        let own = makespan_scenario::settings(&makespan_broker::policy_info(policy));
        let (name, summary) = (policy.name(), policy.summary());
        let keys: Vec<&str> = own.iter().map(|setting| setting.key.as_str()).collect();
        policies.row([name, summary].map(str::to_owned));
        list.push(json!({ "name": name, "summary": summary, "keys": keys, "parameters": own }));
        for setting in own {
            match settings.iter_mut().find(|(known, _)| *known == setting) {
                Some((_, users)) => users.push(name),
                None => settings.push((setting, vec![name])),
            }
        }
    }
    let mut document = Document::default();
    document.table(policies);
    for group in settings.chunk_by(|(_, a), (_, b)| a == b) {
        let mut keys = Table::new(["key", "default", "meaning and values"]);
        for (Setting { key, values, default, help }, _) in group {
            let meaning =
                if help.is_empty() { values.clone() } else { format!("{help} ({values})") };
            keys.row([key.clone(), default.clone().unwrap_or_default(), meaning]);
        }
        document.say(format!("In [scheduler], for {}:", group[0].1.join(", ")));
        document.table(keys);
    }
    context.show(&document, &json!({ "policies": list }))
}

pub(super) fn schema(context: &Context<'_>) -> Result {
    context.refuse("schema", &[Flag::Set, Flag::Out])?;
    print(|out| write_json(out, &makespan_scenario::schema(&context.simulator.infos())))
}

/// Print a script that completes commands and options in a shell
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  source <(makespan completions bash)")]
pub(super) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("completions", &[Flag::Set, Flag::Json, Flag::Out])?;
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "makespan", &mut script);
        print(|out| out.write_all(&script))
    }
}
