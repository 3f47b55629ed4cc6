//! The whole command line, with a policy that packs VMs by their recent peaks of demand.
//!
//! cargo run --example peaks -- compare scenarios/consolidation.toml --policies fcfs,peaks --by slav

use std::process::ExitCode;

use makespan::cloud::{Cloud, VmView};
use makespan::{
    Decision, NodeChoice, Parameter, Policy, Refused, Scheduler, Simulator, Trait, VmPhase,
};

struct Peaks {
    /// The share of a host's capacity that the peaks of its VMs may add up to.
    limit: f64,
}

impl Scheduler for Peaks {
    fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        // Tasks, if there are any, start in order of arrival.
        now.delegate_in_order(NodeChoice::Fastest);
        let Some(mut cloud) = now.cloud() else { return Ok(()) };
        for vm in cloud.waiting() {
            let hosts = cloud.hosts().into_iter().filter(|host| cloud.can_place(vm.id, host.index));
            if let Some(host) = hosts.min_by_key(|host| host.is_asleep) {
                cloud.place(vm.id, host.index)?;
            }
        }
        if cloud.is_round() { self.pack(&mut cloud) } else { Ok(()) }
    }
}

impl Peaks {
    /// A VM leaves a host that is over the limit, or for one that is at least as full as its own.
    fn pack(&self, cloud: &mut Cloud<'_>) -> Result<(), Refused> {
        let hosts = cloud.hosts();
        let share = |peak: f64, host: usize| peak / hosts[host].capacity();
        let mut peaks = Vec::from_iter(
            hosts
                .iter()
                .map(|host| cloud.vms_on(host.index).iter().map(|vm| peak(cloud, vm)).sum()),
        );
        for vm in cloud.vms() {
            let Some(source) = vm.host.filter(|_| vm.phase == VmPhase::Running) else { continue };
            let (own, here) = (peak(cloud, &vm), share(peaks[source], source));
            let least = if here > self.limit { 0.0 } else { here };
            let targets = (0..hosts.len()).filter(|&host| {
                share(peaks[host], host) >= least
                    && share(peaks[host] + own, host) <= self.limit
                    && cloud.can_migrate(vm.id, host)
            });
            if let Some(target) = targets.max_by(|&a, &b| peaks[a].total_cmp(&peaks[b])) {
                cloud.migrate(vm.id, target)?;
                peaks[source] -= own;
                peaks[target] += own;
            }
        }
        Ok(())
    }
}

fn peak(cloud: &Cloud<'_>, vm: &VmView) -> f64 {
    cloud.history(vm.id).into_iter().fold(0.0, f64::max)
}

fn main() -> ExitCode {
    let peaks = Policy::new("peaks", "packs VMs by their recent peaks", |params| {
        Ok(Peaks { limit: params.number("limit")?.unwrap_or_default() })
    });
    let limit = Parameter::number("limit", 1.0, 0.0..).with_help("how far peaks may fill a host");
    Simulator::new()
        .policy(peaks.param(limit).with(Trait::PlacesVms).with(Trait::MigratesVms))
        .main()
}
