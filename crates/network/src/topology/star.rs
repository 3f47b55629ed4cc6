//! Each host on its own cable to a hub. Link `2h` leaves host `h`, and link `2h + 1` enters it.

use std::ops::Range;

use makespan_model::{Directory, Endpoint, HostGroup, Link};

use super::{host_name, pairs};
use crate::link::LinkSpec;

#[derive(Clone, Debug)]
pub(super) struct Star {
    ranges: Vec<HostRange>,
}

/// Consecutive hosts with equal cables.
#[derive(Clone, Debug)]
struct HostRange {
    hosts: Range<usize>,
    cable: Link,
}

impl Star {
    pub(super) fn new(groups: &[HostGroup], default: Link) -> Self {
        let mut ranges: Vec<HostRange> = Vec::new();
        let mut first = 0;
        for group in groups.iter().filter(|group| group.naming.members() > 0) {
            let end = first + group.naming.members();
            let cable = group.link.unwrap_or(default);
            match ranges.last_mut() {
                Some(last) if last.cable == cable => last.hosts.end = end,
                _ => ranges.push(HostRange { hosts: first..end, cable }),
            }
            first = end;
        }
        Self { ranges }
    }

    #[inline]
    pub(super) fn walk(
        &self,
        src: Endpoint,
        dst: Endpoint,
        mut cross: impl FnMut(usize, LinkSpec),
    ) {
        if let Endpoint::Host(host) = src {
            let index = 2 * host.index();
            cross(index, self.spec(index));
        }
        if let Endpoint::Host(host) = dst {
            let index = 2 * host.index() + 1;
            cross(index, self.spec(index));
        }
    }

    #[inline]
    pub(super) fn spec(&self, index: usize) -> LinkSpec {
        let host = index / 2;
        let range = self.ranges.partition_point(|range| range.hosts.end <= host);
        LinkSpec::shared(self.ranges[range].cable)
    }

    pub(super) fn ends(index: usize, names: &Directory) -> (String, String) {
        let (host, hub) = (host_name(index / 2, names), "hub".to_owned());
        match index % 2 {
            0 => (host, hub),
            _ => (hub, host),
        }
    }

    pub(super) fn never_contended(&self) -> bool {
        self.ranges.iter().all(|range| range.cable.bandwidth.is_infinite())
    }

    pub(super) fn mean_host_path(&self, hosts: usize) -> Link {
        let mut fastest_first = self.ranges.clone();
        fastest_first.sort_by(|a, b| b.cable.bandwidth.total_cmp(&a.cable.bandwidth));
        let (mut seen, mut latency, mut seconds_per_byte) = (0, 0.0, 0.0);
        for HostRange { hosts: range, cable } in fastest_first {
            // A pair goes at the pace of whichever of its hosts comes later in this order.
            seconds_per_byte += (pairs(seen + range.len()) - pairs(seen)) / cable.bandwidth;
            latency += range.len() as f64 * cable.latency;
            seen += range.len();
        }
        Link { bandwidth: pairs(hosts) / seconds_per_byte, latency: 2.0 * latency / hosts as f64 }
    }
}
