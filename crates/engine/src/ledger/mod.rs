//! Adding up a run. A replay feeds the same ledger from a trace, and so gets the same totals.

mod summary;

use std::sync::Arc;

use makespan_host::{Billing, Energy, Layout};
use makespan_model::{
    Endpoint, HostId, Part, Platform, State, Tally, TaskRef, Timeline, Transfer, UserId, Waits,
};
use makespan_network::Traffic;

use crate::observer::Attempt;
pub use summary::{HostUse, LinkUse, Summary};

/// How many rejected tasks, and how many stuck ones, a summary names.
const NAMED: u64 = 8;

/// The totals of a run so far.
#[derive(Clone, Debug)]
pub struct Ledger {
    layout: Layout,
    energy: Option<Energy>,
    billing: Option<Billing>,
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
        let layout = Layout::new(platform, &vm_hosts);
        let (energy, billing) = (Energy::new(&layout), Billing::new(&layout));
        let mut empty = Tally::new(origin);
        empty.cost = billing.as_ref().map(|_| 0.0);
        let summary = Summary {
            all: empty,
            users: vec![empty; users],
            waits: vec![Waits::default(); users],
            hosts: vec![HostUse::default(); platform.host_count()],
            host_energy: Vec::new(),
            host_cost: Vec::new(),
            vm_hosts,
            cores: platform
                .hosts
                .iter()
                .map(|group| group.naming.members() as u64 * u64::from(group.capacity.cores()))
                .sum(),
            events: 0,
            outages: 0,
            unfinished: Vec::new(),
            used_chance: false,
            traffic: Traffic::new(platform),
        };
        Self { layout, energy, billing, summary }
    }

    /// Leaves out the distribution of waits.
    pub(crate) fn skip_waits(&mut self) {
        self.summary.waits = Vec::new();
    }

    /// Whether it has to be told when a task is [`assigned`](Self::assigned).
    #[inline]
    pub(crate) fn follows_assignments(&self) -> bool {
        self.billing.is_some()
    }

    /// Whether it has to be told of [`computing`](Self::computing).
    #[inline]
    pub(crate) fn follows_load(&self) -> bool {
        self.energy.as_ref().is_some_and(Energy::follows_load)
    }

    /// A task takes its cores.
    #[inline]
    pub fn assigned(&mut self, time: f64, task: TaskRef, parts: &[Part]) {
        if let Some(billing) = &mut self.billing {
            parts.iter().for_each(|&part| billing.take(&self.layout, time, task, part));
        }
    }

    /// A task begins to compute, or else stops. `time` may lie ahead as in [`Energy::computing`].
    #[inline]
    pub fn computing(&mut self, time: f64, parts: &[Part], begins: bool) {
        if let Some(energy) = self.energy.as_mut().filter(|energy| energy.follows_load()) {
            parts.iter().for_each(|&part| energy.computing(&self.layout, time, part, begins));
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
        let mut busy = 0.0;
        if let Some((first, others)) = parts.split_first() {
            busy = self.use_host(*first, seconds, (input, output));
            for &part in others {
                busy += self.use_host(part, seconds, (0.0, 0.0));
            }
        }
        if self.energy.is_some() || self.billing.is_some() {
            // A copy, so that the timeline can stay in registers on the usual path.
            self.meter(&{ *timeline }, parts, seconds, input + output);
        }
        let user = timeline.user.index();
        if let Some(wait) = self.summary.users[user].record(timeline, busy, again)
            && let Some(waits) = self.summary.waits.get_mut(user)
        {
            waits.add(wait);
        }
        self.summary.events += 2 + 2 * u64::from(computed) + u64::from(!again);
    }

    /// Adds a part that computed for `seconds`, with its bytes in and out. Gives its core-seconds.
    #[inline(always)]
    fn use_host(&mut self, part: Part, seconds: f64, (input, output): (f64, f64)) -> f64 {
        let (host, relative_speed) = self.layout.host_of(part.node);
        let busy = seconds * f64::from(part.cores) * relative_speed;
        let used = &mut self.summary.hosts[host.index()];
        used.attempts += 1;
        used.busy += busy;
        used.input += input;
        used.output += output;
        busy
    }

    /// Adds the energy and cost of an attempt. Its `bytes` went to and from its first part.
    #[inline(never)]
    fn meter(&mut self, timeline: &Timeline, parts: &[Part], seconds: f64, mut bytes: f64) {
        for &part in parts {
            if let Some(energy) = &mut self.energy {
                let (host, relative_speed) = self.layout.host_of(part.node);
                let busy = seconds * f64::from(part.cores) * relative_speed;
                energy.finished(&self.layout, timeline.finish, host, timeline.user, busy);
            }
            if let Some(billing) = &mut self.billing {
                let cost =
                    billing.release(&self.layout, timeline, part, std::mem::take(&mut bytes));
                self.charge(timeline.user, cost);
            }
        }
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
    pub fn arrived(&mut self, transfer: &Transfer) {
        self.summary.events += 1;
        self.summary.traffic.add(transfer.src, transfer.dst, transfer.bytes);
        if transfer.src == transfer.dst {
            return;
        }
        for end in [transfer.src, transfer.dst] {
            if let Endpoint::Host(host) = end
                && let Some(billing) = &mut self.billing
            {
                let cost = billing.charge(&self.layout, host, 0.0, transfer.bytes);
                self.charge(transfer.user, cost);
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

    #[inline]
    fn charge(&mut self, user: UserId, cost: f64) {
        *self.summary.users[user.index()].cost.get_or_insert(0.0) += cost;
    }

    /// The totals of a run that `used_chance` or not.
    pub fn close(self, used_chance: bool) -> Summary {
        let mut summary = Summary { used_chance, ..self.summary };
        if let Some(energy) = self.energy {
            let span = Tally::sum(&summary.users).span().unwrap_or_default();
            summary.host_energy = energy.by_host(&self.layout, span);
            let shares = energy.by_user(&summary.host_energy, summary.users.len());
            for (user, share) in summary.users.iter_mut().zip(shares) {
                user.energy = Some(share);
            }
        }
        if let Some(billing) = self.billing {
            summary.host_cost = billing.costs().to_vec();
        }
        summary.all = Tally::sum(&summary.users);
        summary
    }
}
