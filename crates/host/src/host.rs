//! One physical host, and one VM.

use makespan_model::{Capacity, HostId, NodeId, Placement, Resources, Sharing, VmRole};
use ordered_float::OrderedFloat;

use crate::node::SLACK;

/// A physical machine: the VMs that it carries, and the outages that keep it down.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// Boxed, since a million hosts may have none.
    guests: Option<Box<Guests>>,
    /// How many outages cover it now.
    outages: u32,
    /// Whether one of those has no end.
    is_gone: bool,
}

#[derive(Clone, Debug, Default)]
struct Guests {
    vms: Vec<NodeId>,
    resources: Resources,
    /// Flop per second, over all their cores.
    rate: f64,
}

/// A virtual machine.
#[derive(Clone, Copy, Debug)]
pub struct Vm {
    pub(crate) capacity: Capacity,
    pub(crate) host: Option<HostId>,
}

impl Vm {
    /// Its host, if it fits anywhere.
    pub fn host(&self) -> Option<HostId> {
        self.host
    }

    /// What it takes of its host. Memory that is not stated counts as none.
    fn request(&self) -> Resources {
        let resources = self.capacity.resources;
        if resources.memory().is_finite() { resources } else { resources.with_memory(0.0) }
    }
}

impl Host {
    /// The VMs on it.
    pub fn vms(&self) -> &[NodeId] {
        self.guests.as_ref().map_or(&[], |guests| &guests.vms)
    }

    /// Whether it works.
    pub fn is_up(&self) -> bool {
        self.outages == 0
    }

    /// Whether it is down, and will come up again.
    pub fn awaits_repair(&self) -> bool {
        !self.is_up() && !self.is_gone
    }

    pub(crate) fn begin_outage(&mut self, is_for_good: bool) {
        self.outages += 1;
        self.is_gone |= is_for_good;
    }

    pub(crate) fn end_outage(&mut self) {
        self.outages -= 1;
    }

    /// How `rule` ranks it for a VM, the least first, unless the VM cannot go there. It is the
    /// host `id` of capacity `own`.
    #[inline]
    pub(crate) fn offer(
        &self,
        (id, own, datacenter): (HostId, &Capacity, usize),
        vm: &Vm,
        role: Option<&VmRole>,
        rule: Placement,
    ) -> Option<(usize, OrderedFloat<f64>)> {
        let is_barred = role.is_some_and(|role| {
            role.host.is_some_and(|host| host != id)
                || role.datacenter.is_some_and(|wanted| wanted != datacenter)
        });
        let may_oversubscribe = role.is_some_and(|role| role.host.is_some() && role.load.is_some());
        let score = match rule {
            Placement::FirstFit => 0.0,
            Placement::BestFit => rate(own) - self.taken_rate(),
            Placement::WorstFit => self.taken_rate() - rate(own),
        };
        (!is_barred && self.has_room(own, vm, may_oversubscribe))
            .then_some((datacenter, OrderedFloat(score)))
    }

    /// Whether it can give the VM its memory, and its full speed beside those that it has.
    #[inline]
    fn has_room(&self, own: &Capacity, vm: &Vm, may_oversubscribe: bool) -> bool {
        let mut room = own.resources.with_memory(own.resources.memory() * SLACK);
        room -= self.taken_resources();
        if own.sharing == Sharing::Time {
            room = room.with_cores(own.cores());
        }
        vm.request().fits(room)
            && vm.capacity.speed <= own.speed * SLACK
            && (may_oversubscribe || self.taken_rate() + rate(&vm.capacity) <= rate(own) * SLACK)
    }

    pub(crate) fn admit(&mut self, id: NodeId, vm: &Vm) {
        let guests = self.guests.get_or_insert_default();
        guests.vms.push(id);
        guests.resources += vm.request();
        guests.rate += rate(&vm.capacity);
    }

    pub(crate) fn evict(&mut self, id: NodeId, vm: &Vm) {
        let Some(guests) = &mut self.guests else { return };
        guests.vms.retain(|&other| other != id);
        guests.resources -= vm.request();
        guests.rate -= rate(&vm.capacity);
        // Starting afresh when empty keeps rounding from piling up.
        self.guests.take_if(|guests| guests.vms.is_empty());
    }

    /// What its VMs leave for tasks that are pinned to the host itself, in whole cores.
    pub(crate) fn left(&self, own: &Capacity) -> Capacity {
        let (taken, taken_rate) = (self.taken_resources(), self.taken_rate());
        let mut left = own.resources;
        left -= taken;
        if own.sharing == Sharing::Time {
            left = left.with_cores(((rate(own) * SLACK - taken_rate) / own.speed) as u32);
        }
        Capacity { resources: left.with_memory(left.memory().max(0.0)), ..*own }
    }

    fn taken_resources(&self) -> Resources {
        self.guests.as_ref().map_or(Resources::NONE, |guests| guests.resources)
    }

    fn taken_rate(&self) -> f64 {
        self.guests.as_ref().map_or(0.0, |guests| guests.rate)
    }
}

pub(crate) fn rate(capacity: &Capacity) -> f64 {
    f64::from(capacity.cores()) * capacity.speed
}
