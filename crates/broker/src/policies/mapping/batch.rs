//! Mapping the tasks of one instant together.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_model::NodeId;
use ordered_float::OrderedFloat;

use super::Forecast;
use crate::policies::queueable;
use crate::{Decision, Job, Refused, Scheduler};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::policies) enum BatchRule {
    MinMin,
    MaxMin,
    Sufferage,
}

#[derive(Debug)]
pub(in crate::policies) struct BatchMapping {
    rule: BatchRule,
    forecast: Forecast,
    nodes: Vec<NodeId>,
}

/// A job's two earliest completions, and where.
#[derive(Clone, Copy, Debug)]
struct Options {
    best: (f64, NodeId),
    second: (f64, NodeId),
}

impl BatchMapping {
    pub(in crate::policies) fn new(rule: BatchRule) -> Self {
        Self { rule, forecast: Forecast::default(), nodes: Vec::new() }
    }

    fn options(&mut self, decision: &Decision<'_>, job: &Job) -> Result<Options, Refused> {
        queueable(decision, job, &mut self.nodes)?;
        let none = (f64::INFINITY, self.nodes[0]);
        let mut options = Options { best: none, second: none };
        for &node in &self.nodes {
            let option = (self.forecast.completion(decision, job, node), node);
            if option.0 < options.best.0 {
                options = Options { best: option, second: options.best };
            } else if option.0 < options.second.0 {
                options.second = option;
            }
        }
        Ok(options)
    }

    /// Completions only get later, so a job need not be looked at before its old one is the least.
    fn map_earliest_first(
        &mut self,
        decision: &mut Decision<'_>,
        jobs: &[Job],
    ) -> Result<(), Refused> {
        let mut bounds: BinaryHeap<_> =
            (0..jobs.len()).map(|index| Reverse((OrderedFloat(0.0), index))).collect();
        while let Some(Reverse((_, index))) = bounds.pop() {
            let Some(job) = decision.job(jobs[index].id()) else { continue };
            let (completion, node) = self.options(decision, &job)?.best;
            let bound = Reverse((OrderedFloat(completion), index));
            if bounds.peek().is_none_or(|next| bound > *next) {
                self.forecast.enqueue(decision, &job, node)?;
            }
            bounds.push(bound);
        }
        Ok(())
    }

    fn map_neediest_first(
        &mut self,
        decision: &mut Decision<'_>,
        jobs: &[Job],
    ) -> Result<(), Refused> {
        let mut open = Vec::with_capacity(jobs.len());
        for job in jobs {
            open.push((job, self.options(decision, job)?));
        }
        let suffers = self.rule == BatchRule::Sufferage;
        let need = |options: &Options| {
            if suffers { options.second.0 - options.best.0 } else { options.best.0 }
        };
        while let Some(index) =
            (0..open.len()).min_by_key(|&index| Reverse(OrderedFloat(need(&open[index].1))))
        {
            let (job, Options { best: (_, node), .. }) = open[index];
            self.forecast.enqueue(decision, job, node)?;
            if decision.job(job.id()).is_none() {
                open.remove(index);
            }
            for (job, options) in &mut open {
                if options.best.1 == node || (suffers && options.second.1 == node) {
                    *options = self.options(decision, job)?;
                }
            }
        }
        Ok(())
    }
}

impl Scheduler for BatchMapping {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.forecast.update(decision);
        let jobs: Vec<Job> = decision.arrivals().collect();
        match self.rule {
            BatchRule::MinMin => self.map_earliest_first(decision, &jobs),
            BatchRule::MaxMin | BatchRule::Sufferage => self.map_neediest_first(decision, &jobs),
        }
    }
}
