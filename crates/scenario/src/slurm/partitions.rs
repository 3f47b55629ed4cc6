//! The partitions of `slurm.conf`.

use std::collections::{HashMap, HashSet};

use super::conf::Conf;
use super::groups::Groups;
use super::nodes::{Node, Nodes};
use super::preemption::{By, Preemption};
use super::record::{Pair, Record, Result, brief, is_any};
use super::text::{Keys, Text, duration, string, strings};
use super::unmodelled::{ADMISSION, AT_ONCE, NO_EFFECT, NOT_ENFORCED, Omissions, Rule};

const UNMODELLED: &[Rule] = &[
    (&["ExclusiveUser", "ExclusiveTopo"], "users share nodes"),
    (&["LLN"], "nodes are chosen by best fit"),
    (&["MaxCPUsPerNode", "MaxCPUsPerSocket"], NOT_ENFORCED),
    (&["GraceTime", "PreemptExemptTime"], AT_ONCE),
    (&["State"], "the partition is always up"),
    (&["OverTimeLimit", "SelectTypeParameters", "SuspendTime", "Topology"], NO_EFFECT),
    (&["MaxNodes", "AllowAccounts", "AllowGroups", "AllowQos"], ADMISSION),
    (&["DenyAccounts", "DenyQos", "ReqResv", "RootOnly"], ADMISSION),
];

pub(super) struct Partition<'a> {
    record: &'a Record,
    /// Rising.
    pub nodes: Vec<usize>,
}

pub(super) fn read<'a>(conf: &'a Conf, nodes: &Nodes) -> Result<Vec<Partition<'a>>> {
    let mut sets = HashMap::new();
    for set in &conf.node_sets {
        let mut members = members(set.get("Nodes"), nodes, &sets)?;
        let feature = set.text("Feature");
        let has_it = |node: &Node| node.hardware.iter().any(|it| it.features.contains(feature));
        members.extend((0..nodes.list.len()).filter(|&index| has_it(&nodes.list[index])));
        sets.insert(set.0[0].value.as_str(), members);
    }
    let mut names = HashSet::new();
    let partition = |record: &'a Record| {
        let name = &record.0[0];
        if !names.insert(&name.value) {
            let problem = format!("the partition `{}` is defined twice", brief(&name.value));
            return Err(name.error(problem, "keep one of its lines"));
        }
        Ok(Partition { record, nodes: members(record.get("Nodes"), nodes, &sets)? })
    };
    conf.partitions.iter().map(partition).collect()
}

/// The nodes that a list of nodes and node sets stands for, rising.
fn members(
    list: Option<&Pair>,
    nodes: &Nodes,
    sets: &HashMap<&str, Vec<usize>>,
) -> Result<Vec<usize>> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let (mut members, mut seen) = (Vec::new(), HashSet::new());
    for name in list.hosts()?.iter().filter(|&name| seen.insert(name)) {
        match (sets.get(name.as_str()), nodes.index(name)) {
            (Some(set), _) => members.extend(set),
            (_, Some(node)) => members.push(node),
            _ if is_any(name, &["all"]) => members.extend(0..nodes.list.len()),
            _ => {
                let problem = format!("no `NodeName` or `NodeSet` defines `{}`", brief(name));
                return Err(list.error(problem, "add its line, or take it out of this list"));
            }
        }
    }
    members.sort_unstable();
    members.dedup();
    Ok(members)
}

impl Partition<'_> {
    pub(super) fn name(&self) -> &str {
        &self.record.0[0].value
    }

    pub(super) fn write(
        &self,
        groups: &Groups,
        preemption: &Preemption,
        qualities: &[String],
        (text, omissions): (&mut Text, &mut Omissions),
    ) -> Result<()> {
        let (record, name) = (self.record, self.name());
        let mut keys = Keys::default();
        keys.set("name", Some(string(name)));
        let has_all = record.lists("Nodes", &["all"]);
        keys.set("hosts", (!has_all).then(|| strings(groups.cover(&self.nodes))));
        let max_time = record.get("MaxTime").map(Pair::time).transpose()?.flatten();
        keys.set("max_time", max_time.filter(|&time| time > 0).map(duration));
        for (key, own) in
            [("priority_tier", "PriorityTier"), ("priority_job_factor", "PriorityJobFactor")]
        {
            // The older `Priority` stands for both.
            let value = record.whole(own)?.or(record.whole("Priority")?);
            keys.set(key, value.filter(|&value| value != 1));
        }
        match (preemption.by, record.get("PreemptMode")) {
            (By::Partition, own) => keys.set("preempt_mode", preemption.mode(own, name, omissions)),
            (By::Qos, Some(own)) => {
                omissions.add(&own.written(), name, "only the mode of a job's QOS counts");
            }
            _ => {}
        }
        if let Some(qos) = record.get("QOS").filter(|qos| !qos.is_any(&["n/a"])) {
            let known = qualities.iter().find(|known| qos.is_any(&[known]));
            keys.set("qos", known.map(|known| string(known)));
            if known.is_none() {
                omissions.add("QOS", name, "its limits do not hold, as no file of --qos lists it");
            }
        }
        if let Some(weights) = record.get("TRESBillingWeights") {
            keys.set("billing", billing(weights, name, omissions)?.inline());
        }
        match record.any(&["OverSubscribe", "Shared"]) {
            Some(sharing) if sharing.is_any(&["exclusive"]) => {
                let instead = "a job takes whole nodes if the log shows that it got them";
                omissions.add(&sharing.written(), name, instead);
            }
            Some(sharing) if !sharing.is_any(&["no"]) => {
                omissions.add(&sharing.written(), name, "a core serves one job at a time");
            }
            _ => {}
        }
        omissions.add_all(record, name, UNMODELLED);
        text.entry("partitions", "");
        text.keys(&keys);
        Ok(())
    }
}

fn billing(weights: &Pair, owner: &str, omissions: &mut Omissions) -> Result<Keys> {
    const GIB: f64 = (1_u64 << 30) as f64;
    let mut keys = Keys::default();
    for weight in weights.options() {
        let key = resource(&weight.key).filter(|_| !weight.value.starts_with('-'));
        let Some(key) = key else {
            omissions.add(
                &format!("TRESBillingWeights={}", weight.written()),
                owner,
                "it is not billed",
            );
            continue;
        };
        // A suffix says how much of the resource the weight is for.
        let (number, per) = weight.scaled()?;
        let per = if key == "memory" {
            per.map_or(1.0 / 1024.0, |per| per / GIB)
        } else {
            per.unwrap_or(1.0)
        };
        keys.set(key, Some(number / per));
    }
    Ok(keys)
}

/// What a scenario calls a trackable resource, if it has that.
pub(super) fn resource(tres: &str) -> Option<&'static str> {
    let known = [("cpu", "cores"), ("mem", "memory"), ("gres/gpu", "gpus"), ("node", "nodes")];
    known.into_iter().find(|(name, _)| tres.eq_ignore_ascii_case(name)).map(|(_, key)| key)
}
