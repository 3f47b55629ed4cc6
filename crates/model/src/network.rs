//! The description of a network.

use makespan_stats::{Law, MessageModel};

use crate::Endpoint;

/// One direction of a cable, or the sum of several along a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Bytes per second; positive, and infinite where size does not matter.
    pub bandwidth: f64,
    /// Seconds before the first byte moves.
    pub latency: f64,
}

impl Link {
    /// A link on which transfers take no time.
    pub const INSTANT: Self = Self { bandwidth: f64::INFINITY, latency: 0.0 };

    /// How long `bytes` take when nothing else is on the way.
    #[inline]
    pub fn time(self, bytes: f64) -> f64 {
        self.latency + bytes / self.bandwidth
    }
}

/// A network. Every cable of a regular topology is two links, one each way.
#[derive(Clone, Debug, PartialEq)]
pub struct NetworkSpec {
    /// How hosts and broker are joined.
    pub topology: Topology,
    /// Each link of a regular topology.
    pub link: Link,
    /// The bandwidth of the broker's own link, shared, each direction on its own, without latency.
    /// Without it the broker is never a bottleneck. `Full` and `Custom` have none.
    pub uplink: Option<f64>,
    /// What is drawn for each transfer. `link` then holds the means, which policies plan with.
    pub chance: Option<Chance>,
    /// With these, the transfers of a `Torus` without an uplink travel as flits.
    pub wormhole: Option<Wormhole>,
}

impl NetworkSpec {
    /// A network of flows, in which nothing is left to chance.
    pub fn new(topology: Topology, link: Link, uplink: Option<f64>) -> Self {
        Self { topology, link, uplink, chance: None, wormhole: None }
    }
}

/// The routers of a torus that switches flits. A link carries one flit in a cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wormhole {
    /// Bytes per flit.
    pub flit: f64,
    /// Lanes per link.
    pub virtual_channels: usize,
    /// Whether routing is Duato's, and not by dimension order.
    pub adaptive: bool,
}

/// What a network draws for each transfer.
#[derive(Clone, Debug, PartialEq)]
pub enum Chance {
    /// The latency of each link that it crosses, except the uplink.
    Latency(Law),
    /// Its whole time, in a `Full` topology.
    Messages(MessageModel),
}

/// How hosts and broker are joined.
#[derive(Clone, Debug, PartialEq)]
pub enum Topology {
    /// Each host on its own cable to a hub, at which the broker sits.
    Star,
    /// Every pair of endpoints linked, without contention.
    Full,
    /// A three-level fat tree, filled from its first edge switch. The broker sits at the core.
    FatTree {
        /// Ports per switch: even, with room for `ports³ / 4` hosts.
        ports: usize,
        /// The bandwidth of the links between switches.
        fabric_bandwidth: f64,
    },
    /// A torus with a host at each router, first dimension fastest. The broker sits at router 0.
    Torus {
        /// Routers along each dimension. Their product is at least the number of hosts.
        shape: Vec<usize>,
    },
    /// Links and one-way routes as listed.
    Custom {
        /// The links.
        links: Vec<CustomLink>,
        /// The routes, at most one for each ordered pair of endpoints.
        routes: Vec<Route>,
    },
}

/// A named link of a custom topology.
#[derive(Clone, Debug, PartialEq)]
pub struct CustomLink {
    /// Its name.
    pub name: String,
    /// Its bandwidth and latency.
    pub link: Link,
    /// Whether flows compete for it.
    pub sharing: LinkSharing,
}

/// Whether flows compete for a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkSharing {
    /// The rates add up to at most the bandwidth.
    Shared,
    /// Each flow alone is limited to the bandwidth.
    Fatpipe,
}

/// A one-way route of a custom topology.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// Where it starts.
    pub src: Endpoint,
    /// Where it ends.
    pub dst: Endpoint,
    /// Indices of the links crossed, none of them twice.
    pub links: Vec<usize>,
}
