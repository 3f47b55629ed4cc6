//! CSV files of tasks.

mod row;

use std::path::Path;

use makespan_model::units::Dimension::{Data, Time, Work};
use makespan_model::{Directory, Task, TaskList, Timing};

use self::row::TaskReader;
use crate::error::Result;
use crate::list::read_list;
use crate::text::{filled_lines, read_lines};
use crate::{Column, ReadError, ReadOptions, Rules, Table, clock};

const ID: usize = 0;
const WORK: usize = 1;
const SUBMIT: usize = 2;
const CORES: usize = 3;
const MEMORY: usize = 4;
const INPUT: usize = 5;
const OUTPUT: usize = 6;
const ESTIMATE: usize = 7;
const ON: usize = 8;
const DURATION: usize = 9;
const USER: usize = 10;
const GPUS: usize = 11;
const NODES: usize = 12;
const PARTITION: usize = 13;
const FEATURES: usize = 14;
const START: usize = 15;
const END: usize = 16;
const DEADLINE: usize = 17;
const DUE: usize = 18;

#[rustfmt::skip]
const COLUMNS: [Column; 21] = [
    Column::new("id").or(&["task", "task_id", "cloudlet_id", "cloudlet", "job_id"]).optional(),
    Column::new("work").of(Work).one_of()
        .or(&["length [MI]", "lengths [MI]", "cloudlet_length [MI]", "cloudlet_lengths [MI]",
            "task_length [MI]"]),
    Column::new("submit").of(Time).optional().or(&[
        "submit_time", "submission_time", "submission", "submitted", "subtime", "arrival",
        "arrival_time", "release", "release_time", "submission_delay",
    ]),
    Column::new("cores").optional().or(&[
        "num_cores", "pes", "num_pes", "number_of_pes", "pes_number", "cpus", "ncpus", "num_cpus",
        "num_cpu", "cpu_num", "processors", "procs",
    ]),
    Column::new("memory").of(Data).optional().or(&["mem", "ram [MB]"]),
    Column::new("input").of(Data).optional().or(&["input_size", "file_size", "cloudlet_file_size"]),
    Column::new("output").of(Data).optional().or(&["output_size", "cloudlet_output_size"]),
    Column::new("estimate").of(Time).optional().or(&["time_limit", "requested_time"]),
    Column::new("on").optional(),
    Column::new("duration").of(Time).one_of().or(&[
        "runtime", "execution_time", "exec_time", "processing_time", "service_time", "burst_time",
        "elapsed",
    ]),
    Column::new("user").optional().or(&["username", "user_id", "uid"]),
    Column::new("gpus").optional().or(&[
        "gpu", "ngpus", "num_gpu", "num_gpus", "gpu_num", "gpu_count", "num_chips", "gres",
    ]),
    Column::new("nodes").optional().or(&["nnodes", "num_nodes", "node_num", "node_count"]),
    Column::new("partition").optional().or(&["vc", "virtual_cluster"]),
    Column::new("features").optional()
        .or(&["feature", "constraint", "constraints", "gpu_type", "gpu_model", "gpu_spec",
            "chip_type"]),
    // A start may be meant as the submit, and an end as a deadline.
    Column::new("start").of(Time).optional().only_if_named(),
    Column::new("end").of(Time).one_of().only_if_named(),
    Column::new("deadline").of(Time).optional().or(&["relative_deadline"]),
    // A due date is a time on the clock of the submits.
    Column::new("due").of(Time).optional().or(&["due_date", "due_time", "absolute_deadline"]),
    Column::new("after").refused("gives dependencies, which only inline tasks and workflows have")
        .or(&["depends_on", "dependency", "dependencies", "parents", "predecessors"]),
    Column::new("times").refused("gives times by host, which only inline tasks and `etc` have"),
];

/// Bare memory that stays below this many bytes probably lacks a unit.
pub const PLAUSIBLE_MEMORY: f64 = 1e5;

/// Bare work that stays below this many flop is probably meant as MI or as seconds.
pub const PLAUSIBLE_WORK: f64 = 1e6;

/// The tasks of a CSV file.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskFile {
    /// The tasks.
    pub list: TaskList,
    /// A warning that `memory` is so small that it probably lacks a unit.
    pub tiny_memory: Option<ReadError>,
    /// The same for `work`. It applies only if the hosts have realistic speeds.
    pub tiny_work: Option<ReadError>,
}

/// Reads a CSV file of tasks. `directory` resolves the column `on`.
pub fn read_tasks(path: &Path, directory: &Directory, options: &ReadOptions) -> Result<TaskFile> {
    let mut table = open(path, options)?;
    if table.has(START) && !table.has(SUBMIT) {
        let fix = "name both in `columns`, or only `submit` if tasks arrive at those times";
        return Err(table.header_error("the table has a `start` but no `submit`".to_owned(), fix));
    }
    if table.has(DEADLINE) && table.has(DUE) {
        let fix = "give the workload ignore = [\"due\"] or ignore = [\"deadline\"]";
        return Err(table.header_error("the table has both `deadline` and `due`".to_owned(), fix));
    }
    if table.has(END) {
        table.skip_rows_without(&[(START, "never_started"), (END, "not_finished")]);
    }
    let mut reader = TaskReader::new(&table, directory, options.rules);
    let mut list = read_list(&mut table, ID, path, options, |row| reader.task(row))?;
    reader.finish(&mut list);
    if options.rules == Rules::Current {
        refuse_serial_dates(&mut table, &list.tasks)?;
        refuse_small_units(&mut table, &list.tasks)?;
    }
    let memory = list.tasks.iter().map(|task| task.request.memory());
    let tiny_memory = is_small_and_bare(&mut table, MEMORY, memory, PLAUSIBLE_MEMORY)?.then(|| {
        let fix =
            "give the unit in the header, as in `memory [MB]`, or `memory [B]` if that is meant";
        table.cell_error(MEMORY, "is in bytes, which is very little", fix)
    });
    let flop = |task: &Task| if task.nature.timing == Timing::Flop { task.work } else { 0.0 };
    let work = list.tasks.iter().map(flop);
    let tiny_work = is_small_and_bare(&mut table, WORK, work, PLAUSIBLE_WORK)?.then(|| {
        let fix =
            "give the unit in the header, as in `work [MI]`, or `work [flop]` if that is meant";
        table.cell_error(WORK, "is in flop, and so little is implausible", fix)
    });
    Ok(TaskFile { list, tiny_memory, tiny_work })
}

fn open(path: &Path, options: &ReadOptions) -> Result<Table> {
    let text = read_lines(path, options)?;
    if options.rules == Rules::Release1 {
        return Table::parse(text, path, &columns_of_release_1(), options);
    }
    let first = filled_lines(&text).next().filter(|_| options.columns.is_empty());
    let Some((line, first)) = first.filter(|_| is_bare_list(&text)) else {
        return Table::parse(text, path, &COLUMNS, options)
            .map_err(|error| error.or_name_columns("work = \"HEADING OR NUMBER [MI]\""));
    };
    if options.lists_lengths || first.trim_end().ends_with(char::is_alphabetic) {
        return Table::bare(text, path, &COLUMNS, "length");
    }
    let fix = "give the workload columns = { work = \"1 [MI]\" } for lengths, \
               or columns = { duration = \"1 [s]\" } for run times";
    Err(ReadError::new(path, "nothing says what the numbers of this list are", fix).on_line(line))
}

/// Whether it begins with one amount of work on each line. A title may be a lone number too.
fn is_bare_list(text: &str) -> bool {
    let mut top = filled_lines(text).take(2);
    top.all(|(_, line)| makespan_model::units::parse(line, Work).is_ok())
}

/// Release 1 knew the columns up to `on`, by their first names and `task`.
fn columns_of_release_1() -> Vec<Column> {
    let known = |(index, column): (usize, Column)| match index {
        ID => column.or(&["task"]),
        WORK..=ON => column.or(&[]),
        _ => Column::NONE,
    };
    COLUMNS.into_iter().enumerate().map(known).collect()
}

/// A spreadsheet that loses a date's format saves it as days since 1900, with a fraction.
fn refuse_serial_dates(table: &mut Table, tasks: &[Task]) -> Result<()> {
    const YEARS_2000_TO_2050: std::ops::Range<f64> = 36_526.0..54_789.0;
    let mut submits = tasks.iter().map(|task| task.submit);
    if !submits.clone().all(|submit| YEARS_2000_TO_2050.contains(&submit)) {
        return Ok(());
    }
    let Some(row) = submits.position(|submit| submit.fract() != 0.0) else { return Ok(()) };
    table.return_to(row)?;
    if !table.is_bare(SUBMIT) {
        return Ok(());
    }
    let fix = "give the unit in the header: `submit [d]` for dates, or `submit [s]`";
    Err(table.cell_error(SUBMIT, "may be seconds, or a spreadsheet's number for a date", fix))
}

/// As seconds, such submits would lie a thousand times too far apart, and no task would wait.
fn refuse_small_units(table: &mut Table, tasks: &[Task]) -> Result<()> {
    const CENTURY: f64 = 100.0 * 365.25 * 86_400.0;
    let submits = tasks.iter().map(|task| task.submit);
    let first = submits.clone().fold(f64::INFINITY, f64::min);
    let is_late = |submit: f64| submit > (first + CENTURY).min(clock::LATEST);
    let Some(row) = submits.clone().position(is_late) else { return Ok(()) };
    table.return_to(row)?;
    if !table.is_bare(SUBMIT) {
        return Ok(());
    }
    let fix = format!("{}, or [us], or [s] if that is meant", table.line_with_unit(SUBMIT, "ms"));
    Err(table.cell_error(SUBMIT, "is implausibly late for seconds", &fix))
}

/// Whether all of a column is below `plausible`, and its first value above 0 has no unit. If so,
/// the table is left at that row.
fn is_small_and_bare(
    table: &mut Table,
    column: usize,
    mut values: impl Iterator<Item = f64> + Clone,
    plausible: f64,
) -> Result<bool> {
    let is_small = table.has(column) && values.clone().all(|value| value < plausible);
    let Some(row) = is_small.then(|| values.position(|value| value > 0.0)).flatten() else {
        return Ok(false);
    };
    table.return_to(row)?;
    Ok(table.is_bare(column))
}
