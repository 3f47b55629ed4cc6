//! The main loop, which starts jobs strictly in order within each partition.

use makespan_broker::{Decision, Refused};

use super::controller::{Controller, Outcome};
use super::node_set::NodeSet;
use super::queue::{Entry, Queue};

/// Tries the first jobs of the queue. Slurm tries one more than its `depth`.
pub(super) fn pass(
    controller: &mut Controller,
    queue: &mut Queue,
    depth: u64,
    decision: &mut Decision<'_>,
) -> Result<(), Refused> {
    if queue.is_empty() {
        return Ok(());
    }
    let (nodes, partitions) = (controller.cluster.len(), controller.cluster.partitions.len());
    let (mut closed, mut has_failed) = (NodeSet::new(nodes), vec![false; partitions]);
    let (mut tried, mut last_started) = (0, 0);
    'queue: for (entry, place) in queue.ordered().iter().zip(1..) {
        while entry.left.get() > 0 {
            if tried > depth {
                break 'queue;
            }
            tried += 1;
            let (fit, partition) = (&entry.first.fit, entry.first.standing.partition);
            let partition = partition.unwrap_or(partitions - 1);
            if has_failed[partition] || controller.hold(entry).is_some() {
                break;
            }
            match controller.start(entry, |node| !closed.contains(node), decision)? {
                Outcome::Started => continue,
                Outcome::NoRoom if !is_passed_over(controller, entry, decision.now()) => {}
                _ => break,
            }
            if fit.reservation.is_some() {
                closed.add_all(&fit.area.nodes);
            } else {
                closed.add_all(&controller.cluster.partitions[partition]);
                has_failed[partition] = true;
            }
            if closed.len() == nodes {
                break 'queue;
            }
            break;
        }
        if entry.left.get() == 0 {
            last_started = place;
        }
    }
    queue.drop_started(last_started);
    Ok(())
}

/// Whether a job without room could not start if others ended either.
fn is_passed_over(controller: &mut Controller, entry: &Entry, now: f64) -> bool {
    let may_lack_nodes = controller.cluster.has_down_nodes || controller.plans.has_reservations();
    controller.has_too_many_nodes(entry)
        || (may_lack_nodes
            && !entry.components().all(|component| {
                !controller.plans.are_all_reserved(now, component.limit, component.fit.reservation)
                    && controller.fits_idle(&component.fit, |controller, node| {
                        controller.cluster.nodes[node].is_up
                            && controller.is_clear(component, node, now)
                    })
            }))
}
