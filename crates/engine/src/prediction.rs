//! Telling in advance how long a task's input and output take.

use makespan_broker::{Allocation, Broker};
use makespan_model::Setup;
use makespan_network::Network;

/// Where nothing can slow an input or output, so that it takes the time of its route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Predictable {
    Everywhere,
    /// On hosts that run one task at a time, since nothing else uses their links.
    OnSingleCores,
    /// Only for tasks that have neither.
    WithoutTransfers,
    /// For the plain twin.
    Nowhere,
}

impl Predictable {
    pub(crate) fn new(setup: &Setup, network: &Network) -> Self {
        let mut lists = setup.users.iter().filter_map(|user| user.workload.list());
        let has_other_traffic = lists.any(|list| !list.edges.is_empty() || !list.ends.is_empty());
        let has_broadcasts = setup.users.iter().any(|user| user.workload.broadcast().is_some());
        let has_vms = setup.platform.vm_count() > 0;
        if has_broadcasts || setup.platform.has_random_network() {
            Self::WithoutTransfers
        } else if network.never_contended() {
            Self::Everywhere
        } else if network.broker_links_are_dedicated() && !has_other_traffic && !has_vms {
            Self::OnSingleCores
        } else {
            Self::WithoutTransfers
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
