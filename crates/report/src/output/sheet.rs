//! CSV files.

use std::borrow::Cow;
use std::io;
use std::sync::{Arc, Mutex};

use super::draft::{Draft, Finished};
use super::{Result, lock};

/// A CSV file of a [`Folder`](super::Folder). A row that cannot be written is reported by `finish`.
#[derive(Debug)]
pub struct Sheet {
    writer: csv::Writer<Draft>,
    failure: Option<csv::Error>,
    results: Arc<Mutex<Vec<Finished>>>,
}

impl Sheet {
    pub(super) fn new(draft: Draft, results: Arc<Mutex<Vec<Finished>>>) -> Self {
        Self { writer: csv::Writer::from_writer(draft), failure: None, results }
    }

    /// Adds a row. Users' text in it must have been through [`cell`].
    pub fn row(&mut self, row: impl serde::Serialize) {
        if self.failure.is_none() {
            self.failure = self.writer.serialize(row).err();
        }
    }

    /// Adds the file to the results of its folder.
    pub fn finish(self) -> Result {
        if let Some(error) = self.failure {
            return Err(io::Error::other(error).into());
        }
        let draft = self.writer.into_inner().map_err(csv::IntoInnerError::into_error)?.finish()?;
        lock(&self.results).push(draft);
        Ok(())
    }
}

/// Text that a spreadsheet will not take for a formula.
pub fn cell(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula || text.starts_with(['\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// A number for a CSV cell, which is empty if the number is not finite.
pub fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
