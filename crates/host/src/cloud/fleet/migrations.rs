//! The rounds of consolidation, and the migrations that they begin.

use makespan_model::{CloudEvent, NodeId, host_id};

use super::{Fleet, Phase, Step};
use crate::cloud::consolidation::Position;

impl Fleet {
    /// The bytes of a VM's migration, if those are flows on the network. The caller sends them
    /// when it is told of the migration.
    pub fn flow(&self, vm: NodeId) -> Option<f64> {
        self.inventory.flow(vm)
    }

    /// Those bytes have arrived.
    pub fn deliver(&mut self, time: f64, vm: NodeId) {
        let vm = self.inventory.vm(vm);
        if let Phase::Moving(_, _, until) = &mut self.guests[vm].phase {
            *until = time;
            self.set_timer(time, Step::Land, vm);
        }
    }

    pub(super) fn plan_round(&mut self) {
        if let Some(settings) = self.inventory.cloud.consolidation {
            self.rounds += 1;
            self.set_timer(self.rounds as f64 * settings.every, Step::Consolidate, 0);
        }
    }

    pub(super) fn consolidate(&mut self) {
        self.plan_round();
        self.quiet_rounds = self.quiet_rounds.saturating_add(1);
        let Some(controller) = &mut self.controller else {
            self.is_round = self.inventory.cloud.consolidation.is_some_and(|it| it.is_by_policy);
            return;
        };
        let positions = self.guests.iter().map(|guest| match guest.phase {
            Phase::Absent | Phase::Waiting(_) => None,
            Phase::Running(host) => Some(Position { host, is_fixed: false, leaves: None }),
            Phase::Booting(host, _) => Some(Position { host, is_fixed: true, leaves: None }),
            Phase::Bound(from, host, _) | Phase::Moving(from, host, _) => {
                Some(Position { host, is_fixed: true, leaves: Some(from) })
            }
        });
        let sample = self.inventory.sample_at(self.now);
        for (vm, source, target) in controller.round(&self.inventory, sample, positions) {
            self.send(vm, source, target);
        }
    }

    pub(super) fn send(&mut self, vm: usize, source: usize, target: usize) {
        let awake = self.enter(vm, target);
        self.guests[vm].phase = Phase::Bound(source, target, awake);
        self.quiet_rounds = 0;
        self.take_at(awake, Step::Depart, vm);
    }

    pub(super) fn depart(&mut self, vm: usize) {
        if let Phase::Bound(source, target, until) = self.guests[vm].phase
            && self.is_due(until)
        {
            let bandwidth = self.inventory.cloud.consolidation.and_then(|it| it.bandwidth);
            let seconds = bandwidth.map_or(f64::INFINITY, |it| self.inventory.vms[vm].memory / it);
            self.guests[vm].phase = Phase::Moving(source, target, self.now + seconds);
            self.set_timer(self.now + seconds, Step::Land, vm);
            self.emit(CloudEvent::Migrate(self.inventory.node(vm), host_id(target)));
        }
    }

    pub(super) fn land(&mut self, vm: usize) {
        if let Phase::Moving(source, target, until) = self.guests[vm].phase
            && self.is_due(until)
        {
            self.leave(vm, source);
            self.guests[vm].phase = Phase::Running(target);
            self.emit(CloudEvent::Land(self.inventory.node(vm), host_id(target)));
        }
    }
}
