//! A cloud from the keys of hosts, VMs and consolidation, and what cannot go with one.

use std::sync::Arc;

use makespan_model::{
    Cloud, Consolidation, Detector, Directory, Platform, Rent, Scale, Sharing, Sleep, User, VmRole,
    host_id,
};
use makespan_workload::{ReadOptions, read_requests};

use super::law;
use super::loads::Loads;
use crate::diagnostic::{Place, Result};
use crate::field::{At, Context, given, items};
use crate::keys::{
    ConsolidationKeys, HostKeys, LimitKeys, MemoryRule, ScaleKeys, ScenarioKeys, VmKeys,
};
use crate::tree::Node;

/// The seconds between rounds of consolidation where no load varies.
const USUAL_ROUND: f64 = 300.0;

/// The start and the lifetime of each VM of a group.
pub(super) type Requests = Arc<[(f64, f64)]>;

/// Loads share the cores of a host in time, so that is its default under them.
pub(super) fn share_hosts(keys: &mut ScenarioKeys) -> Result<()> {
    if items(&keys.vms).iter().all(|vm| vm.load.is_none()) {
        return Ok(());
    }
    for host in &mut keys.hosts.items {
        if *host.sharing == Sharing::Space && host.node.get("sharing").is_some() {
            let error = host.sharing.error("VMs with a `load` share their hosts' cores in time");
            return Err(error.help("remove `sharing`"));
        }
        host.sharing = At::implied(Sharing::Time, &host.node.place);
    }
    Ok(())
}

/// The size of a group, if it is one.
pub(super) fn count(vm: &VmKeys, limits: &LimitKeys, context: &mut Context) -> Result<Option<u64>> {
    if vm.scale.is_some() {
        refuse(&vm.node, &["count", "requests", "lifetime"], "`scale`, which sets it")?;
    }
    let listed = requests(vm, limits, context)?.map(|requests| requests.len() as u64);
    Ok(listed.or(vm.scale.as_ref().map(|scale| *scale.max)).or(given(&vm.count)))
}

fn requests(vm: &VmKeys, limits: &LimitKeys, context: &mut Context) -> Result<Option<Requests>> {
    let Some(file) = &vm.requests else { return Ok(None) };
    refuse(&vm.node, &["count", "start", "lifetime"], "`requests`, which sets it")?;
    let (options, most) = (ReadOptions::from(limits.of_files()), *limits.hosts);
    let read = || file.read(|path| read_requests(path, most, &options)).map(Arc::from);
    file.parsed(context).requests.get_or_make(options.clone(), read).map(Some)
}

/// Refuses the first of some keys that a table has.
fn refuse(table: &Node, keys: &[&str], beside: &str) -> Result<()> {
    match keys.iter().find(|key| table.get(key).is_some()) {
        Some(key) => Err(cannot_go(table.place_of(key), &format!("`{key}`"), beside)),
        None => Ok(()),
    }
}

fn cannot_go(place: &Place, what: &str, beside: &str) -> crate::Error {
    place.error(format!("{what} cannot go with {beside}")).help("remove one of the two")
}

/// The cloud, unless the scenario uses none of its keys.
pub(super) fn build(
    keys: &ScenarioKeys,
    platform: &Platform,
    directory: &Directory,
    context: &mut Context,
) -> Result<Option<Arc<Cloud>>> {
    let is_consolidated = keys.consolidation.is_some();
    let sleep = keys.hosts.items.iter().map(|host| sleep(host, is_consolidated, platform));
    let mut cloud = Cloud { sleep: sleep.collect::<Result<_>>()?, ..Cloud::default() };
    let mut loads = Loads::new(keys.limits.of_files().into());
    for (vm, group) in items(&keys.vms).iter().zip(&platform.vms) {
        let load = vm.load.as_ref().map(|load| loads.build(load, group.naming.members(), context));
        let (load, requests) = (load.transpose()?, requests(vm, &keys.limits, context)?);
        cloud.vms.push(VmRole { load, requests, ..role(vm, keys, platform, directory)? });
    }
    cloud.samples = loads.finish(context)?;
    let step = cloud.samples.map_or(USUAL_ROUND, |samples| samples.step);
    cloud.consolidation =
        keys.consolidation.as_ref().map(|it| consolidation(it, step)).transpose()?;
    let is_plain = cloud.sleep.iter().all(Option::is_none)
        && cloud.vms.iter().all(|role| *role == VmRole::default());
    if is_plain && !is_consolidated {
        return Ok(None);
    }
    let failing = "VMs that have a `load`, a life, a `price` or a first place, or hosts that sleep";
    refuse(&keys.failures.node, &["outages"], failing)?;
    keys.hosts.items.iter().try_for_each(|it| refuse(&it.node, &["time_to_failure"], failing))?;
    if cloud.has_loads() {
        check_loads(keys, &cloud)?
    } else {
        check_tasks(keys)?
    }
    Ok(Some(Arc::new(cloud)))
}

fn sleep(host: &HostKeys, by_default: bool, platform: &Platform) -> Result<Option<Sleep>> {
    let Some(power) = &host.power else { return Ok(None) };
    if !given(&power.off_when_empty).unwrap_or(by_default) {
        // One that says `false` may keep them, so that a sweep can switch sleep off.
        let stray = ["sleep", "wake_time"].into_iter().find(|key| power.node.get(key).is_some());
        let Some(key) = stray.filter(|_| power.off_when_empty.is_none()) else { return Ok(None) };
        let error = power.node.place_of(key).error(format!("`{key}` is for hosts that sleep"));
        return Err(error.help("add off_when_empty = true"));
    }
    if platform.vm_count() == 0 {
        let error = power.node.place.error("a host sleeps while it has no VM, and there are none");
        return Err(error.help("add [[vms]], or use `off_when_done`"));
    }
    if *power.off_when_done {
        return Err(cannot_go(power.off_when_done.place(), "`off_when_done`", "hosts that sleep"));
    }
    let [watts, wake_time] =
        [given(&power.sleep), given(&power.wake_time)].map(|it| it.unwrap_or(0.0));
    Ok(Some(Sleep { watts, wake_time }))
}

/// All but what comes from files.
fn role(
    vm: &VmKeys,
    keys: &ScenarioKeys,
    platform: &Platform,
    directory: &Directory,
) -> Result<VmRole> {
    let mut role = VmRole {
        start: vm.start.as_ref().map(law::build).transpose()?,
        boot: vm.boot.as_ref().map(law::build).transpose()?,
        lifetime: vm.lifetime.as_ref().map(law::build).transpose()?,
        max_wait: given(&vm.max_wait),
        rent: vm.price.as_ref().map(|it| Rent { hour: *it.hour, billed_per: *it.billed_per }),
        scale: vm.scale.as_ref().map(scale).transpose()?,
        ..VmRole::default()
    };
    if let Some(name) = &vm.host {
        refuse(&vm.node, &["datacenter"], "`host`")?;
        let found = directory.find(name).filter(|node| node.index() < directory.hosts());
        let unknown = || name.error(format!("there is no host `{}`", **name));
        role.host =
            Some(host_id(found.ok_or_else(|| unknown().help(directory.advice(name)))?.index()));
    }
    if let Some(name) = &vm.datacenter {
        let groups = || keys.hosts.items.iter().map(|host| host.datacenter.as_deref());
        let Some(group) = groups().position(|own| own == Some(&**name)) else {
            let error = name.error(format!("no host is in datacenter `{}`", **name));
            return Err(error.suggest(name, groups().flatten().map(String::as_str)));
        };
        role.datacenter = Some(platform.hosts[group].datacenter);
    }
    Ok(role)
}

fn scale(keys: &ScaleKeys) -> Result<Scale> {
    if *keys.max < *keys.min {
        return Err(keys.max.error("`max` must be at least `min`"));
    }
    if *keys.target == 0.0 {
        return Err(keys.target.error("must be above zero"));
    }
    let (min, target) = (*keys.min as usize, *keys.target);
    Ok(Scale { min, target, every: *keys.every, cooldown: *keys.cooldown })
}

fn consolidation(keys: &ConsolidationKeys, step: f64) -> Result<Consolidation> {
    let detector = *keys.detector;
    // What was written before an override switched the detector was meant for another.
    let switch = keys.node.round_of("detector");
    if let Some(stale) = keys.parameter.as_ref().filter(|it| it.place().round() < switch) {
        let error = stale.error("an override changes the `detector` that this `parameter` is for");
        return Err(error.help("remove it, so that each detector has its usual one, or set both"));
    }
    let parameter = given(&keys.parameter).unwrap_or(detector.usual_parameter());
    if detector == Detector::Threshold && parameter > 1.0 {
        let error = keys.node.place_of("parameter").error("a threshold must be at most 1");
        return Err(error.help("give a share of the host's capacity, as in 0.8"));
    }
    Ok(Consolidation {
        detector,
        parameter,
        selector: *keys.selector,
        every: given(&keys.every).unwrap_or(step),
        bandwidth: *keys.bandwidth,
        enforces_memory: *keys.memory == MemoryRule::Enforced,
    })
}

fn check_loads(keys: &ScenarioKeys, cloud: &Cloud) -> Result<()> {
    const LOADS: &str = "VMs that have a `load`, which run no tasks";
    if !keys.users.items.is_empty() {
        return Err(cannot_go(&keys.users.place, "`users`", LOADS));
    }
    let for_tasks =
        ["network", "partitions", "qos", "accounts", "maintenance", "reservations", "game"];
    refuse(&keys.node, &for_tasks, LOADS)?;
    for host in &keys.hosts.items {
        refuse(&host.node, &["price"], LOADS)?;
        if let Some(power) = host.power.as_ref().filter(|power| *power.off_when_done) {
            return Err(cannot_go(power.off_when_done.place(), "`off_when_done`", LOADS));
        }
        if cloud.consolidation.is_some() && host.power.is_none() {
            let error = host.node.place.error("consolidation places VMs by the `power` of hosts");
            return Err(error.help("add power = { idle = \"100 W\", full = \"200 W\" }"));
        }
    }
    for (vm, role) in items(&keys.vms).iter().zip(&cloud.vms) {
        let place = &vm.node.place;
        refuse(&vm.node, &["scale"], LOADS)?;
        if vm.load.is_none() {
            let error = place.error("other VMs have a `load`, so these need one too");
            return Err(error.help("add load = { percent = [100] }, or another"));
        }
        let ends = role.requests.as_ref().map(|all| all.iter().all(|it| it.1.is_finite()));
        if cloud.samples.is_none() && !ends.unwrap_or(role.lifetime.is_some()) {
            let error = place.error("the run would never end");
            return Err(error.help("give each VM a `lifetime`, or its `load` a `step`"));
        }
        if cloud.consolidation.is_some() {
            refuse(&vm.node, &["gpus"], "consolidation, which does not move GPUs")?;
            if vm.memory.is_none() {
                let error = place.error("a migration copies a VM's `memory`, and these have none");
                return Err(error.help("add memory = \"1 GiB\", or what they have"));
            }
        }
    }
    Ok(())
}

fn check_tasks(keys: &ScenarioKeys) -> Result<()> {
    if let Some(consolidation) = &keys.consolidation {
        let error = consolidation.node.place.error("only VMs that have a `load` can migrate");
        return Err(error.help("give each VM a `load` in place of [[users]]"));
    }
    let kept = "VMs that run tasks, whose places are kept for them";
    items(&keys.vms).iter().try_for_each(|vm| refuse(&vm.node, &["max_wait"], kept))
}

/// A host without VMs may be asleep, so no task can be pinned to one.
pub(super) fn check_pins(keys: &ScenarioKeys, platform: &Platform, users: &[User]) -> Result<()> {
    let sleeps = platform.cloud.iter().flat_map(|cloud| &cloud.sleep).any(Option::is_some);
    if !sleeps {
        return Ok(());
    }
    let hosts = platform.host_count();
    let mut tasks =
        users.iter().filter_map(|user| user.workload.list()).flat_map(|list| &list.tasks);
    if tasks.any(|task| task.on.is_some_and(|node| node.index() < hosts)) {
        return Err(cannot_go(&keys.users.place, "a task that is `on` a host", "hosts that sleep"));
    }
    Ok(())
}
