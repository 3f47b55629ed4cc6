//! The description of hosts and VMs.

use std::ops::Range;
use std::sync::Arc;

use makespan_stats::Law;

use crate::{
    Accounting, Carbon, Cloud, HostKey, Link, Naming, NetworkSpec, Partition, Reservation,
    Resources,
};

/// The machines of a run, and what joins them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Platform {
    /// Groups of equal hosts, in file order.
    pub hosts: Vec<HostGroup>,
    /// Groups of equal VMs, in file order. If there are any, policies place tasks on VMs only.
    pub vms: Vec<VmGroup>,
    /// Without a network, transfers take no time.
    pub network: Option<NetworkSpec>,
    /// Listed outages, and what becomes of lost tasks.
    pub failures: Failures,
    /// The partitions.
    pub partitions: Vec<Partition>,
    /// Maintenance, and other reservations.
    pub reservations: Vec<Reservation>,
    /// Accounts and qualities of service.
    pub accounting: Accounting,
    /// What makes hosts and VMs change during a run, if anything does.
    pub cloud: Option<Arc<Cloud>>,
}

impl Platform {
    /// The number of hosts.
    pub fn host_count(&self) -> usize {
        self.hosts.iter().map(|group| group.naming.members()).sum()
    }

    /// The number of VMs.
    pub fn vm_count(&self) -> usize {
        self.vms.iter().map(|group| group.naming.members()).sum()
    }

    /// Whether it is one host, or hosts of one core. A log's node counts and partitions do not
    /// apply to such a pool.
    pub fn is_pool(&self) -> bool {
        let mut present = self.hosts.iter().filter(|group| group.naming.members() > 0);
        self.host_count() == 1 || present.all(|group| group.capacity.cores() == 1)
    }

    /// Whether some host or VM has this key.
    pub fn has(&self, key: HostKey) -> bool {
        let (mut hosts, cloud) = (self.hosts.iter(), self.cloud.as_deref());
        match key {
            HostKey::Power => hosts.any(|group| group.power.is_some()),
            HostKey::Carbon => hosts.any(|group| group.carbon.is_some()),
            HostKey::Price => {
                hosts.any(|group| group.price.is_some()) || cloud.is_some_and(Cloud::has_rent)
            }
            HostKey::Gpus => hosts.any(|group| group.capacity.resources.gpus() > 0),
            HostKey::Load => cloud.is_some_and(Cloud::shares_hosts),
            HostKey::Cloud => cloud.is_some(),
        }
    }

    /// Whether it matters to some host's carbon when it draws its energy.
    pub fn has_varying_carbon(&self) -> bool {
        self.hosts.iter().flat_map(|group| &group.carbon).any(|it| it.as_constant().is_none())
    }

    /// Whether the times of transfers are drawn, or the ways of their flits.
    pub fn has_random_network(&self) -> bool {
        self.network
            .as_ref()
            .is_some_and(|network| network.chance.is_some() || network.wormhole.is_some())
    }

    /// Each host's group, in order of host.
    pub fn each_host(&self) -> impl Iterator<Item = &HostGroup> {
        self.hosts.iter().flat_map(|group| std::iter::repeat_n(group, group.naming.members()))
    }

    /// Each VM's capacity, in order of VM.
    pub fn each_vm(&self) -> impl Iterator<Item = Capacity> {
        self.vms
            .iter()
            .flat_map(|group| std::iter::repeat_n(group.capacity, group.naming.members()))
    }
}

/// What a host or VM offers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capacity {
    /// What it has for tasks to hold.
    pub resources: Resources,
    /// Flop per second, per core.
    pub speed: f64,
    /// How its cores are shared.
    pub sharing: Sharing,
}

impl Capacity {
    /// The number of cores.
    #[inline]
    pub const fn cores(&self) -> u32 {
        self.resources.cores()
    }
}

/// How cores are shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// A core serves one task at a time.
    Space,
    /// All tasks run at once, and slow down equally when they ask for more cores than there are.
    Time,
}

/// Equal hosts.
#[derive(Clone, Debug, PartialEq)]
pub struct HostGroup {
    /// Their names and number.
    pub naming: Naming,
    /// What each offers.
    pub capacity: Capacity,
    /// Their datacenter, numbered in order of first mention.
    pub datacenter: usize,
    /// Their cable in a star, where it differs from the network's.
    pub link: Option<Link>,
    /// What each draws.
    pub power: Option<PowerCurve>,
    /// What their electricity emits, in the user's times.
    pub carbon: Option<Carbon>,
    /// What using one costs.
    pub price: Option<Price>,
    /// How each fails at random.
    pub reliability: Option<Reliability>,
    /// The names that tasks can ask for, such as a type of GPU.
    pub features: Vec<String>,
    /// Slurm fills the hosts of least weight first.
    pub weight: u32,
}

impl HostGroup {
    /// Hosts with nothing to them but their capacity.
    pub fn new(naming: Naming, capacity: Capacity) -> Self {
        Self {
            naming,
            capacity,
            datacenter: 0,
            link: None,
            power: None,
            carbon: None,
            price: None,
            reliability: None,
            features: Vec::new(),
            weight: 1,
        }
    }
}

/// Equal VMs.
#[derive(Clone, Debug, PartialEq)]
pub struct VmGroup {
    /// Their names and number.
    pub naming: Naming,
    /// What each offers, and takes from its host. A VM of unstated memory takes none.
    pub capacity: Capacity,
}

/// Power against load.
#[derive(Clone, Debug, PartialEq)]
pub struct PowerCurve {
    /// Watts at evenly spaced loads from idle to full, joined by straight lines; at least two.
    pub watts: Vec<f64>,
    /// Whether the host draws nothing after its last task.
    pub off_when_done: bool,
}

/// What using a host costs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    /// Per core held for an hour.
    pub core_hour: f64,
    /// Per byte that enters or leaves the host.
    pub byte: f64,
    /// Per attempt at a task whose first host it is.
    pub task: f64,
}

/// How a host fails at random.
#[derive(Clone, Debug, PartialEq)]
pub struct Reliability {
    /// Seconds from the first submit, or from a repair, to the next failure; not always zero.
    pub time_to_failure: Law,
    /// Seconds from a failure to its repair.
    pub time_to_repair: Law,
}

/// Listed outages, and what becomes of lost tasks.
#[derive(Clone, Debug, PartialEq)]
pub struct Failures {
    /// The listed outages. They may overlap.
    pub outages: Vec<Outage>,
    /// How often a lost task starts again before it has failed.
    pub retries: u32,
}

impl Default for Failures {
    fn default() -> Self {
        Self { outages: Vec::new(), retries: 3 }
    }
}

/// A time during which some hosts are down.
#[derive(Clone, Debug, PartialEq)]
pub struct Outage {
    /// The indices of the hosts.
    pub hosts: Range<usize>,
    /// When they fail.
    pub at: f64,
    /// How long they stay down; infinite if for good.
    pub duration: f64,
}
