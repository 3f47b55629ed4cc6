//! When hosts fail and are repaired.

use makespan_kernel::Stream;
use makespan_model::{HostId, Platform, Reliability, host_id};

/// A step in the life of an outage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FailureEvent {
    /// The listed outage of this index begins.
    ListedBegins(u32),
    /// The listed outage of this index ends.
    ListedEnds(u32),
    /// The host fails by its law.
    Fails(HostId),
    /// The host is repaired by its law.
    Repaired(HostId),
}

/// The outages of a platform. They do not depend on what runs, so every policy meets the same.
#[derive(Debug)]
pub struct FailureProcess<'a> {
    platform: &'a Platform,
    /// For each group with laws: the index past its last host, the laws and their stream.
    groups: Vec<(usize, &'a Reliability, Stream)>,
    hosts: Vec<Health>,
    /// The hosts that are down and will be repaired.
    mending: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Health {
    /// The outages in progress.
    outages: u32,
    /// Whether one of them has no end.
    gone: bool,
}

impl Health {
    fn is_mending(self) -> bool {
        self.outages > 0 && !self.gone
    }
}

impl<'a> FailureProcess<'a> {
    /// The process of a platform on which anything fails. Its first events go to `schedule`.
    pub fn new(
        platform: &'a Platform,
        seed: u64,
        mut schedule: impl FnMut(f64, FailureEvent),
    ) -> Option<Self> {
        for (index, outage) in (0..).zip(&platform.failures.outages) {
            schedule(outage.at, FailureEvent::ListedBegins(index));
            schedule(outage.at + outage.duration, FailureEvent::ListedEnds(index));
        }
        let (mut groups, mut end) = (Vec::new(), 0);
        for group in &platform.hosts {
            let hosts = end..end + group.naming.members();
            end = hosts.end;
            let Some(laws) = &group.reliability else {
                continue;
            };
            let mut stream = Stream::new(seed, &format!("failures/{}", group.naming.name));
            for host in hosts.map(host_id) {
                schedule(laws.time_to_failure.sample(&mut stream), FailureEvent::Fails(host));
            }
            groups.push((end, laws, stream));
        }
        let anything_fails = !groups.is_empty() || !platform.failures.outages.is_empty();
        anything_fails.then(|| Self {
            platform,
            groups,
            hosts: vec![Health::default(); end],
            mending: 0,
        })
    }

    /// Whether some host that is down will come up again.
    pub fn awaits_repair(&self) -> bool {
        self.mending > 0
    }

    /// Applies an event, and gives the one that follows from it. Each host that goes up or down
    /// is added to `changes`, with whether it is up.
    pub fn apply(
        &mut self,
        now: f64,
        event: FailureEvent,
        changes: &mut Vec<(HostId, bool)>,
    ) -> Option<(f64, FailureEvent)> {
        let listed = |index: u32| &self.platform.failures.outages[index as usize];
        let (hosts, up) = match event {
            FailureEvent::ListedBegins(index) => (listed(index).hosts.clone(), false),
            FailureEvent::ListedEnds(index) => (listed(index).hosts.clone(), true),
            FailureEvent::Fails(host) => (host.index()..host.index() + 1, false),
            FailureEvent::Repaired(host) => (host.index()..host.index() + 1, true),
        };
        let for_good = match event {
            FailureEvent::ListedBegins(index) => listed(index).duration.is_infinite(),
            _ => false,
        };
        for host in hosts {
            let health = &mut self.hosts[host];
            self.mending -= usize::from(health.is_mending());
            health.outages = if up { health.outages - 1 } else { health.outages + 1 };
            health.gone |= for_good;
            self.mending += usize::from(health.is_mending());
            if health.outages == u32::from(!up) {
                changes.push((host_id(host), up));
            }
        }
        let (FailureEvent::Fails(host) | FailureEvent::Repaired(host)) = event else {
            return None;
        };
        let group = self.groups.partition_point(|&(end, ..)| end <= host.index());
        let (_, laws, stream) = &mut self.groups[group];
        Some(if up {
            (now + laws.time_to_failure.sample(stream), FailureEvent::Fails(host))
        } else {
            (now + laws.time_to_repair.sample(stream), FailureEvent::Repaired(host))
        })
    }
}
