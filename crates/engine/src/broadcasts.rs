//! A user's matrix on its way to every host, and the attempts that wait for it.

use makespan_broker::RunId;
use makespan_model::{Endpoint, HostId, Platform, Topology, host_id};
use makespan_torus::{NetworkError, broadcast_tree};
use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub(crate) struct Broadcasts {
    /// Who passes a matrix on to whom. It is made for the first broadcast.
    tree: FxHashMap<Endpoint, Vec<HostId>>,
    /// The hosts that still lack a source's matrix, with its attempts that wait there.
    lacking: FxHashMap<(u32, Endpoint), Vec<RunId>>,
}

impl Broadcasts {
    /// Takes note that no host has the matrix of `source` yet.
    pub(crate) fn begin(&mut self, platform: &Platform, source: u32) -> Result<(), NetworkError> {
        if self.tree.is_empty() {
            self.tree = tree(platform)?;
        }
        let hosts = (0..platform.host_count()).map(host_id).map(Endpoint::Host);
        self.lacking.extend(hosts.map(|host| ((source, host), Vec::new())));
        Ok(())
    }

    /// The hosts to which `holder` passes a matrix on.
    pub(crate) fn children(&self, holder: Endpoint) -> Vec<HostId> {
        self.tree.get(&holder).cloned().unwrap_or_default()
    }

    /// Takes note that `host` has the matrix of `source`, and gives the attempts that waited there.
    pub(crate) fn deliver(&mut self, source: u32, host: Endpoint) -> Vec<RunId> {
        self.lacking.remove(&(source, host)).unwrap_or_default()
    }

    /// Makes an attempt of `source` wait if `host` lacks that source's matrix, and says whether it does.
    #[inline]
    pub(crate) fn hold(&mut self, source: u32, host: Endpoint, id: RunId) -> bool {
        if self.lacking.is_empty() {
            return false;
        }
        let Some(waiting) = self.lacking.get_mut(&(source, host)) else { return false };
        waiting.push(id);
        true
    }

    pub(crate) fn forget(&mut self, source: u32, host: Endpoint, id: RunId) {
        if let Some(waiting) = self.lacking.get_mut(&(source, host)) {
            waiting.retain(|&other| other != id);
        }
    }
}

/// A torus has its spanning tree, on which a router without a host passes data straight through.
/// Elsewhere the broker sends every copy.
fn tree(platform: &Platform) -> Result<FxHashMap<Endpoint, Vec<HostId>>, NetworkError> {
    let parents = match platform.network.as_ref().map(|network| &network.topology) {
        Some(Topology::Torus { shape }) => broadcast_tree(shape, 0)?,
        _ => Vec::new(),
    };
    let (hosts, mut tree) = (platform.host_count(), FxHashMap::<_, Vec<_>>::default());
    for host in 0..hosts {
        let ancestors = std::iter::successors(Some(host), |&router| *parents.get(router)?);
        let parent = ancestors.skip(1).find(|&router| router < hosts).map(host_id);
        tree.entry(parent.map_or(Endpoint::Broker, Endpoint::Host))
            .or_default()
            .push(host_id(host));
    }
    Ok(tree)
}
