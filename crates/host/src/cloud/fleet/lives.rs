//! The course of a VM from its request to its release.

use makespan_kernel::Stream;
use makespan_model::{CloudEvent, HostId, NodeId, Setup, host_id};

use super::{Fleet, Guest, Phase, Step};
use crate::cloud::autoscaler::Autoscaler;

impl Fleet {
    /// Adds the VMs, and sets the times at which they are asked for.
    pub(super) fn draw_lives(&mut self, setup: &Setup, origin: f64, homes: &[Option<HostId>]) {
        let cloud = self.inventory.cloud.clone();
        for (group, role) in setup.platform.vms.iter().zip(&cloud.vms) {
            let stream = |key| Stream::new(setup.seed, &format!("vm/{}/{key}", group.naming.name));
            let (mut starts, mut lifetimes) = (stream("start"), stream("lifetime"));
            self.boots.push(stream("boot"));
            let mut draw_start =
                || role.start.as_ref().map_or(0.0, |law| law.sample(&mut starts) - origin);
            let members = self.guests.len()..self.guests.len() + group.naming.members();
            for (member, vm) in members.clone().enumerate() {
                let lifetime = role.lifetime.as_ref().map(|law| law.sample(&mut lifetimes));
                let (start, lifetime) = match &role.requests {
                    Some(requests) => (requests[member].0 - origin, requests[member].1),
                    None => (draw_start(), lifetime.unwrap_or(f64::INFINITY)),
                };
                let home = homes[vm].map(HostId::index);
                self.guests.push(Guest { phase: Phase::Absent, home, lifetime });
                if role.scale.is_none() {
                    self.unfinished += 1;
                    self.set_timer(start, Step::Request, vm);
                }
            }
            if let Some(scale) = role.scale {
                let autoscaler = Autoscaler::new(scale, members, draw_start());
                self.set_timer(autoscaler.next_look(), Step::Scale, self.autoscalers.len());
                self.autoscalers.push(autoscaler);
            }
        }
    }

    /// In order of request.
    pub(super) fn waiting_vms(&self) -> impl Iterator<Item = usize> {
        self.waiting.iter().copied().filter(|&vm| self.is_waiting(vm))
    }

    pub(super) fn is_waiting(&self, vm: usize) -> bool {
        matches!(self.guests[vm].phase, Phase::Waiting(_))
    }

    pub(super) fn request(&mut self, vm: usize) {
        if self.have_loads_ended && self.inventory.ends_with_loads(vm) {
            return;
        }
        self.emit(CloudEvent::Request(self.inventory.node(vm)));
        self.unfinished -= usize::from(self.inventory.role(vm).scale.is_none());
        if let Some(host) = self.choose_first_host(vm) {
            return self.place_at_once(vm, host);
        }
        let until = self.now + self.inventory.role(vm).max_wait.unwrap_or(f64::INFINITY);
        self.guests[vm].phase = Phase::Waiting(until);
        // One of an autoscaler may have waited before.
        if self.inventory.role(vm).scale.is_some() {
            self.waiting.retain(|&other| other != vm);
        }
        self.waiting.push(vm);
        self.quiet_rounds = 0;
        self.set_timer(until, Step::GiveUp, vm);
    }

    fn choose_first_host(&self, vm: usize) -> Option<usize> {
        let cloud = &self.inventory.cloud;
        match (cloud.places_on_request(), cloud.is_placed_by_policy) {
            (false, _) => self.guests[vm].home,
            (true, false) => self.choose_host(vm, 0..self.berths.len()),
            (true, true) => None,
        }
    }

    /// Only a host that was vacated can have room for a VM that had none.
    pub(super) fn admit_waiting(&mut self) {
        if self.vacated.is_empty() || self.waiting.is_empty() {
            return;
        }
        self.vacated.sort_unstable();
        self.vacated.dedup();
        let mut waiting = std::mem::take(&mut self.waiting);
        let mut is_full = vec![self.inventory.cloud.is_placed_by_policy; self.boots.len()];
        waiting.retain(|&vm| {
            let group = self.inventory.vms[vm].group;
            if self.is_waiting(vm) && !is_full[group] {
                match self.choose_host(vm, self.vacated.iter().copied()) {
                    Some(host) => self.place_at_once(vm, host),
                    None => is_full[group] = true,
                }
            }
            self.is_waiting(vm)
        });
        self.waiting = waiting;
    }

    fn place_at_once(&mut self, vm: usize, host: usize) {
        let ready = self.begin_boot(vm, host);
        self.take_at(ready, Step::Ready, vm);
    }

    /// Gives a VM its host, and tells when it will have booted.
    pub(super) fn begin_boot(&mut self, vm: usize, host: usize) -> f64 {
        let awake = self.enter(vm, host);
        let stream = &mut self.boots[self.inventory.vms[vm].group];
        let boot = self.inventory.role(vm).boot.as_ref().map_or(0.0, |law| law.sample(stream));
        self.unfinished += 1;
        self.guests[vm].phase = Phase::Booting(host, awake + boot);
        self.emit(CloudEvent::Place(self.inventory.node(vm), host_id(host)));
        self.set_timer(self.now + self.guests[vm].lifetime, Step::Expire, vm);
        awake + boot
    }

    pub(super) fn finish_boot(&mut self, vm: usize) {
        if let Phase::Booting(host, until) = self.guests[vm].phase
            && self.is_due(until)
        {
            self.guests[vm].phase = Phase::Running(host);
            self.emit(CloudEvent::Ready(self.inventory.node(vm)));
        }
    }

    /// The VM is refused only after the decision, which may still place it.
    pub(super) fn give_up(&mut self, vm: usize) {
        if matches!(self.guests[vm].phase, Phase::Waiting(until) if self.is_due(until)) {
            self.overdue.push(vm);
        }
    }

    pub(super) fn refuse(&mut self, vm: usize) {
        if self.is_waiting(vm) {
            self.guests[vm].phase = Phase::Absent;
            self.emit(CloudEvent::Refuse(self.inventory.node(vm)));
        }
    }

    /// Gives a VM back, or withdraws the request for one that waits.
    pub(super) fn release(&mut self, vm: usize) {
        match self.guests[vm].phase {
            Phase::Booting(host, _) | Phase::Running(host) => self.leave(vm, host),
            Phase::Bound(source, target, _) | Phase::Moving(source, target, _) => {
                self.leave(vm, source);
                self.leave(vm, target);
            }
            Phase::Absent | Phase::Waiting(_) => return self.refuse(vm),
        }
        self.guests[vm].phase = Phase::Absent;
        self.unfinished -= 1;
        self.emit(CloudEvent::Release(self.inventory.node(vm)));
    }

    /// Where tasks go on after the last sample, the VMs that had samples are given back.
    pub(super) fn end_loads(&mut self) {
        self.have_loads_ended = true;
        for vm in 0..self.guests.len() {
            if self.has_users && self.inventory.ends_with_loads(vm) {
                self.release(vm);
            }
        }
    }

    pub(super) fn scale(&mut self, group: usize) {
        self.autoscalers[group].look(self.now);
        let Autoscaler { members, wanted, .. } = &self.autoscalers[group];
        let absent = members.clone().filter(|&vm| self.guests[vm].phase == Phase::Absent);
        let lacking = wanted.saturating_sub(members.len() - absent.clone().count());
        Vec::from_iter(absent.take(lacking)).into_iter().for_each(|vm| self.request(vm));
        self.set_timer(self.autoscalers[group].next_look(), Step::Scale, group);
    }

    /// Those that wait go first, then those that boot, and among equals the last.
    pub(super) fn shrink(&mut self, group: usize, is_idle: impl Fn(NodeId) -> bool) {
        let Autoscaler { members, wanted, .. } = &self.autoscalers[group];
        let present = members.clone().filter(|&vm| self.guests[vm].phase != Phase::Absent);
        let surplus = present.clone().count().saturating_sub(*wanted);
        if surplus == 0 {
            return;
        }
        let mut idle = Vec::from_iter(present.rev().filter(|&vm| is_idle(self.inventory.node(vm))));
        idle.sort_by_key(|&vm| match self.guests[vm].phase {
            Phase::Waiting(_) => 0,
            Phase::Booting(..) => 1,
            _ => 2,
        });
        idle.into_iter().take(surplus).for_each(|vm| self.release(vm));
    }
}
