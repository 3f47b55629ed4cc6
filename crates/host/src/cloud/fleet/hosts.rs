//! The room that VMs take on hosts, and the sleep of those that have none.

use makespan_model::{CloudEvent, Placement, host_id};

use super::Fleet;
use crate::host::{Rank, Site};
use crate::{Host, Vm};

#[derive(Clone, Debug, Default)]
pub(super) struct Berth {
    /// With the VMs that are on it or on their way.
    pub(super) host: Host,
    pub(super) is_asleep: bool,
    awake_at: f64,
}

impl Fleet {
    /// The one of `hosts`, which are in order, that the scenario's rule gives a VM.
    pub(super) fn choose_host(
        &self,
        vm: usize,
        hosts: impl Iterator<Item = usize>,
    ) -> Option<usize> {
        let mut best: Option<(Rank, usize)> = None;
        for host in hosts {
            let Some(rank) = self.offer(vm, host) else { continue };
            if self.rule == Placement::FirstFit && rank.0 == 0 {
                return Some(host);
            }
            best = best.filter(|best| best.0 <= rank).or(Some((rank, host)));
        }
        best.map(|(_, host)| host)
    }

    pub(super) fn offer(&self, vm: usize, host: usize) -> Option<Rank> {
        let kind = self.inventory.host(host);
        let (id, capacity) = (host_id(host), &kind.capacity);
        let site = Site { id, capacity, datacenter: kind.datacenter, overcommit: kind.overcommit };
        self.berths[host].host.offer(
            &site,
            &self.size(vm),
            Some(self.inventory.role(vm)),
            self.rule,
        )
    }

    /// Takes room on a host, which wakes if it sleeps. Gives the time from which it can be used.
    pub(super) fn enter(&mut self, vm: usize, host: usize) -> f64 {
        let (size, berth) = (self.size(vm), &mut self.berths[host]);
        berth.host.admit(self.inventory.node(vm), &size);
        if std::mem::take(&mut berth.is_asleep) {
            let sleep = self.inventory.host(host).sleep.unwrap_or_default();
            berth.awake_at = self.now + sleep.wake_time;
            self.emit(CloudEvent::Wake(host_id(host)));
        }
        self.berths[host].awake_at.max(self.now)
    }

    pub(super) fn leave(&mut self, vm: usize, host: usize) {
        let size = self.size(vm);
        self.berths[host].host.evict(self.inventory.node(vm), &size);
        self.vacated.push(host);
    }

    pub(super) fn let_sleep(&mut self) {
        for host in std::mem::take(&mut self.vacated) {
            let berth = &mut self.berths[host];
            let may_sleep = self.inventory.host(host).sleep.is_some() && !berth.is_asleep;
            if may_sleep && berth.host.vms().is_empty() {
                berth.is_asleep = true;
                self.emit(CloudEvent::Sleep(host_id(host)));
            }
        }
    }

    fn size(&self, vm: usize) -> Vm {
        Vm { capacity: self.inventory.vms[vm].capacity, host: None }
    }
}
