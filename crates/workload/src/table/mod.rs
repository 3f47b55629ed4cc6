//! CSV files as people and spreadsheets save them.

mod cells;
mod column;
mod header;
mod names;
mod unused;

use std::cell::RefCell;
use std::io::{Cursor, SeekFrom};
use std::path::{Path, PathBuf};

use csv::{Position, StringRecord};
use makespan_model::units::Unit;

pub use self::column::Column;
use self::header::{Header, Location};
use self::names::ColumnNames;
use self::unused::Unused;
use crate::error::{Result, quoted};
use crate::number::NumberParser;
use crate::{ReadError, ReadOptions, read_lines};

/// A CSV file, read row by row. A column is addressed by its index in the list given to `open`.
#[derive(Debug)]
pub struct Table {
    file: PathBuf,
    header: Header,
    columns: Vec<WantedColumn>,
    unused: Vec<Unused>,
    /// The user's `columns`.
    named: Vec<(&'static str, String)>,
    /// The columns without which a row is skipped, each with that reason and a count of such rows.
    needed: Vec<(usize, &'static str, u64)>,
    reader: csv::Reader<Cursor<String>>,
    first_row: Position,
    has_quotes: bool,
    numbers: NumberParser,
    row: StringRecord,
    rows: u64,
    /// The number of cells in the first row, blank ones at its end included.
    width: usize,
    /// The line of the latest row, if that row is labelled as a total.
    total: Option<u64>,
}

/// A column that the reader asked for, and where the file has it.
#[derive(Debug)]
struct WantedColumn {
    column: Column,
    found: Option<Location>,
    /// The latest unit that a cell carried, since the next one mostly carries the same.
    cell_unit: RefCell<(String, Unit)>,
}

impl Table {
    /// Opens a file and finds its header.
    pub fn open(path: &Path, columns: &[Column], options: &ReadOptions) -> Result<Self> {
        Self::parse(read_lines(path, options)?, path, columns, options)
    }

    /// As `open`, from the text of the file.
    pub fn parse(
        text: String,
        path: &Path,
        columns: &[Column],
        options: &ReadOptions,
    ) -> Result<Self> {
        let names = ColumnNames::new(columns, options, path)?;
        let header = Header::find(&text, &names, path)?;
        if let Some(stray) = names.unknown_ignore(&header.cells) {
            let (name, all) = (quoted(&options.ignore[stray]), quoted(&header.cells.join(", ")));
            let problem = format!("`ignore` has {name}, but there is no such column in {all}");
            return Err(header.error(path, problem, "correct it there, or remove it"));
        }
        Self::with_header(header, text, path, &names)
    }

    /// The table whose text is one column without a header, as if it stood under `heading`.
    pub fn bare(text: String, path: &Path, columns: &[Column], heading: &str) -> Result<Self> {
        let options = ReadOptions::default();
        Self::with_header(
            Header::implied(heading),
            text,
            path,
            &ColumnNames::new(columns, &options, path)?,
        )
    }

    fn with_header(header: Header, text: String, path: &Path, names: &ColumnNames) -> Result<Self> {
        let matches = names.matches(&header.cells);
        let wanted_column = |(index, &column)| {
            Ok(WantedColumn {
                column,
                found: header.locate(index, &matches, names, path)?,
                cell_unit: RefCell::new((String::new(), Unit::BASE)),
            })
        };
        let columns: Vec<WantedColumn> =
            names.columns.iter().enumerate().map(wanted_column).collect::<Result<_>>()?;
        let used = Vec::from_iter(
            columns.iter().filter_map(|wanted_column| Some(wanted_column.found?.position)),
        );
        let headings = header.cells.iter().enumerate();
        let unused = headings
            .filter(|(position, _)| !used.contains(position))
            .map(|(position, heading)| Unused::new(position, names.is_ignored(heading)))
            .collect();
        let top = text.split_inclusive('\n').take(header.line as usize);
        let mut first_row = Position::new();
        first_row.set_byte(top.map(str::len).sum::<usize>() as u64).set_line(header.line + 1);
        let mut table = Self {
            file: path.to_owned(),
            has_quotes: text.contains('"'),
            numbers: NumberParser::for_separator(header.separator.into()),
            reader: header::csv_reader(header.separator).from_reader(Cursor::new(text)),
            header,
            columns,
            unused,
            named: names.as_given(),
            needed: Vec::new(),
            first_row,
            row: StringRecord::new(),
            rows: 0,
            width: 0,
            total: None,
        };
        table.rewind()?;
        Ok(table)
    }

    /// Moves to the next row; false at the end. Numbers are certain only once it has said so.
    pub fn next_row(&mut self) -> Result<bool> {
        loop {
            let read = self.reader.read_record(&mut self.row);
            if !read.map_err(|error| self.malformed(&error))? {
                self.check_end()?;
                return Ok(false);
            }
            let mut cells = self.row.iter().map(cells::trim);
            let Some(label) = cells.find(|cell| !cell.is_empty()) else {
                continue;
            };
            self.total = is_total(label).then(|| self.line());
            if self.width == 0 {
                self.width = self.row.len().max(self.header.cells.len());
            }
            self.check_shape()?;
            if let Some(lacking) = self.needed.iter().position(|&(at, ..)| self.text(at).is_empty())
            {
                self.needed[lacking].2 += 1;
                continue;
            }
            self.rows += 1;
            self.unused.iter_mut().for_each(|unused| unused.observe(&self.row));
            return Ok(true);
        }
    }

    /// Skips the rows in which one of these columns is empty, each for the reason given.
    pub(crate) fn skip_rows_without(&mut self, columns: &[(usize, &'static str)]) {
        let present = columns.iter().filter(|(column, _)| self.has(*column));
        self.needed = present.map(|&(column, reason)| (column, reason, 0)).collect();
    }

    /// The rows that were skipped, for `InputNotes::skipped`.
    pub(crate) fn skipped(&self) -> Vec<(&'static str, u64)> {
        let counts = self.needed.iter().map(|&(_, reason, count)| (reason, count));
        counts.filter(|(_, count)| *count > 0).collect()
    }

    /// Whether the table has this column.
    #[inline]
    pub fn has(&self, column: usize) -> bool {
        self.columns[column].found.is_some()
    }

    /// The line of the current row, from 1.
    pub fn line(&self) -> u64 {
        let start = self.row.position().unwrap_or(&self.first_row);
        // A record's position lies before the line ends that were skipped to reach it.
        let text = self.reader.get_ref().get_ref().as_bytes();
        let rest = text.get(start.byte() as usize..).unwrap_or_default();
        let skipped = rest.iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
        start.line() + skipped.filter(|&&byte| byte == b'\n').count() as u64
    }

    /// A fault of the current row.
    #[cold]
    pub fn error(&self, problem: impl Into<String>, fix: impl Into<String>) -> ReadError {
        ReadError::new(&self.file, problem, fix).on_line(self.line())
    }

    /// A fault of the header.
    pub(crate) fn header_error(&self, problem: String, fix: &str) -> ReadError {
        self.header.error(&self.file, problem, fix)
    }

    /// Goes back to a row, counted from 0, to report a fault that showed only later.
    pub(crate) fn return_to(&mut self, row: usize) -> Result<()> {
        self.rewind()?;
        while self.rows <= row as u64 && self.next_row()? {}
        Ok(())
    }

    fn rewind(&mut self) -> Result<()> {
        self.rows = 0;
        let start = SeekFrom::Start(self.first_row.byte());
        let sought = self.reader.seek_raw(start, self.first_row.clone());
        sought.map_err(|error| self.malformed(&error))
    }

    fn malformed(&self, error: &csv::Error) -> ReadError {
        self.error(error.to_string(), "save the file again as CSV")
    }

    #[inline]
    fn check_shape(&self) -> Result<()> {
        // A stray quote would otherwise swallow whole rows.
        if self.has_quotes && self.row.as_slice().contains('\n') && !self.breaks_are_in_notes() {
            let fix = "close its quotes, and keep each row on one line";
            return Err(self.error("a quoted cell runs past the end of the line", fix));
        }
        let (cells, named) = (self.row.len(), self.header.cells.len());
        let is_blank = |position| self.row[position].trim().is_empty();
        let overflows = !(named..cells).all(is_blank);
        if cells == self.width && !overflows {
            return Ok(());
        }
        let (other, wanted) = if overflows || self.width == named {
            ("the header", named)
        } else {
            ("the first row", self.width)
        };
        let fix = if self.row[0].starts_with("```") {
            "remove this line, which ends a Markdown code block"
        } else if cells > wanted && self.header.separator == b',' {
            "put cells that hold a comma in quotes, or use decimal points"
        } else {
            "give every row one cell for each column, with the separator of the header"
        };
        let noun = if cells == 1 { "cell" } else { "cells" };
        let problem = format!("the row has {cells} {noun}, but {other} has {wanted}");
        Err(self.error(problem, fix))
    }

    /// Whether the row's line breaks are all in unused cells, and begin nothing like a row.
    fn breaks_are_in_notes(&self) -> bool {
        let separator = char::from(self.header.separator);
        let is_like_row = |line: &str| line.split(separator).count() >= self.header.cells.len();
        let mut broken = self.row.iter().enumerate().filter(|(_, cell)| cell.contains('\n'));
        broken.all(|(position, cell)| {
            self.unused.iter().any(|unused| unused.position == position)
                && !cell.lines().skip(1).any(is_like_row)
        })
    }

    fn check_end(&self) -> Result<()> {
        if let Some(line) = self.total {
            let fix = "remove it, or rename it if it is data";
            let error = ReadError::new(&self.file, "the last row looks like a total", fix);
            return Err(error.on_line(line));
        }
        self.numbers.finish(&self.file)
    }
}

/// Whether a label is one that spreadsheets and people give to a row that sums up the others.
#[inline]
pub(crate) fn is_total(label: &str) -> bool {
    const WORDS: [&str; 12] = [
        "total",
        "totals",
        "grand total",
        "subtotal",
        "sum",
        "sums",
        "overall",
        "average",
        "avg",
        "mean",
        "summe",
        "gesamt",
    ];
    if label.as_bytes().last().is_some_and(u8::is_ascii_digit) {
        return false;
    }
    let word = label.trim_end_matches([':', '.', ' ']);
    word.ends_with(|c: char| c.is_ascii_alphabetic())
        && WORDS.iter().any(|total| word.eq_ignore_ascii_case(total))
}
