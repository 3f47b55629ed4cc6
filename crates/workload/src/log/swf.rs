//! The Standard Workload Format of the Parallel Workloads Archive.

use std::path::Path;

use super::{Job, Log, Record, Request, Requests};
use crate::error::{Result, quoted};
use crate::number::plain;
use crate::text::{Form, filled_lines, read_text};
use crate::{Limits, ReadError};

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
const USER: Field = (12, "user");
const PARTITION: Field = (16, "partition");
const PRECEDING: Field = (17, "preceding job");

const UNKNOWN: &str = "-1";

impl Log {
    /// Reads a log in the Standard Workload Format.
    pub fn read_swf(path: &Path, limits: &Limits) -> Result<Self> {
        let text = read_text(path, Form::Log, limits)?;
        let mut log = Self::new(path);
        for (number, line) in filled_lines(&text) {
            if !line.trim_start().starts_with(';') {
                let record = Line::split(line, path).and_then(|line| line.record());
                log.add(record.map_err(|error| error.on_line(number))?, limits)?;
            }
        }
        log.finished()
    }
}

struct Line<'a> {
    fields: [&'a str; FIELDS],
    file: &'a Path,
}

impl<'a> Line<'a> {
    /// Fields after the last standard one are a site's own, and are left alone.
    fn split(line: &'a str, file: &'a Path) -> Result<Self> {
        let mut fields = [""; FIELDS];
        let mut words = line.split_ascii_whitespace();
        for (count, field) in fields.iter_mut().enumerate() {
            *field = words.next().ok_or_else(|| {
                let problem = format!("a job has {FIELDS} fields, but this line has {count}");
                let fix = "separate them by spaces, with -1 for unknown; begin comments with `;`";
                ReadError::new(file, problem, fix)
            })?;
        }
        Ok(Self { fields, file })
    }

    fn record(&self) -> Result<Record<'a>> {
        let (submit, run) = (self.number(SUBMIT)?, self.number(RUN)?);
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
            requests: Requests::default()
                .with(Request::Memory, self.number(MEMORY)? > 0.0)
                .with(Request::Dependencies, self.number(PRECEDING)? > 0.0),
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
            text => plain(text).ok_or_else(|| self.wrong(field, "a number")),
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
