//! Telling in advance how long a task's input and output take.

use makespan_broker::{Allocation, Broker};
use makespan_model::{Cloud, Platform, Workload};
use makespan_network::Network;

/// Where nothing can slow an input or output, so that it takes the time of its route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Predictable {
    Everywhere,
    /// On hosts that run one task at a time, since nothing else uses their links.
    OnSingleCores,
    /// Only for tasks that have neither.
    WithoutTransfers,
    /// For the plain twin, and where VMs share hosts.
    Nowhere,
}

/// What a platform's links to the broker allow, if nothing else is sent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Links(Predictable);

impl Links {
    pub(crate) fn new(platform: &Platform, network: &Network) -> Self {
        let cloud = platform.cloud.as_deref();
        let routes_change =
            platform.network.is_some() && cloud.is_some_and(Cloud::vms_change_hosts);
        Self(if cloud.is_some_and(Cloud::shares_hosts) {
            Predictable::Nowhere
        } else if platform.has_random_network() || routes_change {
            Predictable::WithoutTransfers
        } else if network.never_contended() {
            Predictable::Everywhere
        } else if network.broker_links_are_dedicated() && platform.vm_count() == 0 {
            Predictable::OnSingleCores
        } else {
            Predictable::WithoutTransfers
        })
    }
}

impl Predictable {
    pub(crate) fn new<'a>(
        Links(most): Links,
        mut workloads: impl Iterator<Item = &'a Workload>,
    ) -> Self {
        let interferes = |workload: &Workload| {
            let has_traffic =
                workload.list().is_some_and(|list| !list.edges.is_empty() || !list.ends.is_empty());
            workload.broadcast().is_some() || (has_traffic && most == Self::OnSingleCores)
        };
        if most != Self::Nowhere && workloads.any(interferes) {
            Self::WithoutTransfers
        } else {
            most
        }
    }

    /// The seconds of an attempt's input and output, if they have a route and nothing can slow them.
    #[inline(always)]
    pub(crate) fn times(self, allocation: &Allocation, broker: &Broker) -> Option<(f64, f64)> {
        let (task, id) = (&allocation.task, allocation.first.node);
        let node = broker.machines().node(id);
        let is_known = match self {
            Self::Everywhere => true,
            Self::OnSingleCores if node.processor().cores() == 1 && !node.is_time_shared() => true,
            Self::OnSingleCores | Self::WithoutTransfers => !task.nature.staged,
            Self::Nowhere => false,
        };
        let times = is_known.then(|| broker.routes(id).times(task));
        times.filter(|(input, output)| (input + output).is_finite())
    }
}
