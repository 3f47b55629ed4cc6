//! A run whose caller takes the decisions.

use makespan_broker::Needs;
use makespan_study::Names;

use crate::run::Watcher;
use crate::{Decision, Error, RunningTotals, Scenario, Timeline};

/// One run, which its caller advances from decision to decision. It owns all that it needs, and
/// can be sent to another thread.
///
/// ```
/// let scenario = makespan::Simulator::new().parse(
///     r#"
///     hosts = [{ speed = 1 }]
///     users = [{ workload = { kind = "tasks", tasks = [{ work = 9 }, { work = 1 }] } }]
///     "#,
/// )?;
/// let mut simulation = scenario.simulation()?;
/// while let Some(mut now) = simulation.next_decision()? {
///     let mut jobs = now.waiting();
///     jobs.sort_by(|a, b| a.work().total_cmp(&b.work()));
///     for job in jobs {
///         if let Some(host) = now.fastest_free(&job) {
///             now.start(&job, host)?;
///         }
///     }
/// }
/// assert_eq!(simulation.totals().all().mean_wait(), Some(0.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Simulation {
    inner: makespan_engine::Simulation,
    names: Names,
}

impl Simulation {
    pub(crate) fn new(scenario: &Scenario, needs: Needs) -> Result<Self, Error> {
        let setup = scenario.inner.setup();
        let mut inner = makespan_engine::Simulation::new(setup, needs).map_err(Error::of_run)?;
        inner.heed(scenario.simulator.cancellation.clone());
        Ok(Self { inner, names: Names::new(setup) })
    }

    /// Carries out the actions of the decision that is open, and goes on to the next. Gives `None`
    /// once the run is over: all tasks have ended, or those that wait are stuck.
    ///
    /// # Errors
    /// If the scenario turns out to be at fault, as for a missing route. The run is then over.
    pub fn next_decision(&mut self) -> Result<Option<Decision<'_>>, Error> {
        self.inner.advance(None).map_err(Error::of_run)?;
        Ok(self.inner.decision())
    }

    /// The same, and shows `watch` the timeline of each task that ends on the way.
    ///
    /// # Errors
    /// As [`next_decision`](Self::next_decision).
    pub fn next_decision_with(
        &mut self,
        watch: impl FnMut(Timeline<'_>),
    ) -> Result<Option<Decision<'_>>, Error> {
        self.inner.advance(Some(&mut Watcher::new(&self.names, watch))).map_err(Error::of_run)?;
        Ok(self.inner.decision())
    }

    /// The decision that is open, once more.
    pub fn decision(&mut self) -> Option<Decision<'_>> {
        self.inner.decision()
    }

    /// The totals over the tasks that have ended so far.
    pub fn totals(&self) -> RunningTotals {
        RunningTotals { summary: self.inner.totals(), users: self.names.users.clone() }
    }
}
