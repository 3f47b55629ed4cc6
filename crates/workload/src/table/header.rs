//! Finding a table's header, its separator, and the columns in it.

use std::path::Path;

use makespan_model::closest;
use makespan_model::units::Unit;

use super::Column;
use crate::ReadError;
use crate::error::{Result, quoted};
use crate::number::plain;
use crate::text::filled_lines;

/// In order of preference. A lone column is not split at commas, which are then decimal.
const SEPARATORS: [u8; 3] = [b'\t', b';', b','];

/// The most lines of title above a header.
const TITLE_LINES: usize = 50;

#[derive(Debug)]
pub(super) struct Header {
    pub line: u64,
    pub separator: u8,
    /// Its cells, up to the last that is not blank.
    pub cells: Vec<String>,
}

/// Where a column is, and the unit that its header gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub position: usize,
    pub unit: Option<Unit>,
}

pub(super) fn csv_reader(separator: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

impl Header {
    /// The header that a bare column would have above its first line.
    pub(super) fn implied(column: &Column) -> Self {
        Self { line: 0, separator: SEPARATORS[0], cells: vec![column.name.to_owned()] }
    }

    pub(super) fn find(text: &str, columns: &[Column], file: &Path) -> Result<Self> {
        let lines: Vec<_> = filled_lines(text).take(TITLE_LINES + 1).collect();
        let mut best: Option<Self> = None;
        for &(line, content) in &lines {
            let splits = SEPARATORS.map(|separator| Self::split(content, line, separator));
            // Of equal splits `max_by_key` keeps the last.
            let splits = splits.into_iter().rev();
            let split = splits.max_by_key(|split| (split.score(columns), split.cells.len()));
            let to_beat = best.as_ref().map(|best| best.score(columns));
            match split {
                Some(split) if Some(split.score(columns)) > to_beat => best = Some(split),
                // Only the very next line can show that a complete header was just a title.
                _ if to_beat.is_some_and(|(is_complete, _)| is_complete) => break,
                _ => {}
            }
        }
        let Some(header) = best else {
            let fix = format!("begin it with a header such as {}", example(columns));
            return Err(ReadError::new(file, "the file is empty", fix));
        };
        header.check_complete(columns, file)?;
        for &(line, content) in lines.iter().take_while(|(line, _)| *line < header.line) {
            let above = Self::split(content, line, header.separator).cells;
            let is_data =
                above.len() == header.cells.len() && above.iter().all(|cell| plain(cell).is_some());
            if is_data {
                let problem = format!("numbers stand above the header on line {}", header.line);
                return Err(ReadError::new(file, problem, "move them below it").on_line(line));
            }
        }
        Ok(header)
    }

    fn split(content: &str, line: u64, separator: u8) -> Self {
        let mut reader = csv_reader(separator).from_reader(content.as_bytes());
        let record = reader.records().flatten().next().unwrap_or_default();
        let trimmed = |cell: &str| cell.trim().trim_matches('"').to_owned();
        let mut cells: Vec<_> = record.iter().map(trimmed).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Self { line, separator, cells }
    }

    /// Whether it has all the required columns, and how many it has in all.
    fn score(&self, columns: &[Column]) -> (bool, usize) {
        columns.iter().fold((true, 0), |(complete, count), column| {
            let has = !self.matches(column).is_empty();
            (complete && (has || !column.is_required), count + usize::from(has))
        })
    }

    /// The cells that bear the column's most preferred name, with the text of their units.
    fn matches(&self, column: &Column) -> Vec<(usize, &str)> {
        let bearing = |name| -> Vec<_> {
            let cells = self.cells.iter().enumerate();
            cells
                .filter_map(|(position, cell)| Some((position, unit_text(cell, name, column)?)))
                .collect()
        };
        let mut matches = column.names().map(bearing);
        matches.find(|cells| !cells.is_empty()).unwrap_or_default()
    }

    fn check_complete(&self, columns: &[Column], file: &Path) -> Result<()> {
        let lacks = |column: &&Column| column.is_required && self.matches(column).is_empty();
        let Some(missing) = columns.iter().find(lacks) else {
            return Ok(());
        };
        let problem =
            format!("there is no column `{}` in {}", missing.name, quoted(&self.cells.join(", ")));
        let fix = format!(
            "name the columns in a header such as {}, separated by commas, semicolons or tabs",
            example(columns)
        );
        Err(self.error(file, problem, fix))
    }

    pub(super) fn locate(&self, column: &Column, file: &Path) -> Result<Option<Found>> {
        let (position, unit) = match self.matches(column)[..] {
            [] => return Ok(None),
            [only] => only,
            _ => {
                let problem = format!("there is more than one column `{}`", column.name);
                return Err(self.error(file, problem, "keep one, and rename the others"));
            }
        };
        let dimension = column.dimension.filter(|_| !unit.is_empty());
        let unit = dimension.map(|dimension| Unit::parse(unit, dimension));
        let unit = unit.transpose().map_err(|error| {
            let cell = quoted(&self.cells[position]);
            let problem = format!("the column {cell} has no usable unit");
            self.error(file, problem, error.to_string())
        })?;
        Ok(Some(Found { position, unit }))
    }

    /// Refuses an unused cell that looks meant for one of the `absent` columns.
    pub(super) fn check_spelling(&self, cell: &str, absent: &[&str], file: &Path) -> Result<()> {
        // Short names are all near each other.
        const SHORTEST: usize = 4;
        let word = cell.split(|c: char| !c.is_alphanumeric()).next();
        let names = absent.iter().copied().filter(|name| name.len() >= SHORTEST);
        let word = word.unwrap_or_default();
        let initial = word.chars().next().unwrap_or(' ').to_ascii_lowercase();
        let Some(meant) = closest(word, names.filter(|name| name.starts_with(initial))) else {
            return Ok(());
        };
        let problem = format!("the column {} is unknown, but like `{meant}`", quoted(cell));
        let fix = format!("call it `{meant}`, or something quite different to have it ignored");
        Err(self.error(file, problem, fix))
    }

    pub(super) fn error(&self, file: &Path, problem: String, fix: impl Into<String>) -> ReadError {
        ReadError::new(file, problem, fix).on_line(self.line)
    }
}

/// If `cell` is `name` in any case, perhaps with a unit, the text of that unit.
fn unit_text<'a>(cell: &'a str, name: &str, column: &Column) -> Option<&'a str> {
    let (start, rest) = cell.trim_start_matches(['#', ' ']).split_at_checked(name.len())?;
    if !start.replace([' ', '-'], "_").eq_ignore_ascii_case(name) {
        return None;
    }
    let bracketed = |open, close| rest.trim().strip_prefix(open)?.strip_suffix(close);
    let unit = bracketed('[', ']').or_else(|| bracketed('(', ')'));
    if rest.is_empty() || unit.is_some() {
        return Some(unit.unwrap_or_default().trim());
    }
    // Without brackets, as in `memory_GB`, only a real unit shows that this is the column.
    let unit = rest.strip_prefix(['_', ' ', '/'])?;
    Unit::parse(unit, column.dimension?).ok().map(|_| unit)
}

fn example(columns: &[Column]) -> String {
    let required = columns.iter().filter(|column| column.is_required);
    let names: Vec<_> = required.map(|column| column.name).collect();
    format!("`{}`", names.join(","))
}
