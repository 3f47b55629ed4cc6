//! Grouping the jobs of one instant, so that a heuristic has to weigh only one of each group.

use makespan_broker::{Decision, Job};
use rustc_hash::FxHashMap;

use super::BatchRule;

/// Jobs of which the rule is sure to take the last one first, each with its number of arrival.
#[derive(Debug)]
pub(super) struct Family(Vec<(usize, Job)>);

impl Family {
    /// Of jobs that differ in nothing but work, the smaller completes no later on any node. That
    /// orders their completions, but not what they would suffer.
    pub(super) fn all(decision: &Decision<'_>, rule: BatchRule) -> Vec<Self> {
        let (mut families, mut places) = (Vec::new(), FxHashMap::default());
        for (number, job) in decision.arrivals().enumerate() {
            let work = if rule == BatchRule::Sufferage { job.work() } else { 0.0 };
            let key = (job.kind(), work.to_bits());
            let place = *places.entry(key).or_insert_with(|| {
                families.push(Self(Vec::with_capacity(1)));
                families.len() - 1
            });
            families[place].0.push((number, job));
        }
        for Self(jobs) in &mut families {
            jobs.reverse();
            let sign = if rule == BatchRule::MinMin { -1.0 } else { 1.0 };
            jobs.sort_by(|a, b| (sign * a.1.work()).total_cmp(&(sign * b.1.work())));
        }
        families
    }

    /// Whether the jobs are single tasks, and grouping them saves little.
    pub(super) fn are_small(families: &[Self], decision: &Decision<'_>) -> bool {
        const FEW_MEMBERS: usize = 16;
        decision.arrivals().all(|job| job.count() == 1)
            && decision.arrivals().count() <= FEW_MEMBERS * families.len()
    }

    /// The job whose turn it is, unless all have been queued.
    pub(super) fn head(&mut self, decision: &Decision<'_>) -> Option<(usize, Job)> {
        while self.0.pop_if(|(_, job)| decision.job(job.id()).is_none()).is_some() {}
        self.0.last().copied()
    }
}
