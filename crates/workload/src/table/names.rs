//! Which heading stands for which column.

use std::path::Path;

use makespan_model::did_you_mean;
use makespan_model::units::Unit;
use rustc_hash::FxHashMap;

use super::Column;
use super::column::Need;
use crate::error::{Result, listed, quoted};
use crate::{ReadError, ReadOptions};

/// The rank of a heading that the user has named. A column's own names follow, from 1.
const NAMED: usize = 0;

/// The names of the columns that a reader asks for, and what the user says about them.
pub(super) struct ColumnNames<'a> {
    pub columns: &'a [Column],
    known: FxHashMap<String, KnownName>,
    /// Columns, each with the heading that the user gives for it.
    named: Vec<(usize, &'a str)>,
    ignored: Vec<String>,
}

#[derive(Clone, Copy)]
struct KnownName {
    column: usize,
    rank: usize,
    /// The unit that goes with this name.
    unit: &'static str,
}

/// A heading that stands for a column.
pub(super) struct Match {
    pub column: usize,
    /// Of several headings for one column, that of least rank is taken.
    pub rank: usize,
    pub position: usize,
    pub unit: String,
    /// The unit that the user gives, if the heading has one too.
    pub second_unit: Option<String>,
}

/// The form in which names are compared, so that `Arrival Time` is `arrival_time`.
fn key(name: &str) -> String {
    let letters = name.trim_start_matches('#').chars();
    letters
        .filter(|&c| !c.is_whitespace() && c != '_' && c != '-')
        .collect::<String>()
        .to_lowercase()
}

/// The name and the unit in `work [MI]` or `submit (min)`.
pub(super) fn split_brackets(heading: &str) -> (&str, &str) {
    let split = |open, close| heading.trim_end().strip_suffix(close)?.split_once(open);
    let (name, unit) = split('[', ']').or_else(|| split('(', ')')).unwrap_or((heading, ""));
    (name.trim(), unit.trim())
}

impl<'a> ColumnNames<'a> {
    pub(super) fn new(
        columns: &'a [Column],
        options: &'a ReadOptions,
        file: &Path,
    ) -> Result<Self> {
        let mut known = FxHashMap::default();
        for (column, declared) in columns.iter().enumerate().filter(|(_, c)| !c.needs_naming) {
            for (rank, name) in (NAMED + 1..).zip(declared.names()) {
                let (name, unit) = split_brackets(name);
                known.insert(key(name), KnownName { column, rank, unit });
            }
        }
        let mut named: Vec<(usize, &str)> = Vec::new();
        for (meaning, heading) in &options.columns {
            let Some(column) = columns.iter().position(|column| column.name == meaning) else {
                return Err(unknown_meaning(meaning, columns, file));
            };
            let name = |heading| key(split_brackets(heading).0);
            if named.iter().any(|&(_, earlier)| name(earlier) == name(heading)) {
                let problem = format!("`columns` names {} twice", quoted(heading));
                return Err(ReadError::new(file, problem, "give each column one meaning"));
            }
            named.push((column, heading));
        }
        let ignored = options.ignore.iter().map(|name| key(name)).collect();
        Ok(Self { columns, known, named, ignored })
    }

    /// The user's `columns`: meanings, each with its heading.
    pub(super) fn as_given(&self) -> Vec<(&'static str, String)> {
        let entry =
            |&(column, heading): &(usize, &str)| (self.columns[column].name, heading.into());
        self.named.iter().map(entry).collect()
    }

    /// Whether the user gives all columns by number, as for a table without a header.
    pub(super) fn are_numbers(&self) -> bool {
        let is_number = |heading| split_brackets(heading).0.parse::<usize>().is_ok();
        !self.named.is_empty() && self.named.iter().all(|&(_, heading)| is_number(heading))
    }

    /// The headings that stand for columns, without those to leave out.
    pub(super) fn matches(&self, headings: &[String]) -> Vec<Match> {
        let kept = headings.iter().enumerate().filter(|(_, heading)| !self.is_ignored(heading));
        kept.filter_map(|(position, heading)| self.meaning(heading, position)).collect()
    }

    /// What a header with these matches lacks, for a message.
    pub(super) fn missing(&self, matches: &[Match]) -> Vec<String> {
        let has = |column| matches.iter().any(|found| found.column == column);
        let has_named =
            |column| matches.iter().any(|found| (found.column, found.rank) == (column, NAMED));
        let mut missing = Vec::new();
        let (mut choices, mut has_choice) = (Vec::new(), false);
        for (index, column) in self.columns.iter().enumerate() {
            let named = self.named.iter().find(|(named, _)| *named == index);
            match named {
                Some((_, heading)) if !has_named(index) => missing.push(quoted(heading)),
                None if column.need == Need::Required && !has(index) => {
                    missing.push(quoted(column.name));
                }
                _ => {}
            }
            if column.need == Need::OneOf {
                choices.extend((!column.needs_naming).then_some(column.name));
                has_choice |= has(index) || named.is_some();
            }
        }
        if !choices.is_empty() && !has_choice {
            missing.push(listed(choices, "or"));
        }
        missing
    }

    /// Whether `ignore` has this heading, or what it means.
    pub(super) fn is_ignored(&self, heading: &str) -> bool {
        self.ignored.iter().any(|ignored| self.goes_by(heading, ignored))
    }

    /// The index of an entry of `ignore` that is neither one of the headings nor a meaning.
    pub(super) fn unknown_ignore(&self, headings: &[String]) -> Option<usize> {
        self.ignored.iter().position(|ignored| {
            let is_meaning = self.columns.iter().any(|column| key(column.name) == *ignored);
            !is_meaning && !headings.iter().any(|heading| self.goes_by(heading, ignored))
        })
    }

    fn goes_by(&self, heading: &str, name: &str) -> bool {
        let meaning = self.meaning(heading, 0).map(|found| self.columns[found.column].name);
        [heading, split_brackets(heading).0].into_iter().chain(meaning).any(|own| key(own) == name)
    }

    fn meaning(&self, heading: &str, position: usize) -> Option<Match> {
        let found = |column, rank, unit: &str| Match {
            column,
            rank,
            position,
            unit: unit.to_owned(),
            second_unit: None,
        };
        let (name, unit) = split_brackets(heading);
        for &(column, wanted) in &self.named {
            let (wanted_name, wanted_unit) = split_brackets(wanted);
            if key(wanted_name) == key(name) {
                let own = match unit {
                    "" => self.implied_unit(name, column),
                    unit => unit,
                };
                let unit =
                    if unit.is_empty() && !wanted_unit.is_empty() { wanted_unit } else { own };
                let second_unit = (!wanted_unit.is_empty()).then(|| wanted_unit.to_owned());
                return Some(Match { second_unit, ..found(column, NAMED, unit) });
            }
        }
        if let Some(known) = self.known.get(&key(name)) {
            let unit = if unit.is_empty() { known.unit } else { unit };
            return Some(found(known.column, known.rank, unit));
        }
        let (name, unit) = heading.rsplit_once(['_', ' ', '/'])?;
        let known = self.known.get(&key(name))?;
        self.is_unit(unit, known.column).then(|| found(known.column, known.rank, unit))
    }

    /// The unit of a name without brackets: that of `length`, or the end of `created_ms`.
    fn implied_unit<'n>(&self, name: &'n str, column: usize) -> &'n str {
        let known = self.known.get(&key(name)).filter(|known| known.column == column);
        let ending = name.rsplit_once(['_', ' ', '/']).map(|(_, ending)| ending);
        let ending = ending.filter(|ending| self.is_unit(ending, column));
        known.map(|known| known.unit).or(ending).unwrap_or_default()
    }

    fn is_unit(&self, text: &str, column: usize) -> bool {
        self.columns[column].dimension.is_some_and(|dimension| Unit::parse(text, dimension).is_ok())
    }
}

fn unknown_meaning(meaning: &str, columns: &[Column], file: &Path) -> ReadError {
    let usable = columns.iter().filter(|column| column.need != Need::Refused);
    let names = usable.map(|column| column.name);
    let fix = did_you_mean(meaning, names.clone()).unwrap_or_else(|| {
        format!("write the meaning first, which is {}, and then the heading", listed(names, "or"))
    });
    ReadError::new(file, format!("`columns` has the unknown meaning {}", quoted(meaning)), fix)
}
