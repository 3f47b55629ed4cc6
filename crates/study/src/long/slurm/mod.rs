//! The missing shards of a study as a job array, and a merge that waits for it.

mod jobs;
mod sbatch;
mod squeue;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{LongStudy, Notice, Notify, plan_of, saved_in};
use crate::rounds::{Frontier, Reached, Round, Share};
use crate::saved::now;
use crate::shard::named;
use crate::words::counted;
use crate::{Error, Header, Plan, Runner, Saved, Study};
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

impl SlurmOptions {
    /// As words of the command line.
    fn words(&self) -> Vec<String> {
        let mut words = vec!["--slurm".to_owned()];
        words.extend(self.shards.map(|count| format!("--shards={count}")));
        words.extend(self.threads.map(|count| format!("--jobs={count}")));
        words.extend(self.sbatch.first().map(|_| "--".to_owned()));
        [words, self.sbatch.clone()].concat()
    }

    /// The reverse of [`Self::words`].
    pub(super) fn of_words(words: &[String]) -> Self {
        let mut parts = words.splitn(2, |word| word == "--");
        let (own, sbatch) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let value = |option: &str| own.iter().find_map(|word| word.strip_prefix(option));
        Self {
            shards: value("--shards=").and_then(|count| count.parse().ok()),
            threads: value("--jobs=").and_then(|count| count.parse().ok()),
            sbatch: sbatch.to_vec(),
        }
    }

    /// The jobs of the study with this `header`. These options then name the clusters.
    fn jobs<'a>(&mut self, header: &'a Header, out: &Path) -> Result<Jobs<'a>, Error> {
        let options = Options::new(&self.sbatch);
        options.check()?;
        let mut clusters = options.clusters();
        if clusters.is_empty() {
            clusters = clusters_in_environment();
            // A later submission must know where to look for these jobs.
            let named = clusters.first().map(|_| format!("--clusters={}", clusters.join(",")));
            self.sbatch.extend(named);
        }
        Jobs::new(self.threads, header, out, options, clusters)
    }
}

impl<'a, S: Study> LongStudy<'a, S> {
    /// Finds the shards that are missing, unless the study is in the queue. Nothing is written yet.
    pub fn submission(
        &self,
        mut asked: SlurmOptions,
        runner: Runner<'_>,
    ) -> Result<Submission<'a>, Error> {
        let jobs = asked.jobs(self.header, self.out)?;
        jobs.refuse_if_queued(self.notify)?;
        let (plan, saved) = (plan_of(self.study)?, self.resume(self.header)?);
        if let Some(plan) = plan {
            asked.shards.get_or_insert(plan.useful_shards().min(MOST_SHARDS));
            return Ok(self.submitting(jobs, &asked, (&plan, None), &saved));
        }
        if Options::new(&asked.sbatch).waits() {
            let why = "this study goes in rounds, and --wait would wait only for the first";
            return Err(Error::Invalid(format!("{why}: leave it out")));
        }
        let round = match Frontier::reach(self.study, runner, &saved, Share::Nothing)? {
            Reached::Round(round) => round,
            Reached::End(_) => Round::default(),
        };
        Ok(self.submitting(jobs, &asked, (&round.plan, Some(round.number)), &saved))
    }

    /// Submits a `round` as the one before it was `asked` for. The job that does so is still queued.
    pub(super) fn submit_next(
        &self,
        mut asked: SlurmOptions,
        round: &Round,
        saved: &Saved,
    ) -> Result<Submitted, Error> {
        let jobs = asked.jobs(self.header, self.out)?;
        self.submitting(jobs, &asked, (&round.plan, Some(round.number)), saved).submit()
    }

    /// For the `plan` of the whole study, or of the `round` with that number.
    fn submitting(
        &self,
        jobs: Jobs<'a>,
        asked: &SlurmOptions,
        (plan, round): (&Plan, Option<u32>),
        saved: &Saved,
    ) -> Submission<'a> {
        let count = asked.shards.unwrap_or(plan.useful_shards().min(MOST_SHARDS));
        let submitted = Submitted {
            shards: count,
            submitted: plan.missing(saved, count),
            round: round.filter(|&number| number > 0),
            array_job: None,
            merge_job: 0,
            runs: plan.size(),
            out: self.out.to_owned(),
        };
        let split = self.split(Some(plan).filter(|_| round.is_none()), count);
        let header = Header { slurm: asked.words(), round, started: now(), ..split };
        Submission { jobs, header, folder: saved_in(self.out), submitted, notify: self.notify }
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
    /// The round that they are of, if the study goes in rounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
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
        let whole = self.round.map_or("the study".to_owned(), |round| format!("round {round}"));
        match self.array_job {
            Some(job) => format!("Job {job} runs {shards}; {whole} has {runs}."),
            None if self.runs == 0 => "No shard is missing.".to_owned(),
            None => format!("No shard is missing; the study has {runs}."),
        }
    }
}

/// A line for each job.
impl fmt::Display for Submitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}\nJob {} will {}write the results to {}. The logs go to {}.",
            self.of_array(),
            self.merge_job,
            if self.round.is_some() { "submit the next round, or " } else { "" },
            self.out.display(),
            saved_in(&self.out).display()
        )
    }
}
