//! A user's matrix on its way to every host, and the runs that wait for it.

use makespan_broker::RunId;
use makespan_model::{Endpoint, HostId, Platform, Task, TaskRef, Topology, host_id};
use makespan_torus::{NetworkError, broadcast_tree};
use rustc_hash::FxHashMap;

use crate::engine::Engine;
use crate::transfers::Cargo;
use crate::{Error, Passage};

#[derive(Debug, Default)]
pub(crate) struct Broadcasts {
    /// Who passes a matrix on to whom. It is made for the first broadcast.
    tree: FxHashMap<Endpoint, Vec<HostId>>,
    /// The hosts that still lack a source's matrix, with its runs that wait there.
    lacking: FxHashMap<(u32, Endpoint), Vec<RunId>>,
}

impl Broadcasts {
    /// Makes a run of `source` wait if `host` lacks that source's matrix, and says whether it does.
    #[inline]
    pub(crate) fn hold(&mut self, source: u32, host: Endpoint, run: RunId) -> bool {
        !self.lacking.is_empty()
            && self.lacking.get_mut(&(source, host)).map(|runs| runs.push(run)).is_some()
    }

    pub(crate) fn forget(&mut self, source: u32, host: Endpoint, run: RunId) {
        if let Some(runs) = self.lacking.get_mut(&(source, host)) {
            runs.retain(|&waiting| waiting != run);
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

impl Engine<'_, '_> {
    /// Sets the matrix of `source` on its way, if it has one. The copies are for its first `task`.
    #[cold]
    pub(crate) fn broadcast(&mut self, time: f64, source: u32, task: &Task) -> Result<(), Error> {
        let Some(bytes) = self.setup.users[source as usize].workload.broadcast() else {
            return Ok(());
        };
        if self.broadcasts.tree.is_empty() {
            self.broadcasts.tree = tree(&self.setup.platform)?;
        }
        let hosts = (0..self.setup.platform.host_count()).map(host_id).map(Endpoint::Host);
        self.broadcasts.lacking.extend(hosts.map(|host| ((source, host), Vec::new())));
        let user = self.feeds[source as usize].user_of(task);
        let (task, broker) = (TaskRef { source, index: 0 }, Endpoint::Broker);
        self.receive_matrix(time, Passage { task, user, src: broker, dst: broker, bytes })
    }

    /// The destination of `copy` has all of it: it passes it on, and its runs ask for their input.
    pub(crate) fn receive_matrix(&mut self, time: f64, copy: Passage) -> Result<(), Error> {
        for child in self.broadcasts.tree.get(&copy.dst).cloned().unwrap_or_default() {
            let passage = Passage { src: copy.dst, dst: Endpoint::Host(child), ..copy };
            self.send(time, passage, Cargo::Matrix(Box::new(passage)))?;
        }
        let waiting = self.broadcasts.lacking.remove(&(copy.task.source, copy.dst));
        waiting.into_iter().flatten().try_for_each(|run| self.begin_stepped(run))
    }
}
