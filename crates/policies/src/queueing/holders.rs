//! When the running tasks are expected to end.

use std::collections::BTreeMap;

use makespan_broker::{Decision, RunId, Running};
use ordered_float::OrderedFloat;

use crate::profile::Profile;

/// The tasks that hold cores of the policy's nodes, by estimated end.
#[derive(Debug, Default)]
pub(super) struct Holders {
    cores: BTreeMap<(OrderedFloat<f64>, RunId), u32>,
    ends: Vec<f64>,
}

impl Holders {
    /// Takes in the tasks that have started without the policy, and says whether there were any.
    pub(super) fn adopt(&mut self, decision: &Decision<'_>) -> bool {
        let before = self.cores.len();
        for attempt in decision.started().filter(|attempt| decision.offers(attempt.node())) {
            self.insert(decision, &attempt, None);
        }
        self.cores.len() > before
    }

    /// Takes in the task that the policy has just started, with its other components.
    pub(super) fn add(&mut self, decision: &Decision<'_>, id: RunId) {
        self.add_since(decision, id, None);
    }

    /// The same with a planned `end`.
    pub(super) fn add_until(&mut self, decision: &Decision<'_>, id: RunId, end: f64) {
        self.add_since(decision, id, Some(end));
    }

    fn add_since(&mut self, decision: &Decision<'_>, first: RunId, end: Option<f64>) {
        for attempt in decision.started().rev() {
            self.insert(decision, &attempt, end);
            if attempt.id() == first {
                break;
            }
        }
    }

    fn insert(&mut self, decision: &Decision<'_>, attempt: &Running, end: Option<f64>) {
        let end = end.unwrap_or(decision.now() + attempt.estimate());
        let (attempt, cores) = (attempt.id(), decision.held_cores(attempt.id()));
        self.ends.resize(self.ends.len().max(attempt.index() + 1), 0.0);
        self.ends[attempt.index()] = end;
        self.cores.insert((OrderedFloat(end), attempt), cores);
    }

    /// Gives the estimated end of a holder, and forgets it.
    pub(super) fn remove(&mut self, attempt: RunId) -> Option<f64> {
        let end = *self.ends.get(attempt.index())?;
        self.cores.remove(&(OrderedFloat(end), attempt)).map(|_| end)
    }

    pub(super) fn remove_completions(&mut self, decision: &Decision<'_>) {
        for attempt in decision.completions() {
            self.remove(attempt.id());
        }
    }

    /// Each with its estimated end and its cores.
    pub(super) fn iter(&self) -> impl Iterator<Item = (f64, RunId, u32)> {
        self.cores.iter().map(|(&(end, attempt), &cores)| (end.0, attempt, cores))
    }

    /// The free cores from now on, if nothing else starts.
    pub(super) fn profile(&self, decision: &Decision<'_>) -> Profile {
        let ends = self.iter().map(|(end, _, cores)| (end, cores));
        Profile::releasing(decision.working_cores(), ends)
    }
}
