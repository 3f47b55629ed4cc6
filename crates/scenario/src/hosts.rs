//! Keys that name hosts.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use makespan_model::{Directory, Platform};
use makespan_workload::slurm::expand_hosts;
use serde_json::{Value as Json, json};

use crate::diagnostic::{Place, Result};
use crate::field::{At, Context, Scalar};
use crate::tree::{Node, Value};

/// Hosts, groups or host lists: one, or a list of them.
pub(crate) struct HostSet;

impl Scalar for HostSet {
    type Value = Vec<(String, Place)>;

    fn parse(node: &Node, _: &mut Context) -> Result<Self::Value> {
        let nodes = match &node.value {
            Value::List(nodes) => nodes.as_slice(),
            _ => std::slice::from_ref(node),
        };
        let entry = |node: &Node| match node.word() {
            Some(word) => Ok((word.to_owned(), node.place.clone())),
            None => Err(node.mismatch("a host, a group or a host list such as \"c[1-6]\"")),
        };
        nodes.iter().map(entry).collect()
    }

    fn schema() -> Json {
        json!({ "type": ["array", "string", "integer"], "items": { "type": ["string", "integer"] } })
    }
}

/// The names that a host list stands for.
pub(crate) fn listed_names(key: &At<HostSet>) -> Result<Arc<[String]>> {
    let list = Vec::from_iter(key.iter().map(|(list, _)| list.as_str())).join(",");
    Ok(expand_hosts(&list).map_err(|fault| key.error(fault))?.into())
}

/// The indices of the hosts that `key` names, or of all without it: rising, and without overlaps.
/// A host that a lower `count` has taken away is left out.
pub(crate) fn resolve_hosts(
    key: Option<&At<HostSet>>,
    platform: &Platform,
    directory: &Directory,
) -> Result<Vec<Range<usize>>> {
    let Some(key) = key else {
        return Ok(Vec::from_iter(std::iter::once(0..directory.hosts())));
    };
    let namings = platform.hosts.iter().map(|group| &group.naming);
    let removed = namings
        .flat_map(|naming| naming.listed.iter().flat_map(|names| &names[naming.listed().len()..]));
    let removed: HashSet<&String> = removed.collect();
    let mut ranges = Vec::new();
    for (entry, place) in key.iter() {
        // A group's name may hold a comma or a space.
        let names = match directory.find_all(entry) {
            Some(_) => vec![entry.clone()],
            None => expand_hosts(entry).map_err(|fault| place.error(fault))?,
        };
        for name in names.iter().filter(|name| !removed.contains(name)) {
            let Some(hosts) = directory.find_all(name) else {
                let error = place.error(format!("unknown host `{name}`"));
                return Err(error.help(directory.advice(name)));
            };
            if hosts.end > directory.hosts() {
                return Err(place.error(format!("`{name}` is a VM, not a host")));
            }
            ranges.push(hosts);
        }
    }
    Ok(merged(ranges))
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}
