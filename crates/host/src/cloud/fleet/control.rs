//! What a policy sees of VMs and hosts, and what it may do with them.

use makespan_model::{NodeId, VmPhase};

use super::{Fleet, Phase, Step};
use crate::cloud::WINDOW;
use crate::node::SLACK;

/// A VM that has been asked for and not given back, as it was when a policy looked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VmView {
    /// The node that it is to tasks.
    pub id: NodeId,
    /// What it is doing.
    pub phase: VmPhase,
    /// The index of its host, unless it waits for one.
    pub host: Option<usize>,
    /// That of the host to which it migrates.
    pub target: Option<usize>,
    /// How many cores it has.
    pub cores: u32,
    /// Flop per second, per core.
    pub speed: f64,
    /// The bytes that it takes of its host's memory.
    pub memory: f64,
    /// In flop per second: its load, or else its tasks' mean demand in the last step. Until that
    /// has been measured, it is all of its speed.
    pub demand: f64,
}

/// A host as it was when a policy looked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostView {
    /// Its place among the hosts.
    pub index: usize,
    /// How many cores it has.
    pub cores: u32,
    /// Flop per second, per core.
    pub speed: f64,
    /// The bytes that no VM holds; infinite if its memory is not stated.
    pub free_memory: f64,
    /// The VMs that it will have once all migrations have ended.
    pub vms: usize,
    /// Their demand, in flop per second.
    pub demand: f64,
    /// Whether it sleeps.
    pub is_asleep: bool,
}

impl HostView {
    /// Flop per second, over all cores.
    pub fn capacity(&self) -> f64 {
        f64::from(self.cores) * self.speed
    }

    /// Its demand over its capacity, which is above 1 if it is overloaded.
    pub fn utilisation(&self) -> f64 {
        self.demand / self.capacity()
    }
}

impl Fleet {
    /// Whether a policy that places or migrates VMs has something to decide in this instant.
    pub fn has_news(&self) -> bool {
        self.is_round
            || (self.inventory.cloud.is_placed_by_policy && self.waiting_vms().next().is_some())
    }

    /// Whether this instant has a round of consolidation that is left to the policy.
    pub fn is_round(&self) -> bool {
        self.is_round
    }

    /// Each VM that is there.
    pub fn vms(&self) -> impl Iterator<Item = VmView> {
        (0..self.guests.len()).filter_map(|vm| self.view(vm))
    }

    /// One of those.
    pub fn vm(&self, vm: NodeId) -> Option<VmView> {
        self.view(self.find(vm)?)
    }

    /// Those that wait for a host, in order of request.
    pub fn waiting(&self) -> impl Iterator<Item = VmView> {
        self.waiting_vms().filter(|_| !self.is_past_end()).filter_map(|vm| self.view(vm))
    }

    /// Those that a host will have once all migrations have ended.
    pub fn vms_on(&self, host: usize) -> impl Iterator<Item = VmView> {
        let holders = self.berths.get(host).map_or(&[][..], |berth| berth.host.vms());
        let views = holders.iter().filter_map(|&vm| self.vm(vm));
        views.filter(move |vm| vm.target.or(vm.host) == Some(host))
    }

    /// The latest samples of a VM's demand, the oldest first.
    pub fn history(&self, vm: NodeId) -> Vec<f64> {
        let Some(vm) = self.find(vm) else { return Vec::new() };
        let latest = self.inventory.sample_at(self.now);
        let samples = latest.saturating_sub(WINDOW - 1)..=latest;
        samples.map(|sample| self.inventory.vms[vm].demand(sample)).collect()
    }

    /// The host of this index, if there is one.
    pub fn host(&self, index: usize) -> Option<HostView> {
        let (berth, capacity) = (self.berths.get(index)?, self.inventory.host(index).capacity);
        let add = |(vms, demand), vm: VmView| (vms + 1, demand + vm.demand);
        let (vms, demand) = self.vms_on(index).fold((0, 0.0), add);
        Some(HostView {
            index,
            cores: capacity.cores(),
            speed: capacity.speed,
            free_memory: capacity.resources.memory() - berth.host.taken_resources().memory(),
            vms,
            demand,
            is_asleep: berth.is_asleep,
        })
    }

    /// What a host draws while it is awake with that `demand`.
    pub fn watts(&self, host: usize, demand: f64) -> Option<f64> {
        let kind = &self.inventory.kinds[*self.inventory.hosts.get(host)?];
        kind.power.is_some().then(|| kind.watts(demand))
    }

    /// Says what keeps a VM from being placed on a host, if anything does.
    pub fn check_place(&self, vm: NodeId, host: usize) -> Result<(), &'static str> {
        let vm = self.find_for(vm, host)?;
        if !self.is_waiting(vm) {
            return Err("it does not wait for a host");
        }
        let why = "it has no room there, or its `host` or `datacenter` is another";
        self.offer(vm, host).map(drop).ok_or(why)
    }

    /// Places a VM, unless [`check_place`](Self::check_place) objects.
    pub fn place(&mut self, vm: NodeId, host: usize) -> Result<(), &'static str> {
        self.check_place(vm, host)?;
        let vm = self.inventory.vm(vm);
        // Even if it is now: tasks can start on the VM only in another decision.
        let ready = self.begin_boot(vm, host);
        self.set_timer(ready, Step::Ready, vm);
        Ok(())
    }

    /// Says what keeps a VM from migrating to a host, if anything does, or else gives its source.
    pub fn check_migrate(&self, vm: NodeId, host: usize) -> Result<usize, &'static str> {
        let settings = self.inventory.cloud.consolidation;
        let settings = settings.ok_or("the scenario has no [consolidation]")?;
        let vm = self.find_for(vm, host)?;
        let (spec, kind) = (&self.inventory.vms[vm], self.inventory.host(host));
        let memory = self.berths[host].host.taken_resources().memory() + spec.memory;
        match self.guests[vm].phase {
            Phase::Running(source) if source == host => Err("it is there already"),
            Phase::Running(_) if !kind.suits(&spec.capacity) => {
                Err("that host's cores are too few or too slow for it")
            }
            Phase::Running(_)
                if settings.enforces_memory
                    && memory > kind.capacity.resources.memory() * SLACK =>
            {
                Err("its memory does not fit there")
            }
            Phase::Running(source) => Ok(source),
            Phase::Bound(..) | Phase::Moving(..) => Err("it is migrating already"),
            Phase::Absent | Phase::Waiting(_) | Phase::Booting(..) => Err("it is not running"),
        }
    }

    /// Begins a migration, unless [`check_migrate`](Self::check_migrate) objects.
    pub fn migrate(&mut self, vm: NodeId, host: usize) -> Result<(), &'static str> {
        let source = self.check_migrate(vm, host)?;
        self.send(self.inventory.vm(vm), source, host);
        Ok(())
    }

    fn find(&self, vm: NodeId) -> Option<usize> {
        vm.index().checked_sub(self.berths.len()).filter(|&vm| vm < self.guests.len())
    }

    fn find_for(&self, vm: NodeId, host: usize) -> Result<usize, &'static str> {
        if host >= self.berths.len() {
            return Err("there is no such host");
        }
        self.find(vm).ok_or("there is no such VM")
    }

    fn view(&self, vm: usize) -> Option<VmView> {
        let (phase, host, target) = match self.guests[vm].phase {
            Phase::Absent => return None,
            Phase::Waiting(_) => (VmPhase::Waiting, None, None),
            Phase::Booting(host, _) => (VmPhase::Booting, Some(host), None),
            Phase::Running(host) => (VmPhase::Running, Some(host), None),
            Phase::Bound(host, target, _) | Phase::Moving(host, target, _) => {
                (VmPhase::Migrating, Some(host), Some(target))
            }
        };
        let spec = &self.inventory.vms[vm];
        Some(VmView {
            id: self.inventory.node(vm),
            phase,
            host,
            target,
            cores: spec.capacity.cores(),
            speed: spec.capacity.speed,
            memory: spec.memory,
            demand: spec.demand(self.inventory.sample_at(self.now)),
        })
    }
}
