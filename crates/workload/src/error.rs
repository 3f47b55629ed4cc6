//! What is wrong with a file, and how to put it right.

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, ReadError>;

/// Why a file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(Box<Details>);

/// Boxed, so that the result of reading a cell stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: PathBuf,
    line: Option<u64>,
    problem: String,
    fix: String,
    is_past_limit: bool,
}

impl ReadError {
    /// A fault of `file` as a whole.
    #[cold]
    pub fn new(file: &Path, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self(Box::new(Details {
            file: file.to_owned(),
            line: None,
            problem: problem.into(),
            fix: fix.into(),
            is_past_limit: false,
        }))
    }

    pub(crate) fn past_limit(mut self) -> Self {
        self.0.is_past_limit = true;
        self
    }

    /// The same fault, of a file that has no scenario in which to raise a limit.
    #[must_use]
    pub fn without_scenario(mut self) -> Self {
        if self.0.is_past_limit {
            self.0.fix = "check that it is the right file, or use a part of it".to_owned();
        }
        self
    }

    /// The same fault, on a line counted from 1.
    #[must_use]
    pub fn on_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    /// The file.
    pub fn file(&self) -> &Path {
        &self.0.file
    }

    /// The line, from 1, if the fault has one.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// What is wrong.
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        &self.0.fix
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file().display())?;
        if let Some(line) = self.line() {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}; {}", self.problem(), self.fix())
    }
}

impl std::error::Error for ReadError {}

/// Text from a file, in backticks, made short and printable for a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let start: String = text.chars().take(LONGEST).map(printable).collect();
    let rest = text.chars().nth(LONGEST).map_or("", |_| "…");
    format!("`{start}{rest}`")
}
