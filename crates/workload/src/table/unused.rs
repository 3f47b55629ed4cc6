//! The columns that a reader does not use, and whether it is safe to leave them out.

use makespan_model::closest;
use makespan_model::units::{Dimension, Unit};

use super::Table;
use super::cells::trim;
use super::column::Need;
use crate::error::{Result, listed, quoted, toml_string};
use crate::{ReadError, ReadOptions};

/// So many filled cells show what a column holds.
const SAMPLE: u32 = 1000;

/// What people write for a value that they do not have.
const BLANKS: [&str; 10] = ["", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"];

/// How the names of months and weekdays begin.
const CALENDAR: [&str; 19] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "mon",
    "tue", "wed", "thu", "fri", "sat", "sun",
];

/// The letters in numbers, times and dates, besides units and the calendar's names.
const NUMBER_LETTERS: [&str; 15] =
    ["e", "k", "g", "t", "z", "x", "am", "pm", "utc", "gmt", "cet", "st", "nd", "rd", "th"];

/// A column that the reader does not use.
#[derive(Debug)]
pub(super) struct Unused {
    pub position: usize,
    /// Whether the user has asked to leave it out.
    pub is_ignored: bool,
    numbers: u32,
    words: u32,
}

impl Unused {
    pub(super) fn new(position: usize, is_ignored: bool) -> Self {
        Self { position, is_ignored, numbers: 0, words: 0 }
    }

    #[inline]
    pub(super) fn observe(&mut self, row: &csv::StringRecord) {
        if !self.is_ignored && self.numbers + self.words < SAMPLE {
            self.count(trim(row.get(self.position).unwrap_or_default()));
        }
    }

    fn count(&mut self, cell: &str) {
        if is_number_or_date(cell) {
            self.numbers += 1;
        } else if !BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank)) {
            self.words += 1;
        }
    }

    fn holds_numbers(&self) -> bool {
        self.numbers > 0 && self.numbers >= self.words
    }
}

/// Whether a cell is like `12`, `4 GB`, `1h30m`, `2024-05-17T09:30` or `May 17, 2024`.
fn is_number_or_date(cell: &str) -> bool {
    if !cell.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let is_in_calendar = |word: &str| {
        let start = word.get(..3).unwrap_or_default();
        CALENDAR.iter().any(|name| start.eq_ignore_ascii_case(name))
    };
    let is_part_of_number = |word: &str| {
        let dimensions = [Dimension::Time, Dimension::Data, Dimension::Work];
        NUMBER_LETTERS.iter().any(|mark| word.eq_ignore_ascii_case(mark))
            || dimensions.into_iter().any(|dimension| Unit::parse(word, dimension).is_ok())
    };
    let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    if cell.starts_with(char::is_alphabetic) {
        // `mark2` is a name: a date has a day and a year.
        let numbers = cell.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
        return numbers.count() > 1 && words.next().is_some_and(is_in_calendar);
    }
    // A number followed by a space and any one word, as in `8 cores`, is a count.
    let is_count = cell.split_once(' ').is_some_and(|(number, word)| {
        number.parse::<f64>().is_ok() && word.chars().all(char::is_alphabetic)
    });
    is_count || words.all(|word| is_in_calendar(word) || is_part_of_number(word))
}

impl Table {
    /// The headings of the columns that were not asked for.
    pub fn unused_columns(&self) -> impl Iterator<Item = &str> {
        self.unused.iter().map(|unused| self.heading(unused)).filter(|name| !name.is_empty())
    }

    /// A warning if any unused column has held numbers or dates, for the tables that have no
    /// `ignore` with which a refusal could be answered.
    pub fn numbers_left_out(&self) -> Option<ReadError> {
        let headings = self.unknown_numbers();
        let (verb, pronoun) = if headings.len() == 1 { ("is", "it") } else { ("are", "them") };
        let problem = format!("{} {verb} left out", subject(&headings)?);
        Some(
            self.header_error(
                problem,
                &format!("check that the result needs nothing in {pronoun}"),
            ),
        )
    }

    /// The unused columns, each with the number of rows read, for `InputNotes::ignored`.
    pub(crate) fn ignored(&self) -> Vec<(String, u64)> {
        let note = |name| (format!("column `{name}`"), self.rows);
        self.unused_columns().map(note).collect()
    }

    /// Refuses the columns that cannot be honoured, and unknown ones that have held numbers or
    /// dates, unless the user has chosen to leave them out.
    pub(crate) fn check_unused(&self, options: &ReadOptions) -> Result<()> {
        // A first column without a name holds the row numbers that pandas and R add.
        let is_nameless = |unused: &&Unused| unused.position > 0 && self.heading(unused).is_empty();
        if let Some(unused) = self.unused.iter().filter(is_nameless).find(|u| u.holds_numbers()) {
            let problem = format!("column {} holds numbers, but has no name", unused.position + 1);
            return Err(self.header_error(problem, "name it in the header, or remove it"));
        }
        let unknown = if options.columns.is_empty() { self.unknown_numbers() } else { Vec::new() };
        let refused =
            self.columns.iter().filter(|wanted_column| wanted_column.column.need == Need::Refused);
        let refused = refused.filter_map(|wanted_column| {
            Some((&wanted_column.column, wanted_column.found?.position))
        });
        let refused_headings = refused.clone().map(|(_, at)| self.header.cells[at].as_str());
        let all = options.ignore.iter().map(String::as_str);
        let all = all.chain(refused_headings).chain(unknown.iter().copied());
        let ignore = format!("ignore = [{}]", Vec::from_iter(all.map(toml_string)).join(", "));

        if let Some((column, position)) = refused.clone().next() {
            let heading = quoted(&self.header.cells[position]);
            let problem = format!("the column {heading} {}", column.refusal);
            let mut fix = format!("to run without it, give the workload {ignore}");
            if let Some(others) = subject(&unknown) {
                fix += &format!("; that leaves out {others} too, unless `columns` gives a meaning");
            }
            return Err(self.header_error(problem, &fix));
        }
        let Some(subject) = subject(&unknown) else { return Ok(()) };
        let verb = if unknown.len() == 1 { "holds" } else { "hold" };
        let problem = format!("{subject} {verb} numbers or dates of unknown meaning");
        let fix = match self.columns_line(unknown[0]) {
            Some(columns) => format!("give the workload either {columns}, or else {ignore}"),
            None => format!("give the workload {ignore}"),
        };
        Err(self.header_error(problem, &fix))
    }

    /// The line that would give a meaning to `heading`, and the meanings that are still free.
    fn columns_line(&self, heading: &str) -> Option<String> {
        let free = self.columns.iter().filter(|wanted_column| wanted_column.found.is_none());
        let free = Vec::from_iter(
            free.map(|wanted_column| &wanted_column.column)
                .filter(|column| column.need == Need::Optional),
        );
        let names = free.iter().map(|column| column.name);
        let time = free.iter().find(|column| column.dimension == Some(Dimension::Time));
        let example = closest(heading, names.clone()).or(time.or(free.first()).map(|c| c.name))?;
        Some(format!(
            "columns = {{ {example} = {} }}, with whichever of {} is meant",
            toml_string(heading),
            listed(names, "or")
        ))
    }

    fn unknown_numbers(&self) -> Vec<&str> {
        let numeric = self.unused.iter().filter(|unused| unused.holds_numbers());
        numeric.map(|unused| self.heading(unused)).filter(|name| !name.is_empty()).collect()
    }

    fn heading(&self, unused: &Unused) -> &str {
        &self.header.cells[unused.position]
    }
}

/// "the column `a`" or "the columns `a` and `b`".
fn subject(headings: &[&str]) -> Option<String> {
    let noun = if headings.len() == 1 { "column" } else { "columns" };
    (!headings.is_empty()).then(|| format!("the {noun} {}", listed(headings, "and")))
}
