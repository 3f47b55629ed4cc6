//! CSV files of carbon intensity over time.

use std::path::Path;

use makespan_model::Carbon;
use makespan_model::units::Dimension::Time;

use crate::error::{Result, quoted};
use crate::{Column, ReadError, ReadOptions, Table, clock};

const TIME: usize = 0;
const CARBON: usize = 1;

const COLUMNS: [Column; 2] = [
    Column::new("time").of(Time).or(&["datetime", "timestamp", "date", "from", "start"]),
    Column::new("carbon").or(&["carbon_intensity", "intensity", "value"]),
];

/// The series of a file.
#[derive(Clone, Debug)]
pub struct CarbonFile {
    /// Its values.
    pub carbon: Carbon,
    /// Whether its times are dates, and so Unix times here.
    pub is_dated: bool,
}

/// Whether a unit is g/kWh, as in `gCO2eq/kWh`, or the same amount.
pub fn is_grams_per_kwh(unit: &str) -> bool {
    let mut unit = unit.to_lowercase().replace([' ', '-'], "").replace('₂', "2");
    for substance in ["co2eq", "co2e", "co2"] {
        unit = unit.replace(substance, "");
    }
    ["g/kwh", "kg/mwh"].contains(&unit.as_str())
}

/// Reads a CSV file with the columns `time` and `carbon`, in g/kWh.
pub fn read_carbon(path: &Path, options: &ReadOptions) -> Result<CarbonFile> {
    let mut table = Table::open(path, &COLUMNS, options)?;
    let unit = table.written_unit(CARBON);
    if !unit.is_empty() && !is_grams_per_kwh(unit) {
        let problem = format!("the column `carbon` is in {}", quoted(unit));
        return Err(table.header_error(problem, "convert it to g/kWh"));
    }
    let (mut points, mut is_dated) = (Vec::new(), None);
    while table.next_row()? {
        let text = table.name(TIME)?;
        let time = if *is_dated.get_or_insert_with(|| clock::is_like_date(text)) {
            clock::parse_date(text).or_else(|| clock::date(text)).ok_or_else(|| {
                let fix = "write every time as 2024-05-17T09:30:00, or every one as seconds";
                table.cell_error(TIME, "is not a date with the year first", fix)
            })?
        } else {
            table.number(TIME)?
        };
        if points.last().is_some_and(|&(before, _)| time <= before) {
            let fix = "sort the rows by time, and keep one for each time";
            return Err(table.cell_error(TIME, "is not later than the row before", fix));
        }
        points.push((time, table.number(CARBON)?));
    }
    let Some(is_dated) = is_dated else {
        return Err(ReadError::new(path, "the table has no rows", "add rows below the header"));
    };
    Ok(CarbonFile { carbon: Carbon::series(&points), is_dated })
}
