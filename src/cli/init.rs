//! `init`: the starter scenarios, and the scenario of a Slurm site.

use std::path::{Path, PathBuf};

use clap::Args;
use makespan_model::did_you_mean;
use makespan_report::output::write_new;
use makespan_report::{Document, Table};
use serde_json::json;

use super::context::{Context, Flag};
use super::{Result, warn};
use crate::{Error, SlurmFiles};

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
    "consolidation",
    "autoscaling",
    "failures",
    "shared-uplink",
    "fat-tree",
    "jitter",
    "queue",
    "slurm",
    "gpus",
    "workflow",
    "rankings",
    "estimates",
    "prices",
    "audit",
    "crowd",
    "torus-broadcast",
    "matmul-broadcast"
];

/// Write a commented scenario: a starter, or one for your Slurm cluster
#[derive(Debug, Args)]
#[command(
    after_help = "Examples:\n  makespan init\n  makespan init --list\n  makespan init vms\n  \
    makespan init --slurm slurm.conf --log jobs.txt --qos qos.txt --assoc assoc.txt"
)]
pub(super) struct Init {
    /// The starter, which is written to NAME.toml [default: paper, written to scenario.toml]
    name: Option<String>,
    /// List the starters
    #[arg(long, conflicts_with = "name")]
    list: bool,
    /// Describe the cluster of this slurm.conf, in scenario.toml
    #[arg(long, value_name = "FILE", requires = "log", conflicts_with_all = ["name", "list"])]
    slurm: Option<PathBuf>,
    /// Its jobs, from `sacct`
    #[arg(long, value_name = "FILE", requires = "slurm", conflicts_with_all = ["name", "list"])]
    log: Option<PathBuf>,
    /// Its qualities of service, from `sacctmgr --parsable2 show qos`
    #[arg(long, value_name = "FILE", requires = "slurm", conflicts_with_all = ["name", "list"])]
    qos: Option<PathBuf>,
    /// Its accounts and users, from `sacctmgr --parsable2 show assoc tree`
    #[arg(long, value_name = "FILE", requires = "slurm", conflicts_with_all = ["name", "list"])]
    assoc: Option<PathBuf>,
    /// Its reservations, from `sacctmgr --parsable2 show reservations` or `scontrol show reservations`
    #[arg(long, value_name = "FILE", requires = "slurm", conflicts_with_all = ["name", "list"])]
    reservations: Option<PathBuf>,
    /// The encoding of those files, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", requires = "slurm", conflicts_with_all = ["name", "list"])]
    encoding: Option<String>,
}

impl Init {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("init", &[Flag::Set])?;
        if self.list {
            context.refuse("init --list", &[Flag::Out])?;
            return list(context);
        }
        match self.slurm_files() {
            Some(files) => site(&files, context),
            None => self.starter(context),
        }
    }

    fn slurm_files(&self) -> Option<SlurmFiles> {
        let files = SlurmFiles::new(self.slurm.as_ref()?, self.log.as_ref()?);
        let files = self.qos.iter().fold(files, SlurmFiles::qos);
        let files = self.assoc.iter().fold(files, SlurmFiles::assoc);
        let files = self.reservations.iter().fold(files, SlurmFiles::reservations);
        Some(self.encoding.iter().fold(files, SlurmFiles::encoding))
    }

    fn starter(&self, context: &Context<'_>) -> Result {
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
        let path = unused_path(&file, context)?;
        let text = text.replace(&format!("scenarios/{name}.toml"), &file);
        write_new(&path, &text).map_err(Error::of_output)?;
        let mut document = Document::default();
        document.say(format!("Wrote {}. {}", path.display(), description(&text)));
        suggest_commands(&text, &file, &path, &mut document);
        context.show(&document, &json!({ "starter": name, "file": path.to_string_lossy() }))
    }
}

fn site(files: &SlurmFiles, context: &Context<'_>) -> Result {
    let path = unused_path(DEFAULT_FILE, context)?;
    let site = context.simulator.slurm_site(files, path.parent().unwrap_or(Path::new("")))?;
    write_new(&path, site.toml()).map_err(Error::of_output)?;
    // A log may ask for what the site no longer has. The user mends that in the scenario.
    let fault = context.simulator.load(&path).err();
    let mut document = Document::default();
    document.say(format!("Wrote {}. {}", path.display(), description(site.toml())));
    document.caveats(site.unmodelled().iter().map(|setting| format!("Not modelled: {setting}")));
    if fault.is_none() {
        document.say("Check the simulated waits against the recorded ones, and then ask what if:");
        suggest_commands(site.toml(), DEFAULT_FILE, &path, &mut document);
    }
    let json = json!({ "file": path.to_string_lossy(), "unmodelled": site.unmodelled() });
    context.show(&document, &json)?;
    if let Some(fault) = fault {
        warn(&format!("{} needs a change before it runs: {fault}", path.display()));
    }
    Ok(())
}

/// Where `file` is to be written, unless something is there.
fn unused_path(file: &str, context: &Context<'_>) -> Result<PathBuf> {
    let path = context.shared.out.as_deref().unwrap_or(Path::new("")).join(file);
    if path.symlink_metadata().is_ok() {
        let problem = format!("{} is already there: move it, or use --out DIR", path.display());
        return Err(Error::bad_input(problem));
    }
    Ok(path)
}

/// Adds the commands in the comments of `text`, which calls itself `file` and is at `path`.
fn suggest_commands(text: &str, file: &str, path: &Path, document: &mut Document) {
    for command in text.lines().filter_map(|line| line.strip_prefix("#   makespan ")) {
        let command = command.replacen(file, &shell_words::quote(&path.to_string_lossy()), 1);
        document.figure("Try:", format!("makespan {command}"));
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
