//! Where each VM of a cloud is, and which hosts sleep.

use std::collections::BTreeMap;

use makespan_model::{CloudEvent, HostId, NodeId, VmPhase};

/// What a VM is doing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stay {
    pub(crate) phase: VmPhase,
    pub(crate) host: Option<HostId>,
    pub(crate) target: Option<HostId>,
    pub(crate) since: f64,
}

#[derive(Debug, Default)]
pub(crate) struct CloudState {
    /// Those that wait for a host or have one.
    pub(crate) vms: BTreeMap<NodeId, Stay>,
    /// Each with since when.
    pub(crate) asleep: BTreeMap<HostId, f64>,
}

impl CloudState {
    /// Applies an event, or says why it cannot happen.
    pub(crate) fn apply(&mut self, time: f64, event: CloudEvent) -> Result<(), &'static str> {
        let (_, vm, named) = event.parts();
        let Some(vm) = vm else {
            let is_possible = match event {
                CloudEvent::Sleep(host) => self.asleep.insert(host, time).is_none(),
                CloudEvent::Wake(host) => self.asleep.remove(&host).is_some(),
                _ => true,
            };
            return is_possible.then_some(()).ok_or("that host is in this state already");
        };
        let before = self.vms.get(&vm).copied();
        let (host, bound) = (before.and_then(|it| it.host), before.and_then(|it| it.target));
        let (phase, host, target) = match (event, before.map(|it| it.phase)) {
            (CloudEvent::Request(_), None) => (VmPhase::Waiting, None, None),
            (CloudEvent::Place(..), Some(VmPhase::Waiting)) => (VmPhase::Booting, named, None),
            (CloudEvent::Ready(_), Some(VmPhase::Booting)) => (VmPhase::Running, host, None),
            (CloudEvent::Migrate(..), Some(VmPhase::Running)) => (VmPhase::Migrating, host, named),
            (CloudEvent::Land(..), _) if bound == named => (VmPhase::Running, named, None),
            (CloudEvent::Refuse(_), Some(VmPhase::Waiting)) => return self.forget(vm),
            (CloudEvent::Release(_), _) if host.is_some() => return self.forget(vm),
            _ => return Err("its VM is in no state for that"),
        };
        self.vms.insert(vm, Stay { phase, host, target, since: time });
        Ok(())
    }

    fn forget(&mut self, vm: NodeId) -> Result<(), &'static str> {
        self.vms.remove(&vm).map(drop).ok_or("its VM is not there")
    }
}
