//! The output of Slurm's `sacct`.

mod detail;
mod dump;
mod header;
mod layout;
mod replay;
mod resources;
mod row;
mod submit_line;
mod surplus;

use std::path::Path;

pub(super) use self::dump::Dump;
use self::dump::Gatherer;
use self::header::Header;
use self::layout::is_rule;
pub(super) use self::replay::Replay;
use self::row::Reading;
use super::Log;
use crate::ReadOptions;
use crate::error::Result;
use crate::text::{filled_lines, offset_in, read_lines};

/// The most lines, such as a shell's prompt, above the header.
const TITLE_LINES: usize = 50;

/// The most line breaks in one row.
const MOST_BREAKS: usize = 1000;

impl Log {
    /// Reads the output of `sacct`.
    pub fn read_sacct(path: &Path, options: &ReadOptions) -> Result<Self> {
        let text = read_lines(path, options)?;
        let top = Vec::from_iter(filled_lines(&text).take(TITLE_LINES + 2));
        let (header_line, header) = Header::find(&top, path, options.rules)?;
        let mut lines = filled_lines(&text).skip_while(|(number, _)| *number <= header_line);

        let mut jobs = Gatherer::new(Self::new(path, options.rules), header.limit.is_some());
        let mut cells = Vec::new();
        while let Some((number, line)) = lines.next() {
            header.layout.split(line, &mut cells);
            let is_blank = !cells.is_empty() && cells.iter().all(|cell| cell.is_empty());
            if is_blank || (header.layout.is_fixed() && is_rule(line)) {
                continue;
            }
            let reading = match header.read(line, &cells) {
                Ok(reading) => reading,
                Err(error) => {
                    let joined = join_lines(&text, line, &mut lines, &header);
                    let rest = || ends_free_text(line, &cells, &header);
                    joined.or_else(rest).ok_or_else(|| error.on_line(number))?
                }
            };
            jobs.add(&reading, &options.limits)?;
        }
        jobs.finished()
    }
}

/// The row that begins with `first` and has line breaks in its free text. If there is one, `lines`
/// moves past it.
fn join_lines<'t, Lines: Iterator<Item = (u64, &'t str)> + Clone>(
    text: &'t str,
    first: &'t str,
    lines: &mut Lines,
    header: &Header,
) -> Option<Reading<'t>> {
    let (mut cells, mut ahead) = (Vec::new(), lines.clone());
    header.layout.split(first, &mut cells);
    // The cells before the free text show that a row begins here.
    let free_text = *header.free_text.iter().min()?;
    if cells.len() <= free_text {
        return None;
    }
    for _ in 0..MOST_BREAKS {
        let (_, line) = ahead.next()?;
        header.layout.split(line, &mut cells);
        // A row of its own shows that the one above was cut short.
        if header.read(line, &cells).is_ok() {
            return None;
        }
        if cells.len() == 1 && !line.contains('"') {
            continue;
        }
        let whole = &text[offset_in(text, first)..offset_in(text, line) + line.len()];
        header.layout.split(whole, &mut cells);
        if let Ok(reading) = header.read(whole, &cells) {
            *lines = ahead;
            return Some(reading);
        }
    }
    None
}

/// The record for a line that is the rest of the free text with which the row above ends.
fn ends_free_text<'t>(line: &str, cells: &[&str], header: &Header) -> Option<Reading<'t>> {
    let width = header.names.len();
    let last_named = header.names.iter().rposition(|name| !name.is_empty())?;
    // A row that is cut short has its id, or a time of submit.
    let has_id = header.id == Some(0) && line.starts_with(|c: char| c.is_ascii_digit());
    let submit = cells.get(header.submit).copied().and_then(crate::clock::timestamp);
    let is_rest = header.free_text.contains(&last_named)
        && (1..width).contains(&cells.len())
        && !has_id
        && submit.is_none();
    is_rest.then_some(Reading::skipped("continued_line"))
}
