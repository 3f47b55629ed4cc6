//! Long studies: saved as they go, split into shards, submitted to Slurm, and merged.

mod merge;
mod slurm;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::rounds::{Frontier, Reached, Share};
use crate::words::{count, counted};
use crate::{Error, Header, Plan, Runner, Saved, Shard, Study};
pub use merge::{Merged, Shards};
pub use slurm::{SlurmOptions, Submission, Submitted};

/// Something to tell the user that is no part of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// Whole sentences on what is being done.
    Note(String),
    /// A clause on something that is probably not meant.
    Warning(String),
}

/// Takes each [`Notice`] as it comes.
pub type Notify<'a> = &'a (dyn Fn(Notice) + Sync);

/// Where the runs of a study with the output folder `out` are kept.
fn saved_in(out: &Path) -> PathBuf {
    out.join("saved")
}

/// Removes the saved runs of a study once its results are written, but for those of shards.
pub fn remove_saved_runs(out: &Path, header: &Header) {
    Saved::remove(&saved_in(out), header);
}

/// A study that saves its runs, and reuses those that this build has saved for it.
pub struct LongStudy<'a, S> {
    /// The study.
    pub study: &'a S,
    /// What it is known by.
    pub header: &'a Header,
    /// Its output folder.
    pub out: &'a Path,
    /// Is told what is reused.
    pub notify: Notify<'a>,
}

impl<'a, S: Study> LongStudy<'a, S> {
    /// Does the runs that are not saved, and gives the result.
    pub fn run(&self, runner: Runner<'_>) -> Result<S::Output, Error> {
        self.study.run(runner.saving(&self.resume(self.header)?))
    }

    /// Gets one shard ready to run. Nothing is written yet.
    pub fn shard(&self, shard: Shard) -> Result<ShardJob<'a, S>, Error> {
        if slurm::submitted_study().is_some_and(|submitted| submitted != self.header.study) {
            let change = "the scenario, a data file or the program has changed";
            return Err(Error::Invalid(format!("{change} since this job was submitted")));
        }
        let plan = plan_of(self.study)?;
        let header = Header { shard: Some(shard.index), ..self.split(plan.as_ref(), shard.count) };
        Ok(ShardJob { study: self.study, saved: self.resume(&header)?, plan, shard })
    }

    /// The header of the study when its `plan`, or else each round, is split into `count` shards.
    fn split(&self, plan: Option<&Plan>, count: u32) -> Header {
        let (trials, round) = (plan.map(Plan::distinct), plan.is_none().then_some(0));
        Header { shards: Some(count), trials, round, ..self.header.clone() }
    }

    /// Opens the saved runs, and says what is there.
    fn resume(&self, header: &Header) -> Result<Saved, Error> {
        let folder = saved_in(self.out);
        let saved = Saved::open(header, std::slice::from_ref(&folder), Some(&folder))?;
        if saved.found() > 0 {
            let runs = counted(saved.found() as u64, "saved run");
            (self.notify)(Notice::Note(format!("Resuming with {runs} from {}.", folder.display())));
        } else if Saved::has_others(&folder, &header.study)? {
            (self.notify)(Notice::Note(format!(
                "The runs in {} are not reused: their scenario, data, options or program differ.",
                folder.display()
            )));
        }
        Ok(saved)
    }
}

/// None if the study goes in rounds.
fn plan_of(study: &impl Study) -> Result<Option<Plan>, Error> {
    match study.plan() {
        Err(Error::InRounds) => Ok(None),
        plan => plan.map(Some),
    }
}

/// A shard that is ready to run.
pub struct ShardJob<'a, S> {
    study: &'a S,
    saved: Saved,
    plan: Option<Plan>,
    shard: Shard,
}

impl<S: Study> ShardJob<'_, S> {
    /// Whether this process is a job that a [`Submission`] made.
    pub fn was_submitted(&self) -> bool {
        slurm::submitted_study().is_some()
    }

    /// Does the shard's runs that are not saved, and waits until all are on the disk.
    pub fn run(self, runner: Runner<'_>) -> Result<SavedShard, Error> {
        let Self { study, saved, plan, shard } = self;
        // Even if no run ends, a merge can then name this shard.
        saved.sync()?;
        let (plan, round) = match plan {
            Some(plan) => {
                study.run_part(runner.saving(&saved), &plan.places_of(shard))?;
                (plan, None)
            }
            None => match Frontier::reach(study, runner, &saved, Share::Of(shard))? {
                Reached::Round(round) => (round.plan, Some(round.number)),
                Reached::End(_) => (Plan::default(), None),
            },
        };
        saved.sync()?;
        let (shards, runs) = (shard.count, plan.places_of(shard).len());
        Ok(SavedShard { shard: shard.index, shards, runs, round, all_runs: plan.size() })
    }
}

/// A shard that is done.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SavedShard {
    /// Which, from 1.
    pub shard: u32,
    /// Of how many.
    pub shards: u32,
    /// How many runs it has.
    pub runs: usize,
    /// The round that they are of, if the study goes in rounds and has any left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    /// How many the study or that round has.
    #[serde(skip)]
    pub all_runs: usize,
}

impl fmt::Display for SavedShard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (round, or) = match self.round {
            Some(round) => (format!(" of round {round}"), ", or says that another round is needed"),
            None => (String::new(), ""),
        };
        write!(
            f,
            "Shard {}/{}{round} is saved, with {} of {}. Once all are, `merge` gives the results{or}.",
            self.shard,
            self.shards,
            count(self.runs as u64),
            counted(self.all_runs as u64, "run"),
        )
    }
}

#[cfg(test)]
mod tests;
