//! The results of a run as JSON.

use makespan_engine::Summary;
use makespan_model::{Directory, HostGroup, HostId, InputNotes, Setup, Tally, User, node_id};
use makespan_scenario::Scenario;
use makespan_study::json::merged;
use makespan_study::{Caveat, bounds_of};
use serde_json::{Map, Value, json};

pub(in crate::cli) fn json(scenario: &Scenario, summary: &Summary) -> Value {
    let setup = scenario.setup();
    let names = Directory::new(&setup.platform);
    let user = |(name, tally): (String, &Tally)| {
        merged(json!({ "name": name, "finish": tally.last_finish() }), totals(tally))
    };
    let vm = |(vm, host): (usize, &Option<HostId>)| {
        json!({
            "name": names.name(node_id(vm)),
            "host": host.map(|host| names.name(host.node())),
        })
    };
    let head = json!({
        "policy": setup.scheduler.policy,
        "seed": setup.seed,
        "makespan": summary.all.makespan(),
        "last_finish": summary.all.last_finish(),
        "events": summary.events,
        "utilisation": summary.utilisation(),
        "fairness": summary.fairness(),
        "p95_wait": summary.totals().wait_percentile(95),
        "outages": summary.outages,
    });
    let details = json!({
        "bottleneck": bottleneck(summary, &names),
        "bounds": bounds(setup),
        "users": setup.user_names().into_iter().zip(&summary.users).map(user).collect::<Value>(),
        "hosts": groups(setup, summary),
        "vms": (names.hosts()..).zip(&summary.vm_hosts).map(vm).collect::<Value>(),
        "inputs": setup.users.iter().filter_map(input).collect::<Value>(),
        "caveats": Caveat::of_run(scenario, summary),
    });
    merged(merged(head, totals(&summary.all)), details)
}

fn totals(tally: &Tally) -> Value {
    json!({
        "tasks": tally.tasks(),
        "done": tally.done,
        "unfinished": tally.unfinished(),
        "killed": tally.killed,
        "failed": tally.failed,
        "rejected": tally.rejected,
        "stuck": tally.stuck,
        "retries": tally.retries,
        "mean_wait": tally.mean_wait(),
        "max_wait": tally.max_wait(),
        "mean_response": tally.mean_response(),
        "mean_bounded_slowdown": tally.mean_bounded_slowdown(),
        "core_seconds": tally.busy,
        "wasted_core_seconds": tally.wasted,
        "energy": tally.energy,
        "cost": tally.cost,
    })
}

/// One entry for each of `[[hosts]]`, since single hosts may be millions.
fn groups(setup: &Setup, summary: &Summary) -> Value {
    let mut first = 0;
    let group = |group: &HostGroup| {
        let hosts = first..first + group.naming.members();
        first = hosts.end;
        let total = |values: &[f64]| {
            values
                .get(hosts.clone())
                .filter(|_| !values.is_empty())
                .map(|values| values.iter().fold(0.0, |sum, value| sum + value))
        };
        let busy: f64 = summary.hosts[hosts.clone()].iter().map(|host| host.busy).sum();
        let cores = hosts.len() as f64 * f64::from(group.capacity.cores);
        json!({
            "name": group.naming.name,
            "count": hosts.len(),
            "utilisation": summary.all.makespan().map(|span| busy / (cores * span)),
            "energy": total(&summary.host_energy),
            "cost": total(&summary.host_cost),
        })
    };
    setup.platform.hosts.iter().map(group).collect()
}

/// The first link of highest utilisation.
fn bottleneck(summary: &Summary, names: &Directory) -> Value {
    let (mut highest, mut found) = (0.0, Value::Null);
    summary.each_link(|link| {
        if let Some(utilisation) = link.utilisation.filter(|&utilisation| utilisation > highest) {
            highest = utilisation;
            found = json!({
                "link": link.name(names),
                "utilisation": utilisation,
                "bytes": link.bytes,
            });
        }
    });
    found
}

fn bounds(setup: &Setup) -> Map<String, Value> {
    let Some(bounds) = bounds_of(setup) else { return Map::new() };
    let all = [
        ("fluid", Some(bounds.fluid())),
        ("fluid_with_transfer", bounds.fluid_with_transfer()),
        ("discrete", bounds.discrete()),
    ];
    all.into_iter().filter_map(|(key, bound)| Some((key.to_owned(), bound?.into()))).collect()
}

fn input(user: &User) -> Option<Value> {
    let notes =
        Some(&user.workload.list()?.notes).filter(|&notes| *notes != InputNotes::default())?;
    Some(json!({
        "user": user.name,
        "skipped": notes.skipped.iter().copied().collect::<Value>(),
        "ignored": notes.ignored.iter().cloned().collect::<Value>(),
        "offset": notes.offset,
        "recorded_mean_wait": notes.recorded_mean_wait,
    }))
}
