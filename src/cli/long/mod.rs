//! Long studies: saved as they go, split into shards, submitted to Slurm, and merged.

mod merge;
mod request;
mod sbatch;
mod slurm;
mod squeue;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;
use makespan_report::Document;
use makespan_report::words::{count, counted};
use makespan_scenario::Scenario;
use makespan_study::{Header, Plan, Runner, Saved, Shard};
use serde_json::json;

use super::context::Context;
use super::{Result, tell, warn};
use crate::Error;
pub(super) use merge::Merge;
pub(super) use request::Request;

/// A study, which may be asked for its runs before it is asked for its result.
trait Study<T>: Fn(Runner<'_>) -> Outcome<T> {}
impl<T, F: Fn(Runner<'_>) -> Outcome<T>> Study<T> for F {}
type Outcome<T> = std::result::Result<T, makespan_study::Error>;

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

/// Where the runs of a study with `--out` are kept.
fn saved_in(out: &Path) -> PathBuf {
    out.join("saved")
}

impl Context<'_> {
    /// Does a study, saving its runs under `--out`. A shard or a submission has no result.
    pub(super) fn long_study<T>(
        &self,
        scenario: &Scenario,
        split: &Split,
        study: impl Fn(Runner<'_>) -> Outcome<T>,
    ) -> Result<Option<T>> {
        if let Some(shards) = &self.request.merging {
            return shards.merge(self, scenario, study).map(Some);
        }
        let is_split = split.slurm || split.shard.is_some();
        let Some(out) = &self.shared.out else {
            if is_split {
                return Err(Error::bad_input("--shard and --slurm need --out DIR to save runs in"));
            }
            return self.study(study).map(Some);
        };
        let header = match self.request.header(scenario) {
            Err(why) if !is_split => {
                warn(&format!("this study cannot be resumed, since {why}"));
                return self.study(study).map(Some);
            }
            header => header.map_err(|why| {
                Error::bad_input(format!("this study cannot be split, since {why}"))
            })?,
        };
        if split.slurm {
            slurm::submit(self, scenario, header, out, split, study).map(|()| None)
        } else if let Some(shard) = split.shard {
            self.run_shard(scenario, header, out, shard, study).map(|()| None)
        } else {
            let saved = resume(&header, out)?;
            self.whole_study(header, &saved, study).map(Some)
        }
    }

    /// Removes the saved runs of a study once all its results are written.
    pub(super) fn finish(&self, written: Result) -> Result {
        if let (Ok(()), Some(out), Some(header)) =
            (&written, &self.shared.out, self.request.finished.get())
        {
            Saved::remove(&saved_in(out), header);
        }
        written
    }

    fn whole_study<T>(&self, header: Header, saved: &Saved, study: impl Study<T>) -> Result<T> {
        let result = self.study(|runner| study(runner.saving(saved)))?;
        _ = self.request.finished.set(header);
        Ok(result)
    }

    fn clear_results(&self, scenario: &Scenario) -> Result {
        self.folder()?.map_or(Ok(()), |folder| folder.clear(scenario))
    }

    fn survey<T>(&self, saved: &Saved, study: impl Study<T>) -> Result<Plan> {
        self.study(|runner| Plan::survey(runner.saving(saved), study))
    }

    fn run_shard<T>(
        &self,
        scenario: &Scenario,
        header: Header,
        out: &Path,
        shard: Shard,
        study: impl Study<T>,
    ) -> Result {
        if slurm::submitted_study().is_some_and(|submitted| submitted != header.study) {
            return Err(Error::bad_input(
                "the scenario, a data file or the program has changed since this job was submitted",
            ));
        }
        let header = Header { shard: Some(shard.index), shards: Some(shard.count), ..header };
        let saved = resume(&header, out)?;
        let plan = self.survey(&saved, &study)?;
        // A submission has done this for all its shards.
        if slurm::submitted_study().is_none() {
            self.clear_results(scenario)?;
        }
        // Even if no run ends, `merge` can then name this shard.
        saved.sync().map_err(Error::of_study)?;
        let runs = self.study(|runner| plan.run(shard, runner.saving(&saved), study))?;
        let mut account = Document::default();
        account.say(format!(
            "Shard {shard} is saved, with {} of {}. Once all are, `merge` gives the results.",
            count(runs as u64),
            counted(plan.runs() as u64, "run"),
        ));
        self.show(&account, &json!({ "shard": shard.index, "shards": shard.count, "runs": runs }))
    }
}

/// Opens the saved runs under `out`, and says what is there.
fn resume(header: &Header, out: &Path) -> Result<Saved> {
    let folder = saved_in(out);
    let saved = Saved::open(header, std::slice::from_ref(&folder), Some(&folder));
    let saved = saved.map_err(Error::of_study)?;
    if saved.found() > 0 {
        let runs = counted(saved.found() as u64, "saved run");
        tell(&format!("Resuming with {runs} from {}.", folder.display()));
    } else if Saved::has_others(&folder, &header.study).map_err(Error::of_study)? {
        tell(&format!(
            "The runs in {} are not reused: their scenario, data, options or program differ.",
            folder.display()
        ));
    }
    Ok(saved)
}

/// Such as `shards 1-3,7 of 8`.
fn named(shards: &BTreeSet<u32>, count: u32) -> String {
    format!("shard{} {} of {count}", if shards.len() == 1 { "" } else { "s" }, ranges(shards))
}

/// Such as `1-3,7`.
fn ranges(numbers: &BTreeSet<u32>) -> String {
    let numbers = Vec::from_iter(numbers.iter().copied());
    let range = |range: &[u32]| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}
