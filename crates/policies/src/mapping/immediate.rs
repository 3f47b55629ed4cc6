//! Mapping each task as it comes.

use makespan_broker::{Decision, NodeId, Refused, Scheduler};

use super::{Forecast, queueable};

#[derive(Clone, Copy, Debug)]
pub(crate) enum ImmediateRule {
    Olb,
    Met,
    Mct,
}

#[derive(Debug)]
pub(crate) struct ImmediateMapping {
    rule: ImmediateRule,
    forecast: Forecast,
    nodes: Vec<NodeId>,
}

impl ImmediateMapping {
    pub(crate) fn new(rule: ImmediateRule) -> Self {
        Self { rule, forecast: Forecast::default(), nodes: Vec::new() }
    }
}

impl Scheduler for ImmediateMapping {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.forecast.update(decision);
        for id in Vec::from_iter(decision.arrivals().map(|job| job.id())) {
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
