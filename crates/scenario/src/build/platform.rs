//! Hosts and VMs from their keys.

use std::collections::HashMap;

use makespan_model::{
    Capacity, Directory, HostGroup, Naming, Platform, PowerCurve, Price, Reliability, Resources,
    VmGroup,
};
use makespan_workload::slurm::MOST_NAMES;

use super::{cloud, law, network, routes, site};
use crate::diagnostic::Result;
use crate::field::{At, Context, given, items};
use crate::hosts::listed_names;
use crate::keys::{HostKeys, PowerKeys, ScenarioKeys};
use crate::limits::LimitCounter;
use crate::names::{Namespace, default_names};
use crate::tree::Node;

/// Hosts that fail faster than this would keep a run from ever advancing.
const SHORTEST_MEAN_UPTIME: f64 = 1e-9;

macro_rules! capacity {
    ($keys:expr) => {{
        let gpus = given(&$keys.gpus).unwrap_or(0);
        // With one core, a host would run one task at a time however many GPUs it has.
        let cores = $keys.cores.get_or_insert_with(|| At::implied(gpus.max(1), &$keys.node.place));
        Capacity {
            resources: Resources::NONE
                .with_cores(**cores as u32)
                .with_gpus(gpus as u32)
                .with_memory(given(&$keys.memory).unwrap_or(f64::INFINITY)),
            speed: *$keys.speed,
            sharing: *$keys.sharing,
        }
    }};
}

pub(super) fn build(
    keys: &mut ScenarioKeys,
    context: &mut Context,
) -> Result<(Platform, Directory)> {
    cloud::share_hosts(keys)?;
    let mut platform = machines(keys, context)?;
    if platform.host_count() == 0 {
        let error = keys.hosts.place.error("there are no hosts");
        return Err(error.help("give an entry of [[hosts]] a `count` of 1 or more"));
    }
    let directory = Directory::new(&platform);
    network::build(keys, &mut platform, &directory, context)?;
    platform.partitions = site::partitions(keys, &platform, &directory)?;
    platform.accounting = site::accounting(keys)?;
    platform.cloud = cloud::build(keys, &platform, &directory, context)?;
    Ok((platform, directory))
}

fn machines(keys: &mut ScenarioKeys, context: &mut Context) -> Result<Platform> {
    let mut platform = Platform::default();
    let mut names = Namespace::default();
    let mut counter = LimitCounter::new("hosts", "hosts and VMs", *keys.limits.hosts);
    let mut admit = |naming: Naming, entry: &Node| {
        let is_listed = naming.listed().iter().any(|name| name == routes::BROKER);
        if is_listed || naming.name == routes::BROKER {
            let error = entry
                .place_of(if is_listed { "names" } else { "name" })
                .error("the name `broker` is reserved for the broker itself");
            return Err(error.help("choose another name"));
        }
        counter.add(naming.members() as u64, entry.place_of("count"))?;
        Ok(naming)
    };
    let mut defaults = default_names("hosts");
    let mut datacenters = HashMap::new();
    let mut named = 0;
    for host in &mut keys.hosts.items {
        let listed = host.names.as_ref().map(listed_names).transpose()?;
        let count = given(&host.count).or(listed.as_ref().map(|names| names.len() as u64));
        let mut naming = names.add(&mut host.name, count, &host.node.place, &mut defaults);
        if let Some(listed) = listed {
            let place = host.node.place_of("names");
            named += listed.len();
            if named > MOST_NAMES {
                let error = place.error(format!("at most {MOST_NAMES} hosts can have `names`"));
                return Err(error.help("give a `count` alone"));
            }
            names.list(&listed, place);
            naming.listed = Some(listed);
        }
        let unseen = datacenters.len();
        let datacenter = host.datacenter.as_deref().cloned();
        platform.hosts.push(HostGroup {
            datacenter: *datacenters.entry(datacenter).or_insert(unseen),
            power: host.power.as_ref().map(power).transpose()?,
            price: host.price.as_ref().map(|price| Price {
                core_hour: *price.core_hour,
                byte: *price.byte,
                task: *price.task,
            }),
            reliability: reliability(host)?,
            features: items(&host.features).iter().map(|feature| feature.to_string()).collect(),
            weight: given(&host.weight).unwrap_or(1) as u32,
            ..HostGroup::new(admit(naming, &host.node)?, capacity!(host))
        });
    }
    let mut defaults = default_names("vms");
    for vm in keys.vms.iter_mut().flat_map(|vms| &mut vms.items) {
        let count = cloud::count(vm, &keys.limits, context)?;
        let naming = names.add(&mut vm.name, count, &vm.node.place, &mut defaults);
        platform.vms.push(VmGroup { naming: admit(naming, &vm.node)?, capacity: capacity!(vm) });
    }
    names.check()?;
    Ok(platform)
}

fn power(keys: &PowerKeys) -> Result<PowerCurve> {
    let watts = match (&keys.idle, &keys.full, &keys.curve) {
        (Some(idle), Some(full), None) if **full < **idle => {
            return Err(full.error("`full` must be at least `idle`"));
        }
        (Some(idle), Some(full), None) => vec![**idle, **full],
        (None, None, Some(curve)) if curve.items.len() < 2 => {
            return Err(curve.place.error("a curve needs at least two values: idle and full"));
        }
        (None, None, Some(curve)) => curve.items.iter().map(|watts| **watts).collect(),
        _ => {
            return Err(keys
                .node
                .place
                .error("`power` takes either `idle` and `full`, or `curve`"));
        }
    };
    Ok(PowerCurve { watts, off_when_done: *keys.off_when_done })
}

fn reliability(host: &HostKeys) -> Result<Option<Reliability>> {
    if host.time_to_failure.is_none() && host.time_to_repair.is_none() {
        return Ok(None);
    }
    let need = |name, key| HostKeys::LAYOUT.need(&host.node.place, name, key);
    let uptime = need("time_to_failure", &host.time_to_failure)?;
    let reliability = Reliability {
        time_to_failure: law::build(uptime)?,
        time_to_repair: law::build(need("time_to_repair", &host.time_to_repair)?)?,
    };
    if reliability.time_to_failure.mean() < SHORTEST_MEAN_UPTIME {
        let place = host.node.place_of("time_to_failure");
        return Err(place.error("must be at least 1 ns on average, or the host is never up"));
    }
    Ok(Some(reliability))
}
