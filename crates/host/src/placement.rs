//! Putting VMs on hosts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_model::{Capacity, HostId, Placement, Platform, Sharing, host_id};
use ordered_float::OrderedFloat;

use crate::Node;
use crate::node::SLACK;

/// Where tasks can run, once VMs have their hosts.
#[derive(Clone, Debug)]
pub struct Layout {
    /// What VMs leave of each host, then each VM. A VM that fits nowhere has no cores.
    pub nodes: Vec<Node>,
    /// The host of each VM, if it fits anywhere.
    pub vm_hosts: Vec<Option<HostId>>,
}

/// Places the VMs in file order, each in the first datacenter that has room. Ties go to the first
/// host. Nothing is oversubscribed, so a VM always gets its full speed.
pub fn place(platform: &Platform, rule: Placement) -> Layout {
    let mut rooms: Vec<Room> =
        platform.each_host().map(|group| Room::new(group.capacity, group.datacenter)).collect();
    let mut vm_hosts = Vec::with_capacity(platform.vm_count());
    for group in &platform.vms {
        let vm = group.capacity;
        let offer = |room: &Room, host| room.fits(vm).then(|| Reverse((room.rank(rule), host)));
        let mut offers: BinaryHeap<_> =
            rooms.iter().enumerate().filter_map(|(host, room)| offer(room, host)).collect();
        for _ in 0..group.naming.members() {
            let host = offers.pop().map(|Reverse((_, host))| host);
            if let Some(host) = host {
                rooms[host].take(vm);
                offers.extend(offer(&rooms[host], host));
            }
            vm_hosts.push(host.map(host_id));
        }
    }
    let hosts = rooms.iter().enumerate().map(|(host, room)| Node::new(room.left(), host_id(host)));
    let vms = platform.each_vm().zip(&vm_hosts).map(|(vm, host)| match *host {
        Some(host) => Node::new(vm, host),
        None => Node::new(Capacity { cores: 0, ..vm }, host_id(0)),
    });
    Layout { nodes: hosts.chain(vms).collect(), vm_hosts }
}

/// A host, and what VMs have taken of it.
struct Room {
    host: Capacity,
    datacenter: usize,
    cores: u32,
    rate: f64,
    memory: f64,
}

impl Room {
    fn new(host: Capacity, datacenter: usize) -> Self {
        Self { host, datacenter, cores: 0, rate: 0.0, memory: 0.0 }
    }

    fn fits(&self, vm: Capacity) -> bool {
        let whole_cores = match self.host.sharing {
            Sharing::Space => self.host.cores - self.cores,
            Sharing::Time => self.host.cores,
        };
        vm.cores <= whole_cores
            && vm.speed <= self.host.speed * SLACK
            && self.rate + rate(vm) <= rate(self.host) * SLACK
            && self.memory + memory_taken(vm) <= self.host.memory * SLACK
    }

    fn rank(&self, rule: Placement) -> (usize, OrderedFloat<f64>) {
        let free = rate(self.host) - self.rate;
        let score = match rule {
            Placement::FirstFit => 0.0,
            Placement::BestFit => free,
            Placement::WorstFit => -free,
        };
        (self.datacenter, OrderedFloat(score))
    }

    fn take(&mut self, vm: Capacity) {
        self.cores = self.cores.saturating_add(vm.cores);
        self.rate += rate(vm);
        self.memory += memory_taken(vm);
    }

    /// The whole cores and the memory that are left for tasks pinned to the host itself.
    fn left(&self) -> Capacity {
        let cores = match self.host.sharing {
            Sharing::Space => self.host.cores - self.cores,
            Sharing::Time => ((rate(self.host) * SLACK - self.rate) / self.host.speed) as u32,
        };
        Capacity { cores, memory: (self.host.memory - self.memory).max(0.0), ..self.host }
    }
}

fn rate(capacity: Capacity) -> f64 {
    f64::from(capacity.cores) * capacity.speed
}

fn memory_taken(vm: Capacity) -> f64 {
    if vm.memory.is_finite() { vm.memory } else { 0.0 }
}
