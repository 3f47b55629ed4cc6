//! Adding a cloud's accounts to those of the tasks.

use makespan_host::{CloudAccounts, CloudSummary, Stretch};
use makespan_model::{
    CloudEvent, Endpoint, HostId, NodeId, Part, Tally, Timeline, UserId, host_id,
};

use super::{Ledger, Summary};

impl Ledger {
    /// Something has happened to a VM or its host.
    pub fn cloud(&mut self, time: f64, event: CloudEvent) {
        self.summary.events += 1;
        let Some(accounts) = &mut self.cloud else { return };
        accounts.record(time, event);
        if let CloudEvent::Land(vm, target) = event {
            let (source, _) = self.layout.host_of(vm);
            if let Some(bytes) = accounts.flow(vm) {
                self.summary.traffic.add(Endpoint::Host(source), Endpoint::Host(target), bytes);
            }
            if !self.summary.users.is_empty() {
                self.departures.entry(vm).or_default().push((time, source));
            }
        }
        if let CloudEvent::Place(vm, host) | CloudEvent::Land(vm, host) = event {
            self.layout.move_vm(vm, host);
        }
    }

    /// The accounts that see all the hosts' work, if VMs share hosts.
    #[inline]
    pub(super) fn shared_hosts(&mut self) -> Option<&mut CloudAccounts> {
        self.cloud.as_mut().filter(|accounts| accounts.shares_hosts())
    }

    /// Books an attempt's input and output to the hosts that its VM had when they set out.
    pub(super) fn rebook_transfers(&mut self, timeline: &Timeline, (input, output): (f64, f64)) {
        let Some(vm) = timeline.node.filter(|vm| self.departures.contains_key(vm)) else { return };
        let [first, then, last] = [timeline.assign, timeline.end, f64::INFINITY]
            .map(|time| self.host_at(vm, time).index());
        let hosts = &mut self.summary.hosts;
        hosts[last].input -= input;
        hosts[first].input += input;
        hosts[last].output -= output;
        hosts[then].output += output;
    }

    fn host_at(&self, vm: NodeId, time: f64) -> HostId {
        let departures = &self.departures[&vm];
        let next = departures.get(departures.partition_point(|&(left, _)| left <= time));
        next.map_or(self.layout.host_of(vm).0, |&(_, host)| host)
    }

    /// A user has computed on a part for so many `seconds`.
    #[inline]
    pub(super) fn note_tenant(&mut self, user: UserId, part: Part, seconds: f64) {
        let vm = part.node.index().checked_sub(self.summary.hosts.len());
        if let Some((tenants, vm)) = self.tenants.as_mut().zip(vm) {
            tenants.add(vm, user, seconds * f64::from(part.cores));
        }
    }

    /// Corrects the hosts' totals by the cloud's, and charges the rent. Gives the power that the
    /// meters of tasks have not seen.
    pub(super) fn read_cloud(&mut self) -> Vec<Stretch> {
        let Some(mut cloud) = self.cloud.take().map(CloudAccounts::close) else {
            return Vec::new();
        };
        let summary = &mut self.summary;
        let unmetered = if cloud.tally.shares_hosts {
            summary.add_shared_hosts(&cloud);
            std::mem::take(&mut cloud.draws)
        } else {
            let savings = summary.savings(&cloud);
            for &(host, (from, to), watts) in &savings {
                summary.host_energy[host.index()] += watts * (to - from);
            }
            savings
        };
        let rents =
            self.tenants.iter().flat_map(|it| it.by_user(&cloud.rents, summary.users.len()));
        for (rent, user) in Vec::from_iter(rents).into_iter().zip(&mut summary.users) {
            *user.cost.get_or_insert(0.0) += rent;
        }
        summary.vm_hosts.clone_from(&cloud.vm_hosts);
        summary.cloud = Some(cloud);
        unmetered
    }
}

impl Summary {
    /// Works out the totals of the run, which without users are all the cloud's.
    pub(super) fn add_up(&mut self) {
        let total = |amounts: &[f64]| (!amounts.is_empty()).then(|| amounts.iter().sum());
        match self.cloud.as_ref().filter(|_| self.users.is_empty()) {
            Some(cloud) => {
                self.all.busy = cloud.core_seconds.iter().sum();
                (self.all.energy, self.all.cost) = (total(&self.host_energy), total(&cloud.rents));
            }
            None => self.all = Tally::sum(&self.users),
        }
        self.all.carbon = total(&self.host_carbon);
    }

    fn add_shared_hosts(&mut self, cloud: &CloudSummary) {
        self.span = Some((0.0, cloud.tally.seconds));
        self.hosts.iter_mut().zip(&cloud.core_seconds).for_each(|(host, &busy)| host.busy = busy);
        self.covered.iter_mut().zip(&self.hosts).for_each(|(used, host)| used.cores = host.busy);
        self.host_energy.iter_mut().zip(&cloud.joules).for_each(|(own, &joules)| *own = joules);
    }

    /// What hosts save asleep, as negative watts: the meters of tasks take them for idle then.
    fn savings(&self, cloud: &CloudSummary) -> Vec<Stretch> {
        let Some(settings) = &self.platform.cloud else { return Vec::new() };
        let (first, last) = self.span.unwrap_or_default();
        let changes = self.platform.hosts.iter().zip(&settings.hosts).flat_map(|(group, role)| {
            let watts =
                group.power.as_ref().zip(role.sleep).map(|(on, off)| off.watts - on.watts[0]);
            std::iter::repeat_n(watts, group.naming.members())
        });
        let mut savings = Vec::new();
        for (host, (naps, watts)) in cloud.naps.iter().zip(changes).enumerate() {
            let naps = naps.iter().map(|&(from, to)| (from.max(first), to.min(last)));
            let naps = naps.filter(|(from, to)| from < to);
            savings.extend(naps.filter_map(|nap| Some((host_id(host), nap, watts?))));
        }
        savings
    }
}
