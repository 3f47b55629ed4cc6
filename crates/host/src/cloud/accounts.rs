//! What a cloud's hosts draw, what its VMs miss, and what they cost.

use makespan_kernel::instant_end;
use makespan_model::{Bins, CloudEvent, CloudTally, HostId, NodeId, Part, Platform, Rent, host_id};

use super::TOLERANCE;
use super::demands::{Demands, HostDemand, SERVED_IN_FLIGHT};
use super::inventory::Inventory;

/// The totals of a cloud so far. It follows the loads by itself.
#[derive(Clone, Debug)]
pub struct CloudAccounts {
    inventory: Inventory,
    hosts: Vec<HostAccount>,
    vms: Vec<VmAccount>,
    demands: Demands,
    census: Census,
    history: Vec<Census>,
    tally: CloudTally,
    /// Rent counts only within this span.
    billed: (f64, f64),
    draws: Option<Vec<Stretch>>,
}

/// A host, a span of time, and the watts that it drew then.
pub type Stretch = (HostId, (f64, f64), f64);

#[derive(Clone, Debug, Default)]
struct HostAccount {
    /// All up to this time is counted.
    counted: f64,
    is_asleep: bool,
    naps: Vec<(f64, f64)>,
    joules: f64,
    core_seconds: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct VmAccount {
    /// Since when it waits for a host.
    requested: Option<f64>,
    /// Since when it has one.
    placed: Option<f64>,
    rent: f64,
}

/// How many hosts are awake and how many VMs have one, from some time on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Census {
    /// The time, counted from the origin of the run.
    pub time: f64,
    /// The hosts that are awake.
    pub hosts: usize,
    /// The VMs that have a host.
    pub vms: usize,
}

/// The totals of a cloud.
#[derive(Clone, Debug)]
pub struct CloudSummary {
    /// The sums behind its metrics.
    pub tally: CloudTally,
    /// What each VM cost, or none at all if none has a price.
    pub rents: Vec<f64>,
    /// Each change of the numbers of hosts and VMs, and then the end of the run.
    pub history: Vec<Census>,
    /// The VMs that were asked for, and never got a host.
    pub refused: Vec<NodeId>,
    /// The last host of each VM.
    pub vm_hosts: Vec<Option<HostId>>,
    /// For each host, what it drew under its VMs' demand, if they share hosts.
    pub joules: Vec<f64>,
    /// When they drew it, if that was [asked for](CloudAccounts::keep_draws).
    pub draws: Vec<Stretch>,
    /// For each host, the core-seconds that it gave to that demand.
    pub core_seconds: Vec<f64>,
    /// For each host, from when until when it slept.
    pub naps: Vec<Vec<(f64, f64)>>,
}

impl CloudSummary {
    /// The mean number of hosts that are awake in each of at most 512 steps, with the time at which
    /// the step begins, and once more with the end of the run.
    pub fn hosts_over_time(&self) -> Vec<(f64, f64)> {
        let mut bins = Bins::new(1, 512, 0.0);
        for pair in self.history.windows(2) {
            bins.add(0, pair[0].hosts as f64, pair[0].time, pair[1].time);
        }
        let steps = bins.periods().zip(bins.means(0)).filter(|((from, to), _)| from < to);
        let mut points = Vec::from_iter(steps.map(|((from, _), hosts)| (from, hosts)));
        points.extend(points.last().map(|&(_, hosts)| (self.tally.seconds, hosts)));
        points
    }
}

impl CloudAccounts {
    /// Empty accounts, if the platform is a cloud.
    pub fn new(platform: &Platform, seed: u64) -> Option<Self> {
        let inventory = Inventory::new(platform, seed)?;
        Some(Self {
            hosts: vec![HostAccount::default(); inventory.hosts.len()],
            vms: vec![VmAccount::default(); inventory.vms.len()],
            demands: Demands::new(&inventory),
            census: Census { time: 0.0, hosts: inventory.hosts.len(), vms: 0 },
            history: Vec::new(),
            tally: CloudTally {
                shares_hosts: inventory.cloud.shares_hosts(),
                ..CloudTally::default()
            },
            billed: (f64::NEG_INFINITY, f64::INFINITY),
            draws: None,
            inventory,
        })
    }

    /// Whether the VMs share their hosts. It then counts all that the hosts do and draw, and has to
    /// be told of each [`computing`](Self::computing).
    #[inline]
    pub fn shares_hosts(&self) -> bool {
        self.tally.shares_hosts
    }

    /// Counts only the share of each stay's rent that lies within this span.
    pub fn bill_within(&mut self, span: (f64, f64)) {
        self.billed = span;
    }

    /// Keeps when those hosts draw their energy.
    pub fn keep_draws(&mut self) {
        self.draws = self.shares_hosts().then(Vec::new);
    }

    /// A task begins to compute on a VM, or else stops.
    pub fn computing(&mut self, time: f64, part: Part, begins: bool) {
        self.pass_until(time);
        let vm = self.inventory.vm(part.node);
        self.demands.host(vm).into_iter().for_each(|host| self.count(host, self.census.time));
        self.demands.compute(&self.inventory, part, begins);
    }

    /// As [`Fleet::flow`](super::Fleet::flow).
    pub fn flow(&self, vm: NodeId) -> Option<f64> {
        self.inventory.flow(vm)
    }

    /// Adds an event that can follow those before it.
    pub fn record(&mut self, time: f64, event: CloudEvent) {
        self.pass_until(time);
        let (now, hosts) = (self.census.time, self.demands.hosts_of(&self.inventory, event));
        hosts.into_iter().flatten().for_each(|host| self.count(host, now));
        self.demands.apply(&self.inventory, event);
        match event {
            CloudEvent::Request(vm) => {
                self.vms[self.inventory.vm(vm)].requested = Some(now);
                self.tally.requests += 1;
            }
            CloudEvent::Place(vm, _) => {
                let account = &mut self.vms[self.inventory.vm(vm)];
                self.tally.waited += now - account.requested.take().unwrap_or(now);
                account.placed = Some(now);
                self.tally.placements += 1;
                self.census.vms += 1;
            }
            CloudEvent::Migrate(..) => self.tally.migrations += 1,
            CloudEvent::Release(vm) => {
                self.census.vms -= 1;
                self.end_stay(self.inventory.vm(vm), now);
            }
            CloudEvent::Sleep(host) => {
                let account = &mut self.hosts[host.index()];
                account.is_asleep = true;
                account.naps.push((now, f64::INFINITY));
                self.census.hosts -= 1;
                self.tally.shutdowns += u64::from(now > 0.0);
            }
            CloudEvent::Wake(host) => {
                let account = &mut self.hosts[host.index()];
                account.is_asleep = false;
                account.naps.last_mut().into_iter().for_each(|nap| nap.1 = now);
                self.census.hosts += 1;
            }
            CloudEvent::Refuse(_)
            | CloudEvent::Ready(_)
            | CloudEvent::Land(..)
            | CloudEvent::Close => {}
        }
    }

    /// The totals up to its latest event.
    pub fn close(mut self) -> CloudSummary {
        let end = self.census.time;
        (0..self.hosts.len()).for_each(|host| self.count(host, end));
        (0..self.vms.len()).for_each(|vm| self.end_stay(vm, end));
        self.history.push(self.census);
        let refused = (0..self.vms.len()).filter(|&vm| self.vms[vm].requested.is_some());
        CloudSummary {
            tally: CloudTally { seconds: end, ..self.tally },
            rents: if self.inventory.cloud.has_rent() {
                self.vms.iter().map(|vm| vm.rent).collect()
            } else {
                Vec::new()
            },
            history: self.history,
            refused: refused.map(|vm| self.inventory.node(vm)).collect(),
            vm_hosts: (0..self.vms.len()).map(|vm| self.demands.host(vm).map(host_id)).collect(),
            joules: self.hosts.iter().map(|host| host.joules).collect(),
            draws: self.draws.unwrap_or_default(),
            core_seconds: self.hosts.iter().map(|host| host.core_seconds).collect(),
            naps: self.hosts.into_iter().map(|host| host.naps).collect(),
        }
    }

    fn pass_until(&mut self, time: f64) {
        if time <= self.census.time {
            return;
        }
        let Census { hosts, vms, .. } = self.census;
        if self.history.last().is_none_or(|last| (last.hosts, last.vms) != (hosts, vms)) {
            self.history.push(self.census);
        }
        while let Some(samples) = self.inventory.cloud.samples
            && self.demands.sample() + 1 < samples.count
            && let change = (self.demands.sample() + 1) as f64 * samples.step
            && change <= instant_end(time)
        {
            for host in 0..self.hosts.len() {
                if !self.demands.residents(host).is_empty() {
                    self.count(host, change.min(time));
                }
            }
            self.demands.next_sample(&self.inventory);
        }
        self.census.time = time;
    }

    /// Counts a host's time up to `until`, in which nothing has changed there.
    fn count(&mut self, host: usize, until: f64) {
        let (account, kind) = (&mut self.hosts[host], self.inventory.host(host));
        let seconds = until - account.counted;
        if seconds <= 0.0 {
            return;
        }
        let from = std::mem::replace(&mut account.counted, until);
        let mut draw = |watts: f64| {
            account.joules += watts * seconds;
            if let Some(draws) = &mut self.draws {
                draws.push((host_id(host), (from, until), watts));
            }
        };
        if account.is_asleep {
            return draw(kind.watts_when_empty());
        }
        let HostDemand { total: demand, in_flight, served } =
            self.demands.of_host(&self.inventory, host);
        draw(kind.watts(demand));
        account.core_seconds += demand * served / kind.capacity.speed * seconds;
        self.tally.host_seconds += seconds;
        self.tally.demanded += demand * seconds;
        self.tally.missed_in_flight += in_flight * (1.0 - SERVED_IN_FLIGHT * served) * seconds;
        if demand / kind.rate > 1.0 + TOLERANCE {
            self.tally.overloaded_seconds += seconds;
        }
    }

    fn end_stay(&mut self, vm: usize, now: f64) {
        let Some(since) = self.vms[vm].placed.take() else { return };
        self.tally.vm_seconds += now - since;
        if let Some(Rent { hour, billed_per }) = self.inventory.role(vm).rent {
            // A stay that ends in the instant at which a period does is not charged the next.
            let periods =
                ((now - instant_end(since) - (instant_end(now) - now)) / billed_per).ceil();
            let within = now.min(self.billed.1) - since.max(self.billed.0);
            let share = if within < now - since { within.max(0.0) / (now - since) } else { 1.0 };
            if within >= 0.0 {
                self.vms[vm].rent += share * hour * periods.max(0.0) * billed_per / 3600.0;
            }
        }
    }
}
