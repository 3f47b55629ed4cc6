//! What the user says about how to read a file.

use std::fmt;
use std::str::FromStr;

use makespan_model::units::Unit;

use crate::Limits;

/// What the user says about how to read a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The sizes past which it is refused.
    pub limits: Limits,
    /// Its character encoding, unless a byte-order mark says otherwise.
    pub encoding: Encoding,
    /// For a table: meanings, each with the heading or number of its column and perhaps a unit.
    pub columns: Vec<(String, String)>,
    /// For a table: the columns to leave out, by heading or by meaning.
    pub ignore: Vec<String>,
    /// For a table of tasks: whether a bare list of numbers is known to hold lengths in MI.
    pub lists_lengths: bool,
    /// For WfCommons: the unit of a file's `size`.
    pub size_unit: Option<Unit>,
    /// Which release's rules it is read by.
    pub rules: Rules,
}

impl From<Limits> for ReadOptions {
    fn from(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }
}

/// The rules by which a file becomes tasks.
///
/// The events of a trace refer to tasks and users by their places in its data files, so those
/// files must be read as they were when it was recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    /// Those of release 1, for the traces and the shards that it saved.
    Release1,
    /// Those of `docs/inputs.md`.
    #[default]
    Current,
}

/// A character encoding, named by a label of the WHATWG Encoding Standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(label: &str) -> Result<Self, String> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        known.map(Self).ok_or_else(|| {
            format!(
                "unknown encoding `{label}`: expected one such as utf-8, windows-1252, \
                 utf-16le, shift_jis or gbk"
            )
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}
