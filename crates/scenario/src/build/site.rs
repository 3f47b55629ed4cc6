//! Partitions, qualities of service and accounts from their keys.

use std::collections::HashMap;

use makespan_model::{
    Account, Accounting, Association, Directory, Partition, Platform, Qos, TresWeights, UsageLimit,
};

use crate::diagnostic::Result;
use crate::field::{At, given, items};
use crate::hosts::resolve_hosts;
use crate::keys::{AccountKeys, Count, QosKeys, ScenarioKeys, UsageLimitKeys};
use crate::names::unique;
use crate::scalars::Name;

const ROOT: &str = "root";
const GIB: f64 = (1_u64 << 30) as f64;

macro_rules! association {
    ($keys:expr) => {
        Association {
            name: $keys.name.to_string(),
            shares: *$keys.shares,
            priority: given(&$keys.priority),
            group: usage_limit(&$keys.group),
            max_jobs: count(&$keys.max_jobs),
            per_job: usage_limit(&$keys.per_job),
        }
    };
}

pub(super) fn partitions(
    keys: &ScenarioKeys,
    platform: &Platform,
    directory: &Directory,
) -> Result<Vec<Partition>> {
    positions("partition", items(&keys.partitions).iter().map(|partition| &partition.name))?;
    let partitions = items(&keys.partitions).iter().map(|partition| {
        Ok(Partition {
            name: partition.name.to_string(),
            hosts: resolve_hosts(partition.hosts.as_ref(), platform, directory)?,
            max_time: given(&partition.max_time),
            priority_tier: *partition.priority_tier as u32,
            priority_job_factor: *partition.priority_job_factor,
            preempt_mode: *partition.preempt_mode,
            qos: partition.qos.as_ref().map(|qos| known_qos(qos, items(&keys.qos))).transpose()?,
            billing: partition.billing.as_ref().map(|billing| TresWeights {
                cores: *billing.cores,
                gpus: *billing.gpus,
                nodes: *billing.nodes,
                memory: *billing.memory / GIB,
            }),
        })
    });
    partitions.collect()
}

pub(super) fn accounting(keys: &ScenarioKeys) -> Result<Accounting> {
    Ok(Accounting { qos: qos(items(&keys.qos))?, accounts: accounts(items(&keys.accounts))? })
}

fn qos(list: &[QosKeys]) -> Result<Vec<Qos>> {
    positions("quality of service", list.iter().map(|qos| &qos.name))?;
    let build = |qos: &QosKeys| {
        let preempt = items(&qos.preempt).iter().map(|name| known_qos(name, list));
        Ok(Qos {
            name: qos.name.to_string(),
            priority: *qos.priority,
            preempt: preempt.collect::<Result<_>>()?,
            preempt_mode: *qos.preempt_mode,
            usage_factor: *qos.usage_factor,
            group: usage_limit(&qos.group),
            per_user: usage_limit(&qos.per_user),
            per_account: usage_limit(&qos.per_account),
            per_job: usage_limit(&qos.per_job),
        })
    };
    list.iter().map(build).collect()
}

fn known_qos(name: &At<Name>, list: &[QosKeys]) -> Result<String> {
    let known = || list.iter().map(|qos| qos.name.as_str());
    if known().any(|known| known == name.as_str()) {
        return Ok(name.to_string());
    }
    let error = name.error(format!("unknown quality of service `{}`", **name));
    Err(error.help("add it under [[qos]]").suggest(name, known()))
}

fn accounts(list: &[AccountKeys]) -> Result<Vec<Account>> {
    let order = positions("account", list.iter().map(|account| &account.name))?;
    let build = |(index, account): (usize, &AccountKeys)| {
        let users = items(&account.users);
        positions("user", users.iter().map(|user| &user.name))?;
        Ok(Account {
            association: association!(account),
            parent: parent(account, index, &order)?,
            users: users.iter().map(|user| association!(user)).collect(),
        })
    };
    let mut accounts = list.iter().enumerate().map(build).collect::<Result<Vec<_>>>()?;
    accounts.sort_by_key(|account| account.parent.is_some());
    Ok(accounts)
}

/// The account above the one at `index`. Since it must come earlier, there are no cycles.
fn parent(
    account: &AccountKeys,
    index: usize,
    order: &HashMap<&str, usize>,
) -> Result<Option<String>> {
    let is_root = *account.name == ROOT;
    let Some(parent) = &account.parent else {
        return Ok((!is_root).then(|| ROOT.to_owned()));
    };
    let name = parent.as_str();
    match order.get(name) {
        _ if is_root => Err(parent.error("`root` is the top, and has no `parent`")),
        _ if name == ROOT => Ok(Some(name.to_owned())),
        Some(&position) if position < index => Ok(Some(name.to_owned())),
        Some(_) => Err(parent.error(format!("`{name}` must be listed before those below it"))),
        None => {
            let mut known = Vec::from_iter(order.keys().copied());
            known.sort_unstable();
            let error = parent.error(format!("unknown account `{name}`"));
            Err(error.help("add it under [[accounts]]").suggest(name, known))
        }
    }
}

fn positions<'a>(
    what: &str,
    names: impl Iterator<Item = &'a At<Name>>,
) -> Result<HashMap<&'a str, usize>> {
    unique(what, names.map(|name| (name.as_str(), name.place())))
}

fn usage_limit(keys: &Option<UsageLimitKeys>) -> UsageLimit {
    keys.as_ref().map_or_else(UsageLimit::default, |keys| UsageLimit {
        jobs: count(&keys.jobs),
        cores: count(&keys.cores),
        gpus: count(&keys.gpus),
        nodes: count(&keys.nodes),
        memory: given(&keys.memory),
    })
}

fn count(key: &Option<Count>) -> Option<u32> {
    given(key).map(|count| count as u32)
}
