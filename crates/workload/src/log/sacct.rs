//! The output of Slurm's `sacct --parsable2` and `sacct --parsable`.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Job, Log, Record, Request, Requests, clock};
use crate::error::{Result, quoted};
use crate::text::{Form, filled_lines, read_text};
use crate::{Limits, ReadError};

const SEPARATORS: [&str; 4] = ["|#", "|", "\t", ";"];

/// The most lines, such as a shell's prompt, above the header.
const TITLE_LINES: usize = 50;

/// Columns that users write into. Slurm does not quote a `|` in them.
const FREE_TEXT: [&str; 8] = [
    "JobName",
    "SubmitLine",
    "Comment",
    "AdminComment",
    "SystemComment",
    "Constraints",
    "WorkDir",
    "Extra",
];

const DUMP_AGAIN: &str = "dump it with `sacct --allusers --parsable2 --noconvert \
    --format=JobID,User,Partition,Submit,Start,End,Elapsed,Timelimit,NCPUS,ReqTRES`";

impl Log {
    /// Reads the output of `sacct --parsable2` or `sacct --parsable`.
    pub fn read_sacct(path: &Path, limits: &Limits) -> Result<Self> {
        let text = read_text(path, Form::Log, limits)?;
        let mut lines = filled_lines(&text);
        let mut top = lines.by_ref().take(TITLE_LINES + 1);
        let found = top.find_map(|(number, line)| Some((number, Header::parse(line, path)?)));
        let Some((number, header)) = found else {
            let problem = "there is no header with the column `Submit`, and `|` between its names";
            return Err(ReadError::new(path, problem, DUMP_AGAIN));
        };
        header.check().map_err(|error| error.on_line(number))?;

        let mut log = Self::new(path);
        let mut cells = Vec::new();
        // Dumps of adjoining periods both list the jobs that ran across the border.
        let mut seen = FxHashSet::default();
        for (number, line) in lines {
            split(line, header.separator, &mut cells);
            if cells.iter().all(|cell| cell.is_empty()) {
                continue;
            }
            let mut record = header.read(&cells).map_err(|error| error.on_line(number))?;
            if let Record::Usable { id, job, .. } = record
                && !id.is_empty()
                && !seen.insert((id, job.submit.to_bits(), job.wait.map(f64::to_bits)))
            {
                record = Record::Skipped("duplicate");
            }
            log.add(record, limits)?;
        }
        log.finished()
    }
}

fn split<'a>(line: &'a str, separator: &str, cells: &mut Vec<&'a str>) {
    let clean = |cell: &'a str| cell.trim_ascii().trim_matches('"');
    cells.clear();
    match separator.as_bytes() {
        // Splitting at a character is several times as fast.
        &[byte] => cells.extend(line.split(char::from(byte)).map(clean)),
        _ => cells.extend(line.split(separator).map(clean)),
    }
}

/// Where the columns are.
struct Header<'a> {
    file: &'a Path,
    separator: &'static str,
    names: Vec<&'a str>,
    submit: usize,
    id: Option<usize>,
    user: Option<usize>,
    partition: Option<usize>,
    state: Option<usize>,
    eligible: Option<usize>,
    start: Option<usize>,
    end: Option<usize>,
    elapsed: Option<usize>,
    limit: Option<usize>,
    cpus: Option<usize>,
    nodes: Option<usize>,
    memory: Option<usize>,
    constraints: Option<usize>,
    licences: Option<usize>,
    reservation: Option<usize>,
    resources: Vec<usize>,
    free_text: Vec<usize>,
}

impl<'a> Header<'a> {
    fn parse(line: &'a str, file: &'a Path) -> Option<Self> {
        let mut names = Vec::new();
        let (separator, submit) = SEPARATORS.into_iter().find_map(|separator| {
            split(line.trim_start_matches('#'), separator, &mut names);
            let is_submit = |name: &&str| name.eq_ignore_ascii_case("Submit");
            Some((separator, names.iter().position(is_submit)?))
        })?;
        let compact: Vec<_> = names.iter().map(|name| name.replace([' ', '_'], "")).collect();
        let find = |name: &&str| compact.iter().position(|n| n.eq_ignore_ascii_case(name));
        let first = |preferred: &[&str]| preferred.iter().find_map(find);
        let all = |wanted: &[&str]| wanted.iter().filter_map(find).collect();
        Some(Self {
            file,
            separator,
            submit,
            id: first(&["JobID", "JobIDRaw"]),
            user: first(&["User", "UID"]),
            partition: first(&["Partition"]),
            state: first(&["State"]),
            eligible: first(&["Eligible"]),
            start: first(&["Start"]),
            end: first(&["End"]),
            elapsed: first(&["Elapsed", "ElapsedRaw"]),
            limit: first(&["Timelimit", "TimelimitRaw"]),
            cpus: first(&["NCPUS", "AllocCPUS", "ReqCPUS"]),
            nodes: first(&["NNodes", "AllocNodes", "ReqNodes"]),
            memory: first(&["ReqMem"]),
            constraints: first(&["Constraints"]),
            licences: first(&["Licenses"]),
            reservation: first(&["Reservation"]),
            resources: all(&["ReqTRES", "AllocTRES", "ReqGRES", "AllocGRES"]),
            free_text: all(&FREE_TEXT),
            names,
        })
    }

    fn check(&self) -> Result<()> {
        let missing = if self.cpus.is_none() {
            "`NCPUS`"
        } else if self.elapsed.or(self.start.and(self.end)).is_none() {
            "`Elapsed`, nor both `Start` and `End`"
        } else if self.id.or(self.limit).is_none() {
            "`JobID` to tell jobs from their steps"
        } else {
            return Ok(());
        };
        Err(self.error(format!("there is no column {missing}")))
    }

    fn read<'t>(&self, cells: &[&'t str]) -> Result<Record<'t>> {
        let (found, wanted) = (cells.len(), self.names.len());
        if found == wanted {
            return Row::new(self, cells).record();
        }
        // The surplus belongs to some free text. That is harmless if all readings that work agree.
        let surplus = found.checked_sub(wanted).filter(|_| self.separator == "|");
        let ends_with_separator = surplus == Some(1) && cells[wanted].is_empty();
        let last = ends_with_separator.then_some(wanted - 1);
        let owners = self.free_text.iter().copied().chain(last);
        let mut readings = owners.filter_map(|owner| {
            let rest = owner + 1 + surplus?;
            let cells = [&cells[..=owner], &cells[rest..]].concat();
            Row::new(self, &cells).record().ok()
        });
        match readings.next() {
            Some(first) if readings.all(|other| other == first) => Ok(first),
            _ => Err(self.error(format!(
                "the header has {wanted} fields, but this row has {found}, \
                 perhaps for a separator or a line break in a job's name"
            ))),
        }
    }

    fn error(&self, problem: String) -> ReadError {
        ReadError::new(self.file, problem, DUMP_AGAIN)
    }
}

/// A row with one cell for each column.
struct Row<'a, 't> {
    header: &'a Header<'a>,
    cells: &'a [&'t str],
}

impl<'a, 't> Row<'a, 't> {
    fn new(header: &'a Header<'a>, cells: &'a [&'t str]) -> Self {
        Self { header, cells }
    }

    fn record(&self) -> Result<Record<'t>> {
        let header = self.header;
        if self.cells[header.submit].eq_ignore_ascii_case("Submit") {
            return Ok(Record::Skipped("repeated_header"));
        }
        let submit = self.instant(Some(header.submit))?;
        let is_step = match header.id {
            Some(id) => self.cells[id].contains('.'),
            None => self.text(header.limit).is_empty(),
        };
        if is_step {
            return Ok(Record::Skipped("job_step"));
        }
        let (start, end) = (self.instant(header.start)?, self.instant(header.end)?);
        if header.start.is_some() && start.is_none() {
            return Ok(Record::Skipped("never_started"));
        }
        let is_running = match header.end {
            Some(_) => end.is_none(),
            None => self.is_one_of(header.state, &["RUNNING", "SUSPENDED"]),
        };
        if is_running {
            return Ok(Record::Skipped("not_finished"));
        }
        let run = match header.elapsed {
            Some(elapsed) => self.duration(elapsed, 1.0)?,
            None => end.zip(start).map_or(0.0, |(end, start)| end - start),
        };
        if run <= 0.0 {
            return Ok(Record::Skipped("zero_elapsed"));
        }
        let Some(submit) = submit else {
            return Ok(Record::Skipped("no_submit"));
        };
        let cores = self.cores()?;
        if cores == 0 {
            return Ok(Record::Skipped("no_processors"));
        }
        let job = Job {
            submit,
            wait: start.map(|start| start - submit),
            run,
            estimate: self.estimate()?,
            cores,
            requests: self.requests(submit),
        };
        Ok(Record::Usable {
            job,
            id: self.text(header.id),
            user: self.text(header.user),
            partition: self.text(header.partition),
        })
    }

    fn text(&self, column: Option<usize>) -> &'t str {
        column.map_or("", |column| self.cells[column])
    }

    fn is_one_of(&self, column: Option<usize>, words: &[&str]) -> bool {
        let text = self.text(column);
        words.iter().any(|word| text.eq_ignore_ascii_case(word))
    }

    fn instant(&self, column: Option<usize>) -> Result<Option<f64>> {
        let given = column.filter(|_| !self.is_one_of(column, &["", "Unknown", "None"]));
        let parse = |column: usize| {
            clock::instant(self.cells[column])
                .ok_or_else(|| self.wrong(column, "a time such as 2024-05-17T09:30:00"))
        };
        given.map(parse).transpose()
    }

    /// `raw_unit` is the seconds that the column counts in if its name ends in `Raw`.
    fn duration(&self, column: usize, raw_unit: f64) -> Result<f64> {
        let text = self.cells[column];
        if self.header.names[column].ends_with(['w', 'W']) {
            let count = clock::digits(text).ok_or_else(|| self.wrong(column, "a whole number"));
            return Ok(count? * raw_unit);
        }
        clock::duration(text).ok_or_else(|| self.wrong(column, "a duration such as 1-02:30:00"))
    }

    fn estimate(&self) -> Result<Option<f64>> {
        let unstated = ["", "Partition_Limit", "UNLIMITED", "INVALID"];
        let column = self.header.limit;
        let stated = column.filter(|_| !self.is_one_of(column, &unstated));
        let limit = stated.map(|column| self.duration(column, 60.0));
        Ok(limit.transpose()?.filter(|&limit| limit > 0.0))
    }

    fn cores(&self) -> Result<u32> {
        let parse = |column: usize| {
            let cores = self.cells[column].parse();
            cores.map_err(|_| self.wrong(column, "a whole number"))
        };
        self.header.cpus.map_or(Ok(0), parse)
    }

    fn requests(&self, submit: f64) -> Requests {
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
        let nodes = clock::digits(self.text(header.nodes));
        let eligible = clock::instant(self.text(header.eligible));
        // Slurm itself can take a second to make a job eligible.
        let was_held = eligible.is_some_and(|eligible| eligible > submit + 1.0);
        Requests::default()
            .with(Request::Gpus, asks_for("gpu"))
            .with(Request::Memory, has_memory)
            .with(Request::Nodes, nodes > Some(1.0))
            .with(Request::Constraints, is_given(header.constraints))
            .with(Request::Licences, has_licences)
            .with(Request::Reservations, is_given(header.reservation))
            .with(Request::Dependencies, was_held)
    }

    fn wrong(&self, column: usize, wanted: &str) -> ReadError {
        let (name, text) = (self.header.names[column], quoted(self.cells[column]));
        let problem = format!("{name} is {text}, which is not {wanted}");
        self.header.error(problem)
    }
}
