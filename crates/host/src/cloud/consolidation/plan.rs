//! Where the VMs will be once all migrations have ended, and power-aware best fit on that.

use std::cmp::Ordering;

use makespan_model::Consolidation;

use super::detector::Overload;
use super::{Move, Position};
use crate::cloud::inventory::Inventory;
use crate::cloud::{TOLERANCE, WINDOW};
use crate::node::SLACK;

#[derive(Clone, Debug, Default)]
pub(super) struct PlannedHost {
    /// Each with whether it is fixed.
    vms: Vec<(usize, bool)>,
    sums: Sums,
    is_hot: bool,
}

/// Over the VMs that are planned on a host.
#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    demand: f64,
    /// With that of the VMs that leave.
    memory: f64,
    /// What the host draws with that demand.
    watts: f64,
    /// The demand at the samples that the detector looks at, the oldest first.
    history: [f64; WINDOW],
}

pub(super) struct Plan<'a> {
    inventory: &'a Inventory,
    overload: Overload,
    enforces_memory: bool,
    sample: usize,
    hosts: &'a mut [PlannedHost],
    /// The hosts that are worth a look, in order: those in use, and the first other of each kind.
    open: Vec<usize>,
    /// For each kind the unused hosts, the first last.
    unused: Vec<Vec<usize>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        inventory: &'a Inventory,
        settings: &Consolidation,
        sample: usize,
        hosts: &'a mut [PlannedHost],
        positions: impl Iterator<Item = Option<Position>>,
    ) -> Self {
        for host in hosts.iter_mut() {
            host.vms.clear();
            (host.sums.memory, host.is_hot) = (0.0, false);
        }
        for (vm, position) in positions.enumerate() {
            let Some(Position { host, is_fixed, leaves }) = position else { continue };
            hosts[host].vms.push((vm, is_fixed));
            for holder in leaves.into_iter().chain([host]) {
                hosts[holder].sums.memory += inventory.vms[vm].memory;
            }
        }
        let (mut open, mut unused) = (Vec::new(), vec![Vec::new(); inventory.kinds.len()]);
        for (index, host) in hosts.iter().enumerate().rev() {
            let is_used = !host.vms.is_empty() || host.sums.memory > 0.0;
            if is_used { &mut open } else { &mut unused[inventory.hosts[index]] }.push(index);
        }
        open.extend(unused.iter().filter_map(|hosts| hosts.last()));
        open.sort_unstable();
        let (overload, enforces_memory) =
            (Overload::new(settings, sample), settings.enforces_memory);
        let mut plan = Self { inventory, overload, enforces_memory, sample, hosts, open, unused };
        for place in 0..plan.open.len() {
            let host = plan.open[place];
            plan.add_up(host);
            plan.hosts[host].is_hot = !plan.hosts[host].vms.is_empty() && plan.is_overloaded(host);
        }
        plan
    }

    /// Those that were overloaded when the round began.
    pub(super) fn hot_hosts(&self) -> Vec<usize> {
        self.open.iter().copied().filter(|&host| self.hosts[host].is_hot).collect()
    }

    /// The others that are not empty.
    pub(super) fn cool_hosts(&self) -> Vec<usize> {
        let is_cool = |&host: &usize| !self.hosts[host].is_hot && !self.hosts[host].vms.is_empty();
        self.open.iter().copied().filter(is_cool).collect()
    }

    pub(super) fn movable(&self, host: usize) -> Vec<usize> {
        self.hosts[host].vms.iter().filter(|(_, is_fixed)| !is_fixed).map(|&(vm, _)| vm).collect()
    }

    pub(super) fn utilisation(&self, host: usize) -> f64 {
        self.hosts[host].sums.demand / self.inventory.host(host).rate
    }

    pub(super) fn is_overloaded(&self, host: usize) -> bool {
        let (sums, rate) = (&self.hosts[host].sums, self.inventory.host(host).rate);
        self.overload.flags(sums.demand, &sums.history, rate)
    }

    pub(super) fn by_falling_demand(&self, a: usize, b: usize) -> Ordering {
        let demand = |vm: usize| self.inventory.vms[vm].demand(self.sample);
        demand(b).total_cmp(&demand(a)).then(a.cmp(&b))
    }

    pub(super) fn remove(&mut self, vm: usize, host: usize) {
        self.hosts[host].vms.retain(|&(other, _)| other != vm);
        self.add_up(host);
    }

    /// Plans a VM from `source` on the host whose power rises least, and gives that host.
    pub(super) fn place(&mut self, vm: usize, source: usize, may_wake: bool) -> Option<usize> {
        let own = self.sums_of(vm);
        let target = self.best_host(vm, &own, source, may_wake)?;
        self.add(vm, &own, target);
        Some(target)
    }

    /// Moves all VMs of a host to others that are in use, or else none.
    pub(super) fn drain(&mut self, host: usize, moves: &mut Vec<Move>) {
        if self.hosts[host].vms.iter().any(|&(_, is_fixed)| is_fixed) {
            return;
        }
        let (mut vms, mut before) = (self.movable(host), Vec::new());
        vms.sort_by(|&a, &b| self.by_falling_demand(a, b));
        for vm in vms {
            let own = self.sums_of(vm);
            let Some(target) = self.best_host(vm, &own, host, false) else {
                for (_, target, sums) in before.into_iter().rev() {
                    let target: &mut PlannedHost = &mut self.hosts[target];
                    target.vms.pop();
                    target.sums = sums;
                }
                return;
            };
            before.push((vm, target, self.hosts[target].sums));
            self.add(vm, &own, target);
        }
        moves.extend(before.into_iter().map(|(vm, target, _)| (vm, host, target)));
        self.hosts[host].vms.clear();
    }

    /// The detector is the dear part, so it is asked only about a host that would be the best yet.
    fn best_host(&self, vm: usize, own: &Sums, source: usize, may_wake: bool) -> Option<usize> {
        let (needs, ceiling) = (&self.inventory.vms[vm].capacity, self.overload.ceiling());
        let (mut best, mut least) = (None, f64::INFINITY);
        for &index in &self.open {
            let (host, kind) = (&self.hosts[index], self.inventory.host(index));
            let demand = host.sums.demand + own.demand;
            if demand > kind.rate * ceiling
                || host.is_hot
                || index == source
                || (host.vms.is_empty() && !may_wake)
                || !kind.suits(needs)
                || (self.enforces_memory
                    && host.sums.memory + own.memory > kind.capacity.resources.memory() * SLACK)
            {
                continue;
            }
            let rise = kind.watts(demand) - host.sums.watts;
            if rise < least - TOLERANCE {
                let history = std::array::from_fn(|at| host.sums.history[at] + own.history[at]);
                if !self.overload.flags(demand, &history, kind.rate) {
                    (best, least) = (Some(index), rise);
                }
            }
        }
        best
    }

    fn add(&mut self, vm: usize, own: &Sums, index: usize) {
        let host = &mut self.hosts[index];
        host.vms.push((vm, true));
        host.sums.demand += own.demand;
        host.sums.memory += own.memory;
        host.sums.watts = self.inventory.host(index).watts(host.sums.demand);
        host.sums.history.iter_mut().zip(own.history).for_each(|(sum, own)| *sum += own);
        let unused = &mut self.unused[self.inventory.hosts[index]];
        if unused.pop_if(|first| *first == index).is_some()
            && let Some(&next) = unused.last()
        {
            self.open.insert(self.open.partition_point(|&other| other < next), next);
            self.add_up(next);
        }
    }

    fn sums_of(&self, vm: usize) -> Sums {
        let spec = &self.inventory.vms[vm];
        let mut history = [0.0; WINDOW];
        self.add_history(vm, &mut history);
        Sums { demand: spec.demand(self.sample), memory: spec.memory, watts: 0.0, history }
    }

    fn add_history(&self, vm: usize, history: &mut [f64; WINDOW]) {
        let (spec, length) = (&self.inventory.vms[vm], self.overload.length());
        for (sum, sample) in history[..length].iter_mut().zip(self.sample + 1 - length..) {
            *sum += spec.demand(sample);
        }
    }

    /// Works out all sums of a host but its memory, which a VM holds until it has left.
    fn add_up(&mut self, index: usize) {
        let (host, kind) = (&self.hosts[index], self.inventory.host(index));
        let mut sums = Sums { memory: host.sums.memory, ..Sums::default() };
        for &(vm, _) in &host.vms {
            sums.demand += self.inventory.vms[vm].demand(self.sample);
            self.add_history(vm, &mut sums.history);
        }
        sums.watts =
            if host.vms.is_empty() { kind.watts_when_empty() } else { kind.watts(sums.demand) };
        self.hosts[index].sums = sums;
    }
}
