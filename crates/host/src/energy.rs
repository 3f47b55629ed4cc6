//! The energy of each host, and each user's share of it.

use std::collections::BTreeMap;

use makespan_model::{HostGroup, HostId, Part, PowerCurve, Sharing, UserId, host_id};

use crate::power::{FULL_LOAD, Meter};
use crate::{Layout, Shares};

/// No change of load can come before this fraction of a finish time, which is over an instant ago.
pub(crate) const SURELY_PAST: f64 = 1.0 - 1e-11;

/// What the hosts have drawn.
///
/// Most hosts draw a fixed amount for each core-second of computing, so totals are enough. Only a
/// host whose load can lie on a bend of its curve has its load followed through time.
#[derive(Clone, Debug)]
pub struct Energy {
    shares: Shares,
    last_finishes: Vec<f64>,
    /// For each host; none at all if no load is followed.
    meters: Vec<Meter>,
    /// For each node, the cores that its computing tasks ask for, if it is time-shared.
    demand: Vec<u64>,
    /// For each host that has been down, from when until when.
    outages: BTreeMap<HostId, Vec<(f64, f64)>>,
}

impl Energy {
    /// Empty accounts, if any host has a power curve.
    pub fn new(layout: &Layout) -> Option<Self> {
        let groups = &layout.platform().hosts;
        let follows_load = groups.iter().any(|group| bent_curve(layout, group).is_some());
        groups.iter().any(|group| group.power.is_some()).then(|| Self {
            shares: Shares::new(layout.hosts()),
            last_finishes: vec![0.0; layout.hosts()],
            meters: vec![Meter::default(); if follows_load { layout.hosts() } else { 0 }],
            demand: vec![0; if follows_load { layout.nodes() } else { 0 }],
            outages: BTreeMap::new(),
        })
    }

    /// Whether it has to be told of each [`computing`](Self::computing).
    pub fn follows_load(&self) -> bool {
        !self.meters.is_empty()
    }

    /// A task begins to compute, or else stops. Unless its node is time-shared, `time` may lie
    /// ahead, and the opposite call for the same time takes it back.
    #[inline]
    pub fn computing(&mut self, layout: &Layout, time: f64, part: Part, begins: bool) {
        let (host, _) = layout.host_of(part.node);
        if bent_curve(layout, layout.group(host)).is_none() {
            return;
        }
        self.meters[host.index()]
            .change_load(time, change_of_load(layout, &mut self.demand, part, begins));
    }

    /// An attempt has finished, having computed for `busy` core-seconds of `host`.
    #[inline]
    pub fn finished(&mut self, layout: &Layout, time: f64, host: HostId, user: UserId, busy: f64) {
        self.shares.add(host.index(), user, busy);
        let last = &mut self.last_finishes[host.index()];
        *last = last.max(time);
        if let Some(meter) = self.meters.get_mut(host.index())
            && let Some(curve) = &layout.group(host).power
        {
            meter.count_until((time * SURELY_PAST).next_down(), curve);
        }
    }

    /// A host has gone up, or else down.
    pub fn host(&mut self, time: f64, host: HostId, up: bool) {
        let outages = self.outages.entry(host).or_default();
        match outages.last_mut() {
            Some(last) if up => last.1 = time,
            _ => outages.push((time, f64::INFINITY)),
        }
    }

    /// The joules of each host from `first` to `last`, which must cover all computing.
    pub fn by_host(&self, layout: &Layout, (first, last): (f64, f64)) -> Vec<f64> {
        let joules = |(index, group): (usize, &HostGroup)| {
            let Some(curve) = &group.power else { return 0.0 };
            let (idle, full) = (curve.watts[0], curve.watts[curve.watts.len() - 1]);
            let until =
                if curve.off_when_done { self.last_finishes[index].max(first) } else { last };
            let within = |time: f64| time.min(until).max(first);
            let outages = self.outages.get(&host_id(index)).into_iter().flatten();
            let down: f64 = outages.map(|&(from, to)| within(to) - within(from)).sum();
            let above_idle = match bent_curve(layout, group) {
                Some(curve) => self.meters[index].joules_above_idle(last, curve),
                None => (full - idle) * self.shares.busy(index) / f64::from(group.capacity.cores()),
            };
            above_idle + idle * (until - first - down)
        };
        layout.platform().each_host().enumerate().map(joules).collect()
    }

    /// Tells `visit` from when until when a host drew how many watts whatever its load, from
    /// `first` to `last`.
    pub(crate) fn visit_base(
        &self,
        host: HostId,
        curve: &PowerCurve,
        (first, last): (f64, f64),
        mut visit: impl FnMut(f64, f64, f64),
    ) {
        let until =
            if curve.off_when_done { self.last_finishes[host.index()].max(first) } else { last };
        let (within, mut since) = (|time: f64| time.min(until).max(first), first);
        for &(down, up) in self.outages.get(&host).into_iter().flatten() {
            visit(since, within(down), curve.watts[0]);
            since = within(up);
        }
        visit(since, until, curve.watts[0]);
    }

    /// As [`Shares::by_user`], for the hosts.
    pub fn by_user(&self, by_host: &[f64], users: usize) -> Vec<f64> {
        self.shares.by_user(by_host, users)
    }
}

/// What a part adds to its host's load as it begins to compute, or else stops. `demand` is that of
/// each time-shared node.
#[inline]
pub(crate) fn change_of_load(layout: &Layout, demand: &mut [u64], part: Part, begins: bool) -> i64 {
    let (host, relative_speed) = layout.host_of(part.node);
    let mut cores = if begins { i64::from(part.cores) } else { -i64::from(part.cores) };
    let node = layout.capacity(part.node);
    if node.sharing == Sharing::Time {
        let demand = &mut demand[part.node.index()];
        let in_use = |demand: u64| demand.min(node.cores().into()) as i64;
        let before = in_use(*demand);
        *demand = demand.saturating_add_signed(cores);
        cores = in_use(*demand) - before;
    }
    let per_core = FULL_LOAD * relative_speed / f64::from(layout.group(host).capacity.cores());
    cores.wrapping_mul(per_core as i64)
}

/// The group's curve, unless it is a straight line or its hosts are only ever idle or full.
#[inline]
fn bent_curve<'a>(layout: &Layout, group: &'a HostGroup) -> Option<&'a PowerCurve> {
    let is_all_or_nothing = group.capacity.cores() == 1 && layout.nodes() == layout.hosts();
    group.power.as_ref().filter(|curve| curve.watts.len() > 2 && !is_all_or_nothing)
}
