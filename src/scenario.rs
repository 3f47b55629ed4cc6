//! A scenario as the library offers it.

use makespan_broker::Needs;
use makespan_study::bounds_of;

use crate::{Bounds, Error, Simulation, Simulator};

/// A checked scenario. Clones are cheap, and can run on several threads at once.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) inner: makespan_scenario::Scenario,
    pub(crate) simulator: Simulator,
}

impl Scenario {
    /// This scenario with one key changed, as by `--set`: `"hosts.xeon.count=20"`.
    pub fn set(&self, assignment: &str) -> Result<Self, Error> {
        self.simulator.wrap(self.inner.with(&[assignment.to_owned()]))
    }

    /// Its TOML, with every change and default written out.
    pub fn toml(&self) -> String {
        self.inner.resolved_toml()
    }

    /// The name of its policy.
    pub fn policy(&self) -> &str {
        &self.inner.setup().scheduler.policy
    }

    /// What is allowed but probably not meant.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.inner.warnings().iter().map(ToString::to_string)
    }

    /// A run in which the caller decides, in place of the scenario's policy.
    pub fn simulation(&self) -> Result<Simulation, Error> {
        Simulation::new(self, Needs::default())
    }

    /// The same for a caller that [plans ahead](crate::Scheduler::plans_ahead).
    pub fn simulation_planning_ahead(&self) -> Result<Simulation, Error> {
        Simulation::new(self, Needs { plans_ahead: true, ..Needs::default() })
    }

    /// The lower bounds on its finish time, if it is a lone user's matrix product.
    pub fn bounds(&self) -> Option<Bounds> {
        bounds_of(self.inner.setup())
    }
}
