//! Finding a study's jobs in Slurm's queue.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::process::Command;

/// The `scancel` commands that end the user's jobs whose scripts start with `stem`, on `cluster` or
/// else on this one. The error is what `squeue` said.
pub(super) fn commands_to_cancel(stem: &str, cluster: Option<&str>) -> Result<Vec<String>, String> {
    let mut squeue = Command::new("squeue");
    // These narrow what is shown, or send the question elsewhere.
    for (name, _) in std::env::vars_os() {
        if name == "SLURM_CLUSTERS" || name.as_encoded_bytes().starts_with(b"SQUEUE_") {
            squeue.env_remove(name);
        }
    }
    // With its headers, `squeue` says which cluster each job is on. `--all` adds hidden partitions.
    squeue.args(["--me", "--all", "--format=%F %o"]);
    squeue.arg(
        cluster.map_or_else(|| "--federation".to_owned(), |name| format!("--clusters={name}")),
    );
    let answer = match squeue.output() {
        Ok(answer) if answer.status.success() => answer.stdout,
        Ok(answer) => return Err(String::from_utf8_lossy(&answer.stderr).trim().to_owned()),
        // Where there is no Slurm, the error of `sbatch` says what to do.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(error.to_string()),
    };
    let answer = String::from_utf8_lossy(&answer);
    let mut jobs: BTreeMap<Option<&str>, BTreeSet<&str>> = BTreeMap::new();
    let mut cluster = cluster;
    for (first, rest) in answer.lines().filter_map(|line| line.split_once(' ')) {
        if first == "CLUSTER:" {
            cluster = Some(rest.trim());
        } else if rest.starts_with(stem) {
            jobs.entry(cluster).or_default().insert(first);
        }
    }
    let command = |(cluster, jobs): (Option<&str>, BTreeSet<&str>)| {
        let cluster = cluster.map(|name| format!(" --clusters={name}")).unwrap_or_default();
        format!("`scancel{cluster} {}`", Vec::from_iter(jobs).join(" "))
    };
    Ok(jobs.into_iter().map(command).collect())
}
