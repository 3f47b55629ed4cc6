//! Tables with one row for each message.

use std::collections::BTreeMap;
use std::path::Path;

use makespan_model::units::Dimension::{Data, Time};
use makespan_model::units::{self, Unit};
use makespan_workload::{Column, ReadError, ReadOptions, Table};

use super::{IMPLAUSIBLE_SECONDS, Series};
use crate::sample::TIMES;

const SECONDS: usize = 0;
const BYTES: usize = 1;

const SIZE: Column =
    Column::new("bytes").or(&["size", "message_size", "msg_size"]).of(Data).optional();

const TIME: Column =
    Column::new("seconds").or(&["time", "latency", "duration", "sec", "s"]).of(Time);

/// The names of that column that say what its numbers are in.
const TIME_IN_SECONDS: Column = Column::new("seconds").or(&["sec", "s"]).of(Time);

/// Columns named after another unit.
const UNIT_COLUMNS: [(Column, &str); 3] = [
    (Column::new("milliseconds").or(&["msec", "ms"]), "ms"),
    (Column::new("microseconds").or(&["usec", "us", "µs", "μs"]), "us"),
    (Column::new("nanoseconds").or(&["ns"]), "ns"),
];

/// The times by size, and a warning if a column of numbers is left out.
pub(super) fn read(
    text: &str,
    path: &Path,
    unit: Option<Unit>,
) -> Result<(Vec<Series>, Option<ReadError>), ReadError> {
    let is_named = has_header(text, path)?;
    let (mut table, own_unit) =
        if is_named { named(text, path)? } else { (bare(text, path)?, None) };
    let mut is_unit_used = false;
    let mut lacks_unit = false;
    let has_sizes = is_named && table.has(BYTES);
    let mut sizes = BTreeMap::<u64, Vec<f64>>::new();
    while table.next_row()? {
        // Sizes under an unknown name would otherwise be pooled without a word.
        if !has_sizes && table.unused_columns().next().is_some() {
            let fix = "call the column of sizes `bytes`, or keep only the times";
            return Err(table.error("there are several columns, but none is `bytes`", fix));
        }
        let bytes = if has_sizes { table.whole(BYTES)? } else { 0 };
        let mut seconds = table.number(SECONDS)?;
        if let Some(default) = own_unit.or(unit) {
            let stated = table.unit(SECONDS)?;
            is_unit_used |= stated.or(Some(default)) == unit;
            if stated.is_none() {
                seconds = default.to_base(seconds);
            }
        } else if seconds > IMPLAUSIBLE_SECONDS && !lacks_unit {
            lacks_unit = table.unit(SECONDS)?.is_none();
        }
        if !TIMES.contains(&seconds) {
            let problem = format!("a message cannot take {} s", units::legible(seconds));
            return Err(table.error(problem, "remove the row, or measure with a finer clock"));
        }
        sizes.entry(bytes).or_default().push(seconds);
    }
    if sizes.is_empty() {
        return Err(ReadError::new(path, "the file has no times", "give a row for each message"));
    }
    if unit.is_some() && !is_unit_used {
        let problem = "the file gives its times in another unit than --unit does";
        return Err(ReadError::new(path, problem, "leave out --unit, or correct the file"));
    }
    if lacks_unit && sizes.values().all(|times| is_mostly_slow(times)) && !names_seconds(text, path)
    {
        let problem = format!(
            "the times have no unit, and most are over {IMPLAUSIBLE_SECONDS}, \
             which in seconds is too long for a message"
        );
        let fix = "give their unit, as in --unit us, or --unit s if they are seconds";
        return Err(ReadError::new(path, problem, fix));
    }
    let series = sizes.into_iter().map(|(bytes, seconds)| Series { bytes, seconds });
    Ok((series.collect(), table.numbers_left_out()))
}

fn is_mostly_slow(times: &[f64]) -> bool {
    2 * times.iter().filter(|&&time| time > IMPLAUSIBLE_SECONDS).count() > times.len()
}

fn names_seconds(text: &str, path: &Path) -> bool {
    Table::parse(text.to_owned(), path, &[TIME_IN_SECONDS, SIZE], &ReadOptions::default()).is_ok()
}

/// A table with a header, and the unit after which its column of times is named, if any.
fn named(text: &str, path: &Path) -> Result<(Table, Option<Unit>), ReadError> {
    let options = ReadOptions::default();
    let with =
        |time, unit| Ok((Table::parse(text.to_owned(), path, &[time, SIZE], &options)?, unit));
    with(TIME, None).or_else(|error| {
        let named = |&(column, unit)| with(column, Unit::parse(unit, Time).ok()).ok();
        UNIT_COLUMNS.iter().find_map(named).ok_or(error)
    })
}

/// A bare column, without the blank cells that a spreadsheet leaves to its right.
fn bare(text: &str, path: &Path) -> Result<Table, ReadError> {
    let rows = text.lines().flat_map(|line| [line.trim_end_matches(is_padding), "\n"]);
    Table::bare(rows.collect(), path, &[TIME], "seconds")
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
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
