//! `--slurm`: the missing shards as a job array, and a merge that waits for it.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use makespan_report::Document;
use makespan_report::output::{Inputs, Role};
use makespan_report::words::{counted, listed};
use makespan_scenario::Scenario;
use makespan_study::{Header, Saved};
use serde_json::json;

use super::request::{arguments, executable};
use super::sbatch::{Options, clusters_in_environment};
use super::squeue::commands_to_cancel;
use super::{Split, Study, named, ranges, resume, saved_in};
use crate::Error;
use crate::cli::context::Context;
use crate::cli::folder::{begin_file, finish_file};
use crate::cli::{Result, tell, warn};

/// The highest index of an array under Slurm's default `MaxArraySize` of 1001.
const MOST_SHARDS: u32 = 1000;
/// Tells a job which study it was submitted for.
const STUDY_VARIABLE: &str = "MAKESPAN_SUBMITTED_STUDY";

pub(super) fn submitted_study() -> Option<String> {
    std::env::var(STUDY_VARIABLE).ok()
}

pub(super) fn submit<T>(
    context: &Context<'_>,
    scenario: &Scenario,
    header: Header,
    out: &Path,
    split: &Split,
    study: impl Study<T>,
) -> Result {
    let options = Options::new(&split.sbatch);
    options.check()?;
    let mut sbatch = split.sbatch.clone();
    let mut clusters = options.clusters();
    if clusters.is_empty() {
        clusters = clusters_in_environment();
        // A later submission must know where to look for these jobs.
        sbatch.extend(clusters.first().map(|_| format!("--clusters={}", clusters.join(","))));
    }
    let jobs = Jobs::new(context, &header, out, options, clusters)?;
    jobs.refuse_if_queued()?;
    let plan = context.survey(&resume(&header, out)?, study)?;
    let count = split.shards.unwrap_or(plan.useful_shards().min(MOST_SHARDS));
    let missing = plan.missing(count);
    context.clear_results(scenario)?;

    // Even if no shard ever starts, `merge` can then say what is missing.
    let mut slurm = vec!["--slurm".to_owned(), format!("--shards={count}")];
    slurm.extend(sbatch.first().map(|_| "--".to_owned()));
    slurm.extend(sbatch);
    let record = Header { shards: Some(count), slurm, ..header.clone() };
    let record = Saved::open(&record, &[], Some(&saved_in(out)));
    record.and_then(|record| record.sync()).map_err(Error::of_study)?;

    let array = (!missing.is_empty()).then(|| jobs.array(&missing, count)).transpose()?;
    let mut account = Document::default();
    let runs = counted(plan.runs() as u64, "run");
    let submitted = match &array {
        Some(job) => {
            format!("Job {} runs {}; the study has {runs}.", job.number, named(&missing, count))
        }
        None => format!("No shard is missing; the study has {runs}."),
    };
    let merge = jobs.merge(array.as_ref());
    let merge =
        merge.inspect_err(|_| tell(&format!("{submitted} {}", jobs.how_to_merge())))?.number;
    let array = array.map(|job| job.number);
    account.say(submitted);
    account.say(format!(
        "Job {merge} will write the results to {}. The logs go to {}.",
        out.display(),
        saved_in(out).display()
    ));
    let json =
        json!({ "shards": count, "submitted": missing, "array_job": array, "merge_job": merge });
    context.show(&account, &json)
}

/// A job that Slurm has accepted.
struct Job {
    number: u64,
    cluster: Option<String>,
}

impl Job {
    /// Reads `NUMBER` or `NUMBER;CLUSTER`.
    fn parse(line: &str) -> Option<Self> {
        let mut parts = line.split(';').map(str::trim);
        let number = parts.next()?.parse().ok()?;
        Some(Self { number, cluster: parts.next().map(str::to_owned) })
    }
}

/// The two jobs of a study.
struct Jobs<'a> {
    header: &'a Header,
    program: String,
    /// The absolute path of `--out`.
    out: String,
    /// A word of shell.
    threads: String,
    options: Options,
    /// Those that the user has named, if any.
    clusters: Vec<String>,
}

impl<'a> Jobs<'a> {
    fn new(
        context: &Context<'_>,
        header: &'a Header,
        out: &Path,
        options: Options,
        clusters: Vec<String>,
    ) -> Result<Self> {
        let text = |path: PathBuf| {
            path.into_os_string().into_string().map_err(|path| {
                Error::bad_input(format!("--slurm needs paths in UTF-8, unlike {}", path.display()))
            })
        };
        let out = text(out.canonicalize().map_err(Error::bad_input)?)?;
        if out.contains('\\') {
            return Err(Error::bad_input(format!(
                "Slurm cannot write logs to a path with a backslash, such as {out}: \
                 choose another --out"
            )));
        }
        if !Path::new(&header.directory).join(&header.path).is_file() {
            return Err(Error::bad_input(format!(
                "the jobs could not read {}: --slurm needs the scenario in a file, \
                 with a path in UTF-8",
                header.path
            )));
        }
        let granted = || "\"${SLURM_CPUS_ON_NODE:-1}\"".to_owned();
        Ok(Self {
            header,
            program: text(executable().map_err(Error::bad_input)?)?,
            out,
            threads: context.shared.jobs.map_or_else(granted, |jobs| jobs.to_string()),
            options,
            clusters,
        })
    }

    /// The path of each script, but for its end.
    fn stem(&self) -> String {
        saved_in(Path::new(&self.out)).join(&self.header.study).display().to_string()
    }

    /// Shards that wait or run are not saved yet, but must not be submitted twice.
    fn refuse_if_queued(&self) -> Result {
        let mut earlier =
            Header::all_in(&saved_in(Path::new(&self.out))).map_err(Error::of_study)?;
        earlier.retain(|header| header.study == self.header.study && !header.slurm.is_empty());
        let named = earlier.iter().flat_map(|header| Options::new(&header.slurm).clusters());
        let clusters = BTreeSet::from_iter(named.chain(self.clusters.clone()));
        for cluster in std::iter::once(None).chain(clusters.iter().map(Some)) {
            match commands_to_cancel(&self.stem(), cluster.map(String::as_str)) {
                Ok(commands) if commands.is_empty() => {}
                Ok(commands) => {
                    return Err(Error::failed(format!(
                        "this study is still in Slurm's queue: wait for it, or end it with {}",
                        listed(commands)
                    )));
                }
                // Nothing speaks of earlier jobs, and if Slurm is down, `sbatch` will say so.
                Err(_) if earlier.is_empty() => {}
                Err(why) => match cluster.filter(|name| !self.clusters.contains(name)) {
                    // The name may have been a slip, which must not bar the study for ever.
                    Some(name) => warn(&format!("cannot look for earlier jobs on {name}: {why}")),
                    None => {
                        return Err(Error::failed(format!(
                            "this study was submitted before, and squeue cannot say whether it is \
                             still in the queue: {why}"
                        )));
                    }
                },
            }
        }
        Ok(())
    }

    fn array(&self, shards: &BTreeSet<u32>, count: u32) -> Result<Job> {
        let study = shell_words::join(arguments(self.header, &self.header.path));
        let command = format!("{study} --shard \"$SLURM_ARRAY_TASK_ID/{count}\"");
        let mut sbatch = self.sbatch("shard", "%a-%A");
        sbatch.args(self.options.for_array()).env_remove("SBATCH_WAIT");
        sbatch.arg(format!("--array={}", ranges(shards)));
        self.submit(sbatch, "shard", &command)
    }

    /// It runs after failed shards too, to name them.
    fn merge(&self, array: Option<&Job>) -> Result<Job> {
        let mut sbatch = self.sbatch("merge", "%j");
        sbatch.args(self.options.for_merge()).env_remove("SBATCH_ARRAY_INX");
        if let Some(Job { number, cluster }) = array {
            sbatch.arg(format!("--dependency=afterany:{number}"));
            // Of several clusters Slurm picks one for each job, and a number holds only on its own.
            let cluster = cluster.as_ref().filter(|_| !self.clusters.is_empty());
            sbatch.args(cluster.map(|name| format!("--clusters={name}")));
        }
        self.submit(sbatch, "merge", &shell_words::join(["merge", &self.out]))
    }

    fn how_to_merge(&self) -> String {
        let command = shell_words::join([&self.program, "merge", &self.out, "--out", &self.out]);
        format!("Once the shards have run, this gives the results: {command}")
    }

    /// Of two values `sbatch` takes the later, so the user's options win over these.
    fn sbatch(&self, name: &str, log: &str) -> Command {
        let log =
            saved_in(Path::new(&self.out.replace('%', "%%"))).join(format!("{name}-{log}.log"));
        let mut sbatch = Command::new("sbatch");
        sbatch.args([format!("--job-name=makespan-{name}"), format!("--output={}", log.display())]);
        sbatch
    }

    /// Submits the program with the arguments `command`.
    fn submit(&self, mut sbatch: Command, name: &str, command: &str) -> Result<Job> {
        let Self { header, threads, .. } = self;
        let [directory, program, out] =
            [&header.directory, &self.program, &self.out].map(|text| shell_words::quote(text));
        let text = format!(
            "#!/bin/sh\ncd {directory} || exit\nexport {STUDY_VARIABLE}={}\n\
             exec {program} {command} --out {out} --jobs {threads}\n",
            header.study
        );
        let script = PathBuf::from(format!("{}-{name}.sh", self.stem()));
        let mut file = begin_file(&script, Role::Data, &Inputs::default())?;
        let script = finish_file(file.write_all(text.as_bytes()).map(|()| file))?;
        let answer =
            sbatch.arg("--parsable").arg(script).stderr(Stdio::inherit()).output().map_err(
                |error| {
                    Error::bad_input(if error.kind() == io::ErrorKind::NotFound {
                        "there is no `sbatch` on the PATH: use --slurm on a login node of a Slurm \
                     cluster, or split the study with --shard I/N"
                            .to_owned()
                    } else {
                        format!("cannot run `sbatch`: {error}")
                    })
                },
            )?;
        // A site may print notices first. With --wait, a job that failed has a number too.
        let printed = String::from_utf8_lossy(&answer.stdout);
        printed.lines().rev().find_map(Job::parse).ok_or_else(|| {
            if answer.status.success() {
                return Error::failed(format!(
                    "sbatch gave no number for the {name} job, so no more is submitted. {}",
                    self.how_to_merge()
                ));
            }
            let advice = if name == "shard" {
                "; if the array is too large for this cluster, lower --shards"
            } else {
                ""
            };
            Error::failed(format!(
                "sbatch did not accept the {name} job ({}){advice}",
                answer.status
            ))
        })
    }
}
