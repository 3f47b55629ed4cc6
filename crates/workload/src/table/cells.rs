//! The cells of a table's current row, as names and numbers.

use makespan_model::units::{Dimension, Unit, legible};

use super::Table;
use super::names::split_brackets;
use crate::error::{Result, quoted, toml_string};
use crate::{ReadError, clock};

/// Past this, doubles skip whole numbers.
const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;

/// The cell without the space around it, and without decoding characters in the usual case.
#[inline(always)]
pub(super) fn trim(cell: &str) -> &str {
    let is_visible = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if is_visible(cell.as_bytes().first()) && is_visible(cell.as_bytes().last()) {
        return cell;
    }
    trim_padded(cell)
}

/// The CSV parser leaves the quotes of a cell that begins with a space, so they go here.
fn trim_padded(cell: &str) -> &str {
    let text = cell.trim();
    let unquoted = text.strip_prefix('"').and_then(|t| t.strip_suffix('"'));
    unquoted.unwrap_or(text)
}

impl Table {
    /// The cell, trimmed; empty if the column is absent.
    #[inline(always)]
    pub fn text(&self, column: usize) -> &str {
        match &self.columns[column].found {
            Some(found) => trim(self.row.get(found.position).unwrap_or_default()),
            None => "",
        }
    }

    /// The cell, which must not be empty.
    #[inline]
    pub fn name(&self, column: usize) -> Result<&str> {
        match self.text(column) {
            "" => Err(self.empty(column)),
            text => Ok(text),
        }
    }

    /// The cell as a finite number of 0 or more, in base units.
    #[inline]
    pub fn number(&self, column: usize) -> Result<f64> {
        self.value(column, self.name(column)?)
    }

    /// As `number`, or none if the cell is empty or the column absent.
    #[inline(always)]
    pub(crate) fn optional_number(&self, column: usize) -> Result<Option<f64>> {
        match self.text(column) {
            "" => Ok(None),
            text => self.value(column, text).map(Some),
        }
    }

    /// The cell as a whole number of 0 or more.
    #[inline]
    pub fn whole(&self, column: usize) -> Result<u64> {
        let value = self.number(column)?;
        if value <= LARGEST_WHOLE && value as u64 as f64 == value {
            return Ok(value as u64);
        }
        let fix = "write one from 0 to 2^53, without separators";
        Err(self.cell_error(column, "is not a usable whole number", fix))
    }

    /// Whether neither the header nor the cell gives a unit.
    pub(crate) fn is_bare(&self, column: usize) -> bool {
        self.header_unit(column).is_none() && split_unit(self.text(column)).1.is_empty()
    }

    /// What stands in brackets after a column's heading.
    pub(crate) fn written_unit(&self, column: usize) -> &str {
        self.columns[column]
            .found
            .map_or("", |found| split_brackets(&self.header.cells[found.position]).1)
    }

    /// How many make a whole, if the column's unit says that it counts shares.
    #[inline]
    pub(crate) fn parts(&self, column: usize) -> Option<f64> {
        self.columns[column].found.as_ref()?.parts
    }

    /// The advice to give a column this `unit`, in a line that keeps the rest of `columns`.
    pub(crate) fn line_with_unit(&self, column: usize, unit: &str) -> String {
        let wanted = &self.columns[column];
        let heading = wanted.found.map_or("", |found| &self.header.cells[found.position]);
        let heading = format!("{} [{unit}]", split_brackets(heading).0);
        let others = self.named.iter().filter(|(meaning, _)| *meaning != wanted.column.name);
        let entries = others.map(|(meaning, heading)| (*meaning, heading));
        let entries = entries.chain([(wanted.column.name, &heading)]);
        let entry =
            |(meaning, heading): (_, &String)| format!("{meaning} = {}", toml_string(heading));
        format!(
            "give the workload columns = {{ {} }}",
            Vec::from_iter(entries.map(entry)).join(", ")
        )
    }

    /// The unit that the cell gives, or else the header.
    pub fn unit(&self, column: usize) -> Result<Option<Unit>> {
        Ok(self.number_and_unit(column, self.name(column)?)?.1)
    }

    /// A fault of one cell. `fault` continues a sentence about it.
    #[cold]
    pub(crate) fn cell_error(&self, column: usize, fault: &str, fix: &str) -> ReadError {
        self.error(format!("{} {fault}", self.describe(column)), fix)
    }

    fn describe(&self, column: usize) -> String {
        let name = self.columns[column].column.name;
        format!("{} in the column `{name}`", quoted(self.text(column)))
    }

    #[cold]
    fn empty(&self, column: usize) -> ReadError {
        let problem = format!("`{}` is empty", self.columns[column].column.name);
        self.error(problem, "fill it in, or remove the row")
    }

    #[inline]
    fn header_unit(&self, column: usize) -> Option<Unit> {
        self.columns[column].found?.unit
    }

    #[inline(always)]
    fn value(&self, column: usize, text: &str) -> Result<f64> {
        let (number, unit) = match self.numbers.parse_fast(text) {
            Some(number) => (number, self.header_unit(column)),
            None => self.number_and_unit(column, text)?,
        };
        let value = unit.map_or(number, |unit| unit.to_base(number));
        let largest = self.columns[column].column.largest();
        if (0.0..=largest).contains(&value) {
            // Turns -0 into 0.
            return Ok(value.abs());
        }
        Err(self.out_of_range(column, largest))
    }

    #[cold]
    fn out_of_range(&self, column: usize, largest: f64) -> ReadError {
        let fix = format!("write a value from 0 to {}", legible(largest));
        self.cell_error(column, "is out of range", &fix)
    }

    #[inline(never)]
    fn number_and_unit(&self, column: usize, text: &str) -> Result<(f64, Option<Unit>)> {
        let wanted_column = &self.columns[column];
        if wanted_column.column.dimension == Some(Dimension::Time)
            && let Some(seconds) = clock::duration(text)
        {
            return Ok((seconds, Some(Unit::BASE)));
        }
        let (digits, unit) = match wanted_column.column.dimension {
            Some(_) => split_unit(text),
            None => (text, ""),
        };
        let number = self.numbers.parse(digits, self.line()).map_err(|fault| {
            let (problem, fix) = fault.explain(&self.describe(column));
            self.error(problem, fix)
        })?;
        let Some(dimension) = wanted_column.column.dimension.filter(|_| !unit.is_empty()) else {
            return Ok((number, self.header_unit(column)));
        };
        let mut latest = wanted_column.cell_unit.borrow_mut();
        if latest.0 != unit {
            let parsed = Unit::parse(unit, dimension).map_err(|error| {
                self.cell_error(column, "has no usable unit", &error.to_string())
            })?;
            *latest = (unit.to_owned(), parsed);
        }
        Ok((number, Some(latest.1)))
    }
}

/// A unit holds no digits, so it is whatever follows the last one.
fn split_unit(text: &str) -> (&str, &str) {
    let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let unit = &text[digits.len()..];
    (digits, unit.strip_prefix('.').unwrap_or(unit).trim())
}
