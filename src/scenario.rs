//! A scenario as the library offers it.

use makespan_broker::Needs;
use makespan_engine::Observer;
use makespan_study::{GameOptions, Runner, bounds_of};

use crate::run::{Names, Watcher};
use crate::{Bounds, Error, Game, Run, Simulation, Simulator, Timeline};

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

    /// What is allowed but probably not meant.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.inner.warnings().iter().map(ToString::to_string)
    }

    /// Runs it. A run that stalls is no error: see [`unfinished`](crate::Totals::unfinished).
    pub fn run(&self) -> Result<Run, Error> {
        self.observed(None)
    }

    /// Runs it, and shows `watch` each task's timeline as the task ends.
    pub fn run_with(&self, watch: impl FnMut(Timeline<'_>)) -> Result<Run, Error> {
        self.observed(Some(&mut Watcher::new(&Names::new(self.inner.setup()), watch)))
    }

    /// A run in which the caller decides, in place of the scenario's policy.
    pub fn simulation(&self) -> Result<Simulation, Error> {
        Simulation::new(self.inner.setup(), Needs::default())
    }

    /// The same for a caller that [plans ahead](crate::Scheduler::plans_ahead).
    pub fn simulation_planning_ahead(&self) -> Result<Simulation, Error> {
        Simulation::new(self.inner.setup(), Needs { plans_ahead: true, ..Needs::default() })
    }

    /// The lower bounds on its finish time, if it is a lone user's matrix product.
    pub fn bounds(&self) -> Option<Bounds> {
        bounds_of(self.inner.setup())
    }

    /// Simulates and solves its users' game, on all cores.
    pub fn game(&self) -> Result<Game, Error> {
        makespan_study::Game::play(self.runner(), &self.inner, GameOptions::default())
            .map(Game)
            .map_err(Error::of_study)
    }

    fn observed(&self, observer: Option<&mut dyn Observer>) -> Result<Run, Error> {
        let summary = self.runner().run(self.inner.setup(), observer).map_err(Error::of_study)?;
        Ok(Run { summary, users: self.inner.setup().user_names() })
    }

    fn runner(&self) -> Runner<'_> {
        Runner::new(&self.simulator.policies, &())
    }
}
