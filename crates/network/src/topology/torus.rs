//! A torus with dimension-order routing.
//!
//! A route corrects the first coordinate, then the second, and so on, each the shorter way round,
//! and upwards where both ways are as long. So a side of 2 has a single cable, and a side of 1
//! none. A link is numbered by the router that it leaves, its dimension and its direction.

use makespan_model::{Directory, Endpoint, Link};

use super::{host_name, pairs};
use crate::link::LinkSpec;

#[derive(Clone, Debug)]
pub(super) struct Torus {
    rings: Vec<Ring>,
    cable: Link,
}

/// One dimension.
#[derive(Clone, Copy, Debug)]
struct Ring {
    side: usize,
    /// The difference between the numbers of neighbouring routers.
    stride: usize,
}

impl Torus {
    pub(super) fn new(shape: &[usize], cable: Link) -> Self {
        let mut rings = Vec::new();
        let mut stride = 1_usize;
        for &side in shape.iter().filter(|&&side| side > 1) {
            rings.push(Ring { side, stride });
            stride = stride.saturating_mul(side);
        }
        Self { rings, cable }
    }

    pub(super) fn walk(
        &self,
        src: Endpoint,
        dst: Endpoint,
        mut cross: impl FnMut(usize, LinkSpec),
    ) {
        let (mut at, goal) = (router(src), router(dst));
        for (dimension, ring) in self.rings.iter().enumerate() {
            let (from, to) = (ring.coordinate(at), ring.coordinate(goal));
            let direct = from.abs_diff(to);
            let around = ring.side - direct;
            let downwards = if to < from { direct < around } else { around < direct };
            for _ in 0..direct.min(around) {
                let port = at * self.rings.len() + dimension;
                cross(2 * port + usize::from(downwards), self.spec());
                at = ring.neighbour(at, downwards);
            }
        }
    }

    pub(super) fn spec(&self) -> LinkSpec {
        LinkSpec::shared(self.cable)
    }

    pub(super) fn ends(&self, index: usize, names: &Directory) -> (String, String) {
        let (port, downwards) = (index / 2, index % 2 == 1);
        let (from, dimension) = (port / self.rings.len(), port % self.rings.len());
        let to = self.rings[dimension].neighbour(from, downwards);
        let name = |router| {
            if router < names.hosts() {
                host_name(router, names)
            } else {
                format!("router {router}")
            }
        };
        (name(from), name(to))
    }

    pub(super) fn mean_host_path(&self, hosts: usize) -> Link {
        let hops: f64 = self.rings.iter().map(|ring| ring.total_hops(hosts)).sum();
        Link { latency: self.cable.latency * hops / pairs(hosts), ..self.cable }
    }
}

impl Ring {
    fn coordinate(self, router: usize) -> usize {
        router / self.stride % self.side
    }

    fn neighbour(self, router: usize, downwards: bool) -> usize {
        let last = self.side - 1;
        match (downwards, self.coordinate(router)) {
            (true, 0) => router + last * self.stride,
            (true, _) => router - self.stride,
            (false, coordinate) if coordinate == last => router - last * self.stride,
            (false, _) => router + self.stride,
        }
    }

    /// The hops along this dimension, summed over all ordered pairs of hosts.
    fn total_hops(self, hosts: usize) -> f64 {
        // Every coordinate has `even` hosts. Those below `edge` have `stride` more, and `edge`
        // itself has `rest` more.
        let even = hosts / self.stride / self.side * self.stride;
        let (edge, rest) = (self.coordinate(hosts), hosts % self.stride);
        let uneven = edge * self.stride + rest;
        // A pair with an evenly spread host in it sees each distance round the ring equally often.
        let all_distances = (self.side / 2) as f64 * self.side.div_ceil(2) as f64;
        let mut hops = all_distances * even as f64 * (hosts + uneven) as f64;
        for gap in 1..=edge {
            let pairs = 2.0 * self.stride as f64 * ((edge - gap) * self.stride + rest) as f64;
            hops += pairs * gap.min(self.side - gap) as f64;
        }
        hops
    }
}

fn router(endpoint: Endpoint) -> usize {
    match endpoint {
        Endpoint::Broker => 0,
        Endpoint::Host(host) => host.index(),
    }
}
