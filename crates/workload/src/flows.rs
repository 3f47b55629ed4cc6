//! CSV files of flows.

use std::path::Path;

use makespan_model::units::Dimension::{Data, Time};
use makespan_model::{Directory, Endpoint, Nature, Resources, Task, TaskList, host_id};

use crate::error::Result;
use crate::list::read_list;
use crate::{Column, ReadOptions, Table};

const ID: usize = 0;
const SRC: usize = 1;
const DST: usize = 2;
const BYTES: usize = 3;
const START: usize = 4;

const COLUMNS: [Column; 5] = [
    Column::new("id").or(&["flow"]).optional(),
    Column::new("src").or(&["source"]),
    Column::new("dst").or(&["destination"]),
    Column::new("bytes").or(&["size"]).of(Data),
    Column::new("start").of(Time).optional(),
];

/// Reads a CSV file of flows, with the columns `src`, `dst`, `bytes`, and optionally `start`, `id`.
pub fn read_flows(path: &Path, directory: &Directory, options: &ReadOptions) -> Result<TaskList> {
    let mut table = Table::open(path, &COLUMNS, options)
        .map_err(|error| error.or_name_columns("src = \"HEADING OR NUMBER\""))?;
    let mut ends = Vec::new();
    let list = read_list(&mut table, ID, path, options, |row| {
        let end = |column| endpoint(row, column, directory);
        ends.push((end(SRC)?, end(DST)?));
        Ok(Task {
            submit: row.optional_number(START)?.unwrap_or(0.0),
            input: row.number(BYTES)?,
            request: Resources::NONE,
            nature: Nature { staged: false, ..Nature::PLAIN },
            ..Task::new(0.0)
        })
    })?;
    Ok(TaskList { ends, ..list })
}

fn endpoint(row: &Table, column: usize, directory: &Directory) -> Result<Endpoint> {
    let name = row.name(column)?;
    if name == "broker" {
        return Ok(Endpoint::Broker);
    }
    match directory.find(name).map(|node| node.index()) {
        Some(host) if host < directory.hosts() => Ok(Endpoint::Host(host_id(host))),
        Some(_) => Err(row.cell_error(column, "is a VM", "name a host, or `broker`")),
        None => Err(row.cell_error(column, "is no host", &directory.advice(name))),
    }
}
