//! What does not change about each host and VM of a cloud.

use std::sync::Arc;

use makespan_kernel::Stream;
use makespan_model::{Capacity, Cloud, Load, NodeId, Platform, PowerCurve, Sleep, VmRole, node_id};

use crate::host::rate;
use crate::power::watts;

#[derive(Clone, Debug)]
pub(super) struct Inventory {
    pub(super) cloud: Arc<Cloud>,
    /// The different hosts that there are.
    pub(super) kinds: Vec<HostKind>,
    /// The kind of each host.
    pub(super) hosts: Vec<usize>,
    pub(super) vms: Vec<VmSpec>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct HostKind {
    pub(super) capacity: Capacity,
    /// Flop per second, over all cores.
    pub(super) rate: f64,
    pub(super) datacenter: usize,
    pub(super) power: Option<PowerCurve>,
    pub(super) sleep: Option<Sleep>,
}

#[derive(Clone, Debug)]
pub(super) struct VmSpec {
    pub(super) group: usize,
    pub(super) capacity: Capacity,
    /// What it takes of its host's.
    pub(super) memory: f64,
    rate: f64,
    /// In percent. The last sample holds for ever.
    load: Arc<[f64]>,
}

impl Inventory {
    pub(super) fn new(platform: &Platform, seed: u64) -> Option<Self> {
        let cloud = platform.cloud.clone()?;
        let (mut kinds, mut hosts, mut vms) = (Vec::new(), Vec::new(), Vec::new());
        for (group, &sleep) in platform.hosts.iter().zip(&cloud.sleep) {
            let (capacity, datacenter) = (group.capacity, group.datacenter);
            let power = group.power.clone();
            let kind = HostKind { capacity, rate: rate(&capacity), datacenter, power, sleep };
            let number = kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
                kinds.push(kind);
                kinds.len() - 1
            });
            hosts.extend(std::iter::repeat_n(number, group.naming.members()));
        }
        let (idle, samples) = (Arc::from([0.0]), cloud.samples.map_or(1, |samples| samples.count));
        for (group, (entry, role)) in platform.vms.iter().zip(&cloud.vms).enumerate() {
            let capacity = entry.capacity;
            let memory = Some(capacity.resources.memory()).filter(|it| it.is_finite());
            for member in 0..entry.naming.members() {
                let load = match &role.load {
                    None => Arc::clone(&idle),
                    Some(Load::Listed(loads)) => Arc::clone(&loads[member % loads.len()]),
                    Some(Load::Drawn(law)) => {
                        let name = format!("vm/{}/load", entry.naming.member(member));
                        let stream = &mut Stream::new(seed, &name);
                        (0..samples).map(|_| law.sample(stream).clamp(0.0, 100.0)).collect()
                    }
                };
                let memory = memory.unwrap_or(0.0);
                vms.push(VmSpec { group, capacity, memory, rate: rate(&capacity), load });
            }
        }
        Some(Self { cloud, kinds, hosts, vms })
    }

    #[inline]
    pub(super) fn host(&self, host: usize) -> &HostKind {
        &self.kinds[self.hosts[host]]
    }

    pub(super) fn role(&self, vm: usize) -> &VmRole {
        &self.cloud.vms[self.vms[vm].group]
    }

    pub(super) fn node(&self, vm: usize) -> NodeId {
        node_id(self.hosts.len() + vm)
    }

    pub(super) fn vm(&self, node: NodeId) -> usize {
        node.index() - self.hosts.len()
    }
}

impl HostKind {
    /// What it draws while it is awake and its VMs `demand` so many flop per second.
    #[inline]
    pub(super) fn watts(&self, demand: f64) -> f64 {
        self.power.as_ref().map_or(0.0, |curve| watts(curve, demand / self.rate))
    }

    /// What it draws without VMs.
    pub(super) fn watts_when_empty(&self) -> f64 {
        self.sleep.map_or_else(|| self.watts(0.0), |sleep| sleep.watts)
    }
}

impl VmSpec {
    #[inline]
    pub(super) fn percent(&self, sample: usize) -> f64 {
        self.load[sample.min(self.load.len() - 1)]
    }

    /// In flop per second. Dividing last keeps round numbers exact, and so their ties.
    #[inline]
    pub(super) fn demand(&self, sample: usize) -> f64 {
        self.rate * self.percent(sample) / 100.0
    }
}
