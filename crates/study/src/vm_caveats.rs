//! What qualifies a result with VMs.

use makespan_engine::Summary;
use makespan_model::{Directory, HostGroup, HostId, NodeId, Setup, host_id, node_id};
use rustc_hash::FxHashSet;

use crate::caveat::MOST_NAMED;
use crate::words::{counted, duration, sample};
use crate::{Caveat, CaveatKind};

/// Those of one run.
pub(crate) fn of_run(setup: &Setup, summary: &Summary) -> Vec<Caveat> {
    let refused = summary.cloud.as_ref().map(|cloud| cloud.refused.clone());
    let refused = refused.unwrap_or_else(|| unplaced(setup, &summary.vm_hosts));
    let caveats = [
        without_room(setup, &refused),
        idle_hosts(setup, &summary.vm_hosts),
        outlasted_loads(setup, summary),
    ];
    caveats.into_iter().flatten().collect()
}

/// Those that are known before any run.
pub(crate) fn of_setup(setup: &Setup) -> Vec<Caveat> {
    let is_open = setup.platform.cloud.as_ref().is_some_and(|cloud| cloud.places_on_request());
    if setup.platform.vms.is_empty() || is_open {
        return Vec::new();
    }
    let hosts = makespan_host::Machines::new(&setup.platform, setup.scheduler.placement).vm_hosts();
    let refused = without_room(setup, &unplaced(setup, &hosts));
    refused.into_iter().chain(idle_hosts(setup, &hosts)).collect()
}

fn outlasted_loads(setup: &Setup, summary: &Summary) -> Option<Caveat> {
    let samples = setup.platform.cloud.as_ref()?.samples?;
    let end = samples.count as f64 * samples.step;
    let message = format!(
        "The loads end after {}, and the tasks go on without those VMs.",
        duration(Some(end))
    );
    (summary.all.last_finish()? > end).then(|| Caveat::new(CaveatKind::Scenario, message))
}

fn unplaced(setup: &Setup, vm_hosts: &[Option<HostId>]) -> Vec<NodeId> {
    let vms = (setup.platform.host_count()..).zip(vm_hosts);
    vms.filter(|(_, host)| host.is_none()).map(|(vm, _)| node_id(vm)).collect()
}

/// Packing VMs saves nothing while empty hosts stay on, which a study of it rarely means.
fn idle_hosts(setup: &Setup, vm_hosts: &[Option<HostId>]) -> Option<Caveat> {
    let (platform, used) = (&setup.platform, FxHashSet::from_iter(vm_hosts.iter().flatten()));
    let sleeps = platform.cloud.iter().flat_map(|cloud| &cloud.hosts).any(|it| it.sleep.is_some());
    let stays_on = |(host, group): (usize, &HostGroup)| {
        let draws = group.power.as_ref().is_some_and(|it| it.watts[0] > 0.0 && !it.off_when_done);
        draws && !used.contains(&host_id(host))
    };
    let message = "Hosts that carry no VM still draw their idle power. If they are switched off, \
                   add `off_when_empty = true` to their `power`.";
    (!vm_hosts.is_empty() && !sleeps && platform.each_host().enumerate().any(stays_on))
        .then(|| Caveat::new(CaveatKind::IdleHosts, message))
}

fn without_room(setup: &Setup, vms: &[NodeId]) -> Option<Caveat> {
    let total = vms.len() as u64;
    if total == 0 {
        return None;
    }
    let names = Directory::new(&setup.platform);
    let some = vms.iter().take(MOST_NAMED).map(|&vm| format!("`{}`", names.name(vm)));
    let message =
        format!("No host has room for {}: {}.", counted(total, "VM"), sample(some, total));
    Some(Caveat::new(CaveatKind::UnplacedVms, message))
}
