//! One moment of a run, in words.

use makespan_trace::{InFlight, Running, Snapshot, Waiting};

use crate::words::{count, counted, duration, number, sample};
use crate::{Document, Table};

/// Longer tables are left to the JSON.
const MOST_ROWS: usize = 40;
/// The most hosts of one task that are named.
const MOST_HOSTS: usize = 3;

pub(super) fn body(state: &Snapshot) -> Document {
    let mut document = Document::default();
    document.say(format!(
        "At {}: {} running, {} waiting, {} in flight, {} down.",
        duration(Some(state.time)),
        counted(state.running.len() as u64, "task"),
        count(state.waiting.iter().map(|waiting| waiting.count).sum()),
        counted(state.in_flight.len() as u64, "transfer"),
        counted(state.down.len() as u64, "host"),
    ));
    let header = ["host", "user", "task", "cores", "phase", "since (s)"];
    section(&mut document, "Running", header, state.running.iter().map(running));
    let header = ["user", "tasks", "count", "cores", "submitted (s)"];
    section(&mut document, "Waiting", header, state.waiting.iter().map(waiting));
    let header = ["from", "to", "user", "task", "bytes", "since (s)"];
    section(&mut document, "In flight", header, state.in_flight.iter().map(in_flight));
    let down = state.down.iter().map(|(host, since)| [host.clone(), number(*since)]);
    section(&mut document, "Down", ["host", "since (s)"], down);
    document
}

fn running(task: &Running) -> [String; 6] {
    let hosts = task.hosts.iter().take(MOST_HOSTS).map(|(host, _)| host.clone());
    let cores: u32 = task.hosts.iter().map(|&(_, cores)| cores).sum();
    [
        sample(hosts, task.hosts.len() as u64),
        task.user.clone(),
        task.task.clone(),
        cores.to_string(),
        task.phase.name().to_owned(),
        number(task.since),
    ]
}

fn waiting(tasks: &Waiting) -> [String; 5] {
    let Waiting { user, first, last, .. } = tasks;
    let ids = if tasks.count == 1 { first.clone() } else { format!("{first} to {last}") };
    [user.clone(), ids, count(tasks.count), tasks.cores.to_string(), number(tasks.submit)]
}

fn in_flight(data: &InFlight) -> [String; 6] {
    let InFlight { user, task, src, dst, bytes, since } = data.clone();
    [src, dst, user, task, number(bytes), number(since)]
}

fn section<const COLUMNS: usize>(
    document: &mut Document,
    heading: &str,
    header: [&str; COLUMNS],
    rows: impl ExactSizeIterator<Item = [String; COLUMNS]>,
) {
    let total = rows.len();
    if total == 0 {
        return;
    }
    document.heading(heading);
    let mut table = Table::new(header);
    rows.take(MOST_ROWS).for_each(|row| table.row(row));
    document.table(table);
    if total > MOST_ROWS {
        let rest = count((total - MOST_ROWS) as u64);
        document
            .say(format!("{rest} more: narrow them down with --user or --host, or use --json."));
    }
}
