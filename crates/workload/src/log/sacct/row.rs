//! From the cells of one row to a job.

use super::detail::{Detail, JobNames, State};
use super::header::Header;
use crate::error::{Result, quoted};
use crate::log::{IgnoredRequest, IgnoredRequests, Job, Record};
use crate::{ReadError, Rules, clock};

/// All that a row says.
#[derive(Debug, PartialEq)]
pub(super) struct Reading<'t> {
    pub record: Record<'t>,
    /// For a usable job, except under the rules of release 1.
    pub detail: Option<(Detail, JobNames<&'t str>)>,
    /// The id and the end of a job, even one that is skipped.
    pub id: &'t str,
    pub end: Option<f64>,
}

impl Reading<'_> {
    pub(super) fn skipped(reason: &'static str) -> Self {
        Self { record: Record::Skipped(reason), detail: None, id: "", end: None }
    }
}

/// A row with one cell for each column.
pub(super) struct Row<'a, 't> {
    pub header: &'a Header<'a>,
    pub cells: &'a [&'t str],
}

impl<'a, 't> Row<'a, 't> {
    pub(super) fn new(header: &'a Header<'a>, cells: &'a [&'t str]) -> Self {
        Self { header, cells }
    }

    pub(super) fn read(&self) -> Result<Reading<'t>> {
        let header = self.header;
        let is_current = header.rules == Rules::Current;
        if self.cells[header.submit].eq_ignore_ascii_case("Submit") {
            return Ok(Reading::skipped("repeated_header"));
        }
        let submit = self.timestamp(Some(header.submit))?;
        if self.is_step() {
            return Ok(Reading::skipped("job_step"));
        }
        self.check_uncut()?;
        let (start, end) = (self.timestamp(header.start)?, self.timestamp(header.end)?);
        let id = self.text(header.id);
        let skipped = |reason| match is_current {
            true => Ok(Reading { id, end, ..Reading::skipped(reason) }),
            false => Ok(Reading::skipped(reason)),
        };
        if header.start.is_some() && start.is_none() {
            return skipped("never_started");
        }
        let state = self.state(end);
        if state == State::Running && !is_current {
            return skipped("not_finished");
        }
        let run = match header.elapsed {
            Some(elapsed) => self.duration(elapsed, 1.0)?,
            // Only the whole dump tells how long it had run.
            None if state == State::Running => 0.0,
            None => end.zip(start).map_or(0.0, |(end, start)| end - start) - self.suspended()?,
        };
        if run <= 0.0 && (state != State::Running || header.elapsed.is_some()) {
            return skipped("zero_elapsed");
        }
        let Some(submit) = submit else { return skipped("no_submit") };
        let cores = self.cores()?;
        if cores == 0 {
            return skipped("no_processors");
        }
        let mut job = Job {
            submit,
            wait: start.map(|start| start - submit),
            run,
            estimate: self.estimate()?,
            cores,
            requests: if is_current { IgnoredRequests::default() } else { self.requests(submit) },
        };
        let detail = is_current.then(|| self.detail(&mut job, state, end)).transpose()?;
        let (user, partition) = (self.text(header.user), self.text(header.partition));
        let end = detail.as_ref().and_then(|(detail, _)| detail.end);
        Ok(Reading { record: Record::Usable { job, id, user, partition }, detail, id, end })
    }

    fn state(&self, end: Option<f64>) -> State {
        let is = |words| self.is_one_of(self.header.state, words);
        match self.header.end {
            Some(_) if end.is_none() => State::Running,
            None if is(&["RUNNING", "SUSPENDED"]) => State::Running,
            _ if is(&["PREEMPTED"]) => State::Preempted,
            _ if is(&["TIMEOUT"]) => State::TimedOut,
            _ => State::Ended,
        }
    }

    fn is_step(&self) -> bool {
        let header = self.header;
        if let Some(id) = header.id {
            return self.cells[id].contains('.');
        }
        // A step has no user and no partition, but it may have a time limit of its own.
        let mut of_jobs = [header.user, header.partition].into_iter().flatten().peekable();
        let lacks_owner = of_jobs.peek().is_some() && of_jobs.all(|at| self.cells[at].is_empty());
        let lacks_limit = header.limit.is_some() && self.text(header.limit).is_empty();
        lacks_limit || (lacks_owner && header.rules == Rules::Current)
    }

    /// Refuses a cell that was cut to its column's width, if that hides a step or merges users.
    fn check_uncut(&self) -> Result<()> {
        let header = self.header;
        if !header.layout.is_fixed() {
            return Ok(());
        }
        let mut names = [header.id, header.user].into_iter().flatten();
        let Some(cut) = names.find(|&column| self.cells[column].ends_with('+')) else {
            return Ok(());
        };
        let (name, text) = (header.names[cut], quoted(self.cells[cut]));
        Err(header.error(format!("{name} is cut short to {text}, for its column is too narrow")))
    }

    fn suspended(&self) -> Result<f64> {
        let column = self.header.suspended.filter(|_| self.header.rules == Rules::Current);
        let given = column.filter(|&column| !self.cells[column].is_empty());
        given.map_or(Ok(0.0), |column| self.duration(column, 1.0))
    }

    pub(super) fn text(&self, column: Option<usize>) -> &'t str {
        column.map_or("", |column| self.cells[column])
    }

    pub(super) fn is_one_of(&self, column: Option<usize>, words: &[&str]) -> bool {
        let text = self.text(column);
        words.iter().any(|word| text.eq_ignore_ascii_case(word))
    }

    pub(super) fn timestamp(&self, column: Option<usize>) -> Result<Option<f64>> {
        let is_filled = self.text(column).as_bytes().first().is_some_and(u8::is_ascii_digit);
        let given =
            column.filter(|_| is_filled || !self.is_one_of(column, &["", "Unknown", "None"]));
        let parse = |column: usize| {
            let text = self.cells[column];
            let seconds = match self.header.rules {
                Rules::Release1 => clock::digits(text).or_else(|| clock::date(text)),
                Rules::Current => clock::timestamp(text),
            };
            seconds.ok_or_else(|| self.wrong(column, "a time such as 2024-05-17T09:30:00"))
        };
        given.map(parse).transpose()
    }

    /// `raw_unit` is the seconds that the column counts in if its name ends in `Raw`.
    fn duration(&self, column: usize, raw_unit: f64) -> Result<f64> {
        let text = self.cells[column];
        if self.header.names[column].ends_with(['w', 'W', 'R']) {
            let count = clock::digits(text).ok_or_else(|| self.wrong(column, "a whole number"));
            return Ok(count? * raw_unit);
        }
        clock::duration(text).ok_or_else(|| self.wrong(column, "a duration such as 1-02:30:00"))
    }

    fn estimate(&self) -> Result<Option<f64>> {
        let unstated = ["", "Partition_Limit", "Partition+", "UNLIMITED", "INVALID"];
        let column = self.header.limit;
        let stated = column.filter(|_| !self.is_one_of(column, &unstated));
        let limit = stated.map(|column| self.duration(column, 60.0));
        Ok(limit.transpose()?.filter(|&limit| limit > 0.0))
    }

    fn cores(&self) -> Result<u32> {
        if let Some(column) = self.header.cpus {
            return self.cells[column].parse().map_err(|_| self.wrong(column, "a whole number"));
        }
        let mut lists = self.header.tres.iter().copied();
        let Some(column) = lists.find(|&column| !self.cells[column].is_empty()) else {
            return Ok(0);
        };
        let count = self.cells[column].split(',').find_map(|item| item.strip_prefix("cpu="));
        let count = count.and_then(|count| count.parse().ok());
        count.ok_or_else(|| self.wrong(column, "a list such as cpu=4,mem=2G"))
    }

    /// What release 1 left out.
    fn requests(&self, submit: f64) -> IgnoredRequests {
        let header = self.header;
        // In `gres/gpu:a100=2` the amount comes last, and may be 0.
        let asks_for = |resource: &str| {
            let lists = header.resources.iter().map(|&column| self.cells[column]);
            lists.filter(|list| list.contains(resource)).flat_map(|list| list.split(',')).any(
                |item| item.contains(resource) && !item.ends_with("=0") && !item.ends_with(":0"),
            )
        };
        let is_given = |column| !self.text(column).is_empty();
        let memory = self.text(header.memory);
        let has_memory = memory.contains(|c| matches!(c, '1'..='9')) || asks_for("mem=");
        let has_licences = is_given(header.licences) || asks_for("license/");
        let nodes = clock::digits(self.text(header.nodes)).or_else(|| {
            let mut items = header.tres.iter().flat_map(|&column| self.cells[column].rsplit(','));
            clock::digits(items.find_map(|item| item.strip_prefix("node="))?)
        });
        let eligible = clock::timestamp(self.text(header.eligible));
        // Slurm itself can take a second to make a job eligible.
        let was_held = eligible.is_some_and(|eligible| eligible > submit + 1.0);
        IgnoredRequests::default()
            .with(IgnoredRequest::Gpus, asks_for("gpu"))
            .with(IgnoredRequest::Memory, has_memory)
            .with(IgnoredRequest::Nodes, nodes > Some(1.0))
            .with(IgnoredRequest::Constraints, is_given(header.constraints))
            .with(IgnoredRequest::Licences, has_licences)
            .with(IgnoredRequest::Reservations, is_given(header.reservation))
            .with(IgnoredRequest::Dependencies, was_held)
    }

    pub(super) fn wrong(&self, column: usize, wanted: &str) -> ReadError {
        let (name, text) = (self.header.names[column], quoted(self.cells[column]));
        let problem = format!("{name} is {text}, which is not {wanted}");
        self.header.error(problem)
    }
}
