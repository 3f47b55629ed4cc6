//! The strategies of one player: their workload, with one key or several set to other values.

use std::collections::HashMap;

use makespan_model::{Param, Workload, did_you_mean};

use super::workload::WorkloadBuilder;
use crate::diagnostic::{Place, Result, alternatives};
use crate::field::{Context, Field, Units, given};
use crate::keys::{GameKeys, UserKeys, WorkloadKeys};
use crate::scalars::{Word, to_param};
use crate::tree::{Entry, Node, Value};
use crate::{Strategy, overrides};

pub(super) const BLOCK: &str = "block";

pub(super) fn choices(
    keys: &GameKeys,
    (user, name): (&UserKeys, &str),
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<Vec<Strategy>> {
    let workload = &user.workload;
    let listed = user.strategies.as_ref().or(keys.strategies.as_ref());
    if listed.is_none_or(|list| list.items.iter().any(|value| !is_table(&value.node))) {
        check_varied_key(keys, workload, name)?;
    }
    let is_block = *keys.vary == BLOCK;
    let size = given(&workload.size);
    let values: Vec<_> = match (listed, size) {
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
    let mut strategies = strategies_of(keys, workload, &values, workloads, context)?;
    if listed.is_none() {
        let blocks = strategies.iter_mut().zip(&values);
        blocks.for_each(|(strategy, block)| strategy.label = block.value.to_toml().to_string());
    }
    let rank = |strategy: &Strategy| match strategy.value {
        Param::Number(number) => number,
        _ => f64::INFINITY,
    };
    strategies.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    Ok(strategies)
}

/// Whether the scenario gives a user something to choose, or their kind of workload does.
pub(super) fn has_choices(keys: &GameKeys, user: &UserKeys) -> bool {
    let is_listed = user.strategies.is_some() || keys.strategies.is_some();
    is_listed || keys.node.get("vary").is_some() || user.workload.size.is_some()
}

/// The strategies that are written as `values`, in their order.
pub(super) fn strategies_of(
    keys: &GameKeys,
    workload: &WorkloadKeys,
    values: &[Node],
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<Vec<Strategy>> {
    let mut seen: HashMap<String, &Place> = HashMap::new();
    let mut strategies = Vec::new();
    for value in values {
        let (written, workload) =
            vary(keys, workload, value, workloads, context).map_err(|error| {
                error.related(&workload.node.place, "as a strategy for this workload")
            })?;
        let settings = settings(keys, value);
        let in_base_units = |setting: &Setting| {
            let base =
                written.as_ref().and_then(|it| setting.path.split('.').try_fold(it, descend));
            base.cloned().unwrap_or_else(|| setting.value.value.to_toml())
        };
        let bases = Vec::from_iter(settings.iter().map(|it| (it.path.clone(), in_base_units(it))));
        if let Some(first) = seen.insert(format!("{bases:?}"), &value.place) {
            let error = value.place.error("this strategy stands twice");
            return Err(error.related(first, "first here"));
        }
        let param = |(path, base): &(String, toml::Value)| {
            (path.clone(), to_param(base).unwrap_or_else(|| Param::Text(base.to_string())))
        };
        strategies.push(if is_table(value) {
            let each = settings.iter().map(|it| format!("{}={}", it.path, label_of(it.value)));
            let label = format!("{{{}}}", Vec::from_iter(each).join(", "));
            let settings = Some(bases.iter().map(param).collect());
            Strategy { value: Param::Text(label.clone()), settings, label, workload }
        } else {
            let label = label_of(value);
            let value = to_param(&bases[0].1).unwrap_or_else(|| Param::Text(label.clone()));
            Strategy { value, settings: None, label, workload }
        });
    }
    Ok(strategies)
}

pub(super) fn is_table(strategy: &Node) -> bool {
    matches!(strategy.value, Value::Table(_))
}

fn label_of(value: &Node) -> String {
    value.word().map_or_else(|| value.value.to_toml().to_string(), str::to_owned)
}

/// A key of the workload that a strategy sets.
pub(super) struct Setting<'a> {
    pub path: String,
    /// Where the key was written.
    pub place: &'a Place,
    pub value: &'a Node,
}

/// What a strategy sets. A table within it changes only the keys that it has, unless it is a law.
pub(super) fn settings<'a>(keys: &'a GameKeys, strategy: &'a Node) -> Vec<Setting<'a>> {
    fn add<'a>(prefix: &str, table: &'a Node, settings: &mut Vec<Setting<'a>>) {
        for Entry { key, place, node } in table.entries().unwrap_or_default() {
            if is_table(node) && node.get("law").is_none() {
                add(&format!("{prefix}{key}."), node, settings);
            } else {
                settings.push(Setting { path: format!("{prefix}{key}"), place, value: node });
            }
        }
    }
    if !is_table(strategy) {
        let path = keys.vary.to_string();
        return vec![Setting { path, place: keys.vary.place(), value: strategy }];
    }
    let mut settings = Vec::new();
    add("", strategy, &mut settings);
    settings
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

/// The workload under a strategy, and its keys in base units.
pub(super) fn vary(
    keys: &GameKeys,
    workload: &WorkloadKeys,
    strategy: &Node,
    workloads: &WorkloadBuilder,
    context: &mut Context,
) -> Result<(Option<toml::Value>, Workload)> {
    let mut node = workload.node.clone();
    for Setting { path, place, value } in settings(keys, strategy) {
        if path == "kind" {
            return Err(place.error("a strategy cannot change the kind of a workload"));
        }
        overrides::set(&mut node, &path, place, value)?;
    }
    let mut varied = WorkloadKeys::read(&node, context)?;
    let workload = workloads.build(&mut varied, context)?;
    Ok((varied.write(Units::Base), workload))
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
