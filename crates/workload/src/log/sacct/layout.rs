//! How the lines of a dump are divided into cells.

use std::ops::Range;

use crate::text::{offset_in, unquoted};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Layout {
    /// As `--parsable2` prints it, with this separator and no quoting.
    Separated(&'static str),
    /// From `--delimiter=,`, which leaves the commas in lists bare, or from a spreadsheet.
    Commas,
    /// As plain `sacct` prints it: where each column stands.
    Fixed(Vec<Range<usize>>),
}

/// Whether it is the line of dashes that plain `sacct` prints below its header.
pub(super) fn is_rule(line: &str) -> bool {
    line.trim_start().starts_with("--") && line.bytes().all(|byte| byte == b'-' || byte == b' ')
}

impl Layout {
    /// The layouts that a header may have, if the line `next` follows it.
    pub(super) fn candidates(next: &str) -> impl Iterator<Item = Self> + use<> {
        let span = |dashes| offset_in(next, dashes)..offset_in(next, dashes) + dashes.len();
        let fixed = is_rule(next).then(|| Self::Fixed(next.split_whitespace().map(span).collect()));
        let separated = ["|#", "|", "\t", ";"].map(Self::Separated);
        separated.into_iter().chain([Self::Commas]).chain(fixed)
    }

    pub(super) fn is_fixed(&self) -> bool {
        matches!(self, Self::Fixed(_))
    }

    /// Gives no cells for a line that does not keep to fixed columns.
    pub(super) fn split<'a>(&self, line: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        match self {
            Self::Separated(separator) => match separator.as_bytes() {
                &[byte] => {
                    let mut start = 0;
                    for end in memchr::memchr_iter(byte, line.as_bytes()) {
                        cells.push(unquoted(&line[start..end]));
                        start = end + 1;
                    }
                    cells.push(unquoted(&line[start..]));
                }
                _ => cells.extend(line.split(separator).map(unquoted)),
            },
            Self::Commas => split_at_commas(line, cells),
            Self::Fixed(columns) => {
                // Slurm pads by bytes, which are characters if the file had another encoding.
                let by_bytes = |place: usize| place.min(line.len());
                let by_characters =
                    |place| line.char_indices().nth(place).map_or(line.len(), |(byte, _)| byte);
                let cut =
                    cut(line, columns, by_bytes).or_else(|| cut(line, columns, by_characters));
                cells.extend(cut.unwrap_or_default());
            }
        }
    }
}

/// The cells at `columns`, if there is nothing between or after them.
fn cut<'a>(
    line: &'a str,
    columns: &[Range<usize>],
    offset: impl Fn(usize) -> usize,
) -> Option<Vec<&'a str>> {
    let mut cells = Vec::with_capacity(columns.len());
    let mut end = 0;
    for column in columns {
        let start = offset(column.start);
        if !line.get(end..start)?.trim_ascii().is_empty() {
            return None;
        }
        end = offset(column.end);
        cells.push(line.get(start..end)?.trim_ascii());
    }
    line[end..].trim_ascii().is_empty().then_some(cells)
}

/// Splits at the commas outside quotes, outside `node[1,3]` and outside `cpu=4,mem=2G`.
fn split_at_commas<'a>(line: &'a str, cells: &mut Vec<&'a str>) {
    // No list of resources is longer, and checking a longer one would be slow.
    const LONGEST_LIST: usize = 1000;
    let (mut start, mut quotes, mut is_in_brackets) = (0, 0, false);
    let mut pieces = line.split(',').peekable();
    while let Some(piece) = pieces.next() {
        let end = offset_in(line, piece) + piece.len();
        let cell = line[start..end].trim_ascii_start();
        if cell.starts_with('"') {
            quotes += piece.matches('"').count();
        } else if let Some(last) = piece.rfind(['[', ']']) {
            let is_range = |range: &str| range.bytes().all(|b| b.is_ascii_digit() || b == b'-');
            is_in_brackets = piece[last..].strip_prefix('[').is_some_and(is_range);
        }
        let goes_on = pieces.peek().is_some_and(|next| {
            quotes % 2 == 1
                || is_in_brackets
                || (quotes == 0 && cell.len() < LONGEST_LIST && continues_list(cell, next))
        });
        if !goes_on {
            cells.push(unquoted(cell));
            (start, quotes, is_in_brackets) = (end + 1, 0, false);
        }
    }
}

/// Whether `next` is one more resource of `list`. One that it has already begins another list.
fn continues_list(list: &str, next: &str) -> bool {
    fn resource(item: &str) -> Option<&str> {
        const PLAIN: [&str; 7] = ["billing", "cpu", "mem", "node", "energy", "vmem", "pages"];
        let (name, _) = item.split_once('=')?;
        (PLAIN.contains(&name) || name.contains('/')).then_some(name)
    }
    let Some(name) = resource(next) else { return false };
    list.split(',').all(|item| resource(item).is_some_and(|known| known != name))
}
