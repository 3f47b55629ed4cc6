//! `--slurm`: the missing shards as a job array, and a merge that waits for it.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use makespan_report::Account;
use makespan_study::{Header, Saved};
use serde_json::json;

use super::request::{arguments, executable};
use super::{Split, Study, named, ranges, resume, saved_in};
use crate::Error;
use crate::cli::Result;
use crate::cli::context::Context;
use crate::cli::folder::write_whole;
use crate::cli::words::counted;

/// The highest index of an array under Slurm's default `MaxArraySize` of 1001.
const MOST_SHARDS: u32 = 1000;
/// Tells a job which study it was submitted for.
const STUDY_VARIABLE: &str = "MAKESPAN_SUBMITTED_STUDY";

pub(super) fn submitted_study() -> Option<String> {
    std::env::var(STUDY_VARIABLE).ok()
}

pub(super) fn submit<T>(
    context: &Context<'_>,
    header: Header,
    out: &Path,
    split: &Split,
    study: impl Study<T>,
) -> Result {
    let is_ours =
        |option: &&String| ["--array", "-a", "--wrap"].iter().any(|own| option.starts_with(own));
    if let Some(option) = split.sbatch.iter().find(is_ours) {
        return Err(Error::bad_input(format!(
            "{option} cannot be passed to sbatch, as --slurm makes the array and its script; \
             --shards N sets its size"
        )));
    }
    let jobs = Jobs::new(context, &header, out, &split.sbatch)?;
    jobs.refuse_if_queued()?;
    let plan = context.survey(&resume(&header, out)?, study)?;
    let count = split.shards.unwrap_or(plan.useful_shards().min(MOST_SHARDS));
    let missing = plan.missing(count);

    // Even if no shard ever starts, `merge` can then say what is missing.
    let mut slurm = vec!["--slurm".to_owned(), format!("--shards={count}")];
    slurm.extend(split.sbatch.first().map(|_| "--".to_owned()));
    slurm.extend_from_slice(&split.sbatch);
    let record = Header { shards: Some(count), slurm, ..header.clone() };
    let record = Saved::open(&record, &[], Some(&saved_in(out)));
    record.and_then(|record| record.sync()).map_err(Error::of_study)?;

    let array = (!missing.is_empty()).then(|| jobs.array(&missing, count)).transpose()?;
    let mut account = Account::default();
    let runs = counted(plan.runs() as u64, "run");
    let submitted = match array {
        Some(job) => {
            format!("Job {job} runs {}; the study has {runs}.", named(&missing, count))
        }
        None => format!("No shard is missing; the study has {runs}."),
    };
    let merge = jobs.merge(array).inspect_err(|_| crate::cli::tell(&submitted))?;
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

/// The two jobs of a study.
struct Jobs<'a> {
    header: &'a Header,
    program: String,
    /// The absolute path of `--out`.
    out: String,
    /// A word of shell.
    threads: String,
    options: &'a [String],
}

impl<'a> Jobs<'a> {
    fn new(
        context: &Context<'_>,
        header: &'a Header,
        out: &Path,
        options: &'a [String],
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
        })
    }

    /// The path of each script, but for its end.
    fn stem(&self) -> String {
        saved_in(Path::new(&self.out)).join(&self.header.study).display().to_string()
    }

    /// Shards that wait or run are not saved yet, but must not be submitted twice. If `squeue`
    /// does not answer, `sbatch` will have more to say.
    fn refuse_if_queued(&self) -> Result {
        let queue = Command::new("squeue").args(["--me", "--noheader", "--format=%F %o"]).output();
        let queue = queue.map(|queue| queue.stdout).unwrap_or_default();
        let (queue, stem) = (String::from_utf8_lossy(&queue), self.stem());
        let own = queue.lines().filter_map(|line| line.split_once(' '));
        let own = own.filter(|(_, script)| script.starts_with(&stem)).map(|(job, _)| job);
        let jobs = Vec::from_iter(BTreeSet::from_iter(own)).join(" ");
        if jobs.is_empty() {
            return Ok(());
        }
        Err(Error::failed(format!(
            "this study is still in Slurm's queue: wait for it, or end it with `scancel {jobs}`"
        )))
    }

    fn array(&self, shards: &BTreeSet<u32>, count: u32) -> Result<u64> {
        let study = shell_words::join(arguments(self.header, &self.header.path));
        let command = format!("{study} --shard \"$SLURM_ARRAY_TASK_ID/{count}\"");
        self.sbatch("shard", "%a-%A", &command, Some(format!("--array={}", ranges(shards))))
    }

    /// It runs after failed shards too, to name them.
    fn merge(&self, array: Option<u64>) -> Result<u64> {
        let command = shell_words::join(["merge", &self.out]);
        self.sbatch(
            "merge",
            "%j",
            &command,
            array.map(|job| format!("--dependency=afterany:{job}")),
        )
    }

    /// Submits the program with the arguments `command`, and gives the job's number.
    fn sbatch(&self, name: &str, log: &str, command: &str, last: Option<String>) -> Result<u64> {
        let Self { header, threads, .. } = self;
        let [directory, program, out] =
            [&header.directory, &self.program, &self.out].map(|text| shell_words::quote(text));
        let script = format!("{}-{name}.sh", self.stem());
        write_whole(Path::new(&script), |file| {
            writeln!(file, "#!/bin/sh\ncd {directory} || exit")?;
            writeln!(file, "export {STUDY_VARIABLE}={}", header.study)?;
            writeln!(file, "exec {program} {command} --out {out} --jobs {threads}")
        })?;
        let log =
            saved_in(Path::new(&self.out.replace('%', "%%"))).join(format!("{name}-{log}.log"));
        // Of two values sbatch takes the later, so the user's options win over those before them.
        let answer = Command::new("sbatch")
            .args([format!("--job-name=makespan-{name}"), format!("--output={}", log.display())])
            .args(self.options)
            .args(last)
            .args(["--parsable", &script])
            .stderr(Stdio::inherit())
            .output()
            .map_err(|error| {
                Error::bad_input(if error.kind() == io::ErrorKind::NotFound {
                    "there is no `sbatch` on the PATH: use --slurm on a login node of a Slurm \
                     cluster, or split the study with --shard I/N"
                        .to_owned()
                } else {
                    format!("cannot run `sbatch`: {error}")
                })
            })?;
        // A site may print notices first. With --wait, a job that failed has a number too.
        let printed = String::from_utf8_lossy(&answer.stdout);
        let job =
            printed.lines().rev().find_map(|line| line.split(';').next()?.trim().parse().ok());
        job.ok_or_else(|| {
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
