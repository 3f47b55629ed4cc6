//! The totals of a run.

use std::ops::Range;

use makespan_model::{Directory, Endpoint, HostId, State, Tally, TaskRef, Totals, Waits, host_id};
use makespan_network::{LinkId, Traffic};

/// The totals of a run.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Over all tasks.
    pub all: Tally,
    /// For each user.
    pub users: Vec<Tally>,
    /// For each user; none at all if they were not wanted.
    pub(super) waits: Vec<Waits>,
    /// For each host.
    pub hosts: Vec<HostUse>,
    /// The joules of each host, or none at all if no host has a power curve.
    pub host_energy: Vec<f64>,
    /// What was paid for each host, or none at all if no host has a price.
    pub host_cost: Vec<f64>,
    /// The host of each VM, if it fits anywhere.
    pub vm_hosts: Vec<Option<HostId>>,
    /// The cores of all hosts.
    pub cores: u64,
    /// How many events a trace of the run holds.
    pub events: u64,
    /// How often a host went down.
    pub outages: u64,
    /// The first few tasks that were rejected, and the first few that are stuck.
    pub unfinished: Vec<(TaskRef, State)>,
    /// Whether another seed could give another result.
    pub used_chance: bool,
    /// What went over the network other than the inputs and outputs of tasks.
    pub(super) traffic: Traffic,
}

impl Summary {
    /// What the metrics of the whole run are read from.
    pub fn totals(&self) -> Totals<'_> {
        self.totals_of(0..self.users.len())
    }

    /// The same for the tasks of some users.
    pub fn totals_of(&self, users: Range<usize>) -> Totals<'_> {
        let core_seconds = self.all.makespan().map_or(0.0, |span| self.cores as f64 * span);
        Totals::new(
            &self.users[users.clone()],
            self.waits.get(users).unwrap_or_default(),
            core_seconds,
        )
    }

    /// The share of the hosts' core-seconds that went into computing, over the makespan.
    pub fn utilisation(&self) -> Option<f64> {
        self.totals().utilisation()
    }

    /// Jain's index of how well the users are served: 1 if all are served alike.
    pub fn fairness(&self) -> Option<f64> {
        self.totals().fairness()
    }

    /// Calls `visit` for each link that carried anything, in a fixed order.
    pub fn each_link(&self, mut visit: impl FnMut(LinkUse<'_>)) {
        let mut traffic = self.traffic.clone();
        for (index, host) in self.hosts.iter().enumerate() {
            let end = Endpoint::Host(host_id(index));
            traffic.add(Endpoint::Broker, end, host.input);
            traffic.add(end, Endpoint::Broker, host.output);
        }
        let span = self.all.makespan().filter(|&span| span > 0.0);
        for load in traffic.loads() {
            let utilisation =
                span.filter(|_| load.shared).map(|span| load.bytes / (load.bandwidth * span));
            visit(LinkUse { bytes: load.bytes, utilisation, link: load.link, traffic: &traffic });
        }
    }
}

/// What one link carried.
#[derive(Clone, Copy, Debug)]
pub struct LinkUse<'a> {
    /// The bytes of the transfers that arrived.
    pub bytes: f64,
    /// Their share of what it could carry in the makespan, if flows compete for it.
    pub utilisation: Option<f64>,
    link: LinkId,
    traffic: &'a Traffic,
}

impl LinkUse<'_> {
    /// The link's name.
    pub fn name(&self, names: &Directory) -> String {
        self.traffic.link_name(self.link, names)
    }
}

/// What one host did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HostUse {
    /// The attempts that held cores on it.
    pub attempts: u64,
    /// Core-seconds of computing.
    pub busy: f64,
    pub(super) input: f64,
    pub(super) output: f64,
}
