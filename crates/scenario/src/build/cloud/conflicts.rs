//! What cannot go with a cloud.

use makespan_model::{Cloud, Constraints, Platform, Split, TaskList, User};

use crate::diagnostic::{Place, Result};
use crate::field::items;
use crate::keys::ScenarioKeys;
use crate::tree::Node;

/// The tables whose rules name hosts, and so hold for a VM only while it stays on one.
const TIED_TO_HOSTS: [&str; 3] = ["partitions", "maintenance", "reservations"];

/// Refuses the first of some keys that a table has.
pub(super) fn refuse(table: &Node, keys: &[&str], beside: &str) -> Result<()> {
    match keys.iter().find(|key| table.get(key).is_some()) {
        Some(key) => Err(cannot_go(table.place_of(key), &format!("`{key}`"), beside)),
        None => Ok(()),
    }
}

pub(super) fn cannot_go(place: &Place, what: &str, beside: &str) -> crate::Error {
    place.error(format!("{what} cannot go with {beside}")).help("remove one of the two")
}

/// What makes VMs share their hosts by their demand, if anything does.
pub(super) fn sharing_cause(keys: &ScenarioKeys) -> Option<&'static str> {
    let causes = [
        (items(&keys.vms).iter().any(|vm| vm.load.is_some()), "VMs that have a `load`"),
        (keys.consolidation.is_some(), "[consolidation]"),
        (keys.hosts.items.iter().any(|host| host.overcommit.is_some()), "`overcommit`"),
    ];
    causes.into_iter().find_map(|(is_there, cause)| is_there.then_some(cause))
}

/// Refuses what the platform's cloud, if it is one, could not honour.
pub(in crate::build) fn check(
    keys: &ScenarioKeys,
    platform: &Platform,
    users: &[User],
) -> Result<()> {
    let Some(cloud) = platform.cloud.as_deref() else { return Ok(()) };
    let lists = Vec::from_iter(users.iter().filter_map(|user| user.workload.list()));
    let failing = "a cloud, whose hosts never fail";
    refuse(&keys.failures.node, &["outages"], failing)?;
    keys.hosts.items.iter().try_for_each(|it| refuse(&it.node, &["time_to_failure"], failing))?;
    if users.is_empty() {
        check_without_users(keys, cloud)?;
    } else if cloud.vms.iter().all(|role| role.load.is_some()) {
        let error = keys.users.place.error("VMs that have a `load` run no tasks, and all have one");
        return Err(error.help("add [[vms]] without a `load`, or remove the users"));
    }
    let first_submit =
        users.iter().filter_map(|user| Some(user.start + user.first_submit()?)).reduce(f64::min);
    if cloud.samples.zip(first_submit).is_some_and(|(it, first)| it.count as f64 * it.step <= first)
    {
        let error = keys.users.place.error("the loads of the VMs end before the first task comes");
        return Err(
            error.help("loads count from time 0: submit the tasks sooner, or give more samples")
        );
    }
    for vm in items(&keys.vms).iter().filter(|vm| vm.load.is_some()) {
        refuse(&vm.node, &["scale"], "a `load`, since a group follows its tasks")?;
    }
    if let Some(cause) = sharing_cause(keys) {
        check_sharing(keys, &lists, cause)?;
    }
    if cloud.consolidation.is_some() {
        check_consolidation(keys, cloud)?;
    }
    if cloud.vms_change_hosts() {
        check_moving(keys, &lists)?;
    }
    let sleeps = cloud.hosts.iter().any(|role| role.sleep.is_some());
    let mut pins = lists.iter().flat_map(|list| &list.tasks).filter_map(|task| task.on);
    let hosts = platform.host_count();
    if (sleeps || cloud.vms_change_hosts()) && pins.any(|node| node.index() < hosts) {
        let beside = "hosts that sleep, or VMs that come, go or move";
        return Err(cannot_go(&keys.users.place, "a task that is `on` a host", beside));
    }
    Ok(())
}

fn check_without_users(keys: &ScenarioKeys, cloud: &Cloud) -> Result<()> {
    const ALONE: &str = "VMs that only have a `load`";
    refuse(&keys.node, &TIED_TO_HOSTS, ALONE)?;
    refuse(&keys.node, &["qos", "accounts", "game"], ALONE)?;
    if cloud.consolidation.is_none_or(|settings| settings.bandwidth.is_some()) {
        let beside = format!("{ALONE}, unless they migrate without a `bandwidth` of their own");
        refuse(&keys.node, &["network"], &beside)?;
    }
    for (vm, role) in items(&keys.vms).iter().zip(&cloud.vms) {
        let place = &vm.node.place;
        if vm.load.is_none() {
            let error = place.error("these VMs have no `load`, and there are no users");
            return Err(error.help("add load = { percent = [100] }, or another, or [[users]]"));
        }
        let ends = role.requests.as_ref().map(|all| all.iter().all(|it| it.1.is_finite()));
        if cloud.samples.is_none() && !ends.unwrap_or(role.lifetime.is_some()) {
            let error = place.error("the run would never end");
            return Err(error.help("give each VM a `lifetime`, or its `load` a `step`"));
        }
    }
    Ok(())
}

fn check_sharing(keys: &ScenarioKeys, lists: &[&TaskList], cause: &str) -> Result<()> {
    for host in &keys.hosts.items {
        let rent = "give the VMs a `price` in its place";
        refuse(&host.node, &["price"], cause).map_err(|error| error.help(rent))?;
        if let Some(power) = host.power.as_ref().filter(|power| *power.off_when_done) {
            return Err(cannot_go(power.off_when_done.place(), "`off_when_done`", cause));
        }
    }
    let may_span = |constraints: &Constraints| match constraints.split {
        Split::AsNeeded => false,
        Split::Even(nodes) | Split::Free { most_nodes: nodes, .. } => nodes > 1,
    };
    if lists.iter().flat_map(|list| &list.constraints).any(may_span) {
        return Err(cannot_go(&keys.users.place, "a task that may span several VMs", cause));
    }
    Ok(())
}

fn check_consolidation(keys: &ScenarioKeys, cloud: &Cloud) -> Result<()> {
    let is_built_in = cloud.consolidation.is_some_and(|settings| !settings.is_by_policy);
    if let Some(host) = keys.hosts.items.iter().find(|host| is_built_in && host.power.is_none()) {
        let error = host.node.place.error("consolidation places VMs by the `power` of hosts");
        return Err(error.help("add power = { idle = \"100 W\", full = \"200 W\" }"));
    }
    for vm in items(&keys.vms) {
        refuse(&vm.node, &["gpus"], "consolidation, which does not move GPUs")?;
        if vm.memory.is_none() {
            let error =
                vm.node.place.error("a migration copies a VM's `memory`, and these have none");
            return Err(error.help("add memory = \"1 GiB\", or what they have"));
        }
    }
    Ok(())
}

fn check_moving(keys: &ScenarioKeys, lists: &[&TaskList]) -> Result<()> {
    const MOVING: &str = "VMs that get their hosts during the run";
    refuse(&keys.node, &TIED_TO_HOSTS, MOVING)?;
    keys.hosts.items.iter().try_for_each(|host| refuse(&host.node, &["features"], MOVING))?;
    if lists.iter().any(|list| !list.times.is_empty()) {
        return Err(cannot_go(&keys.users.place, "a table of times on each host", MOVING));
    }
    Ok(())
}
