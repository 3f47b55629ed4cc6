//! The latest demands of all VMs, side by side. Reading them from each VM's own load would miss the
//! cache every time.

use crate::cloud::inventory::Inventory;

#[derive(Debug, Default)]
pub(super) struct Histories {
    /// For each VM in turn, `length` samples, the oldest first.
    demands: Vec<f64>,
    length: usize,
    /// The newest.
    sample: usize,
}

impl Histories {
    /// Keeps so many samples up to this one, and at least that.
    pub(super) fn update(&mut self, inventory: &Inventory, sample: usize, length: usize) {
        let length = length.max(1);
        // The first sample of a VM that runs tasks is known only with the second.
        let follows = length == self.length && sample == self.sample + 1 && sample > 1;
        if follows && !self.demands.is_empty() {
            self.demands.copy_within(1.., 0);
        }
        (self.sample, self.length) = (sample, length);
        self.demands.resize(inventory.vms.len() * length, 0.0);
        for (vm, demands) in inventory.vms.iter().zip(self.demands.chunks_mut(length)) {
            let newest_first = demands.iter_mut().rev().take(if follows { 1 } else { length });
            for (age, demand) in newest_first.enumerate() {
                *demand = vm.demand(sample - age);
            }
        }
    }

    #[inline]
    pub(super) fn of(&self, vm: usize) -> &[f64] {
        &self.demands[vm * self.length..][..self.length]
    }

    #[inline]
    pub(super) fn latest(&self, vm: usize) -> f64 {
        self.demands[(vm + 1) * self.length - 1]
    }
}
