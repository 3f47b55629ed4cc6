//! Mapping the tasks of one instant together.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_broker::{Decision, Job, NodeId, Refused, Scheduler};
use ordered_float::OrderedFloat;

use super::families::Family;
use super::{Forecast, columns, neediest, queueable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BatchRule {
    MinMin,
    MaxMin,
    Sufferage,
}

#[derive(Debug)]
pub(crate) struct BatchMapping {
    rule: BatchRule,
    forecast: Forecast,
    nodes: Vec<NodeId>,
}

/// A job's two earliest completions, and where.
#[derive(Clone, Copy, Debug)]
struct Options {
    job: Job,
    /// The number of the job's arrival, which breaks ties.
    number: usize,
    best: (f64, NodeId),
    second: (f64, NodeId),
}

impl BatchMapping {
    pub(crate) fn new(rule: BatchRule) -> Self {
        Self { rule, forecast: Forecast::default(), nodes: Vec::new() }
    }

    /// The options of the family's head, if it has one.
    fn options(
        &mut self,
        decision: &Decision<'_>,
        family: &mut Family,
    ) -> Result<Option<Options>, Refused> {
        let Some((number, job)) = family.head(decision) else { return Ok(None) };
        queueable(decision, &job, &mut self.nodes)?;
        let none = (f64::INFINITY, self.nodes[0]);
        let (mut best, mut second) = (none, none);
        for &node in &self.nodes {
            let option = (self.forecast.completion(decision, &job, node), node);
            if option.0 < best.0 {
                (best, second) = (option, best);
            } else if option.0 < second.0 {
                second = option;
            }
        }
        Ok(Some(Options { job, number, best, second }))
    }

    /// Completions only get later, so a family need not be looked at before its old one is the least.
    fn map_earliest_first(
        &mut self,
        decision: &mut Decision<'_>,
        families: &mut [Family],
    ) -> Result<(), Refused> {
        let mut bounds: BinaryHeap<_> =
            (0..families.len()).map(|family| Reverse((OrderedFloat(0.0), 0, family))).collect();
        while let Some(Reverse((.., family))) = bounds.pop() {
            let Some(Options { job, number, best: (completion, node), .. }) =
                self.options(decision, &mut families[family])?
            else {
                continue;
            };
            let bound = Reverse((OrderedFloat(completion), number, family));
            if bounds.peek().is_none_or(|next| bound > *next) {
                self.forecast.enqueue(decision, &job, node)?;
            }
            bounds.push(bound);
        }
        Ok(())
    }

    /// Weighs a family again only when one of the nodes that decide its need gets a task.
    fn map_neediest_first(
        &mut self,
        decision: &mut Decision<'_>,
        families: &mut [Family],
    ) -> Result<(), Refused> {
        let mut open = Vec::with_capacity(families.len());
        for family in families {
            open.extend(self.options(decision, family)?.map(|options| (options, family)));
        }
        let suffers = self.rule == BatchRule::Sufferage;
        let need = |&Options { best, second, number, .. }: &Options| {
            (OrderedFloat(if suffers { second.0 - best.0 } else { best.0 }), Reverse(number))
        };
        while let Some((neediest, _)) = open.iter().max_by_key(|(options, _)| need(options)) {
            let node = neediest.best.1;
            self.forecast.enqueue(decision, &neediest.job, node)?;
            for index in (0..open.len()).rev() {
                let (options, family) = &mut open[index];
                if options.best.1 == node || (suffers && options.second.1 == node) {
                    match self.options(decision, family)? {
                        Some(new) => *options = new,
                        None => _ = open.swap_remove(index),
                    }
                }
            }
        }
        Ok(())
    }
}

impl Scheduler for BatchMapping {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.forecast.update(decision);
        let mut families = Family::all(decision, self.rule);
        match self.rule {
            BatchRule::MinMin if families.len() > 1 && Family::are_small(&families, decision) => {
                let jobs = Vec::from_iter(decision.arrivals());
                columns::map_earliest_first(decision, &mut self.forecast, &jobs)
            }
            BatchRule::MinMin => self.map_earliest_first(decision, &mut families),
            _ if families.len() < 2 || decision.arrivals().any(|job| job.has_times_per_host()) => {
                self.map_neediest_first(decision, &mut families)
            }
            BatchRule::MaxMin => {
                neediest::map_latest_first(decision, &mut self.forecast, &mut families)
            }
            BatchRule::Sufferage => {
                neediest::map_by_sufferage(decision, &mut self.forecast, &mut families)
            }
        }
    }
}
