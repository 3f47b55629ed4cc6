//! Tables with one row for each message.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use makespan_model::units::Dimension::{Data, Time};
use makespan_model::units::{self, Unit};
use makespan_workload::{Column, Limits, ReadError, Table};
use tempfile::NamedTempFile;

use super::Series;
use crate::sample::TIMES;

const BYTES: usize = 0;
const SECONDS: usize = 1;

const SIZE: Column =
    Column::new("bytes").or(&["size", "message_size", "msg_size"]).of(Data).optional();

const TIME: Column = Column::new("seconds").or(&["time", "latency", "duration", "sec", "s"]);

/// Columns named after their unit.
const UNIT_COLUMNS: [(Column, &str); 3] = [
    (Column::new("milliseconds").or(&["msec", "ms"]), "ms"),
    (Column::new("microseconds").or(&["usec", "us", "µs", "μs"]), "us"),
    (Column::new("nanoseconds").or(&["ns"]), "ns"),
];

pub(super) fn read(
    text: &str,
    path: &Path,
    unit: Option<Unit>,
    limits: &Limits,
) -> Result<Vec<Series>, ReadError> {
    let has_header = has_header(text, path)?;
    if has_header && path.is_file() {
        return read_rows(text, path, unit, limits);
    }
    // The table reader opens a file with a header, and a pipe cannot be read a second time.
    let text = if has_header { format!("\n{text}") } else { with_header(text) };
    let copy = copy_of(&text).map_err(|error| {
        let fix = "make room in the folder for temporary files";
        ReadError::new(path, format!("cannot make a working copy: {error}"), fix)
    })?;
    read_rows(&text, copy.path(), unit, limits).map_err(|error| {
        let moved = ReadError::new(path, error.problem(), error.fix());
        match error.line() {
            Some(line @ 2..) => moved.on_line(line - 1),
            _ => moved,
        }
    })
}

/// A bare column under a header, without the blank cells that a spreadsheet leaves to its right.
fn with_header(column: &str) -> String {
    let rows = column.lines().map(|line| line.trim_end_matches(is_padding));
    std::iter::once("seconds").chain(rows).flat_map(|line| [line, "\n"]).collect()
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

fn copy_of(text: &str) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new()?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}

/// A line without the quotes and the blank cells around its content.
fn content(line: &str) -> &str {
    line.trim_matches(|c| is_padding(c) || c == '"')
}

fn has_header(text: &str, path: &Path) -> Result<bool, ReadError> {
    let mut lines = (1..).zip(text.lines().map(content));
    let Some((line, first)) = lines.find(|(_, content)| !content.is_empty()) else {
        return Ok(false);
    };
    if units::parse(first, Time).is_ok() {
        return Ok(false);
    }
    if first.chars().all(|c| c.is_ascii_digit() || is_padding(c) || "+-.eE\"".contains(c)) {
        // `64,15` may be a size and a time, or one time with a decimal comma.
        let fix = "add a header: `bytes,seconds`, or `seconds` for one column";
        let error = ReadError::new(path, "the numbers do not say which are sizes and times", fix);
        return Err(error.on_line(line));
    }
    Ok(true)
}

/// The table, and the unit of the numbers that it will give for times.
fn open(path: &Path, unit: Option<Unit>, limits: &Limits) -> Result<(Table, Unit), ReadError> {
    let with = |time, unit| Table::open(path, &[SIZE, time], limits).map(|table| (table, unit));
    if let Some(Ok(opened)) = unit.map(|unit| with(TIME, unit)) {
        return Ok(opened);
    }
    with(TIME.of(Time), Unit::BASE).or_else(|error| {
        let named = |&(column, unit)| with(column, Unit::parse(unit, Time).ok()?).ok();
        UNIT_COLUMNS.iter().find_map(named).ok_or(error)
    })
}

fn read_rows(
    text: &str,
    path: &Path,
    unit: Option<Unit>,
    limits: &Limits,
) -> Result<Vec<Series>, ReadError> {
    let (mut table, unit) = open(path, unit, limits)?;
    let mut sizes = BTreeMap::<u64, Vec<f64>>::new();
    while table.next_row()? {
        if sizes.is_empty() && !table.has(BYTES) {
            check_alone(&table, text)?;
        }
        let bytes = if table.has(BYTES) { table.whole(BYTES)? } else { 0 };
        let seconds = unit.to_base(table.number(SECONDS)?);
        if !TIMES.contains(&seconds) {
            let problem = format!("a message cannot take {seconds:e} s");
            return Err(table.error(problem, "remove the row, or measure with a finer clock"));
        }
        sizes.entry(bytes).or_default().push(seconds);
    }
    if sizes.is_empty() {
        return Err(ReadError::new(path, "the file has no times", "give a row for each message"));
    }
    Ok(sizes.into_iter().map(|(bytes, seconds)| Series { bytes, seconds }).collect())
}

/// Sizes under an unknown name would otherwise be pooled without a word.
fn check_alone(table: &Table, text: &str) -> Result<(), ReadError> {
    let row = text.lines().nth((table.line() as usize).saturating_sub(1));
    if row.map(content) == Some(table.text(SECONDS)) {
        return Ok(());
    }
    let fix = "call the column of sizes `bytes`, or keep only the times";
    Err(table.error("there are several columns, but none is `bytes`", fix))
}
