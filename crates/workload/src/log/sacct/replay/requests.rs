//! What the jobs ask for: honoured, left out by choice, or refused.

use makespan_model::{Component, Constraints, ConstraintsId, Split, Task, Throttle};
use rustc_hash::FxHashMap;

use super::super::header::DUMP_AGAIN;
use super::arrivals::Arrival;
use super::shape::Nodes;
use super::{Replay, Row};
use crate::error::Result;
use crate::log::{IgnoredRequest, IgnoredRequests};
use crate::offer::unreadable_features;
use crate::{ReadError, Request, Unmet, parse_features};

/// Gives tasks their requests and constraints, and counts what is left out.
pub(super) struct Requests<'a> {
    replay: &'a Replay<'a>,
    /// For each partition of the log.
    nodes: Vec<Nodes<'a>>,
    /// Whether jobs are held to their partitions.
    has_partitions: bool,
    /// Whether it would matter if they were.
    needs_partitions: bool,
    ids: FxHashMap<Key, Option<ConstraintsId>>,
    constraints: Vec<Constraints>,
    ignored: [u64; IgnoredRequest::NAMED.len()],
}

/// Constraints, with the numbers of their names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    split: Split,
    is_exclusive: bool,
    takes_all_memory: bool,
    forbids_requeue: bool,
    is_running: bool,
    /// Among the log's partitions.
    partition: Option<u32>,
    other_partitions: u32,
    features: u32,
    gpu_type: u32,
    reservation: u32,
    component: Component,
    throttle: Option<Throttle>,
}

impl<'a> Requests<'a> {
    pub(super) fn new(replay: &'a Replay<'a>, rows: &[u32]) -> Self {
        let partitions = replay.log.partitions.names.iter();
        let nodes = |name: &String| Nodes { sizes: replay.options.offer.sizes(name), widest: 0 };
        let mut nodes = Vec::from_iter(partitions.map(nodes));
        for row in rows.iter().map(|&row| replay.row(row)) {
            let widest = &mut nodes[row.entry.partition as usize].widest;
            let allocated = row.detail.allocated;
            *widest = allocated.cpus.checked_div(allocated.nodes).unwrap_or(0).max(*widest);
        }
        Self {
            replay,
            nodes,
            has_partitions: false,
            needs_partitions: false,
            ids: FxHashMap::default(),
            constraints: Vec::new(),
            ignored: Default::default(),
        }
    }

    /// Decides whether the jobs in these rows are held to their partitions.
    pub(super) fn check_partitions(&mut self, rows: &[u32]) -> Result<()> {
        let replay = self.replay;
        let mut is_used = vec![false; self.nodes.len()];
        rows.iter().for_each(|&row| is_used[replay.row(row).entry.partition as usize] = true);
        let used = replay.log.partitions.names.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        let names = used.flat_map(|(list, _)| list.split(',')).filter(|name| !name.is_empty());
        let names = Vec::from_iter(names);
        let checked = replay.options.offer.check_partitions(&names);
        self.needs_partitions = names.len() > 1 || checked != Ok(false);
        if !replay.ignores(Request::Partitions) {
            self.has_partitions = checked.map_err(|unmet| self.refusal(unmet))?;
        }
        Ok(())
    }

    pub(super) fn apply(
        &mut self,
        row: Row,
        arrival: &Arrival,
        is_running: bool,
        task: &mut Task,
    ) -> Result<()> {
        let (replay, detail, names) = (self.replay, row.detail, row.names);
        let offer = &replay.options.offer;
        let has_nodes = offer.has_nodes && !replay.ignores(Request::Nodes);
        let has_gpus = !replay.ignores(Request::Gpus);
        let has_memory = offer.has_memory && !replay.ignores(Request::Memory);
        let has_features = !replay.ignores(Request::Features);
        let nodes = self.nodes[row.entry.partition as usize];
        let shape = if has_nodes { detail.shape(nodes) } else { detail.pooled() };
        let (gpus, memory) = (shape.request.gpus(), shape.request.memory());
        if has_gpus && detail.is_cut {
            return Err(self.refusal(Unmet {
                request: Request::Gpus,
                problem: "lists of resources are cut to the width of their columns".to_owned(),
                fix: DUMP_AGAIN.to_owned(),
            }));
        }
        if has_gpus && gpus > 0 {
            offer.check_gpus().map_err(|unmet| self.refusal(unmet))?;
        }
        let takes_all_memory = has_memory && shape.takes_all_memory;
        task.request = shape
            .request
            .with_gpus(if has_gpus { gpus } else { 0 })
            .with_memory(if has_memory && !takes_all_memory { memory } else { 0.0 });
        task.nature.spans =
            shape.split == Split::AsNeeded && (task.request.gpus() == 0 || !offer.has_nodes);

        let is_in_partition = !replay.log.partition_of(row.entry).is_empty();
        let is_reserved = names.reservation != 0
            && offer.reservations.iter().any(|name| name == replay.name(names.reservation));
        let kept = |is_kept: bool, name: u32| if is_kept { name } else { 0 };
        task.constraints = self.id(Key {
            split: shape.split,
            is_exclusive: shape.is_exclusive,
            takes_all_memory,
            forbids_requeue: offer.has_preemption && detail.options.forbids_requeue,
            is_running,
            partition: (self.has_partitions && is_in_partition).then_some(row.entry.partition),
            other_partitions: kept(self.has_partitions && !is_running, names.partitions),
            features: kept(has_features, names.features),
            gpu_type: kept(has_features && has_gpus, names.gpu_type),
            reservation: kept(is_reserved, names.reservation),
            component: arrival.component,
            throttle: arrival.throttle,
        })?;

        // Slurm itself can take a second to make a job eligible.
        let was_held = detail.eligible > row.entry.job.submit + 1.0;
        let asks_for_features = names.features != 0 || (has_gpus && names.gpu_type != 0);
        let wants_equal_nodes = detail.nodes() > 1 && replay.name(names.features).contains('[');
        let lacks_partition = is_in_partition && self.needs_partitions && !self.has_partitions;
        let has_any_nodes = if offer.has_nodes { detail.nodes() > 0 } else { detail.nodes() > 1 };
        self.count(
            (row.entry.job.requests)
                .with(IgnoredRequest::Gpus, !has_gpus && (gpus > 0 || detail.is_cut))
                .with(IgnoredRequest::Memory, !has_memory && memory > 0.0)
                .with(IgnoredRequest::NodeCounts, !has_nodes && has_any_nodes)
                .with(IgnoredRequest::Partitions, lacks_partition)
                .with(IgnoredRequest::Constraints, !has_features && asks_for_features)
                .with(IgnoredRequest::EqualNodes, has_features && wants_equal_nodes)
                .with(IgnoredRequest::Reservations, names.reservation != 0 && !is_reserved)
                .with(IgnoredRequest::Dependencies, was_held && replay.ignores(Request::Holds)),
        );
        Ok(())
    }

    fn count(&mut self, requests: IgnoredRequests) {
        if requests != IgnoredRequests::default() {
            for (count, (request, _)) in self.ignored.iter_mut().zip(IgnoredRequest::NAMED) {
                *count += u64::from(requests.has(request));
            }
        }
    }

    fn id(&mut self, key: Key) -> Result<Option<ConstraintsId>> {
        if let Some(&id) = self.ids.get(&key) {
            return Ok(id);
        }
        let constraints = self.spelled_out(key).map_err(|unmet| self.refusal(unmet))?;
        let id = (constraints != Constraints::default()).then(|| {
            self.constraints.push(constraints);
            ConstraintsId::new(self.constraints.len() - 1)
        });
        self.ids.insert(key, id);
        Ok(id)
    }

    fn spelled_out(&self, key: Key) -> std::result::Result<Constraints, Unmet> {
        let replay = self.replay;
        let offer = &replay.options.offer;
        let text = replay.name(key.features);
        let mut features = parse_features(text).ok_or_else(|| unreadable_features(text))?;
        features.extend((key.gpu_type != 0).then(|| vec![replay.name(key.gpu_type).to_owned()]));
        let used = key.partition.map_or("", |used| &replay.log.partitions.names[used as usize]);
        let named = replay.name(key.other_partitions);
        // A job may have been moved since it was submitted.
        let list = if named.split(',').any(|name| name == used) { named } else { used };
        let mut partitions: Vec<String> = Vec::new();
        for name in list.split(',').filter(|name| offer.has_partition(name)) {
            if !partitions.iter().any(|known| known == name) {
                partitions.push(name.to_owned());
            }
        }
        Ok(Constraints {
            split: key.split,
            is_exclusive: key.is_exclusive,
            takes_all_memory: key.takes_all_memory,
            forbids_requeue: key.forbids_requeue,
            partitions,
            features: offer.check_features(&features)?,
            reservation: (key.reservation != 0).then(|| replay.name(key.reservation).to_owned()),
            component: key.component,
            throttle: key.throttle,
            is_running: key.is_running,
        })
    }

    #[cold]
    fn refusal(&self, unmet: Unmet) -> ReadError {
        let ignore = self.replay.options.ignore.iter().copied().chain([unmet.request]);
        unmet.in_file(&self.replay.log.file, ignore.map(Request::word))
    }

    /// The constraints that the tasks index, and the requests that were left out.
    pub(super) fn finish(self) -> (Vec<Constraints>, Vec<(String, u64)>) {
        let counts = IgnoredRequest::NAMED.into_iter().zip(self.ignored);
        let ignored = counts.filter(|&(_, count)| count > 0);
        (self.constraints, ignored.map(|((_, name), count)| (name.to_owned(), count)).collect())
    }
}
