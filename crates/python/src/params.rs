//! What a scenario tells a policy, as plain Python values. Tables are dicts with the scenario's keys.

use std::ops::Range;

use makespan::{
    Association, Component, Constraints, Order, Params, Partition, PreemptMode, Qos, Reservation,
    Split, Ties, UsageLimit,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};

use crate::views::TaskId;

pub(crate) const TIES: [(&str, Ties); 3] =
    [("interleave", Ties::Interleave), ("fifo", Ties::Fifo), ("random", Ties::Random)];

/// The fields of `makespan.Params`.
pub(crate) fn fields<'py>(py: Python<'py>, params: &Params<'_>) -> PyResult<Bound<'py, PyDict>> {
    let accounts = params.accounting().accounts.iter().map(|account| {
        let mut table = association(&account.association);
        table["parent"] = json!(account.parent);
        table["users"] = account.users.iter().map(association).collect();
        table
    });
    let plain = json!({
        "partitions": Value::from_iter(params.partitions().iter().map(partition)),
        "qos": Value::from_iter(params.accounting().qos.iter().map(qos)),
        "accounts": Value::from_iter(accounts),
        "epoch": params.epoch(),
        "weights": params.weights(),
        "ties": TIES.iter().find(|&&(_, ties)| ties == params.ties()).map(|&(word, _)| word),
        "order": match params.order() {
            Order::Arrival => "arrival",
            Order::ShortestFirst => "shortest-first",
            Order::FairShare => "fair-share",
        },
        "has_default_seed": params.has_default_seed(),
        "has_time_sharing": params.has_time_sharing(),
        "has_etc_matrix": params.has_etc_matrix(),
    });
    let fields = python(py, &plain)?.cast_into::<PyDict>()?;
    let plan = params.plan().map(|(task, node)| (TaskId(task), node.index()));
    fields.set_item("plan", Vec::from_iter(plan))?;
    Ok(fields)
}

pub(crate) fn python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (value.to_string(),))
}

pub(crate) fn reservation(reservation: &Reservation) -> (Option<String>, Vec<usize>, f64, f64) {
    (reservation.name.clone(), hosts(&reservation.hosts), reservation.at, reservation.until)
}

pub(crate) fn constraints(constraints: &Constraints) -> Value {
    json!({
        "split": match constraints.split {
            Split::Even(_) => "even",
            Split::Free { .. } => "free",
            _ => "as-needed",
        },
        "is_exclusive": constraints.is_exclusive,
        "takes_all_memory": constraints.takes_all_memory,
        "forbids_requeue": constraints.forbids_requeue,
        "partitions": constraints.partitions,
        "features": constraints.features,
        "reservation": constraints.reservation,
        "component": match constraints.component {
            Component::Leader(_) => "leader",
            Component::Follower => "follower",
            _ => "whole",
        },
        "throttle": constraints.throttle.map(|it| json!({ "array": it.array, "limit": it.limit })),
        "is_running": constraints.is_running,
    })
}

fn hosts(ranges: &[Range<usize>]) -> Vec<usize> {
    ranges.iter().cloned().flatten().collect()
}

fn partition(partition: &Partition) -> Value {
    json!({
        "name": partition.name,
        "hosts": hosts(&partition.hosts),
        "max_time": partition.max_time,
        "priority_tier": partition.priority_tier,
        "priority_job_factor": partition.priority_job_factor,
        "preempt_mode": preempt_mode(partition.preempt_mode),
        "qos": partition.qos,
        "billing": partition.billing.as_ref().map(|it| {
            json!({ "cores": it.cores, "gpus": it.gpus, "nodes": it.nodes, "memory": it.memory })
        }),
    })
}

fn qos(qos: &Qos) -> Value {
    json!({
        "name": qos.name,
        "priority": qos.priority,
        "preempt": qos.preempt,
        "preempt_mode": preempt_mode(qos.preempt_mode),
        "usage_factor": qos.usage_factor,
        "group": limit(&qos.group),
        "per_user": limit(&qos.per_user),
        "per_account": limit(&qos.per_account),
        "per_job": limit(&qos.per_job),
    })
}

fn association(association: &Association) -> Value {
    json!({
        "name": association.name,
        "shares": association.shares.map_or(json!("parent"), Value::from),
        "priority": association.priority,
        "group": limit(&association.group),
        "max_jobs": association.max_jobs,
        "per_job": limit(&association.per_job),
    })
}

fn limit(limit: &UsageLimit) -> Value {
    let UsageLimit { jobs, cores, gpus, nodes, memory, .. } = limit;
    json!({ "jobs": jobs, "cores": cores, "gpus": gpus, "nodes": nodes, "memory": memory })
}

fn preempt_mode(mode: PreemptMode) -> &'static str {
    match mode {
        PreemptMode::Requeue => "requeue",
        PreemptMode::Cancel => "cancel",
        _ => "off",
    }
}
