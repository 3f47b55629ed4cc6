//! CSV files.

use std::borrow::Cow;
use std::io;
use std::sync::{Arc, Mutex};

use super::draft::{Draft, Finished};
use super::{Result, Table, lock};

/// A CSV file of a [`Folder`](super::Folder). A row that cannot be written is reported by `finish`.
#[derive(Debug)]
pub struct Sheet {
    rows: Rows,
    failure: Option<io::Error>,
}

/// Where rows go, and the list that they join once they are finished.
#[derive(Debug)]
enum Rows {
    File(Box<csv::Writer<Draft>>, Arc<Mutex<Vec<Finished>>>),
    Memory(Table, Arc<Mutex<Vec<Table>>>),
}

impl Sheet {
    pub(super) fn new(draft: Draft, results: Arc<Mutex<Vec<Finished>>>) -> Self {
        Self { rows: Rows::File(Box::new(csv::Writer::from_writer(draft)), results), failure: None }
    }

    pub(super) fn in_memory(table: Table, tables: Arc<Mutex<Vec<Table>>>) -> Self {
        Self { rows: Rows::Memory(table, tables), failure: None }
    }

    /// Adds a row. Users' text in it must have been through [`cell`].
    pub fn row(&mut self, row: impl serde::Serialize) {
        if self.failure.is_some() {
            return;
        }
        self.failure = match &mut self.rows {
            Rows::File(writer, _) => writer.serialize(row).err().map(io::Error::other),
            Rows::Memory(table, _) => {
                serde_json::to_value(row).map(|row| table.push(row)).err().map(io::Error::other)
            }
        };
    }

    /// Adds the file to the results of its folder.
    pub fn finish(self) -> Result {
        if let Some(error) = self.failure {
            return Err(error.into());
        }
        match self.rows {
            Rows::File(writer, results) => {
                let draft = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
                lock(&results).push(draft.finish()?);
            }
            Rows::Memory(table, tables) => lock(&tables).push(table),
        }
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
