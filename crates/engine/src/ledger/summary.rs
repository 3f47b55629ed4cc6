//! The totals of a run.

use std::ops::Range;
use std::sync::Arc;

use makespan_host::CloudSummary;
use makespan_model::{
    Bins, Directory, Endpoint, HostId, Platform, Progress, State, Tally, TaskRef, Timeline, Totals,
    Utilisation, Waits, host_id,
};
use makespan_network::{LinkId, Traffic};

use super::PartitionTally;

/// How many rejected tasks, and how many stuck ones, a summary names.
const NAMED: u64 = 8;

/// The totals of a run.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Over all measured tasks, with the computing, energy and cost of the others too.
    pub all: Tally,
    /// For each user.
    pub users: Vec<Tally>,
    /// Over the tasks that only hold resources.
    pub unmeasured: Tally,
    /// The nameless partition, those of the platform, and the others that tasks name; none at all
    /// if the platform has none and no task has a record.
    pub partitions: Vec<PartitionTally>,
    /// For each user; none at all if they were not wanted.
    pub(super) waits: Vec<Waits>,
    /// For each host.
    pub hosts: Vec<HostUse>,
    /// For each host; none at all if no host has GPUs, no log limits the span and VMs share no hosts.
    pub(super) covered: Vec<CoveredUse>,
    /// The joules of each host, or none at all if no host has a power curve.
    pub host_energy: Vec<f64>,
    /// The grams of each host, or none at all if no host has a carbon intensity.
    pub host_carbon: Vec<f64>,
    /// The watts of all hosts over time, and then of each group if there are a few. It is kept only
    /// for an observer that wants it.
    pub power: Option<Bins>,
    /// What was paid for each host, or none at all if no host has a price.
    pub host_cost: Vec<f64>,
    /// The totals of the hosts and VMs, if the platform is a cloud.
    pub cloud: Option<CloudSummary>,
    /// The host of each VM, if it fits anywhere: the last, if it moves.
    pub vm_hosts: Vec<Option<HostId>>,
    pub(super) platform: Arc<Platform>,
    /// For each group of hosts, the index past its last.
    pub(super) group_ends: Vec<usize>,
    /// From when until when utilisation, energy and cost are measured, counted from the origin.
    pub span: Option<(f64, f64)>,
    /// Whether that is only the part of the run that its logs cover.
    pub is_cut: bool,
    pub(super) utilisation: Utilisation,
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
        let waits = self.waits.get(users.clone()).unwrap_or_default();
        let mut totals = Totals::new(&self.users[users], waits, self.utilisation);
        totals.cloud = self.cloud.as_ref().map(|cloud| cloud.tally);
        if self.users.is_empty() {
            totals.tally = self.all;
        }
        totals
    }

    /// The length of the [`span`](Self::span), unless it has none.
    pub fn span_seconds(&self) -> Option<f64> {
        self.span.map(|(first, last)| last - first).filter(|&seconds| seconds > 0.0)
    }

    /// The share of the hosts' core-seconds that went into computing, over the span.
    pub fn utilisation(&self) -> Option<f64> {
        self.utilisation.cores
    }

    /// The utilisation of the hosts with these indices.
    pub fn utilisation_of(&self, hosts: &[Range<usize>]) -> Utilisation {
        let each = || hosts.iter().cloned().flatten();
        let (cores, gpus) = if self.covered.is_empty() {
            (each().map(|host| self.hosts[host].busy).sum(), 0.0)
        } else {
            let used = || each().map(|host| self.covered[host]);
            (used().map(|used| used.cores).sum(), used().map(|used| used.gpus).sum())
        };
        self.shares(CoveredUse { cores, gpus }, hosts)
    }

    pub(super) fn utilisation_of_all(&self) -> Utilisation {
        let hosts = 0..self.hosts.len();
        if self.covered.is_empty() {
            self.shares(CoveredUse { cores: self.all.busy, gpus: 0.0 }, &[hosts])
        } else {
            self.utilisation_of(&[hosts])
        }
    }

    fn shares(&self, used: CoveredUse, hosts: &[Range<usize>]) -> Utilisation {
        let (mut cores, mut gpus) = (0.0, 0.0);
        for hosts in hosts {
            let (mut first, mut group) =
                (hosts.start, self.group_ends.partition_point(|&end| end <= hosts.start));
            while first < hosts.end {
                let (end, capacity) =
                    (self.group_ends[group].min(hosts.end), self.platform.hosts[group].capacity);
                cores += (end - first) as f64 * f64::from(capacity.cores());
                gpus += (end - first) as f64 * f64::from(capacity.resources.gpus());
                (first, group) = (end, group + 1);
            }
        }
        let share = |used: f64, units: f64| {
            self.span_seconds().filter(|_| units > 0.0).map(|span| used / (units * span))
        };
        Utilisation { cores: share(used.cores, cores), gpus: share(used.gpus, gpus) }
    }

    /// Adds an attempt at a measured task, as [`Tally::record`] does.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        timeline: &Timeline,
        busy: f64,
        again: bool,
        earlier: Progress,
    ) -> Option<f64> {
        let user = timeline.user.index();
        let wait = self.users[user].record(timeline, busy, again, earlier)?;
        if let Some(waits) = self.waits.get_mut(user) {
            waits.add(wait);
        }
        Some(wait)
    }

    /// Adds an attempt at another task, of which its user gets only the computing.
    pub(super) fn record_unmeasured(&mut self, timeline: &Timeline, busy: f64, again: bool) {
        self.unmeasured.record(timeline, busy, again, Progress::default());
        let user = &mut self.users[timeline.user.index()];
        user.busy += busy;
        if !matches!(timeline.state, State::Done | State::Suspended) {
            user.wasted += busy;
        }
    }

    /// Adds `count` measured tasks, from `first` on, that will never run or never finish.
    pub(super) fn count_dropped(&mut self, first: &Timeline, count: u64) {
        self.users[first.user.index()].count(first.state, count);
        if first.state != State::Failed {
            let named = self.unfinished.iter().filter(|(_, state)| *state == first.state).count();
            let task =
                |step| (TaskRef { index: first.task.index + step, ..first.task }, first.state);
            self.unfinished.extend((0..count.min(NAMED - named as u64)).map(task));
        }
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

/// The seconds of cores and of GPUs that went into computing within the span.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CoveredUse {
    pub(super) cores: f64,
    pub(super) gpus: f64,
}
