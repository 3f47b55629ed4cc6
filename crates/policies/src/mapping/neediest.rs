//! Max-Min and Sufferage over tasks whose times follow from speeds and links.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use makespan_broker::{Decision, Job, NodeId, Refused};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use super::families::Family;
use super::ladder::{Ladder, Need, Search};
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

/// The next job of each family that goes to one pool and is of one kind but for its request.
struct Heads {
    pool: usize,
    /// By work, and then such that the earliest arrival is last; each with its family.
    jobs: BTreeMap<(OrderedFloat<f64>, Reverse<usize>), (Job, usize)>,
}

impl Heads {
    fn insert(&mut self, (number, job): (usize, Job), family: usize) {
        self.jobs.insert((OrderedFloat(job.work()), Reverse(number)), (job, family));
    }

    /// The latest of the best completions, and the work of the job that has it.
    fn latest(&self, decision: &Decision<'_>, pools: &Pools) -> Option<(Need, OrderedFloat<f64>)> {
        let weigh = |(&(work, number), (job, _)): (&_, &(Job, usize))| {
            let offers = pools.list[self.pool].offers.iter().step_by(2);
            let ends = offers.map(|offer| offer.ready + decision.time_on(job, offer.like));
            ((OrderedFloat(least_two(ends).0), number), work)
        };
        let mut best = weigh(self.jobs.last_key_value()?);
        let mut work = best.1;
        // Rounding can give less work the same completion.
        while let Some(next) = self.jobs.range(..(work, Reverse(usize::MAX))).next_back().map(weigh)
            && next.0.0 == best.0.0
        {
            (best, work) = (best.max(next), next.1);
        }
        Some(best)
    }
}

pub(super) fn map_latest_first(
    decision: &mut Decision<'_>,
    forecast: &mut Forecast,
    families: &mut [Family],
) -> Result<(), Refused> {
    let (mut pools, mut groups) = (Pools::default(), FxHashMap::default());
    for (place, family) in families.iter_mut().enumerate() {
        let Some(head) = family.head(decision) else { continue };
        let pool = pools.of(decision, forecast, &head.1)?;
        let group = groups.entry((pool, head.1.kind().without_request()));
        group.or_insert(Heads { pool, jobs: BTreeMap::new() }).insert(head, place);
    }
    let (mut groups, mut nodes) = (Vec::from_iter(groups.into_values()), Vec::new());
    loop {
        let latest = |place: usize| Some((groups[place].latest(decision, &pools)?, place));
        let Some((((_, number), work), place)) = (0..groups.len()).filter_map(latest).max() else {
            return Ok(());
        };
        let (job, family) = groups[place].jobs.remove(&(work, number)).expect("it was just found");
        enqueue(decision, forecast, &mut pools, &job, &mut nodes)?;
        if let Some(next) = families[family].head(decision) {
            groups[place].insert(next, family);
        } else if groups[place].jobs.is_empty() {
            groups.swap_remove(place);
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
    // In order of arrival, so that a refusal names the first task.
    let homes = jobs.iter().map(|job| pools.of(decision, forecast, job));
    let homes = homes.collect::<Result<Vec<_>, _>>()?;
    let mut by_work = Vec::from_iter(0..jobs.len());
    by_work.sort_by_key(|&job| OrderedFloat(jobs[job].work()));
    for job in by_work {
        let pool = homes[job];
        let place =
            *places.entry((pool, jobs[job].kind().without_request())).or_insert_with(|| {
                ladders.push((Ladder::default(), pool));
                ladders.len() - 1
            });
        ladders[place].0.push(job, numbers[job]);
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
