//! The run times that a user states.

use std::collections::BTreeMap;
use std::sync::Arc;

use makespan_model::{Endpoint, Overrun, Platform, Site, TaskList, Timing, host_id};
use makespan_network::Network;

/// The hosts' speeds and routes, from which a task without an estimate gets one.
#[derive(PartialEq)]
pub(super) struct Sites {
    /// Each host, if it has routes to and from the broker.
    hosts: Vec<Option<Site>>,
    /// Of the hosts with equal routes, the slowest.
    pub slowest: Vec<Site>,
}

impl Sites {
    /// VMs are not placed yet, so the slowest of them is timed on every host.
    pub(super) fn new(platform: &Platform, slowest_vm: Option<f64>) -> Self {
        let network = Network::new(platform);
        let hosts = platform.each_host().enumerate().map(|(index, group)| {
            let host = Endpoint::Host(host_id(index));
            Some(Site {
                speed: slowest_vm.unwrap_or(group.capacity.speed),
                inward: network.path(Endpoint::Broker, host)?,
                outward: network.path(host, Endpoint::Broker)?,
            })
        });
        let hosts: Vec<_> = hosts.collect();
        let mut slowest = BTreeMap::new();
        for &site in hosts.iter().flatten() {
            let routes = [site.inward, site.outward]
                .map(|link| [link.latency, link.bandwidth].map(f64::to_bits));
            let known = slowest.entry(routes).or_insert(site);
            known.speed = known.speed.min(site.speed);
        }
        Self { hosts, slowest: slowest.into_values().collect() }
    }
}

/// What a workload's `estimate_scale` and `overrun` do to its tasks.
#[derive(Clone, PartialEq)]
pub(super) struct Estimates {
    pub scale: Option<(f64, Arc<Sites>)>,
    pub overrun: Overrun,
}

impl Estimates {
    pub(super) fn change_nothing(&self) -> bool {
        self.scale.is_none() && self.overrun == Overrun::Continue
    }

    pub(super) fn apply(&self, mut list: TaskList) -> TaskList {
        for (index, task) in list.tasks.iter_mut().enumerate() {
            task.nature.overrun = self.overrun;
            let Some((scale, sites)) = &self.scale else { continue };
            let stated = match task.nature.timing {
                _ if task.estimate > 0.0 => task.estimate,
                Timing::Flop | Timing::Seconds => Site::longest_time(&sites.slowest, task),
                Timing::PerHost => {
                    let row = sites.hosts.iter().zip(&list.times[index * sites.hosts.len()..]);
                    row.filter_map(|(site, &seconds)| Some(site.as_ref()?.time(task, seconds)))
                        .fold(0.0, f64::max)
                }
            };
            task.estimate = stated * scale;
        }
        list
    }
}
