//! Min-Min over tasks that all differ, such as the rows of a matrix, in O(m·b·log b).
//!
//! The least completion of all is, on some node, that of its shortest unmapped task.

use makespan_broker::{Decision, Job, NodeId, Refused};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use super::{Forecast, queueable};

/// The jobs of one width that may go to one kind of node. A node is ready for all at one time.
#[derive(Default)]
struct Column {
    /// Each job's time there and its number of arrival, in that order.
    entries: Vec<(OrderedFloat<f64>, usize)>,
    /// The entries before this one are mapped.
    first: usize,
}

impl Column {
    /// The least completion, and the earliest arrival that has it.
    fn best(&mut self, ready: f64, mapped: &[bool]) -> Option<(OrderedFloat<f64>, usize)> {
        self.first += self.entries[self.first..].iter().position(|entry| !mapped[entry.1])?;
        let mut rest = &self.entries[self.first..];
        let (least, mut earliest) = (rest[0].0 + ready, rest[0].1);
        // Rounding can give a longer time the same completion.
        while let Some(&(time, _)) = rest.first().filter(|entry| entry.0 + ready == least) {
            let is_alone = rest.get(1).is_none_or(|next| next.0 != time);
            let equals = if is_alone { 1 } else { rest.partition_point(|entry| entry.0 == time) };
            let open = rest[..equals].iter().find(|entry| !mapped[entry.1]);
            earliest = open.map_or(earliest, |entry| earliest.min(entry.1));
            rest = &rest[equals..];
        }
        Some((least, earliest))
    }
}

/// Maps `jobs`, which are single tasks in order of arrival.
pub(super) fn map_earliest_first(
    decision: &mut Decision<'_>,
    forecast: &mut Forecast,
    jobs: &[Job],
) -> Result<(), Refused> {
    let kinds = kinds_of_node(decision);
    let (mut columns, mut nodes) = (FxHashMap::<(u32, usize), Column>::default(), Vec::new());
    for (number, job) in jobs.iter().enumerate() {
        queueable(decision, job, &mut nodes)?;
        for (kind, alike) in kinds.iter().enumerate() {
            if nodes.binary_search(&alike[0]).is_ok() {
                let entry = (OrderedFloat(decision.time_on(job, alike[0])), number);
                columns.entry((job.cores(), kind)).or_default().entries.push(entry);
            }
        }
    }
    let mut columns = Vec::from_iter(columns);
    columns.iter_mut().for_each(|(_, column)| column.entries.sort_unstable());
    let mut mapped = vec![false; jobs.len()];
    loop {
        let mut best = None;
        columns.retain_mut(|((_, kind), column)| {
            for &node in &kinds[*kind] {
                let ready = forecast.ready(decision, &jobs[column.entries[0].1], node);
                let Some(own) = column.best(ready, &mapped) else { return false };
                best = Some(best.map_or((own, node), |best| (own, node).min(best)));
            }
            true
        });
        let Some(((_, number), node)) = best else { return Ok(()) };
        forecast.enqueue(decision, &jobs[number], node)?;
        mapped[number] = true;
    }
}

/// The nodes, grouped so that a task of this instant fits all or none of a group, and takes equally
/// long on them.
fn kinds_of_node(decision: &Decision<'_>) -> Vec<Vec<NodeId>> {
    let per_host = decision.arrivals().any(|job| job.has_times_per_host() || job.has_constraints());
    let mut kinds = FxHashMap::<_, Vec<_>>::default();
    for id in decision.nodes() {
        let node = decision.node(id);
        let class = if per_host { id.index() } else { decision.speed_class(id) };
        let key = (class, node.capacity(), node.is_up());
        kinds.entry(key).or_default().push(id);
    }
    kinds.into_values().collect()
}
