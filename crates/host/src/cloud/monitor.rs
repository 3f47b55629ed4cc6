//! Watching the VMs that run tasks on shared hosts: what they get now, and what they have used.

use makespan_model::{CloudEvent, NodeId, Part};

use super::demands::Demands;
use super::inventory::Inventory;

#[derive(Debug)]
pub(super) struct Monitor {
    demands: Demands,
    /// For each VM, the flop that it has demanded since the last sample, and up to when.
    used: Vec<(f64, f64)>,
    /// The hosts whose VMs may have other shares than were last taken.
    changed: Vec<usize>,
}

impl Monitor {
    pub(super) fn new(inventory: &Inventory) -> Self {
        let used = vec![(0.0, 0.0); inventory.vms.len()];
        Self { demands: Demands::new(inventory), used, changed: Vec::new() }
    }

    pub(super) fn record(&mut self, inventory: &Inventory, event: CloudEvent) {
        self.changed.extend(self.demands.hosts_of(inventory, event).into_iter().flatten());
        self.demands.apply(inventory, event);
    }

    /// As [`Demands::compute`].
    pub(super) fn compute(&mut self, inventory: &Inventory, now: f64, part: Part, begins: bool) {
        let vm = inventory.vm(part.node);
        self.count(vm, now);
        self.demands.compute(inventory, part, begins);
        self.changed.extend(self.demands.host(vm));
    }

    /// Goes on to the next sample, a `step` after the last, and gives when the one after is due.
    /// That of a VM which runs tasks is its mean demand in that step.
    pub(super) fn sample(&mut self, inventory: &mut Inventory, now: f64, step: f64) -> f64 {
        self.demands.next_sample(inventory);
        for vm in 0..inventory.vms.len() {
            if inventory.vms[vm].has_load() {
                self.changed.extend(self.demands.host(vm));
            } else {
                self.count(vm, now);
                let flop = std::mem::take(&mut self.used[vm].0);
                inventory.vms[vm].measure(self.demands.sample(), flop / step);
            }
        }
        (self.demands.sample() + 1) as f64 * step
    }

    /// Tells `visit` the share of each VM for which it may have changed.
    pub(super) fn take_shares(
        &mut self,
        inventory: &Inventory,
        mut visit: impl FnMut(NodeId, f64),
    ) {
        self.changed.sort_unstable();
        self.changed.dedup();
        for host in self.changed.drain(..) {
            self.demands.shares(inventory, host).for_each(|(vm, share)| visit(vm, share));
        }
    }

    fn count(&mut self, vm: usize, now: f64) {
        let (flop, since) = &mut self.used[vm];
        *flop += self.demands.of_vm(vm) * (now - *since).max(0.0);
        *since = since.max(now);
    }
}
