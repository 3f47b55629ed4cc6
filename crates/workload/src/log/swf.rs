//! The Standard Workload Format of the Parallel Workloads Archive.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{IgnoredRequest, IgnoredRequests, Job, Log, Record};
use crate::error::{Result, quoted};
use crate::number::parse_plain;
use crate::table::is_total;
use crate::text::{filled_lines, first_visible_byte, read_lines, unquoted};
use crate::{ReadError, ReadOptions, Rules};

const FIELDS: usize = 18;

/// A field's number, from 1, and its meaning.
type Field = (usize, &'static str);

const JOB: Field = (1, "job number");
const SUBMIT: Field = (2, "submit time");
const WAIT: Field = (3, "wait");
const RUN: Field = (4, "run time");
const ALLOCATED: Field = (5, "allocated processors");
const REQUESTED: Field = (8, "requested processors");
const ESTIMATE: Field = (9, "requested time");
const MEMORY: Field = (10, "requested memory");
const STATUS: Field = (11, "status");
const USER: Field = (12, "user");
const PARTITION: Field = (16, "partition");
const PRECEDING: Field = (17, "preceding job");

const UNKNOWN: &str = "-1";

impl Log {
    /// Reads a log in the Standard Workload Format.
    pub fn read_swf(path: &Path, options: &ReadOptions) -> Result<Self> {
        let text = read_lines(path, options)?;
        let is_current = options.rules == Rules::Current;
        let mut log = Self::new(path, options.rules);
        let mut lines = filled_lines(&text).peekable();
        while let Some((_, line)) = lines.next_if(|(_, line)| is_comment(line) || is_heading(line))
        {
            log.allows_overuse |= is_current && allows_overuse(line);
        }
        let jobs = lines.filter(|(_, line)| !is_comment(line));
        let mut split_jobs = None;
        for (number, text) in jobs.clone() {
            let record = Line::split(text, path).and_then(|line| {
                if is_total(line.name(JOB)) && is_current {
                    return Err(ReadError::new(path, "the line looks like a total", "remove it"));
                }
                if !(line.is_part() && is_current) {
                    return line.record(line.number(RUN)?);
                }
                let runs = split_jobs.get_or_insert_with(|| runs_of_parts(jobs.clone(), path));
                line.number(RUN)?;
                match runs.remove(line.name(JOB)) {
                    Some(run) => line.record(run),
                    None => Ok(Record::Skipped("partial_execution")),
                }
            });
            log.add(record.map_err(|error| error.on_line(number))?, &options.limits)?;
        }
        log.finished()
    }
}

fn is_comment(line: &str) -> bool {
    first_visible_byte(line) == Some(b';')
}

/// A title, or the names of the fields: a line of which at most half is numbers.
fn is_heading(line: &str) -> bool {
    let words = line.split([' ', '\t', ',', ';', '|', '"']).filter(|word| !word.is_empty());
    let words = words.take(FIELDS);
    let numbers = words.clone().filter(|word| parse_plain(word).is_some());
    2 * numbers.count() <= words.count()
}

fn allows_overuse(comment: &str) -> bool {
    let words = comment.split([' ', '\t', ';', ':']).filter(|word| !word.is_empty());
    let words = Vec::from_iter(words.take(2).map(str::to_lowercase));
    words == ["allowoveruse", "true"] || words == ["allowoveruse", "yes"]
}

/// The whole run time of each job that the log gives only in parts, without a line that sums up.
fn runs_of_parts<'a>(
    lines: impl Iterator<Item = (u64, &'a str)> + Clone,
    file: &'a Path,
) -> FxHashMap<&'a str, f64> {
    // A line that is broken is refused when its turn comes.
    let lines = lines.filter_map(|(_, text)| Line::split(text, file).ok());
    let mut runs = FxHashMap::default();
    for part in lines.clone().filter(Line::is_part) {
        *runs.entry(part.name(JOB)).or_default() += part.number(RUN).unwrap_or(0.0).max(0.0);
    }
    for summary in lines.filter(|line| !line.is_part()) {
        runs.remove(summary.name(JOB));
    }
    runs
}

struct Line<'a> {
    fields: [&'a str; FIELDS],
    file: &'a Path,
}

impl<'a> Line<'a> {
    /// Fields after the last standard one are a site's own, and are left alone.
    fn split(line: &'a str, file: &'a Path) -> Result<Self> {
        let count = match Self::of_words(line.split_ascii_whitespace(), file) {
            Ok(split) if !line.starts_with('"') => return Ok(split),
            Ok(_) => FIELDS,
            Err(count) => count,
        };
        // As a spreadsheet saves it.
        let separator = [';', '\t', ','].into_iter().find(|&mark| line.contains(mark));
        let cells = line.split(separator.unwrap_or(' ')).map(unquoted);
        Self::of_words(cells.take_while(|cell| !cell.is_empty()), file).map_err(|cells| {
            let count = if count == 1 { cells.max(1) } else { count };
            let problem = format!("a job has {FIELDS} fields, but this line has {count}");
            let fix = "separate them by spaces, with -1 for unknown; begin comments with `;`";
            ReadError::new(file, problem, fix)
        })
    }

    /// The line, or else the number of its words, which are too few.
    fn of_words(
        mut words: impl Iterator<Item = &'a str>,
        file: &'a Path,
    ) -> std::result::Result<Self, usize> {
        let mut fields = [""; FIELDS];
        for (count, field) in fields.iter_mut().enumerate() {
            *field = words.next().ok_or(count)?;
        }
        Ok(Self { fields, file })
    }

    /// Whether the line records only a part of a job, which was swapped out between its parts.
    fn is_part(&self) -> bool {
        matches!(self.name(STATUS), "2" | "3" | "4") && !self.name(JOB).is_empty()
    }

    fn record(&self, run: f64) -> Result<Record<'a>> {
        let submit = self.number(SUBMIT)?;
        let cores = match self.processors(ALLOCATED)? {
            0 => self.processors(REQUESTED)?,
            allocated => allocated,
        };
        if submit < 0.0 {
            return Ok(Record::Skipped("no_submit"));
        } else if run <= 0.0 {
            return Ok(Record::Skipped("no_runtime"));
        } else if cores == 0 {
            return Ok(Record::Skipped("no_processors"));
        }
        let job = Job {
            submit: submit.abs(),
            wait: Some(self.number(WAIT)?).filter(|&wait| wait >= 0.0),
            run,
            estimate: Some(self.number(ESTIMATE)?).filter(|&estimate| estimate > 0.0),
            cores,
            requests: IgnoredRequests::default()
                .with(IgnoredRequest::Memory, self.number(MEMORY)? > 0.0)
                .with(IgnoredRequest::Dependencies, self.number(PRECEDING)? > 0.0),
        };
        Ok(Record::Usable {
            job,
            id: self.name(JOB),
            user: self.name(USER),
            partition: self.name(PARTITION),
        })
    }

    fn name(&self, (number, _): Field) -> &'a str {
        match self.fields[number - 1] {
            UNKNOWN => "",
            name => name,
        }
    }

    fn number(&self, field: Field) -> Result<f64> {
        match self.name(field) {
            "" => Ok(-1.0),
            text => parse_plain(text).ok_or_else(|| self.wrong(field, "a number")),
        }
    }

    /// 0 if unknown.
    fn processors(&self, field: Field) -> Result<u32> {
        let count = self.number(field)?.max(0.0);
        if f64::from(count as u32) == count {
            return Ok(count as u32);
        }
        Err(self.wrong(field, "a whole number below 2^32"))
    }

    fn wrong(&self, field: Field, wanted: &str) -> ReadError {
        let ((number, meaning), text) = (field, quoted(self.name(field)));
        let problem = format!("field {number} ({meaning}) is {text}, which is not {wanted}");
        let fix = "write it without commas, or as -1 if unknown; begin comments with `;`";
        ReadError::new(self.file, problem, fix)
    }
}
