//! The result of a run in words.

use std::cmp::Reverse;

use makespan_engine::Summary;
use makespan_model::{METRICS, Metric, Setup, Tally};
use makespan_study::{FinishedRun, LowerBounds, RunResult};

use super::partitions;
use crate::words::{
    count, counted, date, duration, listed, optional, percent, plain_quantity, quantity, setting,
};
use crate::{DisplayUnit, Document, Table};

/// Longer tables are left to the files.
const MOST_ROWS: usize = 12;
/// More figures of each user than this would not fit side by side on a terminal.
const MOST_COLUMNS: usize = 5;
/// A log has many users, and its partitions say more.
const MOST_USERS_OF_A_LOG: usize = 5;

pub(in crate::results) fn body(run: &FinishedRun, result: &RunResult) -> Document {
    let (setup, summary) = (run.scenario.setup(), &run.summary);
    let mut document = Document::default();
    document.say(if setup.users.is_empty() {
        format!("The run {} lasted {}.", setting(setup), duration(summary.span_seconds()))
    } else {
        conclusion(setup, &summary.all)
    });
    partitions::verdict(result).into_iter().for_each(|verdict| document.say(verdict));
    key_figures(setup, summary, result, &mut document);
    describe_bounds(result.bounds, &mut document);
    describe_clocks(setup, &mut document);
    partitions::tables(result, &mut document);
    if measured_users(summary).len() > 1 {
        users(summary, result, &mut document);
    }
    let is_metered = summary.all.energy.is_some() || summary.all.cost.is_some();
    let kinds_of_gpu = result.hosts.iter().filter(|group| group.gpu_utilisation.is_some()).count();
    if (is_metered || kinds_of_gpu > 1) && (2..=MOST_ROWS).contains(&result.hosts.len()) {
        document.table(hosts(result, kinds_of_gpu > 0, is_metered));
    }
    if (1..=MOST_ROWS).contains(&result.vms.len()) {
        let moves = setup.platform.cloud.as_ref().is_some_and(|cloud| cloud.vms_change_hosts());
        let (host, hostless) = if moves { ("last host", "none") } else { ("host", "fits nowhere") };
        let mut table = Table::new(["VM", host]);
        for vm in &result.vms {
            table.row([&vm.name, vm.host.as_deref().unwrap_or(hostless)].map(str::to_owned));
        }
        document.table(table);
    }
    document
}

fn conclusion(setup: &Setup, all: &Tally) -> String {
    let (tasks, setting) = (counted(all.tasks(), "task"), setting(setup));
    match (all.makespan(), all.unfinished()) {
        (None, _) => format!("None of {tasks} ran {setting}."),
        (span, 0) => format!("{tasks} took {} {setting}.", duration(span)),
        (span, _) => format!(
            "{} of {tasks} got done in {} {setting}. Not done: {}.",
            count(all.done),
            duration(span),
            unfinished(all)
        ),
    }
}

fn unfinished(all: &Tally) -> String {
    let states = [
        (all.killed - all.cancelled, "killed at their estimate"),
        (all.cancelled, "cancelled by preemption"),
        (all.failed, "failed"),
        (all.rejected, "rejected"),
        (all.stuck, "stuck"),
    ];
    let present = states.into_iter().filter(|&(tasks, _)| tasks > 0);
    listed(present.map(|(tasks, state)| format!("{} {state}", count(tasks))))
}

/// All but those whose tasks only hold resources.
fn measured_users(summary: &Summary) -> Vec<usize> {
    let counts = |&user: &usize| summary.users[user].tasks() > 0 || summary.unmeasured.tasks() == 0;
    (0..summary.users.len()).filter(counts).collect()
}

/// The metrics that say something about this run.
fn shown_metrics(summary: &Summary, result: &RunResult) -> impl Iterator<Item = &'static Metric> {
    let users = measured_users(summary).len();
    METRICS.iter().filter(move |metric| {
        let value = result.figures.get(metric.key);
        match metric.key {
            "unfinished" | "preemptions" => value != Some(0.0),
            "refused_vms" | "mean_vm_wait" => value.is_some_and(|value| value > 0.0),
            "fairness" => users > 1,
            _ if users == 0 => value.is_some(),
            _ => (metric.needs.is_none() && !metric.needs_deadlines) || value.is_some(),
        }
    })
}

fn metric_text(metric: &Metric, value: Option<f64>) -> String {
    match metric.key {
        "utilisation" | "gpu_utilisation" => percent(value),
        "slatah" | "pdm" => optional(value.map(|share| 100.0 * share), "%"),
        _ => optional(value, metric.unit),
    }
}

fn key_figures(setup: &Setup, summary: &Summary, result: &RunResult, document: &mut Document) {
    let all = &summary.all;
    for metric in shown_metrics(summary, result) {
        document.figure(metric.label, metric_text(metric, result.figures.get(metric.key)));
        if metric.key == "makespan" && all.last_finish() != all.makespan() {
            let moment =
                setup.epoch().zip(all.last_finish()).map(|(epoch, time)| date(epoch + time));
            document.figure("last finish", moment.unwrap_or_else(|| duration(all.last_finish())));
        }
        if metric.key == "mean_wait" && result.recorded_waits.is_none() {
            for input in result.inputs.iter().filter(|input| input.recorded_mean_wait.is_some()) {
                let name = format!("mean wait recorded in {}", input.user);
                document.figure(name, duration(input.recorded_mean_wait));
            }
        }
    }
    if summary.outages > 0 || all.wasted > 0.0 {
        if summary.outages > 0 {
            document.figure("outages", count(summary.outages));
        }
        document.figure("retries", count(all.retries));
        document.figure("wasted work", quantity(all.wasted, "core-s"));
    }
    if summary.unmeasured.tasks() > 0 {
        document.figure("not measured", counted(summary.unmeasured.tasks(), "task"));
    }
    if !summary.users.is_empty()
        && summary.span_seconds() != all.makespan().filter(|&span| span > 0.0)
    {
        let is_metered = all.energy.is_some() || all.cost.is_some();
        let name = if is_metered { "use measured over" } else { "utilisation over" };
        document.figure(name, duration(summary.span_seconds()));
    }
    if let Some(busiest) = &result.bottleneck {
        let share = percent(Some(busiest.utilisation));
        let link = busiest.link.as_deref().unwrap_or_default();
        document.figure("bottleneck link", format!("{link}, {share} busy"));
    }
}

fn describe_bounds(bounds: LowerBounds, document: &mut Document) {
    let named = [
        (bounds.discrete, "discrete"),
        (bounds.fluid_with_transfer, "fluid with transfer"),
        (bounds.fluid, "fluid"),
    ];
    let text = |(time, name): (Option<f64>, _)| Some(format!("{} ({name})", quantity(time?, "s")));
    let times = listed(named.into_iter().filter_map(text)).replace(" and ", " or ");
    if !times.is_empty() {
        document.say(format!("No policy can finish before {times}."));
    }
}

/// Says where the clock of each log begins.
pub fn describe_clocks(setup: &Setup, document: &mut Document) {
    if let Some(epoch) = setup.epoch() {
        document.say(format!("Time 0 is {}.", date(epoch)));
    }
    for user in &setup.users {
        let notes = user.workload.list().map(|list| &list.notes);
        let offset = notes.filter(|notes| !notes.is_dated).and_then(|notes| notes.offset);
        if let Some(offset) = offset.filter(|&offset| offset != 0.0) {
            let offset = plain_quantity(offset, "s");
            document.say(format!("In the file of {}: time 0 is the log's {offset}.", user.name));
        }
    }
}

fn users(summary: &Summary, result: &RunResult, document: &mut Document) {
    let is_log = !result.partitions.is_empty() || result.recorded_waits.is_some();
    let most = if is_log { MOST_USERS_OF_A_LOG } else { MOST_ROWS };
    let mut shown = measured_users(summary);
    if shown.len() > most + usize::from(is_log) {
        let all = count(shown.len() as u64);
        document.say(format!("The {most} of {all} users with most tasks:"));
        shown.sort_by_key(|&user| Reverse(summary.users[user].tasks()));
        shown.truncate(most);
    }
    // Columns that a reader sets side by side share a unit.
    let alike = [&["finish", "makespan"][..], &["mean_wait", "p95_wait", "max_wait"]];
    let column = |key: &'static str, label: &str, base: &'static str| {
        let own = [key];
        let keys = alike.into_iter().find(|keys| keys.contains(&key)).unwrap_or(&own);
        let of_user =
            |&user: &usize| keys.iter().filter_map(move |key| result.users[user].figures.get(key));
        let values = shown.iter().flat_map(of_user);
        let unit = DisplayUnit::suiting(base, values);
        (key, unit.heading(label), unit)
    };
    let mut columns = vec![column("tasks", "tasks", "")];
    columns.extend((!is_log).then(|| column("finish", "finish", "s")));
    let metrics = shown_metrics(summary, result)
        .filter(|metric| metric.is_per_user && (metric.is_wait || !is_log));
    columns.extend(metrics.map(|metric| column(metric.key, metric.label, metric.unit)));

    let tables = columns.len().div_ceil(MOST_COLUMNS);
    for columns in columns.chunks(columns.len().div_ceil(tables)) {
        let headings = columns.iter().map(|(_, heading, _)| heading.as_str());
        let mut table = Table::new(["user"].into_iter().chain(headings));
        for user in shown.iter().map(|&user| &result.users[user]) {
            let cells = columns.iter().map(|(key, _, unit)| unit.number(user.figures.get(key)));
            table.row([user.name.clone()].into_iter().chain(cells));
        }
        document.table(table);
    }
}

fn hosts(result: &RunResult, has_gpus: bool, is_metered: bool) -> Table {
    let unit = DisplayUnit::suiting("J", result.hosts.iter().filter_map(|group| group.energy));
    let energy = unit.heading("energy");
    let mut header = vec!["hosts", "count", "utilisation"];
    header.extend(has_gpus.then_some("GPU utilisation"));
    header.extend([&energy, "cost"].into_iter().filter(|_| is_metered));
    let mut table = Table::new(header);
    for group in &result.hosts {
        let mut row = vec![group.name.clone(), group.count.to_string(), percent(group.utilisation)];
        row.extend(has_gpus.then(|| percent(group.gpu_utilisation)));
        if is_metered {
            row.extend([unit.number(group.energy), optional(group.cost, "")]);
        }
        table.row(row);
    }
    table
}
