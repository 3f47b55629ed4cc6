//! One moment of a run, in words and as JSON.

use makespan_report::words::{count, counted, duration, listed, number};
use makespan_report::{Document, Table};
use makespan_trace::{InFlight, Running, Snapshot, Waiting};
use serde_json::{Value, json};

/// Longer tables are left to the JSON.
const ROWS: usize = 40;

pub(super) fn account(state: &Snapshot) -> Document {
    let mut account = Document::default();
    account.say(format!(
        "At {}: {} running, {} waiting, {} in flight, {} down.",
        duration(Some(state.time)),
        counted(state.running.len() as u64, "task"),
        count(state.waiting.iter().map(|waiting| waiting.count).sum()),
        counted(state.in_flight.len() as u64, "transfer"),
        counted(state.down.len() as u64, "host"),
    ));
    section(
        &mut account,
        "Running",
        &["host", "user", "task", "cores", "phase", "since (s)"],
        &state.running,
        |run| {
            let more = (run.hosts.len() > 3).then(|| format!("{} more", run.hosts.len() - 3));
            let hosts = listed(run.hosts.iter().take(3).map(|(host, _)| host.clone()).chain(more));
            let cores: u32 = run.hosts.iter().map(|&(_, cores)| cores).sum();
            vec![
                hosts,
                run.user.clone(),
                run.task.clone(),
                cores.to_string(),
                run.phase.name().to_owned(),
                number(run.since),
            ]
        },
    );
    section(
        &mut account,
        "Waiting",
        &["user", "tasks", "count", "cores", "submitted (s)"],
        &state.waiting,
        |waiting| {
            let tasks = if waiting.count == 1 {
                waiting.first.clone()
            } else {
                format!("{} to {}", waiting.first, waiting.last)
            };
            vec![
                waiting.user.clone(),
                tasks,
                count(waiting.count),
                waiting.cores.to_string(),
                number(waiting.submit),
            ]
        },
    );
    section(
        &mut account,
        "In flight",
        &["from", "to", "user", "task", "bytes", "since (s)"],
        &state.in_flight,
        |data| {
            vec![
                data.src.clone(),
                data.dst.clone(),
                data.user.clone(),
                data.task.clone(),
                number(data.bytes),
                number(data.since),
            ]
        },
    );
    section(&mut account, "Down", &["host", "since (s)"], &state.down, |(host, since)| {
        vec![host.clone(), number(*since)]
    });
    account
}

fn section<T>(
    account: &mut Document,
    heading: &str,
    header: &[&str],
    items: &[T],
    row: impl Fn(&T) -> Vec<String>,
) {
    if items.is_empty() {
        return;
    }
    account.heading(heading);
    let mut table = Table::new(header.iter().copied());
    items.iter().take(ROWS).for_each(|item| table.row(row(item)));
    account.table(table);
    if items.len() > ROWS {
        account.say(format!(
            "{} more: narrow them down with --user or --host, or use --json.",
            count((items.len() - ROWS) as u64)
        ));
    }
}

pub(super) fn json(state: &Snapshot) -> Value {
    let running = |run: &Running| {
        let hosts: Value =
            run.hosts.iter().map(|(host, cores)| json!({ "host": host, "cores": cores })).collect();
        json!({
            "user": run.user,
            "task": run.task,
            "hosts": hosts,
            "phase": run.phase.name(),
            "since": run.since,
        })
    };
    let waiting = |tasks: &Waiting| {
        json!({
            "user": tasks.user,
            "first": tasks.first,
            "last": tasks.last,
            "count": tasks.count,
            "cores": tasks.cores,
            "submit": tasks.submit,
        })
    };
    let in_flight = |data: &InFlight| {
        json!({
            "user": data.user,
            "task": data.task,
            "src": data.src,
            "dst": data.dst,
            "bytes": data.bytes,
            "since": data.since,
        })
    };
    json!({ "at": {
        "time": state.time,
        "running": state.running.iter().map(running).collect::<Value>(),
        "waiting": state.waiting.iter().map(waiting).collect::<Value>(),
        "in_flight": state.in_flight.iter().map(in_flight).collect::<Value>(),
        "down": state.down.iter().map(|(host, since)| json!({
            "host": host,
            "since": since,
        })).collect::<Value>(),
    }})
}
