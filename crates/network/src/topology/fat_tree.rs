//! A three-level fat tree with destination-based routing.
//!
//! With `h` half the ports of a switch, host `x` hangs from edge switch `x / h` in pod `x / h²`. A
//! route to host `d` climbs no higher than it must: through aggregation switch `d mod h` of its
//! pod, and then core switch `d mod h²`. So each host has a way down from the core to itself, and
//! its transfers with the broker take that way in both directions.
//!
//! The cables of each tier are numbered after the host whose way down they are on.

use makespan_model::{Directory, Endpoint, Link};

use super::{MeanPath, host_name, in_series, pairs};
use crate::link::LinkSpec;

/// Tier 0 joins hosts to edge switches, tier 1 those to aggregation switches, tier 2 those to the
/// core.
const TIERS: usize = 3;
const UP: usize = 0;
const DOWN: usize = 1;

#[derive(Clone, Debug)]
pub(super) struct FatTree {
    /// For each tier, the number of hosts beneath the lower end of a cable.
    spans: [usize; TIERS],
    cables: [Link; TIERS],
}

impl FatTree {
    pub(super) fn new(ports: usize, cable: Link, fabric_bandwidth: f64) -> Self {
        let half = ports / 2;
        let fabric = Link { bandwidth: fabric_bandwidth, ..cable };
        Self { spans: [1, half, half.saturating_mul(half)], cables: [cable, fabric, fabric] }
    }

    pub(super) fn walk(
        &self,
        src: Endpoint,
        dst: Endpoint,
        mut cross: impl FnMut(usize, LinkSpec),
    ) {
        let mut cross = |cable: usize, tier: usize, direction: usize| {
            let index = 2 * (TIERS * cable + tier) + direction;
            cross(index, LinkSpec::shared(self.cables[tier]));
        };
        match (src, dst) {
            (Endpoint::Host(src), Endpoint::Host(dst)) => {
                let (src, dst) = (src.index(), dst.index());
                let apart = |&&span: &&usize| src / span != dst / span;
                let height = self.spans.iter().take_while(apart).count();
                for (tier, span) in self.spans[..height].iter().enumerate() {
                    cross(src - src % span + dst % span, tier, UP);
                }
                (0..height).rev().for_each(|tier| cross(dst, tier, DOWN));
            }
            (Endpoint::Host(src), Endpoint::Broker) => {
                (0..TIERS).for_each(|tier| cross(src.index(), tier, UP));
            }
            (Endpoint::Broker, Endpoint::Host(dst)) => {
                (0..TIERS).rev().for_each(|tier| cross(dst.index(), tier, DOWN));
            }
            (Endpoint::Broker, Endpoint::Broker) => {}
        }
    }

    pub(super) fn spec(&self, index: usize) -> LinkSpec {
        LinkSpec::shared(self.cables[index / 2 % TIERS])
    }

    pub(super) fn ends(&self, index: usize, names: &Directory) -> (String, String) {
        let (cable, tier) = (index / 2 / TIERS, index / 2 % TIERS);
        let [_, edge, pod] = self.spans;
        let node = |level| match level {
            0 => host_name(cable, names),
            1 => format!("edge {}", cable / edge),
            2 => format!("aggregation {}.{}", cable / pod, cable % edge),
            _ => format!("core {}", cable % pod),
        };
        match index % 2 {
            UP => (node(tier), node(tier + 1)),
            _ => (node(tier + 1), node(tier)),
        }
    }

    pub(super) fn never_contended(&self) -> bool {
        self.cables.iter().all(|link| link.bandwidth.is_infinite())
    }

    pub(super) fn mean_host_path(&self, hosts: usize) -> Link {
        let pairs_within = |span: usize| (hosts / span) as f64 * pairs(span) + pairs(hosts % span);
        let mut mean = MeanPath::default();
        let mut path = Link::INSTANT;
        for (tier, cable) in self.cables.into_iter().enumerate() {
            path = in_series(path, in_series(cable, cable));
            let reach = self.spans.get(tier + 1).copied().unwrap_or(hosts);
            mean.add(path, pairs_within(reach) - pairs_within(self.spans[tier]));
        }
        mean.mean()
    }
}
