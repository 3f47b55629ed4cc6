//! What the VMs demand of their hosts at one moment, and how much of it they get.

use makespan_model::{CloudEvent, NodeId, Part};

use super::inventory::Inventory;

/// A migrating VM gets this share of what it would get otherwise.
pub(super) const SERVED_IN_FLIGHT: f64 = 0.9;

/// Follows the events of a cloud and the computing of its tasks.
#[derive(Clone, Debug)]
pub(super) struct Demands {
    /// The sample of the loads that holds.
    sample: usize,
    /// For each host, the VMs that have booted. One that migrates loads its source.
    residents: Vec<Vec<usize>>,
    vms: Vec<Resident>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Resident {
    /// Its latest host.
    host: Option<usize>,
    is_migrating: bool,
    /// The cores that its computing tasks ask for.
    computing: u64,
    /// In flop per second.
    demand: f64,
}

/// The flop per second that a host's VMs ask for.
#[derive(Clone, Copy, Debug)]
pub(super) struct HostDemand {
    pub(super) total: f64,
    /// Of the VMs that migrate.
    pub(super) in_flight: f64,
    /// The share of it that the host can give.
    pub(super) served: f64,
}

impl Demands {
    pub(super) fn new(inventory: &Inventory) -> Self {
        let mut demands = Self {
            sample: 0,
            residents: vec![Vec::new(); inventory.hosts.len()],
            vms: vec![Resident::default(); inventory.vms.len()],
        };
        demands.read_loads(inventory);
        demands
    }

    pub(super) fn sample(&self) -> usize {
        self.sample
    }

    pub(super) fn next_sample(&mut self, inventory: &Inventory) {
        self.sample += 1;
        self.read_loads(inventory);
    }

    fn read_loads(&mut self, inventory: &Inventory) {
        for (vm, spec) in self.vms.iter_mut().zip(&inventory.vms).filter(|it| it.1.has_load()) {
            vm.demand = spec.demand(self.sample);
        }
    }

    /// The latest host of a VM.
    pub(super) fn host(&self, vm: usize) -> Option<usize> {
        self.vms[vm].host
    }

    pub(super) fn residents(&self, host: usize) -> &[usize] {
        &self.residents[host]
    }

    /// The hosts whose state an event would change.
    pub(super) fn hosts_of(&self, inventory: &Inventory, event: CloudEvent) -> [Option<usize>; 2] {
        let (_, vm, host) = event.parts();
        [vm.and_then(|vm| self.host(inventory.vm(vm))), host.map(|host| host.index())]
    }

    pub(super) fn apply(&mut self, inventory: &Inventory, event: CloudEvent) {
        let Some(vm) = event.parts().1.map(|vm| inventory.vm(vm)) else { return };
        let resident = &mut self.vms[vm];
        if let (CloudEvent::Land(..) | CloudEvent::Release(_), Some(host)) = (event, resident.host)
        {
            self.residents[host].retain(|&other| other != vm);
        }
        if let CloudEvent::Place(_, host) | CloudEvent::Land(_, host) = event {
            resident.host = Some(host.index());
        }
        if let (CloudEvent::Land(..) | CloudEvent::Ready(_), Some(host)) = (event, resident.host) {
            self.residents[host].push(vm);
        }
        resident.is_migrating = matches!(event, CloudEvent::Migrate(..));
    }

    /// A task begins to compute on a VM, or else stops.
    pub(super) fn compute(&mut self, inventory: &Inventory, part: Part, begins: bool) {
        let (vm, cores) = (inventory.vm(part.node), u64::from(part.cores));
        let (Resident { computing, demand, .. }, size) =
            (&mut self.vms[vm], inventory.vms[vm].capacity);
        *computing = if begins { *computing + cores } else { computing.saturating_sub(cores) };
        *demand = (*computing).min(size.cores().into()) as f64 * size.speed;
    }

    /// In flop per second.
    pub(super) fn of_vm(&self, vm: usize) -> f64 {
        self.vms[vm].demand
    }

    pub(super) fn of_host(&self, inventory: &Inventory, host: usize) -> HostDemand {
        let (mut total, mut in_flight, rate) = (0.0, 0.0, inventory.host(host).rate);
        for &vm in &self.residents[host] {
            let own = self.of_vm(vm);
            total += own;
            in_flight += if self.vms[vm].is_migrating { own } else { 0.0 };
        }
        HostDemand { total, in_flight, served: if total > rate { rate / total } else { 1.0 } }
    }

    /// The share of its demand that each VM gets which runs tasks on a host.
    pub(super) fn shares(
        &self,
        inventory: &Inventory,
        host: usize,
    ) -> impl Iterator<Item = (NodeId, f64)> {
        let served = self.of_host(inventory, host).served;
        let runners = self.residents[host].iter().filter(|&&vm| !inventory.vms[vm].has_load());
        runners.map(move |&vm| {
            let kept = if self.vms[vm].is_migrating { SERVED_IN_FLIGHT } else { 1.0 };
            (inventory.node(vm), served * kept)
        })
    }
}
