//! What stands above and beside the times of a matrix.

use std::path::Path;

use makespan_model::Directory;
use makespan_model::units::{Dimension, Unit};

use crate::ReadError;
use crate::error::{Result, quoted};

/// What people call the column that names the tasks.
const TASK_HEADINGS: [&str; 12] = [
    "task",
    "tasks",
    "job",
    "jobs",
    "cloudlet",
    "cloudlets",
    "id",
    "name",
    "label",
    "taskid",
    "jobid",
    "cloudletid",
];

/// Whether each row begins with its task's name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowLabels {
    None,
    /// The first row does, with one that is no number.
    Words,
    /// The heading says so, and they may be numbers.
    Declared,
}

impl RowLabels {
    pub(super) fn of(heading: &str, first_row: &str) -> Self {
        if starts_with_task_heading(heading) {
            Self::Declared
        } else if is_label(first_row) {
            Self::Words
        } else {
            Self::None
        }
    }
}

/// Whether a cell, or a row, begins with a name. A spreadsheet's `#DIV/0!` is none.
pub(super) fn is_label(text: &str) -> bool {
    let first = text.trim_start().split(is_separator).next().unwrap_or_default().trim_matches('"');
    first.starts_with(char::is_alphabetic) && !is_numeric(first)
}

/// Whether a line is a row of headings whose first is that of the tasks' names, as in `task,a,b`,
/// `task/vm,1,2` or pandas' `,a,b`.
fn starts_with_task_heading(line: &str) -> bool {
    let line = line.trim_start_matches(' ').trim_end_matches(is_separator);
    let Some((first, rest)) = line.split_once([',', ';', '\t']) else { return false };
    let first = first.trim().trim_matches('"').split(['/', '\\']).next().unwrap_or_default();
    if first.is_empty() {
        // A row that lacks its first time begins in the same way, and a tab may be an indent.
        let cells = rest.split(is_separator).filter(|cell| !cell.is_empty());
        let counts_up = (0..).zip(cells.clone()).all(|(number, cell)| cell.parse() == Ok(number));
        return !line.starts_with('\t') && (counts_up || !cells.clone().any(is_numeric));
    }
    TASK_HEADINGS.contains(&first.replace([' ', '_'], "").to_lowercase().as_str())
}

/// The host of each column, if the heading ends in the names of all hosts, in any order.
pub(super) fn hosts_named(heading: &str, directory: &Directory) -> Option<Vec<usize>> {
    let has_marks = heading.contains([',', ';', '\t']);
    let cells = heading.split(|c| is_separator(c) && (c != ' ' || !has_marks));
    let names = cells.map(|cell| cell.split(['[', '(']).next().unwrap_or(cell));
    let names = names.map(|name| name.trim_matches([' ', '"'])).filter(|name| !name.is_empty());
    let hosts = names.rev().take(directory.hosts()).map(|name| Some(directory.find(name)?.index()));
    let mut hosts: Vec<usize> = hosts.collect::<Option<_>>()?;
    hosts.reverse();
    let mut sorted = hosts.clone();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..directory.hosts()).then_some(hosts)
}

fn is_numeric(word: &str) -> bool {
    let word = word.trim_start_matches(['"', '+', '-', '.']);
    word.starts_with(|c: char| c.is_ascii_digit()) || word.parse::<f64>().is_ok()
}

pub(super) fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

/// A comment, a title, or the names of the hosts. A spreadsheet's `#DIV/0!` is no comment.
pub(super) fn is_heading(line: &str) -> bool {
    line.trim_start().starts_with("# ")
        || !line.split(is_separator).any(is_numeric)
        || starts_with_task_heading(line)
}

/// The units that a heading gives: one for all columns, or one for each.
pub(super) fn stated_units(
    (line, text): (u64, &str),
    hosts: usize,
    file: &Path,
) -> Result<Option<Vec<Unit>>> {
    let time = |name: &str| Unit::parse(name, Dimension::Time);
    let error =
        |problem: String, fix: String| Err(ReadError::new(file, problem, fix).on_line(line));
    let is_comment = text.trim_start().starts_with("# ");
    let mut units = Vec::new();
    for (open, close) in
        text.match_indices(['[', '(']).map(|(at, mark)| (at, if mark == "[" { ']' } else { ')' }))
    {
        let rest = text[open + 1..].trim_start();
        let (name, rest) =
            rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        if name.is_empty() || !rest.trim_start().starts_with(close) {
            continue;
        }
        match time(name) {
            Ok(unit) => units.push(unit),
            // Round brackets and comments hold remarks as well.
            Err(_) if close == ')' || is_comment => {}
            Err(why) => {
                return error(format!("{} is no usable unit", quoted(name)), why.to_string());
            }
        }
    }
    if units.is_empty() {
        // Without brackets, a unit ends the line, as in `Times in ms`, or all names, as in `a_ms`.
        let words = text.split(is_separator).map(|word| word.trim_matches(['"', '.', ':']));
        let words: Vec<_> = words.filter(|word| !matches!(*word, "" | "#")).collect();
        let has_task_heading = starts_with_task_heading(text) && is_label(text);
        let words = words.get(usize::from(has_task_heading)..).unwrap_or_default();
        let ending = |word: &str| word.rsplit_once(['_', '/']).map(|(_, name)| name.to_owned());
        let name = match words[..] {
            [.., "in", name] => Some(name.to_owned()),
            [first, ..] if words.iter().all(|word| ending(word) == ending(first)) => ending(first),
            _ => None,
        };
        return Ok(name
            .filter(|name| !name.is_empty())
            .and_then(|name| time(&name).ok())
            .map(|unit| vec![unit]));
    }
    let ends_line = text.trim_end_matches(|c| is_separator(c) || c == '"').ends_with([']', ')']);
    if units.len() == hosts || (units.len() == 1 && (ends_line || is_comment)) {
        return Ok(Some(units));
    }
    if units.iter().all(|&unit| unit == Unit::BASE) {
        return Ok(None);
    }
    let problem = format!("the heading has units for {} of {hosts} hosts", units.len());
    error(problem, "give one for each column, or one for all at the end of the line".to_owned())
}
