//! ETC matrices: the expected time to compute each task on each host.

use std::path::Path;

use makespan_model::units::{Dimension, Unit};
use makespan_model::{Nature, Task, TaskList, Timing};

use crate::error::{Result, quoted};
use crate::limits::LONGEST_TIME;
use crate::number::Decimals;
use crate::text::{Form, filled_lines, read_text};
use crate::{Limits, ReadError};

/// The speed that turns a task's mean time into work: see `Timing::PerHost`.
const ORDERING_SPEED: f64 = 1e9;

const MATCH_HOSTS: &str = "give the scenario one host for each column of the matrix";

/// Reads a matrix of times that has one column for each of `hosts`.
pub fn read_etc(path: &Path, hosts: usize, limits: &Limits) -> Result<TaskList> {
    let text = read_text(path, Form::Rows, limits)?;
    let mut lines =
        filled_lines(&text).filter(|(_, line)| !line.chars().all(is_separator)).peekable();
    let mut list = TaskList::default();
    let (mut headings, mut units) = (0, vec![Unit::BASE]);
    while let Some(heading) = lines.next_if(|(_, line)| is_heading(line)) {
        headings += 1;
        units = stated_units(heading, hosts, path)?.unwrap_or(units);
    }
    if headings > 0 {
        let note = "headings (columns go to the hosts in order)";
        list.notes.ignored.push((note.to_owned(), headings));
    }
    let (Some(first), 1..) = (lines.next(), hosts) else {
        return Err(no_times(path));
    };
    let matrix = Matrix::new(path, hosts, units, first.1);
    let shape = matrix.shape(first, lines.clone())?;
    let rows = shape.is_none().then_some(first).into_iter().chain(lines);
    list.times = matrix.times(rows, limits)?;
    if let Some(tasks) = shape.filter(|tasks| tasks.checked_mul(hosts) != Some(list.times.len())) {
        let count = list.times.len();
        let problem =
            format!("{tasks} tasks on {hosts} hosts are stated, but {count} times follow");
        let fix = "correct this line, or copy the file again if it is cut short";
        return Err(matrix.error(first.0, problem, fix));
    }
    if list.times.is_empty() {
        return Err(no_times(path));
    }
    if list.times.len() % hosts != 0 {
        let count = list.times.len();
        let problem = format!("{count} times do not make whole rows for {hosts} hosts");
        return Err(ReadError::new(path, problem, MATCH_HOSTS));
    }
    let task = |row: &[f64]| Task {
        nature: Nature { staged: false, timing: Timing::PerHost, ..Nature::PLAIN },
        ..Task::new(row.iter().sum::<f64>() / hosts as f64 * ORDERING_SPEED)
    };
    list.tasks = list.times.chunks(hosts).map(task).collect();
    Ok(list)
}

fn no_times(file: &Path) -> ReadError {
    let fix = "give a row for each task, with a time for each host";
    ReadError::new(file, "the file has no times", fix)
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

/// A comment, a title, or the names of the hosts. A spreadsheet's `#DIV/0!` is no comment.
fn is_heading(line: &str) -> bool {
    let is_numeric = |word: &str| {
        let word = word.trim_start_matches(['"', '+', '-', '.']);
        word.starts_with(|c: char| c.is_ascii_digit()) || word.parse::<f64>().is_ok()
    };
    line.trim_start().starts_with("# ") || !line.split(is_separator).any(is_numeric)
}

/// The units that a heading gives: one for all columns, or one for each.
fn stated_units((line, text): (u64, &str), hosts: usize, file: &Path) -> Result<Option<Vec<Unit>>> {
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

struct Matrix<'a> {
    file: &'a Path,
    hosts: usize,
    /// One for all columns, or one for each.
    units: Vec<Unit>,
    /// A space stands for any white space.
    separator: char,
    decimals: Decimals,
}

impl<'a> Matrix<'a> {
    fn new(file: &'a Path, hosts: usize, units: Vec<Unit>, first_line: &str) -> Self {
        // In `1,5 2,5`, and in any line of a one-host matrix, the commas are decimal.
        let is_one_word = |cell: &str| !cell.trim().contains(char::is_whitespace);
        let separator = if first_line.contains(';') {
            ';'
        } else if hosts > 1 && first_line.contains(',') && first_line.split(',').all(is_one_word) {
            ','
        } else {
            ' '
        };
        Self { file, hosts, units, separator, decimals: Decimals::for_separator(separator) }
    }

    fn cells<'t>(&self, line: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        let separator = self.separator;
        let splits = move |c: char| c == separator || (separator == ' ' && c.is_whitespace());
        line.trim_end_matches(is_separator)
            .split(splits)
            .filter(move |cell| separator != ' ' || !cell.is_empty())
            .map(|cell| cell.trim().trim_matches('"'))
    }

    /// The number of tasks, if `first` gives the shape, as in `512 16 0`, and is no row of times.
    fn shape<'t>(
        &self,
        (line, first): (u64, &str),
        rest: impl Iterator<Item = (u64, &'t str)>,
    ) -> Result<Option<usize>> {
        let wholes: Option<Vec<usize>> = self.cells(first).map(|cell| cell.parse().ok()).collect();
        let Some(stated @ (&[tasks, hosts] | &[tasks, hosts, _])) = wholes.as_deref() else {
            return Ok(None);
        };
        let mut widths = rest.map(|(_, row)| self.cells(row).count()).peekable();
        if stated.len() == self.hosts && widths.peek().is_none_or(|&next| next == self.hosts) {
            if hosts != self.hosts || tasks != widths.count() {
                return Ok(None);
            }
            let problem = "this line could be the matrix's shape or its first row".to_owned();
            let fix = format!("remove it if it is the shape, or write {tasks}.0 if it is a time");
            return Err(self.error(line, problem, &fix));
        }
        if hosts != self.hosts {
            let columns = match widths.peek() {
                Some(&next) if next == stated.len() => next,
                _ => hosts,
            };
            return Err(self.wrong_width(line, columns));
        }
        Ok(Some(tasks))
    }

    /// The times of rows that are all whole, or that all hold one time.
    fn times<'t>(
        &self,
        rows: impl Iterator<Item = (u64, &'t str)>,
        limits: &Limits,
    ) -> Result<Vec<f64>> {
        let mut times = Vec::new();
        let mut first_width = None;
        for (line, row) in rows {
            let before = times.len();
            for cell in self.cells(row) {
                times.push(self.time(cell, self.units[times.len() % self.units.len()], line)?);
            }
            let width = times.len() - before;
            let first_width = *first_width.get_or_insert(width);
            if width != first_width {
                let problem = format!("the rows above have {first_width} times, but this {width}");
                return Err(self.error(line, problem, "give every row the same length"));
            }
            if width != 1 && width != self.hosts {
                return Err(self.wrong_width(line, width));
            }
            limits.check_tasks(times.len() / self.hosts, self.file)?;
        }
        self.decimals.finish(self.file)?;
        Ok(times)
    }

    fn time(&self, cell: &str, unit: Unit, line: u64) -> Result<f64> {
        let time = self.decimals.parse(cell, line).map_err(|fault| {
            let (problem, fix) = fault.explain(&quoted(cell));
            self.error(line, problem, fix)
        })?;
        let time = unit.to_base(time);
        if !(0.0..=LONGEST_TIME).contains(&time) {
            let problem = format!("the time {} is out of range", quoted(cell));
            let fix = format!("write 0 to {LONGEST_TIME:e} seconds");
            return Err(self.error(line, problem, &fix));
        }
        Ok(time.abs())
    }

    fn wrong_width(&self, line: u64, columns: usize) -> ReadError {
        let hosts = self.hosts;
        let problem = format!("the matrix has {columns} columns, but there are {hosts} hosts");
        self.error(line, problem, MATCH_HOSTS)
    }

    fn error(&self, line: u64, problem: String, fix: &str) -> ReadError {
        ReadError::new(self.file, problem, fix).on_line(line)
    }
}
