//! Mapping each task as it comes.

use makespan_model::NodeId;

use super::Forecast;
use crate::policies::queueable;
use crate::{Decision, Refused, Scheduler};

#[derive(Clone, Copy, Debug)]
pub(in crate::policies) enum ImmediateRule {
    Olb,
    Met,
    Mct,
}

#[derive(Debug)]
pub(in crate::policies) struct ImmediateMapping {
    rule: ImmediateRule,
    forecast: Forecast,
    nodes: Vec<NodeId>,
}

impl ImmediateMapping {
    pub(in crate::policies) fn new(rule: ImmediateRule) -> Self {
        Self { rule, forecast: Forecast::default(), nodes: Vec::new() }
    }
}

impl Scheduler for ImmediateMapping {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.forecast.update(decision);
        for id in decision.broker.arrivals.clone().iter() {
            let Some(job) = decision.job(id) else { continue };
            queueable(decision, &job, &mut self.nodes)?;
            for _ in 0..job.count() {
                let score = |node| match self.rule {
                    ImmediateRule::Olb => self.forecast.ready(decision, &job, node),
                    ImmediateRule::Met => decision.time_on(&job, node),
                    ImmediateRule::Mct => self.forecast.completion(decision, &job, node),
                };
                let scored = self.nodes.iter().map(|&node| (score(node), node));
                if let Some((_, node)) = scored.min_by(|a, b| a.0.total_cmp(&b.0)) {
                    self.forecast.enqueue(decision, &job, node)?;
                }
            }
        }
        Ok(())
    }
}
