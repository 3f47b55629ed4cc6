//! Telling before a run how many of its tasks it will step through.

use makespan_model::{
    Endpoint, Metric, Overrun, Placement, PolicyInfo, Setup, Sharing, Task, Ties, Workload, host_id,
};
use makespan_network::Network;
use makespan_workload::{Generator, is_batched};

use crate::prediction::{Links, Predictable};

/// Estimates the work of runs on one platform under one policy. It errs on the high side.
#[derive(Clone, Copy, Debug)]
pub struct StepCounter(Option<Conditions>);

/// What decides whether a batch is solved in bulk, where any can be.
#[derive(Clone, Copy, Debug)]
struct Conditions {
    links: Links,
    has_only_single_cores: bool,
    widest: u32,
    takes_turns: bool,
    /// Whether users who take turns can be told apart without stepping, or need not be.
    solves_turns: bool,
    outages: u64,
    /// The steps between one stretch and the next.
    restart: u64,
}

impl StepCounter {
    /// For runs that nobody watches, of which every metric is wanted or `only` one.
    pub fn new(setup: &Setup, policy: Option<&PolicyInfo>, only: Option<&Metric>) -> Self {
        Self(policy.and_then(|policy| Conditions::new(setup, policy, only)))
    }

    /// The steps of a run of those workloads.
    pub fn steps<'a>(&self, workloads: impl Iterator<Item = &'a Workload> + Clone) -> u64 {
        let sum = |is_wanted: fn(&Workload) -> bool| {
            let counts = workloads.clone().filter(|it| is_wanted(it)).map(Workload::task_count);
            counts.fold(0, u64::saturating_add)
        };
        let (single, batched) = (sum(|workload| !is_batched(workload)), sum(is_batched));
        let Some(conditions) = self.0.filter(|_| batched > 0) else {
            return single.saturating_add(batched);
        };
        single.saturating_add(conditions.steps(workloads, single).min(batched))
    }
}

impl Conditions {
    fn new(setup: &Setup, policy: &PolicyInfo, only: Option<&Metric>) -> Option<Self> {
        let (platform, scheduler) = (&setup.platform, &setup.scheduler);
        let has_vms = platform.vm_count() > 0;
        let hosts = platform.hosts.iter().map(|group| (group.capacity, group.naming.members()));
        let vms = platform.vms.iter().map(|group| (group.capacity, group.naming.members()));
        let nodes = if has_vms { Vec::from_iter(vms) } else { Vec::from_iter(hosts.clone()) };
        let nodes = || nodes.iter().filter(|&&(_, count)| count > 0);
        let is_bent = platform.hosts.iter().any(|group| {
            let is_partly_loaded = has_vms || group.capacity.cores() > 1;
            is_partly_loaded && group.power.as_ref().is_some_and(|curve| curve.watts.len() > 2)
        });
        let is_priced = platform.hosts.iter().any(|group| group.price.is_some());
        let is_stepped = !policy.solves_in_bulk
            || (policy.uses_ties && scheduler.ties == Ties::Random)
            || (!has_vms && scheduler.placement != Placement::FirstFit)
            || !(platform.reservations.is_empty() && platform.partitions.is_empty())
            || platform.hosts.iter().any(|group| group.reliability.is_some())
            || nodes().any(|(node, _)| node.sharing == Sharing::Time)
            || (is_priced && hosts.clone().any(|(host, _)| host.sharing == Sharing::Time))
            || platform.has_varying_carbon()
            || (is_bent && platform.network.is_some());
        if is_stepped {
            return None;
        }
        let speeds = || nodes().map(|(node, _)| node.speed);
        let ratio = speeds().reduce(f64::max)? / speeds().reduce(f64::min)?;
        let cores: f64 = nodes().map(|&(node, count)| f64::from(node.cores()) * count as f64).sum();
        let network = Network::new(platform);
        let are_equal = ratio == 1.0 && has_equal_routes(&network, platform.host_count());
        Some(Self {
            links: Links::new(platform, &network),
            has_only_single_cores: nodes().all(|(node, _)| node.cores() == 1),
            widest: nodes().map(|(node, _)| node.cores()).max()?,
            takes_turns: policy.uses_ties && scheduler.ties == Ties::Interleave,
            solves_turns: are_equal || only.is_some_and(|metric| *metric == Metric::MAKESPAN),
            outages: platform.failures.outages.len() as u64,
            // A node's queue runs out on its own, so there may be a stretch for each kind of node.
            restart: (cores * (16.0 + 4.0 * ratio.min(cores.max(16.0))) * nodes().count() as f64)
                as u64,
        })
    }

    /// The steps of the batches among `workloads`, beside so many `single` tasks.
    fn steps<'a>(&self, workloads: impl Iterator<Item = &'a Workload> + Clone, single: u64) -> u64 {
        let is_predicted = match Predictable::new(self.links, workloads.clone()) {
            Predictable::Everywhere => true,
            Predictable::OnSingleCores => self.has_only_single_cores,
            Predictable::WithoutTransfers | Predictable::Nowhere => false,
        };
        let has_records = workloads
            .clone()
            .filter_map(Workload::list)
            .any(|list| !list.records.is_empty() || list.notes.covered.is_some());
        if !is_predicted || has_records || workloads.clone().any(Workload::has_unequal_deadlines) {
            return u64::MAX;
        }
        let batched = workloads.filter(|workload| is_batched(workload));
        let mut batches =
            Vec::from_iter(batched.flat_map(|it| Generator::new(it, 0, "")).flatten());
        batches.sort_by(|a, b| a.task.work.total_cmp(&b.task.work));
        let mut steps =
            single.saturating_add(self.outages).saturating_mul(self.restart).saturating_mul(2);
        for tied in batches.chunk_by(|a, b| self.takes_turns && a.task.work == b.task.work) {
            let is_solved = self.suits(&tied[0].task)
                && tied.iter().all(|batch| batch.task == tied[0].task)
                && (tied.len() == 1 || self.solves_turns);
            let most =
                if is_solved { self.restart.saturating_mul(tied.len() as u64) } else { u64::MAX };
            steps = tied.iter().map(|batch| batch.count.min(most)).fold(steps, u64::saturating_add);
            // After tasks that cannot be solved in bulk, the next try may be a long pause away.
            steps =
                steps.saturating_add(if is_solved { 0 } else { self.restart.saturating_mul(8) });
        }
        steps
    }

    fn suits(&self, task: &Task) -> bool {
        task.work > 0.0
            && task.request.gpus() == 0
            && task.request.cores() <= self.widest
            && (task.nature.overrun == Overrun::Continue || task.estimate == 0.0)
    }
}

fn has_equal_routes(network: &Network, hosts: usize) -> bool {
    let routes = |host| {
        let host = Endpoint::Host(host_id(host));
        (network.path(Endpoint::Broker, host), network.path(host, Endpoint::Broker))
    };
    (1..hosts).all(|host| routes(host) == routes(0))
}
