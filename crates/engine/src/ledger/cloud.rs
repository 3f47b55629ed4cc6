//! Adding a cloud's accounts to those of the tasks.

use makespan_host::{CloudAccounts, CloudSummary, Stretch};
use makespan_model::{CloudEvent, Endpoint, HostId, HostKey, NodeId, Tally, Timeline, host_id};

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
}

impl Summary {
    /// Adds a cloud to totals that are otherwise complete, but for carbon and utilisation. Gives
    /// the power that the meters of tasks have not seen.
    pub(super) fn add_cloud(&mut self, mut cloud: CloudSummary) -> Vec<Stretch> {
        let unmetered = if cloud.tally.shares_hosts {
            self.add_shared_hosts(&cloud);
            std::mem::take(&mut cloud.draws)
        } else {
            let savings = self.savings(&cloud);
            self.take_off_sleep(&savings);
            savings
        };
        self.share_out(cloud.rent, |tally| &mut tally.cost);
        self.vm_hosts.clone_from(&cloud.vm_hosts);
        self.cloud = Some(cloud);
        unmetered
    }

    fn add_shared_hosts(&mut self, cloud: &CloudSummary) {
        self.span = Some((0.0, cloud.tally.seconds));
        self.hosts.iter_mut().zip(&cloud.core_seconds).for_each(|(host, &busy)| host.busy = busy);
        self.covered.iter_mut().zip(&self.hosts).for_each(|(used, host)| used.cores = host.busy);
        if self.users.is_empty() {
            self.all.busy = cloud.core_seconds.iter().sum();
        }
        if self.platform.has(HostKey::Power) {
            self.host_energy.clone_from(&cloud.joules);
            self.share_out(Some(cloud.joules.iter().sum()), |tally| &mut tally.energy);
        }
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

    fn take_off_sleep(&mut self, savings: &[Stretch]) {
        let before: f64 = self.host_energy.iter().sum();
        for &(host, (from, to), watts) in savings {
            self.host_energy[host.index()] += watts * (to - from);
        }
        let kept = if before > 0.0 { self.host_energy.iter().sum::<f64>() / before } else { 1.0 };
        self.users.iter_mut().filter_map(|user| user.energy.as_mut()).for_each(|it| *it *= kept);
        self.all = Tally::sum(&self.users);
    }

    /// Adds an amount to a figure of the run. Users share it as they shared the computing.
    pub(super) fn share_out(
        &mut self,
        amount: Option<f64>,
        figure: fn(&mut Tally) -> &mut Option<f64>,
    ) {
        let Some(amount) = amount else { return };
        let (busy, users) = (self.all.busy, self.users.len() as f64);
        for user in &mut self.users {
            let share = if busy > 0.0 { user.busy / busy } else { 1.0 / users };
            *figure(user).get_or_insert(0.0) += amount * share;
        }
        if self.users.is_empty() {
            *figure(&mut self.all) = Some(amount);
        } else {
            self.all = Tally::sum(&self.users);
        }
    }
}
