//! The missing shards of a study as a job array, and a merge that waits for it.

mod jobs;
mod sbatch;
mod squeue;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::{LongStudy, Notice, Notify, saved_in};
use crate::shard::named;
use crate::words::counted;
use crate::{Error, Header, Saved, Study};
use jobs::Jobs;
use sbatch::{Options, clusters_in_environment};

/// The highest index of an array under Slurm's default `MaxArraySize` of 1001.
const MOST_SHARDS: u32 = 1000;
/// Tells a job which study it was submitted for.
const STUDY_VARIABLE: &str = "MAKESPAN_SUBMITTED_STUDY";

pub(super) fn submitted_study() -> Option<String> {
    std::env::var(STUDY_VARIABLE).ok()
}

/// How to submit a study.
#[derive(Clone, Debug, Default)]
pub struct SlurmOptions {
    /// Into how many shards it is split. By default that follows from its work.
    pub shards: Option<u32>,
    /// The threads of each job. By default those are the CPUs that Slurm grants it.
    pub threads: Option<u16>,
    /// Options for `sbatch`.
    pub sbatch: Vec<String>,
}

/// Jobs that are ready to be submitted. They run this program with the arguments in the header.
pub struct Submission<'a> {
    jobs: Jobs<'a>,
    /// That of the file which records the submission.
    header: Header,
    folder: PathBuf,
    submitted: Submitted,
    notify: Notify<'a>,
}

impl<'a, S: Study> LongStudy<'a, S> {
    /// Finds the shards that are missing, unless the study is in the queue. Nothing is written yet.
    pub fn submission(&self, asked: SlurmOptions) -> Result<Submission<'a>, Error> {
        let SlurmOptions { shards, threads, mut sbatch } = asked;
        let options = Options::new(&sbatch);
        options.check()?;
        let mut clusters = options.clusters();
        if clusters.is_empty() {
            clusters = clusters_in_environment();
            // A later submission must know where to look for these jobs.
            sbatch.extend(clusters.first().map(|_| format!("--clusters={}", clusters.join(","))));
        }
        let jobs = Jobs::new(threads, self.header, self.out, options, clusters)?;
        jobs.refuse_if_queued(self.notify)?;
        let plan = self.study.plan()?;
        let count = shards.unwrap_or(plan.useful_shards().min(MOST_SHARDS));

        let mut slurm = vec!["--slurm".to_owned(), format!("--shards={count}")];
        slurm.extend(sbatch.first().map(|_| "--".to_owned()));
        slurm.extend(sbatch);
        let submitted = Submitted {
            shards: count,
            submitted: plan.missing(&self.resume(self.header)?, count),
            array_job: None,
            merge_job: 0,
            runs: plan.size(),
            out: self.out.to_owned(),
        };
        let header = Header { slurm, ..self.split(&plan, count) };
        Ok(Submission { jobs, header, folder: saved_in(self.out), submitted, notify: self.notify })
    }
}

impl Submission<'_> {
    /// Submits the array, if any shard is missing, and the merge.
    pub fn submit(self) -> Result<Submitted, Error> {
        let Self { jobs, header, folder, mut submitted, notify } = self;
        // Even if no shard ever starts, a merge can then say what is missing.
        Saved::open(&header, &[], Some(&folder))?.sync()?;
        let missing = &submitted.submitted;
        let array = (!missing.is_empty()).then(|| jobs.array(missing, submitted.shards));
        let array = array.transpose()?;
        submitted.array_job = array.as_ref().map(|job| job.number);
        let merge = jobs.merge(array.as_ref()).inspect_err(|_| {
            notify(Notice::Note(format!("{} {}", submitted.of_array(), jobs.how_to_merge())));
        });
        Ok(Submitted { merge_job: merge?.number, ..submitted })
    }
}

/// The jobs that Slurm has accepted.
#[derive(Clone, Debug, Serialize)]
pub struct Submitted {
    /// Into how many shards the study is split.
    pub shards: u32,
    /// Those that were missing.
    pub submitted: BTreeSet<u32>,
    /// The number of the job that runs them, if there are any.
    pub array_job: Option<u64>,
    /// The number of the job that merges all.
    pub merge_job: u64,
    #[serde(skip)]
    runs: usize,
    #[serde(skip)]
    out: PathBuf,
}

impl Submitted {
    fn of_array(&self) -> String {
        let runs = counted(self.runs as u64, "run");
        let shards = named(&self.submitted, self.shards);
        match self.array_job {
            Some(job) => format!("Job {job} runs {shards}; the study has {runs}."),
            None => format!("No shard is missing; the study has {runs}."),
        }
    }
}

/// A line for each job.
impl fmt::Display for Submitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}\nJob {} will write the results to {}. The logs go to {}.",
            self.of_array(),
            self.merge_job,
            self.out.display(),
            saved_in(&self.out).display()
        )
    }
}
