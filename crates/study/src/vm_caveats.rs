//! What qualifies a result with VMs.

use makespan_engine::Summary;
use makespan_model::{Directory, HostId, NodeId, Setup, node_id};

use crate::caveat::MOST_NAMED;
use crate::words::{counted, sample};
use crate::{Caveat, CaveatKind};

/// Those of one run.
pub(crate) fn of_run(setup: &Setup, summary: &Summary) -> Vec<Caveat> {
    Vec::from_iter(match summary.cloud.as_ref().filter(|cloud| cloud.tally.has_loads) {
        Some(cloud) => without_room(setup, &cloud.refused),
        None => unplaced_vms(setup, &summary.vm_hosts),
    })
}

/// Those that are known before any run.
pub(crate) fn of_setup(setup: &Setup) -> Vec<Caveat> {
    let is_open = setup.platform.cloud.as_ref().is_some_and(|cloud| cloud.places_on_request());
    if setup.platform.vms.is_empty() || is_open {
        return Vec::new();
    }
    let machines = makespan_host::Machines::new(&setup.platform, setup.scheduler.placement);
    Vec::from_iter(unplaced_vms(setup, &machines.vm_hosts()))
}

fn unplaced_vms(setup: &Setup, vm_hosts: &[Option<HostId>]) -> Option<Caveat> {
    let unplaced = (setup.platform.host_count()..).zip(vm_hosts).filter(|(_, host)| host.is_none());
    without_room(setup, &Vec::from_iter(unplaced.map(|(vm, _)| node_id(vm))))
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
