//! Max-Min and Sufferage over tasks whose times follow from speeds and links.

use std::cmp::Reverse;

use makespan_broker::{Decision, Job, NodeId, Refused};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use super::families::Family;
use super::ladder::{Ladder, Search};
use super::pools::{Pools, least_two};
use super::{Forecast, queueable};

/// Queues one task where it completes first.
fn enqueue(
    decision: &mut Decision<'_>,
    forecast: &mut Forecast,
    pools: &mut Pools,
    job: &Job,
    nodes: &mut Vec<NodeId>,
) -> Result<(), Refused> {
    queueable(decision, job, nodes)?;
    let completion = |&node: &NodeId| OrderedFloat(forecast.completion(decision, job, node));
    let node = nodes.iter().copied().min_by_key(completion).unwrap_or(nodes[0]);
    forecast.enqueue(decision, job, node)?;
    pools.update(decision, forecast, node);
    Ok(())
}

pub(super) fn map_latest_first(
    decision: &mut Decision<'_>,
    forecast: &mut Forecast,
    families: &mut [Family],
) -> Result<(), Refused> {
    let (mut pools, mut open, mut nodes) = (Pools::default(), Vec::new(), Vec::new());
    for family in families {
        if let Some(head) = family.head(decision) {
            open.push((head, pools.of(decision, forecast, &head.1)?, family));
        }
    }
    loop {
        let need = |&place: &usize| {
            let ((number, job), pool, _) = &open[place];
            let offers = pools.list[*pool].offers.iter().step_by(2);
            let ends = offers.map(|offer| offer.ready + decision.time_on(job, offer.like));
            (OrderedFloat(least_two(ends).0), Reverse(*number))
        };
        let Some(place) = (0..open.len()).max_by_key(need) else { return Ok(()) };
        let (head, _, family) = &mut open[place];
        enqueue(decision, forecast, &mut pools, &head.1, &mut nodes)?;
        match family.head(decision) {
            Some(next) => *head = next,
            None => _ = open.swap_remove(place),
        }
    }
}

/// The tasks of a family are identical.
pub(super) fn map_by_sufferage(
    decision: &mut Decision<'_>,
    forecast: &mut Forecast,
    families: &mut [Family],
) -> Result<(), Refused> {
    let (mut pools, mut places, mut ladders) = (Pools::default(), FxHashMap::default(), Vec::new());
    let heads = families.iter_mut().filter_map(|family| Some((family.head(decision)?, family)));
    let (heads, mut families): (Vec<_>, Vec<_>) = heads.unzip();
    let (numbers, mut jobs): (Vec<usize>, Vec<Job>) = heads.into_iter().unzip();
    for job in &jobs {
        if *places.entry(job.kind()).or_insert(ladders.len()) == ladders.len() {
            ladders.push((Ladder::default(), pools.of(decision, forecast, job)?));
        }
    }
    let mut by_work = Vec::from_iter(0..jobs.len());
    by_work.sort_by_key(|&job| OrderedFloat(jobs[job].work()));
    for job in by_work {
        ladders[places[&jobs[job].kind()]].0.push(job, numbers[job]);
    }
    let (mut lines, mut nodes) = (Vec::new(), Vec::new());
    loop {
        let mut search =
            Search { decision, jobs: &jobs, lines: &mut lines, best: None, rung: None };
        let mut found = None;
        for (place, (ladder, pool)) in ladders.iter_mut().enumerate() {
            ladder.search(&mut search, &pools.list[*pool].offers);
            found = search.rung.take().map(|rung| (place, rung)).or(found);
        }
        let Some((place, rung)) = found else { return Ok(()) };
        let ladder = &mut ladders[place].0;
        let job = ladder.job(rung);
        enqueue(decision, forecast, &mut pools, &jobs[job], &mut nodes)?;
        let next = families[job].head(decision);
        jobs[job] = next.map_or(jobs[job], |(_, next)| next);
        ladder.renumber(rung, next.map(|(number, _)| number));
        if ladder.is_empty() {
            ladders.swap_remove(place);
        }
    }
}
