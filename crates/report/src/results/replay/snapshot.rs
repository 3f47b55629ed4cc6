//! One moment of a run, in words.

use makespan_trace::{InFlight, Reserved, Running, Snapshot, VmState, Waiting};

use crate::words::{clock, count, counted, number, plain_quantity, sample};
use crate::{Document, Table};

/// Longer tables are left to the JSON.
const MOST_ROWS: usize = 40;
/// The most hosts of one task that are named.
const MOST_HOSTS: usize = 3;

pub(super) fn body(state: &Snapshot) -> Document {
    let mut document = Document::default();
    // Moments stay in seconds, as `--at` and the trace have them.
    let (seconds, on_clock) = (plain_quantity(state.time, "s"), clock(state.time, 2));
    let moment = if seconds == on_clock { seconds } else { format!("{seconds} ({on_clock})") };
    document.say(format!(
        "At {moment}: {} running, {} waiting, {} in flight, {} down.",
        counted(state.running.len() as u64, "task"),
        count(state.waiting.iter().map(|waiting| waiting.count).sum()),
        counted(state.in_flight.len() as u64, "transfer"),
        counted(state.down.len() as u64, "host"),
    ));
    let header =
        ["host", "user", "task", "partition", "cores", "GPUs", "preempted", "phase", "since (s)"];
    section(&mut document, "Running", header, state.running.iter().map(running));
    let header =
        ["user", "tasks", "partition", "count", "cores", "GPUs", "preempted", "submitted (s)"];
    section(&mut document, "Waiting", header, state.waiting.iter().map(waiting));
    let header = ["from", "to", "user", "task", "bytes", "since (s)"];
    section(&mut document, "In flight", header, state.in_flight.iter().map(in_flight));
    let down = state.down.iter().map(|(host, since)| [host.clone(), number(*since)]);
    section(&mut document, "Down", ["host", "since (s)"], down);
    let header = ["for", "hosts", "since (s)", "until (s)"];
    section(&mut document, "Reserved", header, state.reserved.iter().map(reserved));
    let header = ["VM", "phase", "host", "to", "since (s)"];
    section(&mut document, "VMs", header, state.vm_states.iter().map(vm));
    let asleep = state.asleep.iter().map(|(host, since)| [host.clone(), number(*since)]);
    section(&mut document, "Asleep", ["host", "since (s)"], asleep);
    document
}

fn vm(state: &VmState) -> [String; 5] {
    let VmState { vm, phase, host, target, since } = state.clone();
    [
        vm,
        phase.name().to_owned(),
        host.unwrap_or_default(),
        target.unwrap_or_default(),
        number(since),
    ]
}

fn reserved(Reserved { name, hosts, since, until }: &Reserved) -> [String; 4] {
    let hosts = sample(hosts.iter().take(MOST_HOSTS).cloned(), hosts.len() as u64);
    [name.as_deref().unwrap_or("maintenance").to_owned(), hosts, number(*since), number(*until)]
}

/// Empty for none, so that a column which is of no concern is left out.
fn if_any(number: u32) -> String {
    if number > 0 { number.to_string() } else { String::new() }
}

fn marked(ids: &str, is_measured: bool) -> String {
    if is_measured { ids.to_owned() } else { format!("{ids} (not measured)") }
}

fn running(task: &Running) -> [String; 9] {
    let hosts = task.hosts.iter().take(MOST_HOSTS).map(|(host, _)| host.clone());
    let cores: u32 = task.hosts.iter().map(|&(_, cores)| cores).sum();
    [
        sample(hosts, task.hosts.len() as u64),
        task.user.clone(),
        marked(&task.task, task.measured),
        task.partition.clone().unwrap_or_default(),
        cores.to_string(),
        if_any(task.gpus),
        if_any(task.preemptions),
        task.phase.name().to_owned(),
        number(task.since),
    ]
}

fn waiting(tasks: &Waiting) -> [String; 8] {
    let Waiting { user, first, last, .. } = tasks;
    let ids = if tasks.count == 1 { first.clone() } else { format!("{first} to {last}") };
    [
        user.clone(),
        marked(&ids, tasks.measured),
        tasks.partition.clone().unwrap_or_default(),
        count(tasks.count),
        tasks.cores.to_string(),
        if_any(tasks.gpus),
        if_any(tasks.preemptions),
        number(tasks.submit),
    ]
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
    let rows = Vec::from_iter(rows.take(MOST_ROWS));
    let is_filled = |&column: &usize| rows.iter().any(|row| !row[column].is_empty());
    let columns = Vec::from_iter((0..COLUMNS).filter(is_filled));
    let mut table = Table::new(columns.iter().map(|&column| header[column]));
    rows.iter().for_each(|row| table.row(columns.iter().map(|&column| row[column].clone())));
    document.table(table);
    if total > MOST_ROWS {
        let rest = count((total - MOST_ROWS) as u64);
        document
            .say(format!("{rest} more: narrow them down with --user or --host, or use --json."));
    }
}
