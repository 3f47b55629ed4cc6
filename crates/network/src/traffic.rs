//! The bytes that each link has carried.

use makespan_model::{Directory, Endpoint, Platform};

use crate::collections::{Id, entry};
use crate::link::LinkId;
use crate::topology::RoutingTable;

/// Bytes per link. It needs only the routes, so it also counts transfers that were never flows.
#[derive(Clone, Debug)]
pub struct Traffic {
    routing: RoutingTable,
    /// By link. It grows on demand, so that an unused network takes no room.
    bytes: Vec<f64>,
}

/// What a link has carried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkLoad {
    /// The link.
    pub link: LinkId,
    /// The bytes that have crossed it.
    pub bytes: f64,
    /// Bytes per second; possibly infinite.
    pub bandwidth: f64,
    /// Whether the bandwidth limits all flows together, as opposed to each one alone.
    pub shared: bool,
}

impl Traffic {
    /// No traffic yet on the links of `platform`. Flits choose their own ways, so a torus that
    /// switches them has no links to count on.
    pub fn new(platform: &Platform) -> Self {
        let has_flits = platform.network.as_ref().is_some_and(|spec| spec.wormhole.is_some());
        let unlinked = Platform::default();
        Self {
            routing: RoutingTable::new(if has_flits { &unlinked } else { platform }),
            bytes: Vec::new(),
        }
    }

    /// Counts `bytes` on each link of a route.
    #[inline]
    pub fn add(&mut self, src: Endpoint, dst: Endpoint, bytes: f64) {
        self.routing.walk(src, dst, |link| *entry(&mut self.bytes, link) += bytes);
    }

    /// The links that have carried bytes, in a fixed order.
    pub fn loads(&self) -> impl Iterator<Item = LinkLoad> {
        let links = (0..).map(LinkId::new).zip(self.bytes.iter().copied());
        links.filter(|&(_, bytes)| bytes > 0.0).map(|(link, bytes)| {
            let spec = self.routing.spec(link);
            LinkLoad { link, bytes, bandwidth: spec.link.bandwidth, shared: spec.shared }
        })
    }

    /// A readable name for one of the links, such as `xeon-3 -> hub` or `uplink out`.
    pub fn link_name(&self, link: LinkId, names: &Directory) -> String {
        self.routing.name(link, names)
    }
}
