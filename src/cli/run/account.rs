//! The results of a run in words.

use std::cmp::Reverse;

use makespan_engine::Summary;
use makespan_model::{Setup, Tally, node_id};
use makespan_report::words::setting;
use makespan_report::words::{
    count, counted, duration, listed, number, optional, percent, quantity,
};
use makespan_report::{Document, Table};
use serde_json::Value;

use crate::run::Names;

/// Longer tables are left to the files.
const ROWS: usize = 12;

pub(super) fn account(names: &Names, summary: &Summary, json: &Value) -> Document {
    let (setup, all) = (&names.setup, &summary.all);
    let mut account = Document::default();
    let tasks = counted(all.tasks(), "task");
    account.say(match (all.makespan(), all.unfinished()) {
        (None, _) => format!("None of {tasks} ran {}.", setting(setup)),
        (span, 0) => format!("{tasks} took {} {}.", duration(span), setting(setup)),
        (span, _) => format!(
            "{} of {tasks} got done in {} {}. Not done: {}.",
            count(all.done),
            duration(span),
            setting(setup),
            unfinished(all)
        ),
    });
    key_figures(setup, summary, json, &mut account);
    if let Some(bounds) = json["bounds"].as_object().filter(|bounds| !bounds.is_empty()) {
        let bound = |(key, value): (&String, &Value)| {
            format!("{} ({})", optional(value.as_f64(), "s"), key.replace('_', " "))
        };
        account.say(format!(
            "No policy can finish before {}.",
            listed(bounds.iter().rev().map(bound)).replace(" and ", " or ")
        ));
    }
    describe_clocks(setup, &mut account);
    if names.users.len() > 1 {
        users(names, summary, &mut account);
    }
    if all.energy.is_some() || all.cost.is_some() {
        hosts(json, &mut account);
    }
    if !summary.vm_hosts.is_empty() && summary.vm_hosts.len() <= ROWS {
        let mut table = Table::new(["VM", "host"]);
        for (vm, host) in (names.nodes.hosts()..).zip(&summary.vm_hosts) {
            table.row([
                names.nodes.name(node_id(vm)),
                host.map_or_else(
                    || "fits nowhere".to_owned(),
                    |host| names.nodes.name(host.node()),
                ),
            ]);
        }
        account.table(table);
    }
    account
}

fn unfinished(all: &Tally) -> String {
    let states = [
        (all.killed, "killed at their estimate"),
        (all.failed, "failed"),
        (all.rejected, "rejected"),
        (all.stuck, "stuck"),
    ];
    listed(
        states
            .into_iter()
            .filter(|&(tasks, _)| tasks > 0)
            .map(|(tasks, state)| format!("{} {state}", count(tasks))),
    )
}

fn key_figures(setup: &Setup, summary: &Summary, json: &Value, account: &mut Document) {
    let all = &summary.all;
    account.figure("makespan", duration(all.makespan()));
    if all.last_finish() != all.makespan() {
        account.figure("last finish", duration(all.last_finish()));
    }
    account.figure("mean wait", duration(all.mean_wait()));
    for user in &setup.users {
        if let Some(recorded) = user.workload.list().and_then(|list| list.notes.recorded_mean_wait)
        {
            account
                .figure(format!("mean wait recorded in {}", user.name), duration(Some(recorded)));
        }
    }
    account.figure("mean response", duration(all.mean_response()));
    account.figure("mean bounded slowdown", optional(all.mean_bounded_slowdown(), ""));
    account.figure("utilisation", percent(summary.utilisation()));
    if let Some(joules) = all.energy {
        account.figure(
            "energy",
            format!("{} ({})", quantity(joules, "J"), quantity(joules / 3.6e6, "kWh")),
        );
    }
    if let Some(cost) = all.cost {
        account.figure("cost", number(cost));
    }
    if summary.outages > 0 || all.wasted > 0.0 {
        account.figure("outages", count(summary.outages));
        account.figure("retries", count(all.retries));
        account.figure("wasted work", quantity(all.wasted, "core-s"));
    }
    if let Some(link) = json["bottleneck"]["link"].as_str() {
        account.figure(
            "bottleneck link",
            format!("{link}, {} busy", percent(json["bottleneck"]["utilisation"].as_f64())),
        );
    }
}

/// Says where the clock of each log begins.
pub(in crate::cli) fn describe_clocks(setup: &Setup, account: &mut Document) {
    for user in &setup.users {
        let offset = user.workload.list().and_then(|list| list.notes.offset);
        if let Some(offset) = offset.filter(|&offset| offset != 0.0) {
            let offset = quantity(offset, "s");
            account.say(format!("In the file of {}: time 0 is the log's {offset}.", user.name));
        }
    }
}

fn users(names: &Names, summary: &Summary, account: &mut Document) {
    let mut shown: Vec<usize> = (0..names.users.len()).collect();
    if shown.len() > ROWS {
        account.say(format!("The {ROWS} of {} users with most tasks:", count(shown.len() as u64)));
        shown.sort_by_key(|&user| Reverse(summary.users[user].tasks()));
        shown.truncate(ROWS);
    }
    type Column = (&'static str, bool, fn(&Tally) -> Option<f64>);
    let columns: [Column; 6] = [
        ("tasks", true, |user| Some(user.tasks() as f64)),
        ("not done", summary.all.unfinished() > 0, |user| Some(user.unfinished() as f64)),
        ("finish (s)", true, Tally::last_finish),
        ("mean wait (s)", true, Tally::mean_wait),
        ("energy (J)", summary.all.energy.is_some(), |user| user.energy),
        ("cost", summary.all.cost.is_some(), |user| user.cost),
    ];
    let columns = || columns.iter().filter(|column| column.1);
    let mut table = Table::new(["user"].into_iter().chain(columns().map(|column| column.0)));
    for user in shown {
        let cells = columns().map(|column| optional(column.2(&summary.users[user]), ""));
        table.row([names.users[user].clone()].into_iter().chain(cells));
    }
    account.table(table);
}

fn hosts(json: &Value, account: &mut Document) {
    let Some(groups) = json["hosts"].as_array().filter(|groups| (2..=ROWS).contains(&groups.len()))
    else {
        return;
    };
    let mut table = Table::new(["hosts", "count", "utilisation", "energy (J)", "cost"]);
    for group in groups {
        let figure = |key: &str| optional(group[key].as_f64(), "");
        let name = group["name"].as_str().unwrap_or_default().to_owned();
        table.row([
            name,
            figure("count"),
            percent(group["utilisation"].as_f64()),
            figure("energy"),
            figure("cost"),
        ]);
    }
    account.table(table);
}
