//! Long studies: saved as they go, split into shards, submitted to Slurm, and merged.

mod merge;
mod request;

use clap::Args;
use makespan_report::Document;
use makespan_scenario::Scenario;
use makespan_study::{
    Header, LongStudy, Merged, Notice, Shard, SlurmOptions, Study, remove_saved_runs,
};
use serde::Serialize;
use serde_json::json;

use super::context::Context;
use super::{Result, tell, warn};
use crate::Error;
pub(super) use merge::Merge;
pub(super) use request::Request;

#[derive(Debug, Args)]
#[command(next_help_heading = "On many machines")]
pub(super) struct Split {
    /// Do only the Ith of N equal parts, and save it under --out for `merge`
    #[arg(long, value_name = "I/N", conflicts_with = "slurm")]
    shard: Option<Shard>,
    /// Submit the missing shards to Slurm as a job array, and a job that merges them
    #[arg(long)]
    slurm: bool,
    /// Split into so many shards for Slurm [default: by the work, at most 1000]
    #[arg(long, value_name = "N", requires = "slurm")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    shards: Option<u32>,
    /// Options for sbatch, such as --time=2:00:00
    #[arg(last = true, value_name = "SBATCH_OPTIONS", requires = "slurm")]
    sbatch: Vec<String>,
}

impl Context<'_> {
    /// Does a study, saving its runs under `--out`. A shard or a submission has no result.
    pub(super) fn long_study<S: Study>(
        &self,
        scenario: &Scenario,
        split: &Split,
        study: &S,
    ) -> Result<Option<S::Output>> {
        let (request, out) = (&self.request, self.shared.out.as_deref());
        if let Some(shards) = &request.merging {
            let result = match self.study(|runner| shards.merge(study, scenario, runner, out))? {
                Merged::Done(result) => result,
                Merged::Submitted(next) => return self.show_part(&next).map(|()| None),
            };
            if let Some(header) = shards.own_header() {
                _ = request.finished.set(header);
            }
            return Ok(Some(result));
        }
        let is_split = split.slurm || split.shard.is_some();
        let unsaved = || self.study(|runner| study.run(runner)).map(Some);
        let Some(out) = out else {
            if is_split {
                return Err(Error::bad_input("--shard and --slurm need --out DIR to save runs in"));
            }
            return unsaved();
        };
        let header = match Header::new(&request.arguments, &request.path, scenario) {
            Ok(header) => header,
            Err(why) if is_split => {
                return Err(Error::bad_input(format!("this study cannot be split, since {why}")));
            }
            Err(why) => {
                warn(&format!("this study cannot be resumed, since {why}"));
                return unsaved();
            }
        };
        let long = LongStudy { study, header: &header, out, notify: &notify };
        if split.slurm {
            let threads = self.shared.jobs.map(u16::from);
            let options =
                SlurmOptions { shards: split.shards, threads, sbatch: split.sbatch.clone() };
            let submission = self.study(|runner| long.submission(options, runner))?;
            self.clear_results(scenario)?;
            self.show_part(&submission.submit().map_err(Error::of_study)?).map(|()| None)
        } else if let Some(shard) = split.shard {
            let job = long.shard(shard).map_err(Error::of_study)?;
            // A submission has done this for all its shards.
            if !job.was_submitted() {
                self.clear_results(scenario)?;
            }
            self.show_part(&self.study(|runner| job.run(runner))?).map(|()| None)
        } else {
            let result = self.study(|runner| long.run(runner))?;
            _ = request.finished.set(header);
            Ok(Some(result))
        }
    }

    /// Removes the saved runs of a study once all its results are written.
    pub(super) fn finish(&self, written: Result) -> Result {
        written?;
        if let (Some(out), Some(header)) = (&self.shared.out, self.request.finished.get()) {
            remove_saved_runs(out, header);
        }
        Ok(())
    }

    fn clear_results(&self, scenario: &Scenario) -> Result {
        self.folder()?.map_or(Ok(()), |folder| folder.clear(scenario))
    }

    /// Prints what a shard or a submission has done.
    fn show_part(&self, done: &(impl ToString + Serialize)) -> Result {
        let mut account = Document::default();
        for line in done.to_string().lines() {
            account.say(line);
        }
        self.show(&account, &json!(done))
    }
}

fn notify(notice: Notice) {
    match notice {
        Notice::Note(sentences) => tell(&sentences),
        Notice::Warning(clause) => warn(&clause),
    }
}
