//! Adding up a run. A replay feeds the same ledger from a trace, and so gets the same totals.

mod carbon;
mod cloud;
mod deadlines;
mod meters;
mod partitions;
mod series;
mod summary;
mod window;

use makespan_host::{Billing, CloudAccounts, Energy, Layout, Shares};
use makespan_model::{
    HostId, HostKey, NodeId, Part, Progress, Setup, State, Tally, TaskRef, Timeline, Transfer,
    Waits,
};
use makespan_network::Traffic;
use rustc_hash::FxHashMap;

use crate::observer::Attempt;
use carbon::PowerLog;
use deadlines::Deadlines;
use partitions::Partitions;
pub use partitions::{Distribution, PartitionTally};
pub(crate) use series::Series;
use summary::CoveredUse;
pub use summary::{HostUse, LinkUse, Summary};
use window::Window;

/// The totals of a run so far.
#[derive(Clone, Debug)]
pub struct Ledger {
    layout: Layout,
    energy: Option<Energy>,
    power: Option<Box<PowerLog>>,
    billing: Option<Billing>,
    cloud: Option<CloudAccounts>,
    /// Who has computed on each VM, if VMs cost rent.
    tenants: Option<Shares>,
    /// For each VM that has migrated under tasks, when it left which host.
    departures: FxHashMap<NodeId, Vec<(f64, HostId)>>,
    window: Window,
    partitions: Option<Partitions>,
    deadlines: Option<Box<Deadlines>>,
    /// For each task that waits for another attempt, since when, and what it has kept.
    histories: FxHashMap<TaskRef, (f64, Progress)>,
    /// Whether a task's last attempt needs none of the above.
    is_plain: bool,
    /// The end of the last stretch that it was told of ahead.
    known_until: f64,
    summary: Summary,
}

impl Ledger {
    /// An empty ledger for a run of `setup`. Its times, and those that the ledger is told, count
    /// from `origin`.
    pub fn new(setup: &Setup, vm_hosts: Vec<Option<HostId>>, origin: f64) -> Self {
        let (platform, users) = (&setup.platform, setup.first_users()[setup.users.len()]);
        let layout = Layout::new(platform, &vm_hosts);
        let mut cloud = CloudAccounts::new(platform, setup.seed);
        let shares_hosts = cloud.as_ref().is_some_and(CloudAccounts::shares_hosts);
        let window = if shares_hosts { Window::ALWAYS } else { Window::of(setup) };
        let span = (window.clamp(f64::NEG_INFINITY), window.clamp(f64::INFINITY));
        cloud.iter_mut().for_each(|accounts| accounts.bill_within(span));
        let has_rent = platform.cloud.as_ref().is_some_and(|cloud| cloud.has_rent());
        let (energy, tenants) =
            (Energy::new(&layout), has_rent.then(|| Shares::new(platform.vm_count())));
        let (billing, partitions) = (Billing::new(&layout), Partitions::new(setup));
        let needs_covered = window != Window::ALWAYS || platform.has(HostKey::Gpus) || shares_hosts;
        let mut empty = Tally::new(origin);
        empty.cost = billing.as_ref().map(|_| 0.0);
        let summary = Summary {
            all: empty,
            users: vec![empty; users],
            unmeasured: Tally::new(origin),
            waits: vec![Waits::default(); users],
            partitions: Vec::new(),
            hosts: vec![HostUse::default(); platform.host_count()],
            covered: vec![
                CoveredUse::default();
                if needs_covered { platform.host_count() } else { 0 }
            ],
            host_energy: Vec::new(),
            host_carbon: Vec::new(),
            power: None,
            host_cost: Vec::new(),
            vm_hosts,
            platform: platform.clone(),
            group_ends: layout.group_ends().to_vec(),
            span: None,
            cloud: None,
            is_cut: false,
            utilisation: Default::default(),
            events: 0,
            outages: 0,
            unfinished: Vec::new(),
            used_chance: false,
            traffic: Traffic::new(platform),
        };
        let deadlines = Deadlines::new(setup);
        let is_plain = energy.is_none()
            && billing.is_none()
            && tenants.is_none()
            && partitions.is_none()
            && deadlines.is_none()
            && !needs_covered;
        let histories = FxHashMap::default();
        if platform.has_varying_carbon() {
            cloud.iter_mut().for_each(CloudAccounts::keep_draws);
        }
        Self {
            power: PowerLog::new(platform, &layout, origin, false),
            layout,
            energy,
            billing,
            cloud,
            tenants,
            departures: FxHashMap::default(),
            window,
            partitions,
            deadlines,
            histories,
            is_plain,
            known_until: f64::NEG_INFINITY,
            summary,
        }
    }

    /// Leaves out the distribution of waits.
    pub(crate) fn skip_waits(&mut self) {
        self.summary.waits = Vec::new();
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
        if self.is_plain && !again {
            self.summary.record(timeline, busy, false, Progress::default());
        } else {
            // A copy, so that the timeline can stay in registers on the usual path.
            let attempt = Attempt { timeline: &{ *timeline }, task, parts, again };
            self.record_in_full(&attempt, seconds, busy, (input, output));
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

    /// Adds an attempt that computed for `seconds`, or `busy` core-seconds, and moved `bytes` in
    /// and out.
    #[inline(never)]
    fn record_in_full(
        &mut self,
        attempt: &Attempt<'_>,
        seconds: f64,
        busy: f64,
        bytes: (f64, f64),
    ) {
        let Attempt { timeline, task, parts, again } = *attempt;
        let seconds = self.window.cut(seconds, timeline.start, timeline.end);
        self.meter(timeline, parts, seconds, bytes.0 + bytes.1);
        if !self.departures.is_empty() {
            self.rebook_transfers(timeline, bytes);
        }
        if !self.summary.covered.is_empty() {
            self.cover(parts, task.request.gpus(), seconds);
        }
        let (since, earlier) = self.take_history(timeline);
        if again {
            let mut progress = earlier;
            progress.add(timeline);
            self.histories.insert(timeline.task, (timeline.finish, progress));
            self.is_plain = false;
        } else if self.deadlines.is_some() {
            self.judge_attempt(timeline);
        }
        let Some(partitions) = &mut self.partitions else {
            self.summary.record(timeline, busy, again, earlier);
            return;
        };
        let (partition, is_measured, recorded) = partitions.find(timeline.task);
        partition.queued += self.window.clamp(timeline.assign) - self.window.clamp(since);
        if !is_measured {
            return self.summary.record_unmeasured(timeline, busy, again);
        }
        let wait = self.summary.record(timeline, busy, again, earlier);
        if !again {
            partition.add(wait, recorded);
        }
    }

    /// Since when a task waited for this attempt, and what it had kept of earlier ones.
    #[inline]
    fn take_history(&mut self, timeline: &Timeline) -> (f64, Progress) {
        let history = (timeline.attempt > 0).then(|| self.histories.remove(&timeline.task));
        history.flatten().unwrap_or((timeline.submit, Progress::default()))
    }

    /// Adds `seconds` of computing within the window. Parts do not say how many of the `gpus` they
    /// hold, so their hosts share them in proportion to their own.
    fn cover(&mut self, parts: &[Part], gpus: u32, seconds: f64) {
        let gpus_at = |part: &Part| {
            let (host, _) = self.layout.host_of(part.node);
            f64::from(self.layout.group(host).capacity.resources.gpus())
        };
        let all_gpus: f64 = if gpus > 0 { parts.iter().map(gpus_at).sum() } else { 0.0 };
        for part in parts {
            let (host, relative_speed) = self.layout.host_of(part.node);
            let used = &mut self.summary.covered[host.index()];
            used.cores += seconds * f64::from(part.cores) * relative_speed;
            if all_gpus > 0.0 {
                used.gpus += seconds * f64::from(gpus) * (gpus_at(part) / all_gpus);
            }
        }
    }

    /// `count` tasks, of which `first` is the first, will never run or never finish.
    pub fn dropped(&mut self, first: &Timeline, count: u64) {
        let steps =
            [first.assign, first.start, first.end].iter().filter(|time| !time.is_nan()).count();
        self.summary.events =
            self.summary.events.saturating_add(count.saturating_mul(2 + steps as u64));
        let (since, _) = self.take_history(first);
        self.judge_dropped(first, count);
        let task = |step| TaskRef { index: first.task.index + step, ..first.task };
        let Some(partitions) = &mut self.partitions else {
            return self.summary.count_dropped(first, count);
        };
        let stays_queued = first.state == State::Stuck && first.assign.is_nan();
        if !partitions.has_records(first.task.source) {
            let nameless = &mut partitions.tallies[0];
            nameless.tasks += count;
            if stays_queued {
                nameless.add_stuck(since, count);
            }
            return self.summary.count_dropped(first, count);
        }
        for task in (0..count).map(task) {
            let (partition, is_measured, recorded) = partitions.find(task);
            if stays_queued {
                partition.add_stuck(since, 1);
            }
            if is_measured {
                partition.add(None, recorded);
                self.summary.count_dropped(&Timeline { task, ..*first }, 1);
            } else {
                self.summary.unmeasured.count(first.state, 1);
            }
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
        if transfer.src != transfer.dst {
            self.meter_transfer(transfer);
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

    /// The totals of a run that `used_chance` or not.
    pub fn close(mut self, used_chance: bool) -> Summary {
        let (summary, window) = (&mut self.summary, self.window);
        let whole = Tally::sum(summary.users.iter().chain([&summary.unmeasured])).span();
        summary.span = whole.map(|(first, last)| (window.clamp(first), window.clamp(last)));
        summary.is_cut = summary.span != whole;
        self.read_meters();
        let unmetered = self.read_cloud();
        self.share_energy();
        self.read_carbon(unmetered);
        self.summary.add_up();
        let mut summary = Summary { used_chance, ..self.summary };
        summary.utilisation = summary.utilisation_of_all();
        summary.partitions = self.partitions.map(|all| all.tallies).unwrap_or_default();
        let (first, last) = summary.span.unwrap_or_default();
        for partition in &mut summary.partitions {
            for &(since, tasks) in &partition.stuck_since {
                partition.queued += tasks as f64 * (last - since.max(first)).max(0.0);
            }
        }
        summary
    }
}
