//! Backfilling: tasks pass a blocked one if, by the estimates, that delays no reservation.

mod conservative;
mod easy;
mod replanning;

use std::collections::BTreeMap;

use ordered_float::OrderedFloat;

pub(super) use conservative::Conservative;
pub(super) use easy::Easy;
pub(super) use replanning::Replanning;

use super::profile::Profile;
use crate::{Decision, Refused, RunId};

/// The tasks that hold offered cores, by estimated end.
#[derive(Debug, Default)]
struct Holders {
    cores: BTreeMap<(OrderedFloat<f64>, RunId), u32>,
    ends: Vec<f64>,
}

impl Holders {
    /// Takes in the tasks that have started without the policy, and says whether there were any.
    fn adopt(&mut self, decision: &Decision<'_>) -> Result<bool, Refused> {
        let broker = &*decision.broker;
        if broker.cluster.offers_time_sharing() {
            return Err(Refused::new(
                "reserves whole cores, so it needs `sharing = \"space\"` wherever it places tasks",
            ));
        }
        let before = self.cores.len();
        for &run in &broker.outbox.started {
            if broker.cluster.offered.contains(&broker.runs[run].first.node.index()) {
                self.add(decision, run);
            }
        }
        Ok(self.cores.len() > before)
    }

    /// Takes in a task that has just started. Without a stated estimate, its host gives one.
    fn add(&mut self, decision: &Decision<'_>, id: RunId) {
        let run = &decision.broker.runs[id];
        let (input, output) = decision.broker.cluster.reach(run.first.node).times(&run.task);
        let length =
            if run.task.estimate > 0.0 { run.task.estimate } else { input + run.seconds + output };
        self.add_until(id, run.task.cores, decision.now() + length);
    }

    fn add_until(&mut self, run: RunId, cores: u32, end: f64) {
        self.ends.resize(self.ends.len().max(run.index() + 1), 0.0);
        self.ends[run.index()] = end;
        self.cores.insert((OrderedFloat(end), run), cores);
    }

    /// Gives the estimated end of a holder, and forgets it.
    fn remove(&mut self, run: RunId) -> Option<f64> {
        let end = *self.ends.get(run.index())?;
        self.cores.remove(&(OrderedFloat(end), run)).map(|_| end)
    }

    fn remove_completions(&mut self, decision: &Decision<'_>) {
        for run in decision.completions() {
            self.remove(run.id());
        }
    }

    /// Each with its estimated end and its cores.
    fn iter(&self) -> impl Iterator<Item = (f64, RunId, u32)> {
        self.cores.iter().map(|(&(end, run), &cores)| (end.0, run, cores))
    }

    /// The free cores from now on, if nothing else starts.
    fn profile(&self, decision: &Decision<'_>) -> Profile {
        let ends = self.iter().map(|(end, _, cores)| (end, cores));
        Profile::releasing(decision.broker.cluster.working_cores(), ends)
    }
}
