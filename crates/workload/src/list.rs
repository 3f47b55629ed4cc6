//! What the tables of tasks and of flows share: a row for each, and unique ids.

use std::hash::BuildHasher;
use std::path::Path;

use makespan_model::{Labels, Task, TaskList};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::bytes::unreadable;
use crate::error::{Result, quoted};
use crate::{ReadError, ReadOptions, Rules, Table};

/// Reads every row of `table` with `read_row`, and the ids in the column `id`.
pub(crate) fn read_list(
    table: &mut Table,
    id: usize,
    file: &Path,
    options: &ReadOptions,
    mut read_row: impl FnMut(&Table) -> Result<Task>,
) -> Result<TaskList> {
    let mut list = TaskList::default();
    let has_ids = table.has(id);
    while table.next_row()? {
        let index = list.tasks.len();
        options.limits.check_tasks(index + 1, file)?;
        let reserved = list.tasks.try_reserve(1);
        reserved.map_err(|error| unreadable(file, &error.into()))?;
        list.tasks.push(read_row(table)?);
        match table.text(id) {
            "" if has_ids => list.ids.push(&index.to_string()),
            "" => {}
            text => list.ids.push(text),
        }
    }
    list.notes.skipped = table.skipped();
    if list.tasks.is_empty() && !list.notes.skipped.is_empty() {
        let fix = "check the headings that `columns` gives for `start` and `end`";
        return Err(ReadError::new(file, "no row is of a task that has run to its end", fix));
    }
    if list.tasks.is_empty() {
        let fix = "add rows below the header";
        return Err(ReadError::new(file, "the table has no rows", fix));
    }
    if options.rules == Rules::Current {
        table.check_unused(options)?;
    }
    if let Some((row, id)) = first_repeat(&list.ids) {
        table.return_to(row)?;
        let problem = format!("the id {} is used by an earlier row", quoted(id));
        return Err(table
            .error(problem, "give each row its own id, or give the workload ignore = [\"id\"]"));
    }
    list.notes.ignored = table.ignored();
    Ok(list)
}

pub(crate) fn first_repeat(ids: &Labels) -> Option<(usize, &str)> {
    // Ids that count upwards, as most do, are distinct without the cost of hashing them.
    let keys = ids.iter().map(|id| (id.len(), id));
    if keys.is_sorted_by(|earlier, later| earlier < later) {
        return None;
    }
    // Sorted hashes show that there is no repeat several times as fast as a set does.
    let mut hashes: Vec<u64> = ids.iter().map(|id| FxBuildHasher.hash_one(id)).collect();
    hashes.sort_unstable();
    if hashes.is_sorted_by(|earlier, later| earlier < later) {
        return None;
    }
    let mut seen = FxHashSet::default();
    ids.iter().enumerate().find(|(_, id)| !seen.insert(*id))
}
