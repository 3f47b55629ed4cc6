//! The one error of the library and the command line.

use std::fmt;

/// Why something could not be done. Its text is meant for people, and says how to put it right.
#[derive(Debug)]
pub struct Error(Box<Cause>);

#[derive(Debug)]
enum Cause {
    /// Shown with the offending text.
    Scenario(makespan_scenario::Error),
    BadInput(String),
    Failed(String),
    /// A policy broke a rule.
    Breach(String),
    Cancelled,
}

impl Error {
    /// Whether the fault is in what was given: a scenario, a data file or an option.
    pub fn is_bad_input(&self) -> bool {
        matches!(*self.0, Cause::Scenario(_) | Cause::BadInput(_))
    }

    /// Whether a policy tried an action that is not allowed.
    pub fn is_breach(&self) -> bool {
        matches!(*self.0, Cause::Breach(_))
    }

    /// Whether the study was [called off](crate::Progress::is_cancelled), and nothing is wrong.
    pub fn is_cancelled(&self) -> bool {
        matches!(*self.0, Cause::Cancelled)
    }

    pub(crate) fn bad_input(message: impl fmt::Display) -> Self {
        Self(Box::new(Cause::BadInput(message.to_string())))
    }

    pub(crate) fn failed(message: impl fmt::Display) -> Self {
        Self(Box::new(Cause::Failed(message.to_string())))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn exit_status(&self) -> u8 {
        if matches!(*self.0, Cause::Failed(_) | Cause::Breach(_)) { 1 } else { 2 }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn coloured(&self) -> String {
        if let Cause::Scenario(error) = &*self.0 {
            error.coloured()
        } else {
            format!("error: {self}")
        }
    }

    // These are not `From`, which would make the inner crates' types part of the library.

    pub(crate) fn of_scenario(error: makespan_scenario::Error) -> Self {
        Self(Box::new(Cause::Scenario(error)))
    }

    /// For a data file that is read without a scenario.
    pub(crate) fn of_data(error: makespan_workload::ReadError) -> Self {
        Self::bad_input(error.without_scenario())
    }

    #[cfg(feature = "report")]
    pub(crate) fn of_output(error: makespan_report::output::WriteError) -> Self {
        match error {
            makespan_report::output::WriteError::Failed(_) => Self::failed(error),
            _ => Self::bad_input(error),
        }
    }

    pub(crate) fn of_run(error: makespan_engine::Error) -> Self {
        Self::of_study(error.into())
    }

    pub(crate) fn of_study(error: makespan_study::Error) -> Self {
        use makespan_study::Error::{Cancelled, Failed, Run, Scenario, Unsaved};
        match error {
            Scenario(error) => Self::of_scenario(error),
            Cancelled | Run(makespan_engine::Error::Cancelled) => Self(Box::new(Cause::Cancelled)),
            Run(makespan_engine::Error::Refused { ref why, .. })
                if makespan_broker::is_breach(why) =>
            {
                Self(Box::new(Cause::Breach(error.to_string())))
            }
            Unsaved { .. } | Failed(_) => Self::failed(error),
            _ => Self::bad_input(error),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            // Callers add a heading of their own.
            Cause::Scenario(error) => f.write_str(error.to_string().trim_start_matches("error: ")),
            Cause::BadInput(message) | Cause::Failed(message) | Cause::Breach(message) => {
                f.write_str(message)
            }
            Cause::Cancelled => makespan_study::Error::Cancelled.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
