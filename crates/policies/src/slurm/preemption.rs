//! Which running jobs make room for one that may preempt them.

use makespan_broker::{PreemptMode, RunId};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashSet;

use super::choice::Chooser;
use super::cluster::{Cluster, Run};
use super::fit::Fit;

#[derive(Clone, Copy, Debug)]
pub(super) struct Victim {
    pub(super) run: RunId,
    pub(super) mode: PreemptMode,
}

type Candidate<'a> = (&'a Run, PreemptMode);

/// The nodes that a job gets out of some, which rise, and the jobs that it preempts there.
pub(super) fn choose(
    cluster: &Cluster,
    chooser: &mut Chooser,
    fit: &Fit,
    nodes: &[usize],
    now: f64,
) -> Option<(Vec<usize>, Vec<Victim>)> {
    let preemptor = fit.preemptor.as_ref()?;
    let tenants = nodes.iter().flat_map(|&node| &cluster.nodes[node].tenants);
    let runs = tenants.filter_map(|tenant| cluster.run(tenant.run)).filter(|run| run.start < now);
    let mut ranked = Vec::from_iter(runs.filter_map(|run| {
        let (mode, rank) = preemptor.against(run.exposure.as_ref()?)?;
        Some(((OrderedFloat(rank), run.holdings.len(), run.task), (run, mode)))
    }));
    ranked.sort_unstable_by_key(|&(key, _)| key);
    ranked.dedup_by_key(|(key, _)| *key);
    let mut candidates = Vec::from_iter(ranked.into_iter().map(|(_, candidate)| candidate));

    let mut search =
        |candidates: &[Candidate<'_>]| fewest(cluster, chooser, fit, nodes, candidates);
    let (count, _) = search(&candidates)?;
    // The last one may make some of those before it needless.
    candidates[..count].rotate_right(1);
    let (count, chosen) = search(&candidates)?;
    let is_in_the_way = |(run, _): &&Candidate<'_>| {
        let mut held = run.holdings.iter().filter_map(|&(node, _)| cluster.number(node));
        held.any(|node| chosen.contains(&node))
    };
    let victims = candidates[..count].iter().filter(is_in_the_way);
    let victims = victims.map(|&(run, mode)| Victim { run: run.id, mode }).collect();
    Some((chosen, victims))
}

/// How many of the candidates have to go, from the first, and the nodes that the job then gets.
fn fewest(
    cluster: &Cluster,
    chooser: &mut Chooser,
    fit: &Fit,
    nodes: &[usize],
    candidates: &[Candidate<'_>],
) -> Option<(usize, Vec<usize>)> {
    let mut choose = |count: usize| {
        let gone = FxHashSet::from_iter(candidates[..count].iter().map(|(run, _)| run.id));
        let room = |node: usize| cluster.nodes[node].room_without(|it| gone.contains(&it.run));
        chooser.choose(cluster, &fit.demand, nodes.iter().copied(), room).map(<[usize]>::to_vec)
    };
    // More room never hurts, so the count can be found by doubling and then halving.
    let (mut too_few, mut count) = (0, candidates.len().min(1));
    let mut chosen = loop {
        match choose(count) {
            Some(chosen) if count > 0 => break chosen,
            _ if count == candidates.len() => return None,
            _ => (too_few, count) = (count, candidates.len().min(2 * count)),
        }
    };
    while count - too_few > 1 {
        let middle = too_few.midpoint(count);
        match choose(middle) {
            Some(nodes) => (count, chosen) = (middle, nodes),
            None => too_few = middle,
        }
    }
    Some((count, chosen))
}
