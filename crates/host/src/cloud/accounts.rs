//! What a cloud's hosts draw, what its VMs miss, and what they cost.

use makespan_kernel::instant_end;
use makespan_model::{Bins, CloudEvent, CloudTally, HostId, NodeId, Platform, Rent, host_id};

use super::TOLERANCE;
use super::inventory::Inventory;

/// A migrating VM gets this share of what it would get otherwise.
const SERVED_IN_FLIGHT: f64 = 0.9;

/// The totals of a cloud so far. It follows the loads by itself.
#[derive(Clone, Debug)]
pub struct CloudAccounts {
    inventory: Inventory,
    hosts: Vec<HostAccount>,
    vms: Vec<VmAccount>,
    /// The sample of the loads that holds.
    sample: usize,
    census: Census,
    history: Vec<Census>,
    tally: CloudTally,
    rent: f64,
    draws: Option<Vec<Stretch>>,
}

/// A host, a span of time, and the watts that it drew then.
pub type Stretch = (HostId, (f64, f64), f64);

#[derive(Clone, Debug, Default)]
struct HostAccount {
    /// Those that have booted. One that migrates loads its source.
    vms: Vec<usize>,
    /// All up to this time is counted.
    counted: f64,
    is_asleep: bool,
    naps: Vec<(f64, f64)>,
    joules: f64,
    core_seconds: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct VmAccount {
    /// Its latest host.
    host: Option<usize>,
    /// Since when it waits for a host.
    requested: Option<f64>,
    /// Since when it has one.
    placed: Option<f64>,
    is_migrating: bool,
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
    /// What its VMs cost, if any has a price.
    pub rent: Option<f64>,
    /// Each change of the numbers of hosts and VMs, and then the end of the run.
    pub history: Vec<Census>,
    /// The VMs that were asked for, and never got a host.
    pub refused: Vec<NodeId>,
    /// The last host of each VM.
    pub vm_hosts: Vec<Option<HostId>>,
    /// For each host, what it drew under its VMs' loads.
    pub joules: Vec<f64>,
    /// When they drew it, if that was [asked for](CloudAccounts::keep_draws).
    pub draws: Vec<Stretch>,
    /// For each host, the core-seconds that it gave to those loads.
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
            sample: 0,
            census: Census { time: 0.0, hosts: inventory.hosts.len(), vms: 0 },
            history: Vec::new(),
            tally: CloudTally { has_loads: inventory.cloud.has_loads(), ..CloudTally::default() },
            rent: 0.0,
            draws: None,
            inventory,
        })
    }

    /// Keeps when the hosts draw their energy under loads.
    pub fn keep_draws(&mut self) {
        self.draws = self.tally.has_loads.then(Vec::new);
    }

    /// Adds an event that can follow those before it.
    pub fn record(&mut self, time: f64, event: CloudEvent) {
        self.pass_until(time);
        let (now, (_, vm, host)) = (self.census.time, event.parts());
        let vm = vm.map(|vm| self.inventory.vm(vm));
        let (source, host) = (vm.and_then(|vm| self.vms[vm].host), host.map(HostId::index));
        [source, host].into_iter().flatten().for_each(|host| self.count(host, now));
        match (event, vm, source, host) {
            (CloudEvent::Request(_), Some(vm), ..) => {
                self.vms[vm].requested = Some(now);
                self.tally.requests += 1;
            }
            (CloudEvent::Place(..), Some(vm), ..) => {
                self.tally.waited += now - self.vms[vm].requested.unwrap_or(now);
                self.tally.placements += 1;
                self.census.vms += 1;
                self.vms[vm] = VmAccount { host, placed: Some(now), ..VmAccount::default() };
            }
            (CloudEvent::Ready(_), Some(vm), Some(source), _) => self.hosts[source].vms.push(vm),
            (CloudEvent::Migrate(..), Some(vm), ..) => {
                self.vms[vm].is_migrating = true;
                self.tally.migrations += 1;
            }
            (CloudEvent::Land(..), Some(vm), Some(source), Some(target)) => {
                self.hosts[source].vms.retain(|&other| other != vm);
                self.hosts[target].vms.push(vm);
                self.vms[vm] = VmAccount { host, is_migrating: false, ..self.vms[vm] };
            }
            (CloudEvent::Release(_), Some(vm), Some(source), _) => {
                self.hosts[source].vms.retain(|&other| other != vm);
                self.census.vms -= 1;
                self.end_stay(vm, now);
            }
            (CloudEvent::Sleep(_), .., Some(host)) => {
                self.hosts[host].is_asleep = true;
                self.hosts[host].naps.push((now, f64::INFINITY));
                self.census.hosts -= 1;
                self.tally.shutdowns += u64::from(now > 0.0);
            }
            (CloudEvent::Wake(_), .., Some(host)) => {
                self.hosts[host].is_asleep = false;
                self.hosts[host].naps.last_mut().into_iter().for_each(|nap| nap.1 = now);
                self.census.hosts += 1;
            }
            _ => {}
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
            rent: self.inventory.cloud.has_rent().then_some(self.rent),
            history: self.history,
            refused: refused.map(|vm| self.inventory.node(vm)).collect(),
            vm_hosts: self.vms.iter().map(|vm| vm.host.map(host_id)).collect(),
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
            && self.sample + 1 < samples.count
            && let change = (self.sample + 1) as f64 * samples.step
            && change <= instant_end(time)
        {
            for host in 0..self.hosts.len() {
                if !self.hosts[host].vms.is_empty() {
                    self.count(host, change.min(time));
                }
            }
            self.sample += 1;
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
        let (mut demand, mut in_flight) = (0.0, 0.0);
        for &vm in &account.vms {
            let own = self.inventory.vms[vm].demand(self.sample);
            demand += own;
            in_flight += if self.vms[vm].is_migrating { own } else { 0.0 };
        }
        let served = if demand > kind.rate { kind.rate / demand } else { 1.0 };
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
            self.rent += hour * periods.max(0.0) * billed_per / 3600.0;
        }
    }
}
