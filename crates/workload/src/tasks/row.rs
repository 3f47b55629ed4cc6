//! From the rows of a table to tasks.

use makespan_model::{
    ConstraintsId, Directory, JobRecord, Nature, NodeId, Resources, Task, TaskList, Timing,
};

use super::{
    CORES, DEADLINE, DUE, DURATION, END, ESTIMATE, FEATURES, GPUS, INPUT, MEMORY, NODES, ON,
    OUTPUT, PARTITION, START, SUBMIT, USER, WORK,
};
use crate::error::Result;
use crate::names::Names;
use crate::{ListConstraints, ReadError, Rules, Table, clock};

/// What the rows of one table have in common.
pub(super) struct TaskReader<'a> {
    directory: &'a Directory,
    rules: Rules,
    members: Names,
    /// If the table has a column of any.
    constraints: Option<ListConstraints>,
    /// Each task's recorded wait, if the table has starts.
    waits: Vec<Option<f64>>,
    /// Each task's, if the table has a column of them.
    deadlines: Vec<Option<f64>>,
    /// Whether submits are dates, once the first row has shown it.
    are_dated: Option<bool>,
    /// The columns in which a share was rounded up.
    rounded: Vec<usize>,
}

impl<'a> TaskReader<'a> {
    pub(super) fn new(table: &Table, directory: &'a Directory, rules: Rules) -> Self {
        let has_constraints = [NODES, PARTITION, FEATURES].into_iter().any(|at| table.has(at));
        Self {
            directory,
            rules,
            members: Names::default(),
            constraints: has_constraints.then(ListConstraints::default),
            waits: Vec::new(),
            deadlines: Vec::new(),
            are_dated: None,
            rounded: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn task(&mut self, row: &Table) -> Result<Task> {
        let submit = self.submit(row)?;
        let start = self.start(row, submit)?;
        let (work, timing) = self.work(row, start.unwrap_or(submit))?;
        if row.has(DEADLINE) || row.has(DUE) {
            self.deadlines.push(self.deadline(row, submit)?);
        }
        let gpus = self.amount(row, GPUS, 0)?;
        // Some traces record no CPUs for a job on GPUs.
        let cores = self.amount(row, CORES, u32::from(gpus == 0))?.max(1);
        Ok(Task {
            submit,
            request: Resources::NONE
                .with_cores(cores)
                .with_gpus(gpus)
                .with_memory(row.optional_number(MEMORY)?.unwrap_or(0.0)),
            input: row.optional_number(INPUT)?.unwrap_or(0.0),
            output: row.optional_number(OUTPUT)?.unwrap_or(0.0),
            estimate: row.optional_number(ESTIMATE)?.unwrap_or(0.0),
            on: pin(row, self.directory)?,
            constraints: self.constraints(row)?,
            member: if row.has(USER) { self.members.number(row.text(USER)) } else { 0 },
            nature: Nature { timing, ..Nature::PLAIN },
            ..Task::new(work)
        })
    }

    /// Completes the list of the tasks that were read.
    pub(super) fn finish(self, list: &mut TaskList) {
        list.members = self.members.into_members();
        list.deadlines = self.deadlines;
        if let Some(constraints) = self.constraints {
            constraints.finish(list);
        }
        if !self.waits.is_empty() {
            list.records.resize(list.tasks.len(), JobRecord::EMPTY);
            list.names.resize(list.names.len().max(1), String::new());
            for (record, wait) in list.records.iter_mut().zip(self.waits) {
                record.recorded_wait = wait;
            }
            list.notes.recorded_mean_wait = crate::log::recorded_mean_wait(&list.records);
        }
        if self.are_dated == Some(true) {
            let first = list.tasks.iter().map(|task| task.submit).fold(f64::INFINITY, f64::min);
            list.tasks.iter_mut().for_each(|task| task.submit -= first);
            (list.notes.offset, list.notes.is_dated) = (Some(first), self.rules == Rules::Current);
        }
        for column in self.rounded {
            let what = if column == GPUS { "GPU" } else { "core" };
            list.notes
                .remarks
                .push(format!("a task that asks for a share of a {what} takes it all"));
        }
    }

    #[inline]
    fn constraints(&mut self, row: &Table) -> Result<Option<ConstraintsId>> {
        let Some(all) = &mut self.constraints else { return Ok(None) };
        all.add(count(row, NODES, 0)?, row.text(PARTITION), row.text(FEATURES)).map_err(|unmet| {
            let fix = format!("{}, or give the workload ignore = [\"features\"]", unmet.fix);
            row.error(unmet.problem, fix)
        })
    }

    #[inline]
    fn submit(&mut self, row: &Table) -> Result<f64> {
        if *self.are_dated.get_or_insert_with(|| clock::is_like_date(row.text(SUBMIT))) {
            date(row, SUBMIT)
        } else {
            Ok(row.optional_number(SUBMIT)?.unwrap_or(0.0))
        }
    }

    /// The recorded start, of which the wait is kept.
    #[inline]
    fn start(&mut self, row: &Table, submit: f64) -> Result<Option<f64>> {
        if !row.has(START) {
            return Ok(None);
        }
        let is_given = !row.text(START).is_empty();
        let start = is_given.then(|| self.time_from(row, START, submit)).transpose()?;
        self.waits.push(start.map(|start| start - submit));
        Ok(start)
    }

    /// The seconds from the submit to the deadline.
    fn deadline(&self, row: &Table, submit: f64) -> Result<Option<f64>> {
        let column = if row.has(DUE) { DUE } else { DEADLINE };
        let seconds = match row.text(column) {
            "" => return Ok(None),
            text if column == DUE
                || (self.are_dated == Some(true) && clock::is_like_date(text)) =>
            {
                self.time_from(row, column, f64::NEG_INFINITY)? - submit
            }
            _ => row.number(column)?,
        };
        if seconds <= 0.0 {
            let fix = "leave it empty for no deadline; `deadline` counts from the task's submit, \
                       and `due` as submits do";
            return Err(row.cell_error(column, "leaves no time after the submit", fix));
        }
        Ok(Some(seconds))
    }

    /// A time that is written as the submits are, and is not before `earliest`.
    fn time_from(&self, row: &Table, column: usize, earliest: f64) -> Result<f64> {
        let is_date = self.are_dated == Some(true);
        let time = if is_date { date(row, column)? } else { row.number(column)? };
        if !is_date && row.is_bare(column) && !row.is_bare(SUBMIT) {
            let fix = format!("{}, or the unit that is meant", row.line_with_unit(column, "s"));
            return Err(row.cell_error(column, "has no unit, although the submit has one", &fix));
        }
        if time < earliest {
            let fix = "check that `submit`, `start` and `end` have their units, and one clock";
            return Err(row.cell_error(column, "is before the task's submit or start", fix));
        }
        Ok(time)
    }

    #[inline]
    fn work(&self, row: &Table, start: f64) -> Result<(f64, Timing)> {
        if row.has(END) {
            return Ok((self.time_from(row, END, start)? - start, Timing::Seconds));
        }
        match row.optional_number(DURATION)? {
            None if row.has(WORK) => Ok((row.number(WORK)?, Timing::Flop)),
            None => Ok((row.number(DURATION)?, Timing::Seconds)),
            Some(seconds) if row.text(WORK).is_empty() => Ok((seconds, Timing::Seconds)),
            Some(_) => {
                let fix = "give the workload ignore = [\"duration\"] or ignore = [\"work\"]";
                Err(row.error("the task has both `work` and a `duration`", fix))
            }
        }
    }

    /// The cores or the GPUs, as `count` gives them unless the column's unit allows shares.
    #[inline]
    fn amount(&mut self, row: &Table, column: usize, least: u32) -> Result<u32> {
        let Some(parts) = row.parts(column).filter(|_| self.rules == Rules::Current) else {
            return count(row, column, least).map_err(|error| or_share(error, row, column));
        };
        let amount = row.optional_number(column)?.unwrap_or(0.0) / parts;
        if amount.fract() > 0.0 && !self.rounded.contains(&column) {
            self.rounded.push(column);
        }
        u32::try_from(amount.ceil() as u64).map_err(|_| out_of_range(row, column, 0))
    }
}

#[inline]
fn date(row: &Table, column: usize) -> Result<f64> {
    clock::date(row.name(column)?).ok_or_else(|| {
        let fix = "write every time as 2024-05-17T09:30:00, or every one as seconds";
        row.cell_error(column, "is not a date with the year first and a time to the second", fix)
    })
}

/// A whole number from `least`, which is also what an empty cell means.
#[inline]
fn count(row: &Table, column: usize, least: u32) -> Result<u32> {
    if row.text(column).is_empty() {
        return Ok(least);
    }
    let count = u32::try_from(row.whole(column)?).ok().filter(|&count| count >= least);
    count.ok_or_else(|| out_of_range(row, column, least))
}

#[cold]
fn out_of_range(row: &Table, column: usize, least: u32) -> ReadError {
    row.cell_error(column, "is out of range", &format!("write {least} to {}", u32::MAX))
}

/// The `error`, or else the refusal of a cell that has a fraction.
#[cold]
fn or_share(error: ReadError, row: &Table, column: usize) -> ReadError {
    if !row.number(column).is_ok_and(|amount| amount.fract() > 0.0) {
        return error;
    }
    let fix = format!("to round shares up, {}", row.line_with_unit(column, "fraction"));
    row.cell_error(column, "is no whole number", &fix)
}

#[inline]
fn pin(row: &Table, directory: &Directory) -> Result<Option<NodeId>> {
    let name = row.text(ON);
    if name.is_empty() {
        return Ok(None);
    }
    let unknown = || row.cell_error(ON, "is no host or VM", &directory.advice(name));
    directory.find(name).ok_or_else(unknown).map(Some)
}
