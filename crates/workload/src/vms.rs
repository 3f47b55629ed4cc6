//! The loads of VMs, and the requests for them.

use std::path::Path;

use makespan_model::units::Dimension::Time;

use crate::error::{Result, quoted};
use crate::limits::exceeded;
use crate::text::unquoted;
use crate::{Column, ReadError, ReadOptions, Table, read_lines};

const START: usize = 0;
const LIFETIME: usize = 1;

const COLUMNS: [Column; 3] = [
    Column::new("start").or(&["arrival", "arrival_time", "submit"]).of(Time),
    Column::new("lifetime").or(&["duration"]).of(Time),
    Column::new("id").or(&["vm", "name"]).optional(),
];

/// Reads one percentage from each line.
pub fn read_load(path: &Path, options: &ReadOptions) -> Result<Vec<f64>> {
    const FIX: &str = "give one number from 0 to 100 on each line, as in 12.5, and no header";
    let text = read_lines(path, options)?;
    let sample = |(line, text): (u64, &str)| {
        let cell = unquoted(text).trim_end_matches('%').trim_end();
        let problem = match cell.parse::<f64>() {
            // The sum turns -0 into 0.
            Ok(percent) if (0.0..=100.0).contains(&percent) => return Ok(percent + 0.0),
            Ok(_) => format!("{} is outside 0 to 100", quoted(cell)),
            // Passing over it would shift all later samples.
            Err(_) if cell.is_empty() => "the line is empty".to_owned(),
            Err(_) => format!("{} is not a number", quoted(cell)),
        };
        Err(ReadError::new(path, problem, FIX).on_line(line))
    };
    let samples: Vec<f64> =
        (1..).zip(text.trim_end().lines()).map(sample).collect::<Result<_>>()?;
    if samples.is_empty() {
        return Err(ReadError::new(path, "the file has no samples", FIX));
    }
    Ok(samples)
}

/// Reads the `start` and the `lifetime` of a VM from each row, of which there may be `most`. An
/// empty lifetime has no end.
pub fn read_requests(path: &Path, most: u64, options: &ReadOptions) -> Result<Vec<(f64, f64)>> {
    let (mut table, mut requests) = (Table::open(path, &COLUMNS, options)?, Vec::new());
    while table.next_row()? {
        if requests.len() as u64 == most {
            return Err(exceeded(path, "the table has", most, "VMs", "hosts"));
        }
        let lifetime = table.optional_number(LIFETIME)?.unwrap_or(f64::INFINITY);
        requests.push((table.number(START)?, lifetime));
    }
    if requests.is_empty() {
        return Err(ReadError::new(path, "the table has no VMs", "add a row for each"));
    }
    let Some(surplus) = table.numbers_left_out() else { return Ok(requests) };
    let fix =
        "remove what is not `start`, `lifetime` or `id`; each size of VM needs a group and a file";
    Err(ReadError::new(path, surplus.problem(), fix))
}
