//! Adding a cloud's accounts to those of the tasks.

use makespan_host::{CloudSummary, Stretch};
use makespan_model::{CloudEvent, HostKey, Tally, host_id};

use super::{Ledger, Summary};

impl Ledger {
    /// Something has happened to a VM or its host.
    pub fn cloud(&mut self, time: f64, event: CloudEvent) {
        self.summary.events += 1;
        if let Some(accounts) = &mut self.cloud {
            accounts.record(time, event);
        }
    }
}

impl Summary {
    /// Adds a cloud to totals that are otherwise complete, but for carbon and utilisation. Gives
    /// the power that the meters of tasks have not seen.
    pub(super) fn add_cloud(&mut self, mut cloud: CloudSummary) -> Vec<Stretch> {
        let unmetered = if cloud.tally.has_loads {
            self.add_loads(&cloud);
            std::mem::take(&mut cloud.draws)
        } else {
            let savings = self.savings(&cloud);
            self.take_off_sleep(&savings);
            self.share_rent(cloud.rent);
            self.all = Tally::sum(&self.users);
            savings
        };
        self.cloud = Some(cloud);
        unmetered
    }

    /// There are no users, so the totals are all the cloud's.
    fn add_loads(&mut self, cloud: &CloudSummary) {
        self.span = Some((0.0, cloud.tally.seconds));
        self.vm_hosts.clone_from(&cloud.vm_hosts);
        self.hosts.iter_mut().zip(&cloud.core_seconds).for_each(|(host, &busy)| host.busy = busy);
        self.all.busy = cloud.core_seconds.iter().sum();
        self.covered.clear();
        self.all.cost = cloud.rent;
        if self.platform.has(HostKey::Power) {
            self.host_energy.clone_from(&cloud.joules);
            self.all.energy = Some(cloud.joules.iter().sum());
        }
    }

    /// What hosts save asleep, as negative watts: the meters of tasks take them for idle then.
    fn savings(&self, cloud: &CloudSummary) -> Vec<Stretch> {
        let Some(settings) = &self.platform.cloud else { return Vec::new() };
        let (first, last) = self.span.unwrap_or_default();
        let changes = self.platform.hosts.iter().zip(&settings.sleep).flat_map(|(group, sleep)| {
            let watts = group.power.as_ref().zip(*sleep).map(|(on, off)| off.watts - on.watts[0]);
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
    }

    /// Users share it as they shared the computing.
    fn share_rent(&mut self, rent: Option<f64>) {
        let Some(rent) = rent else { return };
        let (busy, users) = (self.all.busy, self.users.len() as f64);
        for user in &mut self.users {
            let share = if busy > 0.0 { user.busy / busy } else { 1.0 / users };
            *user.cost.get_or_insert(0.0) += rent * share;
        }
    }
}
