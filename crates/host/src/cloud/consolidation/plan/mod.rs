//! Where the VMs will be once all migrations have ended.

mod search;

use std::cmp::Ordering;

use super::detector::Overload;
use super::histories::Histories;
use super::screen::{Coarse, Gauge, Margins};
use super::{Move, Position};
use crate::cloud::WINDOW;
use crate::cloud::inventory::Inventory;

#[derive(Clone, Debug, Default)]
pub(super) struct PlannedHost {
    /// Each with whether it is fixed.
    vms: Vec<(usize, bool)>,
    sums: Sums,
}

impl PlannedHost {
    /// Forgets the last round, but for the sums that are worked out anew.
    fn clear(&mut self) {
        self.vms.clear();
        self.sums.memory = 0.0;
    }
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
    coarse: Coarse,
    margins: Margins,
}

pub(super) struct Plan<'a> {
    inventory: &'a Inventory,
    overload: Overload,
    gauge: Option<Gauge>,
    enforces_memory: bool,
    histories: &'a Histories,
    hosts: &'a mut [PlannedHost],
    /// The hosts that may take a VM, in order: those in use, and the first other of each kind.
    open: Vec<usize>,
    /// For each kind the unused hosts, the first last.
    unused: Vec<Vec<usize>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        inventory: &'a Inventory,
        histories: &'a Histories,
        overload: Overload,
        hosts: &'a mut [PlannedHost],
        positions: impl Iterator<Item = Option<Position>>,
    ) -> Self {
        let mut is_used = vec![false; hosts.len()];
        for (vm, position) in positions.enumerate() {
            let Some(Position { host, is_fixed, leaves }) = position else { continue };
            for holder in leaves.into_iter().chain([host]) {
                if !std::mem::replace(&mut is_used[holder], true) {
                    hosts[holder].clear();
                }
                hosts[holder].sums.memory += inventory.vms[vm].memory;
            }
            hosts[host].vms.push((vm, is_fixed));
        }
        let (mut open, mut unused) = (Vec::new(), vec![Vec::new(); inventory.kinds.len()]);
        for (index, is_used) in is_used.into_iter().enumerate().rev() {
            if is_used { &mut open } else { &mut unused[inventory.hosts[index]] }.push(index);
        }
        unused.iter().filter_map(|hosts| hosts.last()).for_each(|&first| hosts[first].clear());
        open.extend(unused.iter().filter_map(|hosts| hosts.last()));
        open.sort_unstable();
        let enforces_memory = inventory.cloud.consolidation.is_some_and(|it| it.enforces_memory);
        let gauge = Gauge::new(&inventory.kinds, &overload);
        let mut plan =
            Self { inventory, overload, gauge, enforces_memory, histories, hosts, open, unused };
        for place in 0..plan.open.len() {
            plan.add_up(plan.open[place]);
        }
        plan
    }

    /// Closes the hosts that are overloaded as the round begins, and gives them.
    pub(super) fn close_hot_hosts(&mut self) -> Vec<usize> {
        let mut open = std::mem::take(&mut self.open);
        let is_hot =
            |&mut host: &mut usize| !self.hosts[host].vms.is_empty() && self.is_overloaded(host);
        let hot = open.extract_if(.., is_hot).collect();
        self.open = open;
        hot
    }

    /// The others that are not empty.
    pub(super) fn cool_hosts(&self) -> Vec<usize> {
        self.open.iter().copied().filter(|&host| !self.hosts[host].vms.is_empty()).collect()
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
        let demand = |vm: usize| self.histories.latest(vm);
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
        self.open.retain(|&other| other != host);
    }

    fn add(&mut self, vm: usize, own: &Sums, index: usize) {
        let host = &mut self.hosts[index];
        host.vms.push((vm, true));
        host.sums.demand += own.demand;
        host.sums.memory += own.memory;
        host.sums.watts = self.inventory.host(index).watts(host.sums.demand);
        host.sums.history.iter_mut().zip(own.history).for_each(|(sum, own)| *sum += own);
        self.prepare_screen(index);
        let unused = &mut self.unused[self.inventory.hosts[index]];
        if unused.pop_if(|first| *first == index).is_some()
            && let Some(&next) = unused.last()
        {
            self.open.insert(self.open.partition_point(|&other| other < next), next);
            self.hosts[next].clear();
            self.add_up(next);
        }
    }

    fn sums_of(&self, vm: usize) -> Sums {
        let spec = &self.inventory.vms[vm];
        let mut history = [0.0; WINDOW];
        self.add_history(vm, &mut history);
        let coarse = self.gauge.map(|gauge| gauge.coarse(&history)).unwrap_or_default();
        Sums {
            demand: self.histories.latest(vm),
            memory: spec.memory,
            history,
            coarse,
            ..Sums::default()
        }
    }

    fn add_history(&self, vm: usize, history: &mut [f64; WINDOW]) {
        history.iter_mut().zip(self.histories.of(vm)).for_each(|(sum, own)| *sum += own);
    }

    /// Works out all sums of a host but its memory, which a VM holds until it has left.
    fn add_up(&mut self, index: usize) {
        let (host, kind) = (&self.hosts[index], self.inventory.host(index));
        let mut sums = Sums { memory: host.sums.memory, ..Sums::default() };
        for &(vm, _) in &host.vms {
            sums.demand += self.histories.latest(vm);
            self.add_history(vm, &mut sums.history);
        }
        sums.watts =
            if host.vms.is_empty() { kind.watts_when_empty() } else { kind.watts(sums.demand) };
        self.hosts[index].sums = sums;
        self.prepare_screen(index);
    }

    fn prepare_screen(&mut self, index: usize) {
        let (sums, kind) = (&mut self.hosts[index].sums, self.inventory.host(index));
        sums.margins = Margins::new(kind, &self.overload, (sums.demand, sums.watts), &sums.history);
        sums.coarse = self.gauge.map(|gauge| gauge.coarse(&sums.history)).unwrap_or_default();
    }
}
