//! `init`: the starter scenarios.

use std::path::PathBuf;

use clap::Args;
use makespan_model::did_you_mean;
use makespan_report::output::write_new;
use makespan_report::{Document, Table};
use serde_json::json;

use super::Result;
use super::context::{Context, Flag};
use crate::Error;

/// Where `init` writes, and the other commands read, unless they are told otherwise.
pub(super) const DEFAULT_FILE: &str = "scenario.toml";

macro_rules! starters {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../scenarios/", $name, ".toml")))),*]
    };
}

/// Each begins with a line that describes it, and has a line that gives its command.
const STARTERS: &[(&str, &str)] = &starters![
    "paper",
    "lone-user",
    "multicore",
    "vms",
    "energy",
    "failures",
    "shared-uplink",
    "fat-tree",
    "jitter",
    "queue",
    "workflow",
    "rankings",
    "estimates",
    "torus-broadcast",
    "matmul-broadcast"
];

/// Write a commented starter scenario
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  makespan init\n  makespan init --list\n  makespan init vms")]
pub(super) struct Init {
    /// The starter, which is written to NAME.toml [default: paper, written to scenario.toml]
    name: Option<String>,
    /// List the starters
    #[arg(long, conflicts_with = "name")]
    list: bool,
}

impl Init {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("init", &[Flag::Set])?;
        if self.list {
            context.refuse("init --list", &[Flag::Out])?;
            return list(context);
        }
        let name =
            self.name.as_deref().map_or(STARTERS[0].0, |name| name.trim_end_matches(".toml"));
        let Some((_, text)) = STARTERS.iter().find(|starter| starter.0 == name) else {
            let names = || STARTERS.iter().map(|starter| starter.0);
            let advice = did_you_mean(name, names()).unwrap_or_else(|| {
                format!("choose one of {}", names().collect::<Vec<_>>().join(", "))
            });
            return Err(Error::bad_input(format!("there is no starter `{name}`: {advice}")));
        };
        let file =
            if self.name.is_some() { format!("{name}.toml") } else { DEFAULT_FILE.to_owned() };
        let path = context
            .shared
            .out
            .as_ref()
            .map_or_else(|| PathBuf::from(&file), |folder| folder.join(&file));
        if path.symlink_metadata().is_ok() {
            return Err(Error::bad_input(format!(
                "{} is already there: move it, or use --out DIR",
                path.display()
            )));
        }
        let text = text.replace(&format!("scenarios/{name}.toml"), &file);
        write_new(&path, &text).map_err(Error::of_output)?;
        let mut document = Document::default();
        document.say(format!("Wrote {}. {}", path.display(), description(&text)));
        for command in text.lines().filter_map(|line| line.strip_prefix("#   makespan ")) {
            document.figure(
                "Try:",
                format!("makespan {}", command.replace(&file, &path.to_string_lossy())),
            );
        }
        context.show(&document, &json!({ "starter": name, "file": path.to_string_lossy() }))
    }
}

fn list(context: &Context<'_>) -> Result {
    let mut table = Table::new(["starter", "what it shows"]);
    STARTERS
        .iter()
        .for_each(|(name, text)| table.row([name, description(text)].map(str::to_owned)));
    let mut document = Document::default();
    document.table(table);
    let list: Vec<_> = STARTERS
        .iter()
        .map(|(name, text)| json!({ "name": name, "summary": description(text) }))
        .collect();
    context.show(&document, &json!({ "starters": list }))
}

fn description(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim_start_matches("# ")
}
