//! What can be wrong with a trace.

use std::io;

use makespan_engine::Summary;

use crate::format::VERSION;

/// Why a trace could not be written, read or used. Lines count from 1, once decompressed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused to read or write.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is something else.
    #[error("this is not a trace: {0}")]
    NotATrace(&'static str),
    /// It needs a later release.
    #[error(
        "this trace has format {0}, but this version reads only format {VERSION}: upgrade makespan"
    )]
    NewerFormat(u64),
    /// It lacks its closing line.
    #[error("the trace is cut off at line {line}: {}", describe_cut(*checked))]
    CutOff {
        /// The first line that is missing or incomplete.
        line: u64,
        /// The last line that a checksum covers, or 0.
        checked: u64,
    },
    /// It is not as it was written.
    #[error("the trace is damaged in {}: {why}", line_range(*first, *last))]
    Damaged {
        /// The first line that may be at fault.
        first: u64,
        /// The last one.
        last: u64,
        /// What gives it away.
        why: String,
    },
    /// It passes one of the [`Limits`](crate::Limits).
    #[error("at line {line} the trace passes the limit of {limit} bytes for {what}")]
    TooLarge {
        /// Where reading stopped.
        line: u64,
        /// What is limited.
        what: &'static str,
        /// The limit.
        limit: u64,
    },
    /// Its scenario could not be packed, or built again.
    #[error("{0}")]
    Scenario(#[from] makespan_scenario::Error),
    /// Verifying needs the recorded policy.
    #[error("this program lacks policy `{0}`, so it can replay the trace but not verify it")]
    UnknownPolicy(String),
    /// Simulating again failed.
    #[error(transparent)]
    Run(#[from] makespan_engine::Error),
    /// A filter names something that the run does not have.
    #[error("{0}")]
    UnknownName(String),
}

impl Error {
    pub(crate) fn at(line: u64, why: impl Into<String>) -> Self {
        Self::Damaged { first: line, last: line, why: why.into() }
    }
}

fn line_range(first: u64, last: u64) -> String {
    if first < last { format!("lines {first} to {last}") } else { format!("line {last}") }
}

fn describe_cut(checked: u64) -> String {
    match checked {
        0 => "its header is incomplete".to_owned(),
        _ => format!("it has no closing line, and its last checksum is in line {checked}"),
    }
}

/// A replay that stopped short.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct ReplayError {
    /// Where and why.
    pub error: Error,
    /// How many events were replayed.
    pub events: u64,
    /// The time of the latest of them.
    pub time: f64,
    /// The totals of the attempts that had ended by then.
    pub before: Summary,
}
