//! Finding a table's header, its separator, and the columns in it.

use std::path::Path;

use makespan_model::units::Unit;

use super::column::Need;
use super::names::{ColumnNames, Match};
use crate::ReadError;
use crate::error::{Result, quoted};
use crate::number::parse_plain;
use crate::text::filled_lines;

/// In order of preference. A lone column is not split at commas, which are then decimal.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// The units of a count that need not be whole, each with how many make one.
const SHARES: [(&str, f64); 3] = [("fraction", 1.0), ("%", 100.0), ("milli", 1000.0)];

/// The most lines of title above a header.
const TITLE_LINES: usize = 50;

#[derive(Debug)]
pub(super) struct Header {
    /// 0 if the file has none.
    pub line: u64,
    pub separator: u8,
    /// Its cells, up to the last that is not blank.
    pub cells: Vec<String>,
}

/// Where a column is, and the unit that its header gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Location {
    pub position: usize,
    pub unit: Option<Unit>,
    /// How many make a whole, if its unit says that it counts shares.
    pub parts: Option<f64>,
}

/// How much a line looks like the header. Greater is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    has_required_columns: bool,
    known_columns: usize,
}

pub(super) fn csv_reader(separator: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

impl Header {
    /// The header that a bare column would have above its first line.
    pub(super) fn implied(heading: &str) -> Self {
        Self { line: 0, separator: SEPARATORS[0], cells: vec![heading.to_owned()] }
    }

    /// The header of a table that has none, whose columns go by their numbers from 1.
    fn numbered(first_row: &str) -> Self {
        let separator = SEPARATORS.into_iter().find(|byte| first_row.as_bytes().contains(byte));
        let separator = separator.unwrap_or(SEPARATORS[0]);
        let width = Self::split(first_row, 0, separator).cells.len();
        Self { line: 0, separator, cells: (1..=width).map(|number| number.to_string()).collect() }
    }

    pub(super) fn find(text: &str, names: &ColumnNames, file: &Path) -> Result<Self> {
        let lines: Vec<_> = filled_lines(text).take(TITLE_LINES + 1).collect();
        let header = match lines.first() {
            Some((_, first)) if names.are_numbers() => Some(Self::numbered(first)),
            _ => Self::best(&lines, names),
        };
        let Some(header) = header else {
            let fix = format!("begin it with a header such as {}", example(names));
            return Err(ReadError::new(file, "the file is empty", fix));
        };
        header.check_complete(names, file)?;
        for &(line, content) in lines.iter().take_while(|(line, _)| *line < header.line) {
            let above = Self::split(content, line, header.separator).cells;
            let is_data = above.len() == header.cells.len()
                && above.iter().all(|cell| parse_plain(cell).is_some());
            if is_data {
                let problem = format!("numbers stand above the header on line {}", header.line);
                return Err(ReadError::new(file, problem, "move them below it").on_line(line));
            }
        }
        Ok(header)
    }

    /// The line, and the separator, that give the best `Score`.
    fn best(lines: &[(u64, &str)], names: &ColumnNames) -> Option<Self> {
        let mut best: Option<(Score, Self)> = None;
        for &(line, content) in lines {
            let splits = SEPARATORS.map(|separator| Self::split(content, line, separator));
            // Of equal splits `max_by_key` keeps the last.
            let splits = splits.into_iter().rev().map(|split| (split.score(names), split));
            let (score, split) = splits.max_by_key(|(score, split)| (*score, split.cells.len()))?;
            match best {
                // Only the very next line can show that a complete header was just a title.
                Some((to_beat, _)) if score <= to_beat && to_beat.has_required_columns => break,
                Some((to_beat, _)) if score <= to_beat => {}
                _ => best = Some((score, split)),
            }
        }
        best.map(|(_, header)| header)
    }

    fn split(content: &str, line: u64, separator: u8) -> Self {
        let mut reader = csv_reader(separator).from_reader(content.as_bytes());
        let record = reader.records().flatten().next().unwrap_or_default();
        let trimmed = |cell: &str| cell.trim().trim_matches('"').to_owned();
        let mut cells: Vec<_> = record.iter().map(trimmed).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Self { line, separator, cells }
    }

    fn score(&self, names: &ColumnNames) -> Score {
        let matches = names.matches(&self.cells);
        let has = |&column: &usize| matches.iter().any(|found| found.column == column);
        Score {
            has_required_columns: names.missing(&matches).is_empty(),
            known_columns: (0..names.columns.len()).filter(has).count(),
        }
    }

    fn check_complete(&self, names: &ColumnNames, file: &Path) -> Result<()> {
        let missing = names.missing(&names.matches(&self.cells));
        if missing.is_empty() {
            return Ok(());
        }
        let problem = format!(
            "there is no column {} in {}",
            missing.join(" and no column "),
            quoted(&self.cells.join(", "))
        );
        let fix = format!(
            "name the columns in a header such as {}, separated by commas, semicolons or tabs",
            example(names)
        );
        Err(self.error(file, problem, fix).lacking_columns())
    }

    /// Where one of the reader's columns is, given all the `matches` of this header.
    pub(super) fn locate(
        &self,
        column: usize,
        matches: &[Match],
        names: &ColumnNames,
        file: &Path,
    ) -> Result<Option<Location>> {
        let own = matches.iter().filter(|found| found.column == column);
        let Some(found) = own.clone().min_by_key(|found| found.rank) else { return Ok(None) };
        let column = &names.columns[column];
        if own.filter(|other| other.rank == found.rank).count() > 1 {
            let problem = format!("there is more than one column `{}`", column.name);
            return Err(self.error(file, problem, "keep one, and rename the others"));
        }
        let heading = quoted(&self.cells[found.position]);
        let parse = |unit: &str| {
            let dimension = column.dimension.filter(|_| !unit.is_empty());
            dimension.map(|dimension| Unit::parse(unit, dimension)).transpose().map_err(|error| {
                let problem = format!("the column {heading} has no usable unit");
                self.error(file, problem, error.to_string())
            })
        };
        let unit = parse(&found.unit)?;
        if let Some(second) = &found.second_unit
            && parse(second)? != unit
        {
            let problem = format!("the column {heading} has another unit in `columns`");
            return Err(self.error(file, problem, "leave the unit out there, or correct the file"));
        }
        let parts = SHARES.into_iter().find(|(name, _)| *name == found.unit);
        Ok(Some(Location { position: found.position, unit, parts: parts.map(|(_, parts)| parts) }))
    }

    pub(super) fn error(&self, file: &Path, problem: String, fix: impl Into<String>) -> ReadError {
        ReadError::new(file, problem, fix).on_line(self.line.max(1))
    }
}

fn example(names: &ColumnNames) -> String {
    let with_need = |need| names.columns.iter().filter(move |column| column.need == need);
    let required = with_need(Need::Required).chain(with_need(Need::OneOf).take(1));
    let headings: Vec<_> = required.map(|column| column.name).collect();
    quoted(&headings.join(","))
}
