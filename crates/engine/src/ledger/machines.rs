//! Finding the group of a host, and the host of a VM.

use std::sync::Arc;

use makespan_model::{Capacity, HostGroup, HostId, NodeId, Platform, host_id};

#[derive(Debug)]
pub(super) struct Machines {
    pub(super) platform: Arc<Platform>,
    pub(super) hosts: usize,
    /// For each group, the index past its last host.
    group_ends: Vec<usize>,
    /// Each VM's host and capacity, and its speed over its host's.
    vms: Vec<(HostId, Capacity, f64)>,
}

impl Machines {
    pub(super) fn new(platform: &Arc<Platform>, vm_hosts: &[Option<HostId>]) -> Self {
        let mut hosts = 0;
        let group_end = |group: &HostGroup| {
            hosts += group.naming.members();
            hosts
        };
        let group_ends = platform.hosts.iter().map(group_end).collect();
        let mut machines =
            Self { platform: Arc::clone(platform), hosts, group_ends, vms: Vec::new() };
        for (vm, host) in platform.each_vm().zip(vm_hosts) {
            let host = host.unwrap_or(host_id(0));
            machines.vms.push((host, vm, vm.speed / machines.group(host).capacity.speed));
        }
        machines
    }

    pub(super) fn group(&self, host: HostId) -> &HostGroup {
        &self.platform.hosts[self.group_ends.partition_point(|&end| end <= host.index())]
    }

    /// A node's host, and how many of that host's cores one of its own is worth.
    #[inline]
    pub(super) fn host_of(&self, node: NodeId) -> (HostId, f64) {
        match node.index().checked_sub(self.hosts) {
            None => (host_id(node.index()), 1.0),
            Some(vm) => (self.vms[vm].0, self.vms[vm].2),
        }
    }

    pub(super) fn cores_of(&self, node: NodeId) -> u32 {
        match node.index().checked_sub(self.hosts) {
            None => self.group(host_id(node.index())).capacity.cores,
            Some(vm) => self.vms[vm].1.cores,
        }
    }

    pub(super) fn nodes(&self) -> usize {
        self.hosts + self.vms.len()
    }
}
