//! The energy of each host, and each user's share of it.

use std::collections::BTreeMap;

use makespan_broker::Part;
use makespan_host::Meter;
use makespan_model::{HostId, UserId, host_id};

use super::machines::Machines;
use super::{HostUse, Tally};

#[derive(Debug)]
pub(super) struct Energy {
    meters: Vec<Meter>,
    /// For each node, the cores that computing tasks ask for.
    demand: Vec<u64>,
    /// Core-seconds of computing.
    use_by_user: BTreeMap<(HostId, UserId), f64>,
    /// For each host that has been down, from when until when.
    outages: BTreeMap<HostId, Vec<(f64, f64)>>,
}

impl Energy {
    pub(super) fn new(machines: &Machines) -> Option<Self> {
        machines.platform.hosts.iter().any(|group| group.power.is_some()).then(|| Self {
            meters: vec![Meter::default(); machines.hosts],
            demand: vec![0; machines.nodes()],
            use_by_user: BTreeMap::new(),
            outages: BTreeMap::new(),
        })
    }

    pub(super) fn shift(&mut self, machines: &Machines, time: f64, part: Part, computing: bool) {
        let (host, worth) = machines.host_of(part.node);
        let group = machines.group(host);
        let Some(curve) = &group.power else { return };
        let (demand, cores) =
            (&mut self.demand[part.node.index()], u64::from(machines.cores_of(part.node)));
        let before = cores.min(*demand);
        *demand = if computing {
            *demand + u64::from(part.cores)
        } else {
            demand.saturating_sub(part.cores.into())
        };
        let change =
            (cores.min(*demand) as f64 - before as f64) * worth / f64::from(group.capacity.cores);
        self.meters[host.index()].shift(time, change, curve);
    }

    pub(super) fn attribute(&mut self, host: HostId, user: UserId, busy: f64) {
        *self.use_by_user.entry((host, user)).or_default() += busy;
    }

    pub(super) fn host(&mut self, time: f64, host: HostId, up: bool) {
        let outages = self.outages.entry(host).or_default();
        match outages.last_mut() {
            Some(last) if up => last.1 = time,
            _ => outages.push((time, f64::INFINITY)),
        }
    }

    /// Gives the joules of each host from `first` to `end`. Users share a host's as they shared its
    /// computing, and those of unused hosts in proportion to the rest.
    pub(super) fn close(
        self,
        machines: &Machines,
        hosts: &[HostUse],
        users: &mut [Tally],
        (first, end): (f64, f64),
    ) -> Vec<f64> {
        let joules_of = |(index, group): (usize, &makespan_model::HostGroup)| {
            let Some(curve) = &group.power else { return 0.0 };
            let until = if curve.off_when_done { hosts[index].last_finish.max(first) } else { end };
            let within = |time: f64| time.min(until).max(first);
            let outages = self.outages.get(&host_id(index)).into_iter().flatten();
            let down: f64 = outages.map(|&(from, to)| within(to) - within(from)).sum();
            self.meters[index].joules(until - first - down, curve)
        };
        let joules: Vec<f64> = machines.platform.each_host().enumerate().map(joules_of).collect();
        let mut shares = vec![0.0; users.len()];
        for (&(host, user), &busy) in self.use_by_user.iter().filter(|&(_, &busy)| busy > 0.0) {
            shares[user.index()] += joules[host.index()] * busy / hosts[host.index()].busy;
        }
        let (total, attributed): (f64, f64) = (joules.iter().sum(), shares.iter().sum());
        for (user, share) in users.iter_mut().zip(&shares) {
            user.energy = Some(
                total
                    * if attributed > 0.0 { share / attributed } else { 1.0 / shares.len() as f64 },
            );
        }
        joules
    }
}
