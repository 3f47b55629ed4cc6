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
    cause: Cause,
}

/// The errors whose fix differs between a scenario and the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    PastLimit,
    Undecodable,
    MissingColumns,
    Other,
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
            cause: Cause::Other,
        }))
    }

    pub(crate) fn of_json(file: &Path, error: &serde_json::Error, fix: &str) -> Self {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string().replace(&place, "");
        let problem = format!("{cause}, in column {}", error.column());
        Self::new(file, problem, fix).on_line(error.line().max(1) as u64)
    }

    pub(crate) fn undecodable(file: &Path, encoding: &str) -> Self {
        let fix = "say what it is beside the file's name, as in encoding = \"windows-1252\", \
                   or save it as UTF-8";
        let mut error = Self::new(file, format!("this is not {encoding} text"), fix);
        error.0.cause = Cause::Undecodable;
        error
    }

    pub(crate) fn past_limit(mut self) -> Self {
        self.0.cause = Cause::PastLimit;
        self
    }

    pub(crate) fn lacking_columns(mut self) -> Self {
        self.0.cause = Cause::MissingColumns;
        self
    }

    /// The same fault, of a workload's table, where `columns` can have an entry like `example`.
    pub(crate) fn or_name_columns(mut self, example: &str) -> Self {
        if self.0.cause == Cause::MissingColumns {
            self.0.fix += &format!(", or give the workload columns = {{ {example} }}");
        }
        self
    }

    /// The same fault, of a file that was named on the command line.
    #[must_use]
    pub fn without_scenario(mut self) -> Self {
        let fix = match self.0.cause {
            Cause::PastLimit => "check that it is the right file, or use a part of it",
            Cause::Undecodable => {
                "say what it is, as in --encoding windows-1252, or save it as UTF-8"
            }
            Cause::MissingColumns | Cause::Other => return self,
        };
        self.0.fix = fix.to_owned();
        self
    }

    /// The same fault, of a TOML file.
    #[must_use]
    pub fn in_toml(mut self) -> Self {
        if self.0.cause == Cause::Undecodable {
            self.0.fix = "save it as UTF-8, the only encoding of TOML".to_owned();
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

/// The words, each as `quoted` gives it, joined by commas and a last `conjunction`.
pub(crate) fn listed(words: impl IntoIterator<Item: AsRef<str>>, conjunction: &str) -> String {
    let words: Vec<_> = words.into_iter().map(|word| quoted(word.as_ref())).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => words.concat(),
    }
}

/// Text as it is written in a scenario. TOML reads every string of JSON.
pub(crate) fn toml_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
