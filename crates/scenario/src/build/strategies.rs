//! The strategies of one player: their workload, with one key set to each value in turn.

use std::collections::HashMap;

use makespan_model::{Param, Workload, did_you_mean};

use super::workload::WorkloadBuilder;
use crate::diagnostic::{Place, Result, alternatives};
use crate::field::{Context, Field, Units, given};
use crate::keys::{GameKeys, UserKeys, WorkloadKeys};
use crate::scalars::{Word, to_param};
use crate::tree::Node;
use crate::{Strategy, overrides};

pub(super) const BLOCK: &str = "block";

pub(super) fn choices(
    keys: &GameKeys,
    (user, name): (&UserKeys, &str),
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<Vec<Strategy>> {
    let workload = &user.workload;
    check_varied_key(keys, workload, name)?;
    let is_block = *keys.vary == BLOCK;
    let size = given(&workload.size);
    let values: Vec<_> = match (user.strategies.as_ref().or(keys.strategies.as_ref()), size) {
        (Some(list), _) if list.items.is_empty() => {
            return Err(list.place.error("a player needs at least one strategy"));
        }
        (Some(list), _) => list.items.iter().map(|value| value.node.clone()).collect(),
        (None, Some(size)) if is_block => {
            let place = &workload.node.place;
            divisors(size).map(|block| Node::new(place, block as i64)).collect()
        }
        (None, _) => return Err(GameKeys::LAYOUT.missing(keys.vary.place(), "strategies")),
    };
    let mut seen: HashMap<String, &Place> = HashMap::new();
    let mut strategies = Vec::new();
    for value in &values {
        let (written, workload) =
            vary(keys, workload, value, workloads, context).map_err(|error| {
                error.related(&workload.node.place, "as a strategy for this workload")
            })?;
        if let Some(first) = seen.insert(written.to_string(), &value.place) {
            let error = value.place.error("this strategy stands twice");
            return Err(error.related(first, "first here"));
        }
        let as_written = value.value.to_toml();
        let label = match as_written.as_str() {
            Some(text) => text.to_owned(),
            None if user.strategies.is_none() && keys.strategies.is_none() => {
                as_written.to_string()
            }
            None => value.place.text().to_owned(),
        };
        let value = to_param(&written).unwrap_or_else(|| Param::Text(label.clone()));
        strategies.push(Strategy { value, label, workload });
    }
    let rank = |strategy: &Strategy| match strategy.value {
        Param::Number(number) => number,
        _ => f64::INFINITY,
    };
    strategies.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    Ok(strategies)
}

fn check_varied_key(keys: &GameKeys, workload: &WorkloadKeys, user: &str) -> Result<()> {
    let key = keys.vary.split('.').next().unwrap_or_default();
    let own: Vec<_> = WorkloadKeys::LAYOUT.names_for(workload.kind.word()).skip(1).collect();
    if own.contains(&key) {
        return Ok(());
    }
    let message = format!("user `{user}` has no `{key}` for the game to vary");
    let error = match keys.node.get("vary") {
        Some(vary) => vary.place.error(message).related(workload.kind.place(), "their workload"),
        None => workload.kind.error(message),
    };
    Err(error.help(match did_you_mean(key, own.iter().copied()) {
        Some(question) => question,
        None => format!(
            "under [game], leave them out of `players`, or give `strategies` and set `vary` to {}",
            alternatives(&own)
        ),
    }))
}

/// The workload with the varied key set to `value`, and that value in base units.
pub(super) fn vary(
    keys: &GameKeys,
    workload: &WorkloadKeys,
    value: &Node,
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<(toml::Value, Workload)> {
    let mut node = workload.node.clone();
    overrides::set(&mut node, &keys.vary, keys.vary.place(), value)?;
    let mut varied = WorkloadKeys::read(&node, context)?;
    let workload = workloads.build(&mut varied, context)?;
    let written = varied.write(Units::Base);
    let base = written.as_ref().and_then(|table| keys.vary.split('.').try_fold(table, descend));
    Ok((base.cloned().unwrap_or_else(|| value.value.to_toml()), workload))
}

/// One step along a path, as an override takes it. All the entries that `*` names are alike.
fn descend<'a>(value: &'a toml::Value, key: &str) -> Option<&'a toml::Value> {
    let Some(entries) = value.as_array() else {
        return value.get(key);
    };
    let has_id = |entry: &&toml::Value| {
        key == "*" || entry.get("id").and_then(toml::Value::as_str) == Some(key)
    };
    entries.iter().find(has_id).or_else(|| entries.get(key.parse::<usize>().ok()?))
}

fn divisors(size: u64) -> impl Iterator<Item = u64> {
    let small = (1..=size.isqrt()).filter(move |divisor| size.is_multiple_of(*divisor));
    small.flat_map(move |divisor| {
        let large = size / divisor;
        std::iter::once(divisor).chain((large != divisor).then_some(large))
    })
}
