//! What each host and VM of a cloud is, wherever the VMs are.

use std::sync::Arc;

use makespan_kernel::{Stream, instant_end};
use makespan_model::{Capacity, Cloud, Load, NodeId, Platform, PowerCurve, Sleep, VmRole, node_id};

use super::WINDOW;
use crate::host::{overcommit, rate};
use crate::node::SLACK;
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
    pub(super) overcommit: Option<f64>,
}

#[derive(Clone, Debug)]
pub(super) struct VmSpec {
    pub(super) group: usize,
    pub(super) capacity: Capacity,
    /// What it takes of its host's.
    pub(super) memory: f64,
    rate: f64,
    percents: Percents,
}

/// The samples of a VM's demand.
#[derive(Clone, Debug)]
enum Percents {
    /// Its load, of which the last sample holds for ever.
    Given(Arc<[f64]>),
    /// The latest of its tasks, in a ring; none at all before the first.
    Measured(Vec<f64>),
}

impl Inventory {
    pub(super) fn new(platform: &Platform, seed: u64) -> Option<Self> {
        let cloud = platform.cloud.clone()?;
        let (mut kinds, mut hosts, mut vms) = (Vec::new(), Vec::new(), Vec::new());
        for (number, group) in platform.hosts.iter().enumerate() {
            let kind = HostKind {
                capacity: group.capacity,
                rate: rate(&group.capacity),
                datacenter: group.datacenter,
                power: group.power.clone(),
                sleep: cloud.hosts[number].sleep,
                overcommit: overcommit(&cloud, number),
            };
            let number = kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
                kinds.push(kind);
                kinds.len() - 1
            });
            hosts.extend(std::iter::repeat_n(number, group.naming.members()));
        }
        let samples = cloud.samples.map_or(1, |samples| samples.count);
        for (group, (entry, role)) in platform.vms.iter().zip(&cloud.vms).enumerate() {
            let capacity = entry.capacity;
            let memory = Some(capacity.resources.memory()).filter(|it| it.is_finite());
            for member in 0..entry.naming.members() {
                let percents = match &role.load {
                    None => Percents::Measured(Vec::new()),
                    Some(Load::Listed(loads)) => {
                        Percents::Given(Arc::clone(&loads[member % loads.len()]))
                    }
                    Some(Load::Drawn(law)) => {
                        let name = format!("vm/{}/load", entry.naming.member(member));
                        let stream = &mut Stream::new(seed, &name);
                        let draws = (0..samples).map(|_| law.sample(stream).clamp(0.0, 100.0));
                        Percents::Given(draws.collect())
                    }
                };
                let memory = memory.unwrap_or(0.0);
                vms.push(VmSpec { group, capacity, memory, rate: rate(&capacity), percents });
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

    /// The bytes of a VM's migration, if those are flows on the network.
    pub(super) fn flow(&self, vm: NodeId) -> Option<f64> {
        self.cloud.consolidation?.bandwidth.is_none().then(|| self.vms[self.vm(vm)].memory)
    }

    /// The seconds between samples, if there are several.
    pub(super) fn step(&self) -> Option<f64> {
        let of_loads = self.cloud.samples.map(|samples| samples.step);
        of_loads.or(self.cloud.consolidation.map(|settings| settings.every))
    }

    /// The sample that holds in the instant `now`.
    pub(super) fn sample_at(&self, now: f64) -> usize {
        self.step().map_or(0, |step| (instant_end(now) / step) as usize)
    }

    /// Whether a VM has a load that ends with the samples.
    pub(super) fn ends_with_loads(&self, vm: usize) -> bool {
        let count = self.cloud.samples.map(|samples| samples.count);
        matches!(&self.vms[vm].percents, Percents::Given(load) if Some(load.len()) == count)
    }
}

impl HostKind {
    /// What it draws while it is awake and its VMs `demand` so many flop per second.
    #[inline]
    pub(super) fn watts(&self, demand: f64) -> f64 {
        self.power.as_ref().map_or(0.0, |curve| watts(curve, demand / self.rate))
    }

    /// Whether its cores are enough, and fast enough, for a VM.
    #[inline]
    pub(super) fn suits(&self, vm: &Capacity) -> bool {
        vm.speed <= self.capacity.speed * SLACK && vm.cores() <= self.capacity.cores()
    }

    /// What it draws without VMs.
    pub(super) fn watts_when_empty(&self) -> f64 {
        self.sleep.map_or_else(|| self.watts(0.0), |sleep| sleep.watts)
    }
}

impl VmSpec {
    #[inline]
    pub(super) fn has_load(&self) -> bool {
        matches!(self.percents, Percents::Given(_))
    }

    /// What has not been measured counts as all of its speed.
    #[inline]
    pub(super) fn percent(&self, sample: usize) -> f64 {
        match &self.percents {
            Percents::Given(load) => load[sample.min(load.len() - 1)],
            Percents::Measured(ring) => ring.get(sample % WINDOW).copied().unwrap_or(100.0),
        }
    }

    /// Keeps a sample of its tasks' `demand`. The first also stands for the one at time 0.
    pub(super) fn measure(&mut self, sample: usize, demand: f64) {
        if let Percents::Measured(ring) = &mut self.percents {
            let percent = 100.0 * demand / self.rate;
            ring.resize(WINDOW, percent);
            ring[sample % WINDOW] = percent;
        }
    }

    /// In flop per second. Dividing last keeps round numbers exact, and so their ties.
    #[inline]
    pub(super) fn demand(&self, sample: usize) -> f64 {
        self.rate * self.percent(sample) / 100.0
    }
}
