//! Adding up a run. A replay feeds the same ledger from a trace, and so gets the same totals.

mod billing;
mod energy;
mod machines;
mod summary;

use std::sync::Arc;

use makespan_broker::Part;
use makespan_model::{Endpoint, HostId, Platform, Price, State, TaskRef, Timeline, UserId};
use makespan_network::Traffic;

use crate::{Attempt, Passage};
use billing::SharedCores;
use energy::Energy;
use machines::Machines;
pub use summary::{HostUse, LinkUse, Summary, Tally};

/// How many rejected tasks, and how many stuck ones, a summary names.
const NAMED: u64 = 8;

/// The totals of a run so far.
#[derive(Debug)]
pub struct Ledger {
    machines: Machines,
    energy: Option<Energy>,
    shared_cores: Option<SharedCores>,
    summary: Summary,
}

impl Ledger {
    /// An empty ledger for `users` users. The times that it is told count from `origin`.
    pub fn new(
        platform: &Arc<Platform>,
        vm_hosts: Vec<Option<HostId>>,
        users: usize,
        origin: f64,
    ) -> Self {
        let machines = Machines::new(platform, &vm_hosts);
        let priced = platform.hosts.iter().any(|group| group.price.is_some());
        let mut nothing = Tally::default();
        nothing.origin = origin;
        nothing.cost = priced.then_some(0.0);
        let summary = Summary {
            all: nothing,
            users: vec![nothing; users],
            hosts: vec![HostUse::default(); machines.hosts],
            host_energy: Vec::new(),
            host_cost: vec![0.0; if priced { machines.hosts } else { 0 }],
            vm_hosts,
            cores: platform
                .hosts
                .iter()
                .map(|group| group.naming.members() as u64 * u64::from(group.capacity.cores))
                .sum(),
            events: 0,
            outages: 0,
            unfinished: Vec::new(),
            used_chance: false,
            traffic: Traffic::new(platform),
        };
        let shared_cores = SharedCores::new(&machines);
        Self { energy: Energy::new(&machines), shared_cores, machines, summary }
    }

    /// Whether it has to be told of each [`computing`](Self::computing).
    pub(crate) fn meters_power(&self) -> bool {
        self.energy.is_some()
    }

    /// A task takes its cores.
    #[inline]
    pub fn assigned(&mut self, time: f64, task: TaskRef, parts: &[Part]) {
        if let Some(shared) = &mut self.shared_cores {
            parts.iter().for_each(|&part| shared.take(&self.machines, time, task, part));
        }
    }

    /// A task begins to compute, or else stops.
    #[inline]
    pub fn computing(&mut self, time: f64, parts: &[Part], begins: bool) {
        if let Some(energy) = &mut self.energy {
            parts.iter().for_each(|&part| energy.shift(&self.machines, time, part, begins));
        }
    }

    /// An attempt has finished.
    #[inline(always)]
    pub fn attempt(&mut self, attempt: &Attempt<'_>) {
        let Attempt { timeline, task, parts, again } = *attempt;
        let computed = !timeline.start.is_nan();
        let seconds = if computed { timeline.end - timeline.start - timeline.delay } else { 0.0 };
        let input = if task.nature.staged && computed { task.input } else { 0.0 };
        let output =
            if task.nature.staged && timeline.state == State::Done { task.output } else { 0.0 };
        let (mut busy, mut data) = (0.0, (input, output));
        for part in parts.iter().filter(|part| part.cores > 0) {
            let (host, worth) = self.machines.host_of(part.node);
            let part_busy = seconds * f64::from(part.cores) * worth;
            let (input, output) = std::mem::take(&mut data);
            let used = &mut self.summary.hosts[host.index()];
            used.attempts += 1;
            used.busy += part_busy;
            used.input += input;
            used.output += output;
            used.last_finish = summary::larger(used.last_finish, timeline.finish);
            busy += part_busy;
            if let Some(energy) = &mut self.energy {
                energy.attribute(host, timeline.user, part_busy);
            }
            if !self.summary.host_cost.is_empty() {
                let unpaid = self.shared_cores.as_mut().map_or(0.0, |shared| {
                    shared.release(&self.machines, timeline.finish, timeline.task, *part)
                });
                let paid = (timeline.finish - timeline.assign - unpaid).max(0.0);
                let core_hours = f64::from(part.cores) * paid / 3600.0;
                self.charge(host, timeline.user, core_hours, input + output);
            }
        }
        self.summary.users[timeline.user.index()].record(timeline, busy, again);
        self.summary.events += 2 + 2 * u64::from(computed) + u64::from(!again);
    }

    /// `count` tasks, of which `first` is the first, will never run or never finish.
    pub fn dropped(&mut self, first: &Timeline, count: u64) {
        self.summary.users[first.user.index()].count(first.state, count);
        let steps =
            [first.assign, first.start, first.end].iter().filter(|time| !time.is_nan()).count();
        self.summary.events =
            self.summary.events.saturating_add(count.saturating_mul(2 + steps as u64));
        if first.state != State::Failed {
            let named =
                self.summary.unfinished.iter().filter(|(_, state)| *state == first.state).count()
                    as u64;
            let task =
                |step| (TaskRef { index: first.task.index + step, ..first.task }, first.state);
            self.summary.unfinished.extend((0..count.min(NAMED - named)).map(task));
        }
    }

    /// Data has set out.
    pub fn sent(&mut self) {
        self.summary.events += 1;
    }

    /// Data has arrived.
    pub fn arrived(&mut self, passage: &Passage) {
        self.summary.events += 1;
        self.summary.traffic.add(passage.src, passage.dst, passage.bytes);
        for end in [passage.src, passage.dst] {
            if let (Endpoint::Host(host), false) =
                (end, self.summary.host_cost.is_empty() || passage.src == passage.dst)
            {
                self.charge(host, passage.user, 0.0, passage.bytes);
            }
        }
    }

    /// A host has gone up, or else down.
    pub fn host(&mut self, time: f64, host: HostId, up: bool) {
        self.summary.events += 1;
        self.summary.outages += u64::from(!up);
        if let Some(energy) = &mut self.energy {
            energy.host(time, host, up);
        }
    }

    fn charge(&mut self, host: HostId, user: UserId, core_hours: f64, bytes: f64) {
        let Price { core_hour, byte } = self.machines.group(host).price.unwrap_or_default();
        let cost = core_hour * core_hours + byte * bytes;
        self.summary.host_cost[host.index()] += cost;
        *self.summary.users[user.index()].cost.get_or_insert(0.0) += cost;
    }

    /// The totals.
    pub fn close(self) -> Summary {
        let mut summary = self.summary;
        if let Some(energy) = self.energy {
            let span = Tally::sum(&summary.users).span.unwrap_or_default();
            summary.host_energy =
                energy.close(&self.machines, &summary.hosts, &mut summary.users, span);
        }
        summary.all = Tally::sum(&summary.users);
        summary
    }
}
