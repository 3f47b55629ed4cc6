//! ETC matrices: the expected time to compute each task on each host.

mod heading;

use std::path::Path;

use makespan_model::units::Unit;
use makespan_model::{Directory, Labels, Nature, Task, TaskList, Timing};

use self::heading::{RowLabels, hosts_named, is_heading, is_label, is_separator, stated_units};
use crate::error::{Result, quoted};
use crate::limits::LONGEST_TIME;
use crate::list::first_repeat;
use crate::number::NumberParser;
use crate::table::is_total;
use crate::text::{filled_lines, read_lines, unquoted};
use crate::{Limits, ReadError, ReadOptions, Rules};

/// The speed that turns a task's mean time into work: see `Timing::PerHost`.
const ORDERING_SPEED: f64 = 1e9;

const MATCH_HOSTS: &str = "give the scenario one host for each column of the matrix";

/// Reads a matrix of times that has one column for each host.
pub fn read_etc(path: &Path, directory: &Directory, options: &ReadOptions) -> Result<TaskList> {
    let hosts = directory.hosts();
    let text = read_lines(path, options)?;
    let mut lines =
        filled_lines(&text).filter(|(_, line)| !line.chars().all(is_separator)).peekable();
    let mut list = TaskList::default();
    let mut headings = 0;
    let mut units = vec![Unit::BASE];
    let mut last_heading = "";
    while let Some(heading) = lines.next_if(|(_, line)| is_heading(line)) {
        headings += 1;
        units = stated_units(heading, hosts, path)?.unwrap_or(units);
        last_heading = heading.1;
    }
    let is_current = options.rules == Rules::Current;
    let named = hosts_named(last_heading, directory).filter(|_| is_current);
    if headings > 0 && named.is_none() {
        let note = "headings (columns go to the hosts in order)";
        list.notes.ignored.push((note.to_owned(), headings));
    }
    let Some(first) = lines.next().filter(|_| hosts > 0) else {
        return Err(no_times(path));
    };
    let labels = if is_current { RowLabels::of(last_heading, first.1) } else { RowLabels::None };
    let matrix = MatrixFormat::new(path, hosts, units, labels, first.1);
    let shape = if labels == RowLabels::None { matrix.shape(first, lines.clone())? } else { None };
    if shape.is_none() && is_current {
        matrix.check_filled(first)?;
    }
    let rows = shape.is_none().then_some(first).into_iter().chain(lines);
    (list.ids, list.times) = matrix.rows(rows.clone(), &options.limits)?;
    if let Some((row, id)) = first_repeat(&list.ids) {
        let line = rows.clone().nth(row).map_or(first.0, |(line, _)| line);
        let problem = format!("the label {} is used by an earlier row", quoted(id));
        return Err(matrix.error(line, problem, "give each row its own"));
    }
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
    if let Some(named) = named {
        for row in list.times.chunks_mut(hosts) {
            let by_column = row.to_vec();
            named.iter().zip(by_column).for_each(|(&host, time)| row[host] = time);
        }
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

/// What stands in quotes at the start of a row, and the rest of the row.
fn quoted_start(row: &str) -> Option<(&str, &str)> {
    row.trim_start().strip_prefix('"')?.split_once('"')
}

/// How the rows of one file are written, as its heading and first row show.
struct MatrixFormat<'a> {
    file: &'a Path,
    hosts: usize,
    /// One for all columns, or one for each.
    units: Vec<Unit>,
    labels: RowLabels,
    /// A space stands for any white space.
    separator: char,
    numbers: NumberParser,
}

impl<'a> MatrixFormat<'a> {
    fn new(
        file: &'a Path,
        hosts: usize,
        units: Vec<Unit>,
        labels: RowLabels,
        first_line: &str,
    ) -> Self {
        // In `1,5 2,5`, and in any line that holds only one time, the commas are decimal.
        let has_labels = labels != RowLabels::None;
        let first_line =
            quoted_start(first_line).filter(|_| has_labels).map_or(first_line, |(_, rest)| rest);
        let is_one_word = |cell: &str| !cell.trim().contains(char::is_whitespace);
        let mut times = first_line.split(',').skip(usize::from(has_labels && hosts > 1));
        let has_commas = (hosts > 1 || has_labels) && first_line.contains(',');
        let separator = if first_line.contains(';') {
            ';'
        } else if has_commas && times.all(is_one_word) {
            ','
        } else {
            ' '
        };
        let numbers = NumberParser::for_separator(separator);
        Self { file, hosts, units, labels, separator, numbers }
    }

    /// A row's label, and the rest of it.
    fn split_label<'t>(&self, row: &'t str) -> (&'t str, &'t str) {
        if let Some((label, rest)) = quoted_start(row) {
            return (label, rest.trim_start().strip_prefix(self.separator).unwrap_or(rest));
        }
        let row = row.trim_start();
        let end = match self.separator {
            ' ' => row.trim_end().find('\t').or_else(|| row.find(' ')),
            separator => row.find(separator),
        };
        let (label, rest) = end.map_or((row, ""), |end| (&row[..end], &row[end + 1..]));
        (unquoted(label), rest)
    }

    /// Refuses a time with empty cells beside it, which would pass for a file of one time a line.
    fn check_filled(&self, (line, row): (u64, &str)) -> Result<()> {
        let has_empty_cell = row.trim_matches(' ').ends_with([',', ';', '\t']);
        if self.hosts > 1 && has_empty_cell && self.cells(row).count() == 1 {
            let problem = format!("the row has one time and empty cells, for {} hosts", self.hosts);
            let fix = "fill them in, or remove the separators if the file has one time a line";
            return Err(self.error(line, problem, fix));
        }
        Ok(())
    }

    fn cells<'t>(&self, line: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        let separator = self.separator;
        let splits = move |c: char| c == separator || (separator == ' ' && c.is_whitespace());
        line.trim_end_matches(is_separator)
            .split(splits)
            .filter(move |cell| separator != ' ' || !cell.is_empty())
            .map(unquoted)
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

    /// The labels and times of rows that are all whole, or that all hold one time.
    fn rows<'t>(
        &self,
        rows: impl Iterator<Item = (u64, &'t str)>,
        limits: &Limits,
    ) -> Result<(Labels, Vec<f64>)> {
        let (mut labels, mut times) = (Labels::default(), Vec::new());
        let has_labels = self.labels != RowLabels::None;
        let mut first_width = None;
        for (line, mut row) in rows {
            if has_labels {
                let label;
                (label, row) = self.split_label(row);
                self.check_label(label, line)?;
                labels.push(label);
            }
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
            if width != self.hosts && (width != 1 || has_labels) {
                return Err(self.wrong_width(line, width));
            }
            limits.check_tasks(times.len() / self.hosts, self.file)?;
        }
        self.numbers.finish(self.file)?;
        Ok((labels, times))
    }

    fn check_label(&self, label: &str, line: u64) -> Result<()> {
        if is_total(label) {
            let fix = "remove it, or rename it if it is a task";
            return Err(self.error(line, "the row looks like a total".to_owned(), fix));
        }
        if label.is_empty() || (self.labels == RowLabels::Words && !is_label(label)) {
            let problem = "the first row begins with a name, but this does not".to_owned();
            return Err(self.error(line, problem, "name every row, or none"));
        }
        Ok(())
    }

    fn time(&self, cell: &str, unit: Unit, line: u64) -> Result<f64> {
        if cell.is_empty() {
            return Err(self.error(line, "a cell is empty".to_owned(), "give every host a time"));
        }
        let time = self.numbers.parse(cell, line).map_err(|fault| {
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
        if columns == hosts + 1 && self.labels == RowLabels::None {
            let fix = format!("{MATCH_HOSTS}, or head the first `task` if it numbers the tasks");
            return self.error(line, problem, &fix);
        }
        self.error(line, problem, MATCH_HOSTS)
    }

    fn error(&self, line: u64, problem: String, fix: &str) -> ReadError {
        ReadError::new(self.file, problem, fix).on_line(line)
    }
}
