//! One physical host, and one VM.

use makespan_model::{Capacity, Cloud, HostId, NodeId, Placement, Resources, Sharing, VmRole};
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

/// What placement needs to know of a host besides its VMs.
pub(crate) struct Site<'a> {
    pub(crate) id: HostId,
    pub(crate) capacity: &'a Capacity,
    pub(crate) datacenter: usize,
    /// As [`overcommit`].
    pub(crate) overcommit: Option<f64>,
}

/// A host's datacenter, and its score there. The least is chosen.
pub(crate) type Rank = (usize, OrderedFloat<f64>);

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

    /// How `rule` ranks it for a VM, unless the VM cannot go there.
    #[inline]
    pub(crate) fn offer(
        &self,
        site: &Site<'_>,
        vm: &Vm,
        role: Option<&VmRole>,
        rule: Placement,
    ) -> Option<Rank> {
        let (host, datacenter) = role.map_or((None, None), |role| (role.host, role.datacenter));
        if host.is_some_and(|it| it != site.id)
            || datacenter.is_some_and(|it| it != site.datacenter)
        {
            return None;
        }
        let promisable = rate(site.capacity) * site.overcommit.unwrap_or(1.0);
        let score = match rule {
            Placement::FirstFit => 0.0,
            Placement::BestFit => promisable - self.taken_rate(),
            Placement::WorstFit => self.taken_rate() - promisable,
        };
        let is_forced = host.is_some() && site.overcommit.is_some();
        let has_speed = is_forced || self.taken_rate() + rate(&vm.capacity) <= promisable * SLACK;
        (has_speed && self.has_room(site.capacity, vm))
            .then_some((site.datacenter, OrderedFloat(score)))
    }

    /// Whether its cores are fast enough for the VM, and it has the VM's resources free.
    #[inline]
    fn has_room(&self, own: &Capacity, vm: &Vm) -> bool {
        let mut room = own.resources.with_memory(own.resources.memory() * SLACK);
        room -= self.taken_resources();
        if own.sharing == Sharing::Time {
            room = room.with_cores(own.cores());
        }
        vm.request().fits(room) && vm.capacity.speed <= own.speed * SLACK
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

    pub(crate) fn taken_resources(&self) -> Resources {
        self.guests.as_ref().map_or(Resources::NONE, |guests| guests.resources)
    }

    fn taken_rate(&self) -> f64 {
        self.guests.as_ref().map_or(0.0, |guests| guests.rate)
    }
}

pub(crate) fn rate(capacity: &Capacity) -> f64 {
    f64::from(capacity.cores()) * capacity.speed
}

/// How many times its flop per second a host of this `group` may promise, if VMs share hosts. A VM
/// that names the host may then even go beyond that.
pub(crate) fn overcommit(cloud: &Cloud, group: usize) -> Option<f64> {
    cloud.shares_hosts().then(|| cloud.hosts[group].overcommit.unwrap_or(1.0))
}
