//! Finding the group of a host, and the host of a VM.

use std::sync::Arc;

use makespan_model::{Capacity, HostGroup, HostId, NodeId, Platform, host_id};

/// A platform whose VMs have their hosts.
#[derive(Clone, Debug)]
pub struct Layout {
    platform: Arc<Platform>,
    hosts: usize,
    /// For each group, the index past its last host.
    group_ends: Vec<usize>,
    vms: Vec<PlacedVm>,
}

#[derive(Clone, Copy, Debug)]
struct PlacedVm {
    host: HostId,
    capacity: Capacity,
    /// Its speed over its host's.
    relative_speed: f64,
}

impl Layout {
    /// The platform with each VM on the host that `vm_hosts` gives it.
    pub fn new(platform: &Arc<Platform>, vm_hosts: &[Option<HostId>]) -> Self {
        let mut hosts = 0;
        let group_end = |group: &HostGroup| {
            hosts += group.naming.members();
            hosts
        };
        let group_ends = platform.hosts.iter().map(group_end).collect();
        let mut layout =
            Self { platform: Arc::clone(platform), hosts, group_ends, vms: Vec::new() };
        for (capacity, host) in platform.each_vm().zip(vm_hosts) {
            // One without a host runs nothing.
            layout.vms.push(layout.placed(capacity, host.unwrap_or(host_id(0))));
        }
        layout
    }

    /// Puts a VM on another host.
    pub fn move_vm(&mut self, vm: NodeId, host: HostId) {
        self.vms[vm.index() - self.hosts] = self.placed(*self.capacity(vm), host);
    }

    fn placed(&self, capacity: Capacity, host: HostId) -> PlacedVm {
        PlacedVm {
            host,
            capacity,
            relative_speed: capacity.speed / self.group(host).capacity.speed,
        }
    }

    /// The group that a host belongs to.
    #[inline]
    pub fn group(&self, host: HostId) -> &HostGroup {
        &self.platform.hosts[self.group_index(host)]
    }

    #[inline]
    pub(crate) fn group_index(&self, host: HostId) -> usize {
        self.group_ends.partition_point(|&end| end <= host.index())
    }

    /// For each group, the index past its last host.
    pub fn group_ends(&self) -> &[usize] {
        &self.group_ends
    }

    /// A node's host, and how many of that host's cores one of its own is worth.
    #[inline]
    pub fn host_of(&self, node: NodeId) -> (HostId, f64) {
        match node.index().checked_sub(self.hosts) {
            None => (host_id(node.index()), 1.0),
            Some(vm) => (self.vms[vm].host, self.vms[vm].relative_speed),
        }
    }

    pub(crate) fn platform(&self) -> &Platform {
        &self.platform
    }

    pub(crate) fn capacity(&self, node: NodeId) -> &Capacity {
        match node.index().checked_sub(self.hosts) {
            None => &self.group(host_id(node.index())).capacity,
            Some(vm) => &self.vms[vm].capacity,
        }
    }

    pub(crate) fn hosts(&self) -> usize {
        self.hosts
    }

    pub(crate) fn nodes(&self) -> usize {
        self.hosts + self.vms.len()
    }
}
