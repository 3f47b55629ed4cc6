//! The log of each decision, and of why tasks wait.

use makespan_broker::{Broker, Decision, Job, JobId};
use makespan_model::shortage;
use rustc_hash::FxHashMap;
use tracing::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    Repair,
    NoRoom,
    Policy,
}

/// Remembers why each job waits, so that only a change is logged.
#[derive(Debug, Default)]
pub(crate) struct Explainer(FxHashMap<JobId, Reason>);

impl Explainer {
    /// One, if anybody reads that log.
    pub(crate) fn if_enabled() -> Option<Self> {
        tracing::enabled!(Level::DEBUG).then(Self::default)
    }

    /// Logs the decision that has just been closed.
    #[cold]
    pub(crate) fn explain(&mut self, broker: &mut Broker) {
        let name = |&id| broker.setup().describe(broker.allocations()[id].name);
        let started: Vec<String> = broker.started().iter().map(name).collect();
        let queued = broker.queued();
        let decision = broker.decision();
        let (time, waiting) = (decision.origin() + decision.now(), decision.waiting());
        let tasks: u64 = waiting.iter().map(Job::count).sum();
        let in_queues =
            if queued > 0 { format!(", and {queued} queued on hosts") } else { String::new() };
        tracing::debug!(
            "at {time} s the decision starts {} and leaves {tasks} waiting{in_queues}",
            started.len()
        );
        for (task, attempt) in started.iter().zip(decision.started()) {
            tracing::debug!("{task} starts on `{}`", decision.node_name(attempt.node()));
        }
        let known = std::mem::take(&mut self.0);
        for job in waiting {
            let reason = reason(&decision, &job);
            if known.get(&job.id()) != Some(&reason) {
                let (task, why) = (decision.describe(&job), sentence(&decision, &job, reason));
                match job.count() {
                    1 => tracing::debug!("{task} waits: {why}"),
                    count => tracing::debug!("{task} and {} like it wait: {why}", count - 1),
                }
            }
            self.0.insert(job.id(), reason);
        }
    }
}

fn reason(decision: &Decision<'_>, job: &Job) -> Reason {
    if decision.awaits_repair(job) {
        Reason::Repair
    } else if decision.free_nodes(job).next().is_some() {
        Reason::Policy
    } else {
        Reason::NoRoom
    }
}

fn sentence(decision: &Decision<'_>, job: &Job, reason: Reason) -> String {
    match reason {
        Reason::Repair => "the hosts that could hold it are down".to_owned(),
        Reason::Policy => "there is room for it, but the policy holds it back".to_owned(),
        Reason::NoRoom if decision.spans(job) => {
            let (needed, free) = (job.cores(), decision.free_cores());
            if free < needed.into() {
                format!("it needs {needed} cores on any hosts, and {free} are free")
            } else {
                "enough cores are free, but their hosts lack its other resources".to_owned()
            }
        }
        Reason::NoRoom => {
            let working = decision.nodes().rev().filter(|&node| decision.node(node).is_up());
            let large_enough = working.filter(|&node| decision.could_fit(job, node));
            let freest = large_enough.max_by_key(|&node| decision.node(node).free_cores());
            let lack = |node| {
                let shortage = shortage(job.request(), decision.node(node).free())?;
                Some(format!("; the freest, `{}`, lacks {shortage}", decision.node_name(node)))
            };
            format!("no host has room{}", freest.and_then(lack).unwrap_or_default())
        }
    }
}
