//! A cloud from the keys of hosts, VMs and consolidation.

mod conflicts;

use std::sync::Arc;

use makespan_model::{
    Cloud, Consolidation, Detector, Directory, HostRole, Platform, PolicyInfo, Rent, Scale,
    Sharing, Sleep, VmRole, host_id,
};
use makespan_workload::{ReadOptions, read_requests};

pub(super) use self::conflicts::check;
use self::conflicts::{cannot_go, refuse, sharing_cause};
use super::law;
use super::loads::Loads;
use crate::diagnostic::{Place, Result};
use crate::field::{At, Context, given, items};
use crate::keys::{
    ConsolidationKeys, HostKeys, LimitKeys, MemoryRule, ScaleKeys, ScenarioKeys, VmKeys,
};

/// The seconds between rounds of consolidation where no load varies.
const USUAL_ROUND: f64 = 300.0;

/// No group is ever so busy that it is outside the dead band above this.
const HIGHEST_TARGET: f64 = 1.0 / 1.1;

/// The start and the lifetime of each VM of a group.
pub(super) type Requests = Arc<[(f64, f64)]>;

/// VMs that share a host share its cores in time, so that is its default under them.
pub(super) fn share_hosts(keys: &mut ScenarioKeys) -> Result<()> {
    let Some(cause) = sharing_cause(keys).filter(|_| keys.vms.is_some()) else { return Ok(()) };
    for host in &mut keys.hosts.items {
        if *host.sharing == Sharing::Space && host.node.get("sharing").is_some() {
            let error =
                host.sharing.error(format!("with {cause}, VMs share their hosts' cores in time"));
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

/// The cloud, unless the scenario uses none of its keys.
pub(super) fn build(
    keys: &ScenarioKeys,
    platform: &Platform,
    directory: &Directory,
    context: &mut Context,
) -> Result<Option<Arc<Cloud>>> {
    let is_consolidated = keys.consolidation.is_some();
    let host_role = |host| {
        let sleep = sleep(host, is_consolidated, platform)?;
        Ok(HostRole { sleep, overcommit: overcommit(host, platform)? })
    };
    let hosts = keys.hosts.items.iter().map(host_role).collect::<Result<_>>()?;
    let mut cloud = Cloud { hosts, ..Cloud::default() };
    let mut loads = Loads::new(keys.limits.of_files().into());
    for (vm, group) in items(&keys.vms).iter().zip(&platform.vms) {
        let load = vm.load.as_ref().map(|load| loads.build(load, group.naming.members(), context));
        if let Some(scale) =
            vm.scale.as_ref().filter(|it| *it.target > HIGHEST_TARGET && *it.max > *it.min)
        {
            let warning = scale.target.error(
                "a group grows only if its use is 10% above the `target`, so this one never does",
            );
            context.warn(warning.help("give a `target` of at most 0.9"));
        }
        let (load, requests) = (load.transpose()?, requests(vm, &keys.limits, context)?);
        cloud.vms.push(VmRole { load, requests, ..role(vm, keys, platform, directory)? });
    }
    cloud.samples = loads.finish(context)?;
    let step = cloud.samples.map_or(USUAL_ROUND, |samples| samples.step);
    cloud.consolidation =
        keys.consolidation.as_ref().map(|it| consolidation(it, step, platform)).transpose()?;
    Ok((cloud != plain(platform)).then(|| Arc::new(cloud)))
}

/// One in which nothing comes, goes, moves or sleeps.
fn plain(platform: &Platform) -> Cloud {
    let hosts = vec![HostRole::default(); platform.hosts.len()];
    Cloud { hosts, vms: vec![VmRole::default(); platform.vms.len()], ..Cloud::default() }
}

/// Leaves to the policy, which is `chosen` there, what it has declared that it does with VMs.
pub(super) fn leave_to_policy(
    policy: &PolicyInfo,
    chosen: &Place,
    platform: &mut Platform,
) -> Result<()> {
    let refusal = |deed: &str, lack: &str| {
        chosen.error(format!("policy `{}` {deed} VMs, and {lack}", policy.name))
    };
    if policy.places_vms {
        if platform.vm_count() == 0 {
            return Err(refusal("places", "there are none").help("add [[vms]]"));
        }
        let mut cloud = platform.cloud.take().unwrap_or_else(|| Arc::new(plain(platform)));
        Arc::make_mut(&mut cloud).is_placed_by_policy = true;
        platform.cloud = Some(cloud);
    }
    if policy.migrates_vms {
        let cloud = platform.cloud.as_mut().map(Arc::make_mut);
        let Some(settings) = cloud.and_then(|cloud| cloud.consolidation.as_mut()) else {
            let error = refusal("migrates", "nothing says how fast");
            return Err(error.help("add consolidation = { bandwidth = \"1 Gbit/s\" }"));
        };
        settings.is_by_policy = true;
    }
    Ok(())
}

fn overcommit(host: &HostKeys, platform: &Platform) -> Result<Option<f64>> {
    match &host.overcommit {
        Some(factor) if **factor < 1.0 => Err(factor.error("must be at least 1")),
        Some(factor) if platform.vm_count() == 0 => {
            let error = factor.error("`overcommit` is for VMs, and there are none");
            Err(error.help("add [[vms]], or let tasks share cores with sharing = \"time\""))
        }
        factor => Ok(given(factor)),
    }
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
    let idle = power.idle.as_ref().or_else(|| power.curve.as_ref()?.items.first());
    if let Some((sleep, idle)) = power.sleep.as_ref().zip(idle)
        && **sleep > **idle
    {
        let error = sleep.error("a host cannot draw more asleep than idle");
        return Err(error.related(idle.place(), "its idle power"));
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

fn consolidation(
    keys: &ConsolidationKeys,
    step: f64,
    platform: &Platform,
) -> Result<Consolidation> {
    if platform.vm_count() == 0 {
        let error = keys.node.place.error("consolidation moves VMs, and there are none");
        return Err(error.help("add [[vms]]"));
    }
    if keys.bandwidth.is_none() && platform.network.is_none() {
        let error = keys.node.place.error("nothing says how fast a VM migrates");
        return Err(error.help("add bandwidth = \"1 Gbit/s\", or a [network] to carry migrations"));
    }
    let detector = *keys.detector;
    // What was written before an override switched the detector was meant for another.
    let switch = keys.node.round_of("detector");
    if let Some(stale) = keys.parameter.as_ref().filter(|it| it.place().round() < switch) {
        let error = stale.error("an override changes the `detector` that this `parameter` is for");
        return Err(error.help(
            "remove it, so that each detector has its usual one, or vary both with `sweep`",
        ));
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
        bandwidth: given(&keys.bandwidth),
        enforces_memory: *keys.memory == MemoryRule::Enforced,
        is_by_policy: false,
    })
}
