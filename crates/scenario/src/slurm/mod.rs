//! A scenario written from the files of a Slurm site.

mod accounting;
mod changes;
mod conf;
mod groups;
mod listing;
mod nodes;
mod partitions;
mod preemption;
mod record;
mod reservations;
mod scheduler;
mod text;
mod unmodelled;

use std::path::{Path, PathBuf};

use makespan_workload::{Log, ReadError, ReadOptions, read_lines};

use self::accounting::{Accounting, SHOW_ASSOC, SHOW_QOS};
pub use self::changes::{slurm_conf_changes, slurm_conf_step};
use self::conf::Conf;
use self::groups::Groups;
use self::listing::Listing;
use self::nodes::Nodes;
use self::preemption::{By, Preemption};
use self::record::Result;
use self::scheduler::Scheduler;
use self::text::{Text, string};
use self::unmodelled::Omissions;
pub use self::unmodelled::Unmodelled;

/// The files that describe a site.
#[derive(Clone, Debug, Default)]
pub struct SiteFiles {
    /// Its `slurm.conf`.
    pub conf: PathBuf,
    /// Its jobs, from `sacct`.
    pub log: PathBuf,
    /// Its qualities of service, from `sacctmgr`.
    pub qos: Option<PathBuf>,
    /// Its associations, from `sacctmgr`.
    pub assoc: Option<PathBuf>,
    /// Its reservations, from `scontrol` or `sacctmgr`.
    pub reservations: Option<PathBuf>,
}

/// A site as a scenario.
#[derive(Clone, Debug)]
pub struct Site {
    /// The scenario's text.
    pub toml: String,
    /// What it leaves out.
    pub unmodelled: Vec<Unmodelled>,
}

impl Site {
    /// Reads a site, for a scenario that is to be saved in `folder`.
    pub fn read(files: &SiteFiles, folder: &Path, options: &ReadOptions) -> Result<Self> {
        let conf = Conf::read(&files.conf, options)?;
        let (omissions, body) = (&mut Omissions::default(), &mut Text::default());
        let scheduler = Scheduler::new(&conf.settings, omissions)?;
        let preemption = Preemption::new(&conf.settings, omissions);
        let nodes = Nodes::new(&conf, omissions)?;
        let partitions = partitions::read(&conf, &nodes)?;
        let groups = Groups::new(&nodes, &partitions, omissions);
        if groups.list.is_empty() {
            let fix = "give a partition its `Nodes`";
            return Err(ReadError::new(&files.conf, "no node is in a partition", fix));
        }
        let first_submit = Log::read_sacct(&files.log, options)?.first_date().unwrap_or_default();
        let accounts = &mut Text::default();
        let enforces_limits =
            conf.settings.lists("AccountingStorageEnforce", &["limits", "safe", "all"]);
        let cluster = conf.settings.text("ClusterName");
        let mut accounting = Accounting { enforces_limits, text: accounts, omissions };
        let qualities =
            write_accounting(files, options, cluster, (&scheduler, &preemption), &mut accounting)?;

        body.entry("users", "Each job's cores, GPUs, memory and time limit are those in the log.");
        body.key("name", string("log"));
        let mut workload = format!("kind = \"sacct\", file = {}", log_path(&files.log, folder)?);
        if options.encoding != Default::default() {
            workload += &format!(", encoding = {}", string(&options.encoding.to_string()));
        }
        body.key("workload", format!("{{ {workload} }}"));
        groups.write(&partitions, body);
        for partition in &partitions {
            partition.write(&groups, &preemption, &qualities, (body, omissions))?;
        }
        if let Some(path) = &files.reservations {
            for record in reservations::parse(&read_lines(path, options)?, path, cluster)? {
                reservations::write(&record, &groups, first_submit, (body, omissions))?;
            }
        }
        body.line("\n[scheduler]\npolicy = \"slurm\"\n");
        body.comment("The rest have Slurm's defaults. `makespan policies` lists them all.", "");
        body.line("[scheduler.params]");
        body.keys(&scheduler.params);

        let unmodelled = std::mem::take(&mut omissions.0);
        let head = head(cluster, &sweep(&groups, &scheduler), &unmodelled);
        Ok(Self { toml: head.0 + &body.0 + &accounts.0, unmodelled })
    }
}

/// Writes the qualities of service and the accounts, and gives the names of the former.
fn write_accounting(
    files: &SiteFiles,
    options: &ReadOptions,
    cluster: &str,
    (scheduler, preemption): (&Scheduler, &Preemption),
    accounting: &mut Accounting,
) -> Result<Vec<String>> {
    let read = |path, required: &[&str], command| {
        let listing = Listing::parse(&read_lines(path, options)?, path, required, command)?;
        // Every site has the QOS `normal` and the account `root`.
        if listing.rows.is_empty() {
            return Err(ReadError::new(
                path,
                "it has no rows",
                format!("make it with `{command}`"),
            ));
        }
        Ok(listing)
    };
    let mut qualities = Vec::new();
    if let Some(path) = &files.qos {
        let listing = read(path, &["Name", "Priority"], SHOW_QOS)?;
        qualities = accounting.qos(&listing, preemption)?;
    } else if accounting.enforces_limits
        || scheduler.weighs("priority_weight_qos")
        || preemption.by == By::Qos
    {
        let instead = "no QOS has a priority or a limit, or preempts";
        accounting.omissions.add("Qualities of service, without --qos", "", instead);
    }
    let has_fair_share = scheduler.weighs("priority_weight_fairshare");
    if let Some(path) = &files.assoc {
        let mut listing = read(path, &["Account", "User"], SHOW_ASSOC)?;
        listing.keep_cluster(cluster)?;
        accounting.accounts(&listing, has_fair_share)?;
    } else if accounting.enforces_limits
        || has_fair_share
        || scheduler.weighs("priority_weight_assoc")
    {
        let instead = "all accounts and users have one share, and no limits";
        accounting.omissions.add("Associations, without --assoc", "", instead);
    }
    Ok(qualities)
}

/// The log's path as a scenario in `folder` must write it.
fn log_path(log: &Path, folder: &Path) -> Result<String> {
    let path = match log.strip_prefix(folder) {
        Ok(within) => Some(within.to_owned()),
        Err(_) => std::path::absolute(log).ok(),
    };
    let text = path.as_deref().and_then(Path::to_str).filter(|_| log.is_file()).map(string);
    let fix = "save the log in a file whose path is UTF-8";
    text.ok_or_else(|| ReadError::new(log, "a scenario cannot name this", fix))
}

/// The options of a sweep that adds hosts to the group with the most GPUs or else cores, and
/// changes the largest weight.
fn sweep(groups: &Groups, scheduler: &Scheduler) -> String {
    let size = |group: &&groups::Group| {
        [group.hardware.gpus, group.hardware.cpus].map(|each| each as usize * group.nodes.len())
    };
    let mut options = String::new();
    if let Some(group) = groups.list.iter().max_by_key(size) {
        let (count, step) = (group.nodes.len(), group.nodes.len().div_ceil(4));
        let counts = format!("{count},{},{}", count + step, count + 2 * step);
        options += &format!(" --vary hosts.{}.count={counts}", group.name);
    }
    if let Some((name, weight)) = scheduler.weights.iter().max_by_key(|(_, weight)| weight) {
        options += &format!(" --vary scheduler.params.{name}=0,{weight}");
    }
    options
}

fn head(cluster: &str, sweep: &str, unmodelled: &[Unmodelled]) -> Text {
    let mut text = Text::default();
    let name =
        if cluster.is_empty() { String::new() } else { format!(" {}", record::brief(cluster)) };
    text.comment(&format!("The Slurm cluster{name}, replaying its own jobs."), "");
    text.line("#   makespan run scenario.toml --out out");
    text.line(&format!("#   makespan sweep scenario.toml{sweep} --by mean_wait --out sweep"));
    if !unmodelled.is_empty() {
        text.line("#\n# Not modelled, though it affects scheduling:");
        unmodelled.iter().for_each(|setting| text.comment(&format!("- {setting}"), "  "));
    }
    text.line("\nformat = 1");
    text
}
