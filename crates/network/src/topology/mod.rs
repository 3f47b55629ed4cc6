//! Which links there are, and which of them a transfer crosses.
//!
//! Each topology numbers its own links from 0, densely enough to index a table. [`RoutingTable`]
//! puts the two directions of the broker's uplink before them.

mod custom;
mod fat_tree;
mod star;
mod torus;

use makespan_model::{Directory, Endpoint, Link, Platform, Topology, node_id};

use crate::collections::Id;
use crate::link::{LinkId, LinkSpec};
use custom::Custom;
use fat_tree::FatTree;
use star::Star;
use torus::Torus;

const UPLINK_OUT: usize = 0;
const UPLINK_IN: usize = 1;
const UPLINKS: usize = 2;

/// The links and routes of a platform.
#[derive(Clone, Debug)]
pub(crate) struct RoutingTable {
    shape: TopologyKind,
    uplink: Option<LinkSpec>,
    hosts: usize,
}

#[derive(Clone, Debug)]
enum TopologyKind {
    Full(Link),
    Star(Star),
    FatTree(FatTree),
    Torus(Torus),
    Custom(Custom),
}

impl RoutingTable {
    pub(crate) fn new(platform: &Platform) -> Self {
        let hosts = platform.host_count();
        let Some(spec) = &platform.network else {
            return Self { shape: TopologyKind::Full(Link::INSTANT), uplink: None, hosts };
        };
        let shape = match &spec.topology {
            Topology::Full => TopologyKind::Full(spec.link),
            Topology::Star => TopologyKind::Star(Star::new(&platform.hosts, spec.link)),
            &Topology::FatTree { ports, fabric_bandwidth } => {
                TopologyKind::FatTree(FatTree::new(ports, spec.link, fabric_bandwidth))
            }
            Topology::Torus { shape } => TopologyKind::Torus(Torus::new(shape, spec.link)),
            Topology::Custom { links, routes } => TopologyKind::Custom(Custom::new(links, routes)),
        };
        let uplink =
            spec.uplink.map(|bandwidth| LinkSpec::shared(Link { bandwidth, latency: 0.0 }));
        Self { shape, uplink, hosts }
    }

    /// Visits the links of a route in order, and returns their summed latency and least bandwidth.
    /// Where there is no route it visits nothing.
    #[inline]
    pub(crate) fn walk(
        &self,
        src: Endpoint,
        dst: Endpoint,
        mut visit: impl FnMut(LinkId),
    ) -> Option<Link> {
        let mut path = Link::INSTANT;
        if src == dst {
            return Some(path);
        }
        let mut cross = |index, spec: LinkSpec| {
            path = in_series(path, spec.link);
            visit(LinkId::new(index));
        };
        if let (Endpoint::Broker, Some(uplink)) = (src, self.uplink) {
            cross(UPLINK_OUT, uplink);
        }
        let cross_own = |index, spec| cross(UPLINKS + index, spec);
        match &self.shape {
            TopologyKind::Full(link) => return Some(*link),
            TopologyKind::Star(star) => star.walk(src, dst, cross_own),
            TopologyKind::FatTree(tree) => tree.walk(src, dst, cross_own),
            TopologyKind::Torus(torus) => torus.walk(src, dst, cross_own),
            TopologyKind::Custom(custom) => custom.walk(src, dst, cross_own)?,
        }
        if let (Endpoint::Broker, Some(uplink)) = (dst, self.uplink) {
            cross(UPLINK_IN, uplink);
        }
        Some(path)
    }

    /// How many links of a route have a latency: all but the uplink.
    pub(crate) fn hops(&self, src: Endpoint, dst: Endpoint) -> usize {
        let mut hops = usize::from(src != dst && matches!(self.shape, TopologyKind::Full(_)));
        self.walk(src, dst, |link| hops += usize::from(link.index() >= UPLINKS));
        hops
    }

    pub(crate) fn spec(&self, link: LinkId) -> LinkSpec {
        let Some(index) = link.index().checked_sub(UPLINKS) else {
            return self.uplink.unwrap_or(LinkSpec::shared(Link::INSTANT));
        };
        match &self.shape {
            &TopologyKind::Full(link) => LinkSpec { link, shared: false },
            TopologyKind::Star(star) => star.spec(index),
            TopologyKind::FatTree(tree) => tree.spec(index),
            TopologyKind::Torus(torus) => torus.spec(),
            TopologyKind::Custom(custom) => custom.spec(index),
        }
    }

    pub(crate) fn name(&self, link: LinkId, names: &Directory) -> String {
        let index = match link.index() {
            UPLINK_OUT => return "uplink out".to_owned(),
            UPLINK_IN => return "uplink in".to_owned(),
            index => index - UPLINKS,
        };
        let (from, to) = match &self.shape {
            TopologyKind::Full(_) => return "direct link".to_owned(),
            TopologyKind::Star(_) => Star::ends(index, names),
            TopologyKind::FatTree(tree) => tree.ends(index, names),
            TopologyKind::Torus(torus) => torus.ends(index, names),
            TopologyKind::Custom(custom) => return custom.name(index).to_owned(),
        };
        format!("{from} -> {to}")
    }

    pub(crate) fn mean_host_path(&self) -> Link {
        if self.hosts < 2 {
            return Link::INSTANT;
        }
        match &self.shape {
            TopologyKind::Full(link) => *link,
            TopologyKind::Star(star) => star.mean_host_path(self.hosts),
            TopologyKind::FatTree(tree) => tree.mean_host_path(self.hosts),
            TopologyKind::Torus(torus) => torus.mean_host_path(self.hosts),
            TopologyKind::Custom(custom) => custom.mean_host_path(),
        }
    }

    pub(crate) fn never_contended(&self) -> bool {
        self.broker_is_unlimited()
            && match &self.shape {
                TopologyKind::Full(_) => true,
                TopologyKind::Star(star) => star.never_contended(),
                TopologyKind::FatTree(tree) => tree.never_contended(),
                TopologyKind::Torus(torus) => torus.spec().capacity().is_infinite(),
                TopologyKind::Custom(custom) => custom.never_contended(),
            }
    }

    pub(crate) fn broker_links_are_dedicated(&self) -> bool {
        match self.shape {
            TopologyKind::Star(_) | TopologyKind::FatTree(_) => self.broker_is_unlimited(),
            _ => self.never_contended(),
        }
    }

    fn broker_is_unlimited(&self) -> bool {
        self.uplink.is_none_or(|spec| spec.capacity().is_infinite())
    }
}

#[inline]
fn in_series(first: Link, second: Link) -> Link {
    Link {
        bandwidth: first.bandwidth.min(second.bandwidth),
        latency: first.latency + second.latency,
    }
}

fn host_name(host: usize, names: &Directory) -> String {
    names.name(node_id(host))
}

/// The number of ordered pairs of different hosts.
fn pairs(hosts: usize) -> f64 {
    hosts as f64 * hosts.saturating_sub(1) as f64
}

/// Averages paths by latency and by time per byte.
#[derive(Default)]
struct MeanPath {
    paths: f64,
    latency: f64,
    seconds_per_byte: f64,
}

impl MeanPath {
    fn add(&mut self, path: Link, count: f64) {
        self.paths += count;
        self.latency += count * path.latency;
        self.seconds_per_byte += count / path.bandwidth;
    }

    fn mean(&self) -> Link {
        if self.paths == 0.0 {
            return Link::INSTANT;
        }
        Link { bandwidth: self.paths / self.seconds_per_byte, latency: self.latency / self.paths }
    }
}
