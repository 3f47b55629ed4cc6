//! Why a study could not be made.

/// Why a study could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The scenario, or one derived from it, is wrong.
    #[error(transparent)]
    Scenario(#[from] makespan_scenario::Error),
    /// A run failed.
    #[error(transparent)]
    Run(#[from] makespan_engine::Error),
    /// The payoffs make no game.
    #[error(transparent)]
    Game(#[from] makespan_game::Error),
    /// The study is past a key of `[limits]`.
    #[error(
        "this {study} needs at least {count} {what}, but the limit is {most}: {remedy}, \
         or raise it with --set limits.{key}=N"
    )]
    TooLarge {
        /// What kind of study.
        study: &'static str,
        /// How many it needs.
        count: u128,
        /// Of what.
        what: &'static str,
        /// How many are allowed.
        most: u64,
        /// The key of the limit.
        key: &'static str,
        /// How to make it smaller.
        remedy: &'static str,
    },
    /// Finished runs could not be written.
    #[error(
        "cannot save runs in {}: {why}; once that is put right, the same command resumes",
        folder.display()
    )]
    Unsaved {
        /// Where they were to go.
        folder: std::path::PathBuf,
        /// What the system said.
        why: std::io::ErrorKind,
    },
    /// The records lack a trial that the result needs.
    #[error("some runs of this study are missing")]
    MissingRuns,
    /// The trials cannot all be listed beforehand, since each round of them depends on the last.
    #[error("this study goes in rounds, so its runs cannot be listed beforehand")]
    InRounds,
    /// The caller called it off.
    #[error("the study was cancelled")]
    Cancelled,
    /// What was asked is sound, but did not work out.
    #[error("{0}")]
    Failed(String),
    /// What was asked cannot be done.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// Whether a run was refused only because others held the memory that it needs.
    pub(crate) fn lacks_room(&self) -> bool {
        matches!(self, Self::Run(makespan_engine::Error::Memory { lack, .. }) if lack.is_contended())
    }
}

/// Refuses studies that are past the limits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeCheck {
    pub(crate) limits: makespan_scenario::Limits,
    pub(crate) study: &'static str,
    pub(crate) remedy: &'static str,
}

impl SizeCheck {
    pub(crate) fn tasks(self, count: u128) -> Result<(), Error> {
        self.check(count, "simulated tasks", self.limits.study_tasks, "study_tasks")
    }

    /// Checks the steps of one of its runs.
    pub(crate) fn run(self, steps: u64) -> Result<(), Error> {
        self.check(
            steps.into(),
            "tasks to be stepped through in one run",
            self.limits.tasks,
            "tasks",
        )
    }

    pub(crate) fn profiles(self, count: u128, what: &'static str) -> Result<(), Error> {
        self.check(count, what, self.limits.profiles, "profiles")
    }

    fn check(
        self,
        count: u128,
        what: &'static str,
        most: u64,
        key: &'static str,
    ) -> Result<(), Error> {
        let Self { study, remedy, .. } = self;
        if count > most.into() {
            Err(Error::TooLarge { study, count, what, most, key, remedy })
        } else {
            Ok(())
        }
    }
}
