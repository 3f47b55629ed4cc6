//! The two jobs of a study, and the commands that submit them.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::STUDY_VARIABLE;
use super::sbatch::Options;
use super::squeue::commands_to_cancel;
use crate::long::{Notice, Notify, saved_in};
use crate::saved::{headers_in, program_command};
use crate::shard::ranges;
use crate::words::listed;
use crate::{Error, Header};

/// A job that Slurm has accepted.
pub(super) struct Job {
    pub(super) number: u64,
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
pub(super) struct Jobs<'a> {
    header: &'a Header,
    /// Words of shell.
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
    pub(super) fn new(
        threads: Option<u16>,
        header: &'a Header,
        out: &Path,
        options: Options,
        clusters: Vec<String>,
    ) -> Result<Self, Error> {
        let text = |path: PathBuf| {
            path.into_os_string().into_string().map_err(|path| {
                Error::Invalid(format!("--slurm needs paths in UTF-8, unlike {}", path.display()))
            })
        };
        let unsaved =
            |error: io::Error| Error::Unsaved { folder: out.to_owned(), why: error.kind() };
        let out = text(out.canonicalize().map_err(unsaved)?)?;
        if out.contains('\\') {
            return Err(Error::Invalid(format!(
                "Slurm cannot write logs to a path with a backslash, such as {out}: \
                 choose another --out"
            )));
        }
        if !Path::new(&header.directory).join(&header.path).is_file() {
            return Err(Error::Invalid(format!(
                "the jobs could not read {}: --slurm needs the scenario in a file, \
                 with a path in UTF-8",
                header.path
            )));
        }
        let program = program_command()?.into_iter().map(|word| text(word.into()));
        let granted = || "\"${SLURM_CPUS_ON_NODE:-1}\"".to_owned();
        Ok(Self {
            header,
            program: shell_words::join(program.collect::<Result<Vec<_>, _>>()?),
            out,
            threads: threads.map_or_else(granted, |threads| threads.to_string()),
            options,
            clusters,
        })
    }

    fn folder(&self) -> PathBuf {
        saved_in(Path::new(&self.out))
    }

    /// How the path of each script starts.
    fn stem(&self) -> String {
        self.folder().join(&self.header.study).display().to_string()
    }

    /// Shards that wait or run are not saved yet, but must not be submitted twice.
    pub(super) fn refuse_if_queued(&self, notify: Notify<'_>) -> Result<(), Error> {
        let mut earlier = headers_in(&self.folder())?;
        earlier.retain(|header| header.study == self.header.study && !header.slurm.is_empty());
        let named = earlier.iter().flat_map(|header| Options::new(&header.slurm).clusters());
        let clusters = BTreeSet::from_iter(named.chain(self.clusters.clone()));
        for cluster in std::iter::once(None).chain(clusters.iter().map(Some)) {
            match commands_to_cancel(&self.stem(), cluster.map(String::as_str)) {
                Ok(commands) if commands.is_empty() => {}
                Ok(commands) => {
                    return Err(Error::Failed(format!(
                        "this study is still in Slurm's queue: wait for it, or end it with {}",
                        listed(commands)
                    )));
                }
                // Nothing speaks of earlier jobs, and if Slurm is down, `sbatch` will say so.
                Err(_) if earlier.is_empty() => {}
                Err(why) => match cluster.filter(|name| !self.clusters.contains(name)) {
                    // The name may have been a slip, which must not bar the study for ever.
                    Some(name) => notify(Notice::Warning(format!(
                        "cannot look for earlier jobs on {name}: {why}"
                    ))),
                    None => {
                        return Err(Error::Failed(format!(
                            "this study was submitted before, and squeue cannot say whether it is \
                             still in the queue: {why}"
                        )));
                    }
                },
            }
        }
        Ok(())
    }

    pub(super) fn array(&self, shards: &BTreeSet<u32>, count: u32) -> Result<Job, Error> {
        let study = shell_words::join(self.header.command(&self.header.path));
        let command = format!("{study} --shard \"$SLURM_ARRAY_TASK_ID/{count}\"");
        let mut sbatch = self.sbatch("shard", "%a-%A");
        sbatch.args(self.options.for_array()).env_remove("SBATCH_WAIT");
        sbatch.arg(format!("--array={}", ranges(shards)));
        self.submit(sbatch, "shard", &command)
    }

    /// It runs after failed shards too, to name them.
    pub(super) fn merge(&self, array: Option<&Job>) -> Result<Job, Error> {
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

    pub(super) fn how_to_merge(&self) -> String {
        let command = shell_words::join(["merge", &self.out, "--out", &self.out]);
        format!("Once the shards have run, this gives the results: {} {command}", self.program)
    }

    /// Of two values `sbatch` takes the later, so the user's options win over these.
    fn sbatch(&self, name: &str, log: &str) -> Command {
        let log =
            saved_in(Path::new(&self.out.replace('%', "%%"))).join(format!("{name}-{log}.log"));
        let mut sbatch = Command::new("sbatch");
        sbatch.args([format!("--job-name=makespan-{name}"), format!("--output={}", log.display())]);
        sbatch
    }

    /// Each script gets a new name, so that it replaces nothing.
    fn write_script(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let prefix = format!("{}-{name}-", self.header.study);
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).suffix(".sh");
        let mut script = builder.make_in(self.folder(), |path| File::create_new(path))?;
        script.write_all(text.as_bytes())?;
        Ok(script.keep()?.1)
    }

    /// Submits the program with the arguments `command`.
    fn submit(&self, mut sbatch: Command, name: &str, command: &str) -> Result<Job, Error> {
        let Self { header, program, threads, .. } = self;
        let [directory, out] = [&header.directory, &self.out].map(|text| shell_words::quote(text));
        let text = format!(
            "#!/bin/sh\ncd {directory} || exit\nexport {STUDY_VARIABLE}={}\n\
             exec {program} {command} --out {out} --jobs {threads}\n",
            header.study
        );
        let script = self
            .write_script(name, &text)
            .map_err(|error| Error::Unsaved { folder: self.folder(), why: error.kind() })?;
        sbatch.arg("--parsable").arg(script).stderr(Stdio::inherit());
        let answer = sbatch.output().map_err(|error| cannot_run_sbatch(&error))?;
        // A site may print notices first. With --wait, a job that failed has a number too.
        let printed = String::from_utf8_lossy(&answer.stdout);
        printed.lines().rev().find_map(Job::parse).ok_or_else(|| {
            if answer.status.success() {
                return Error::Failed(format!(
                    "sbatch gave no number for the {name} job, so no more is submitted. {}",
                    self.how_to_merge()
                ));
            }
            let advice = if name == "shard" {
                "; if the array is too large for this cluster, lower --shards"
            } else {
                ""
            };
            Error::Failed(format!(
                "sbatch did not accept the {name} job ({}){advice}",
                answer.status
            ))
        })
    }
}

fn cannot_run_sbatch(error: &io::Error) -> Error {
    Error::Invalid(if error.kind() == io::ErrorKind::NotFound {
        "there is no `sbatch` on the PATH: use --slurm on a login node of a Slurm cluster, \
         or split the study with --shard I/N"
            .to_owned()
    } else {
        format!("cannot run `sbatch`: {error}")
    })
}
