//! One run, and its result.

#[cfg(feature = "report")]
use std::{path::Path, sync::Arc};

use makespan_engine::{Attempt, Observer, Summary};
use makespan_model::{METRICS, Tally};
#[cfg(feature = "report")]
use makespan_report::results::run::KeptTasks;
use makespan_study::{FinishedRun, Names};

#[cfg(feature = "report")]
use crate::outputs::{OpenOutputs, RunToWrite, require_same};
use crate::result::shown_result;
use crate::{Caveat, Error, Scenario, Timeline};
#[cfg(feature = "report")]
use crate::{Outputs, SavedFiles, Table};

#[cfg(feature = "report")]
const AS_IT_GOES: &str = "take chance from the decision's `random`, or write the files during the run, with `run_writing` (in Python, `run(out=…)`)";

impl Scenario {
    /// Runs it. A run that stalls is no error: see [`unfinished`](Totals::unfinished).
    pub fn run(&self) -> Result<Run, Error> {
        self.run_observed(None)
    }

    /// Runs it, and shows `watch` each task's timeline as the task ends.
    pub fn run_with(&self, watch: impl FnMut(Timeline<'_>)) -> Result<Run, Error> {
        self.run_observed(Some(&mut Watcher::new(&Names::new(self.inner.setup()), watch)))
    }

    /// Runs it, and writes `outputs` as it goes.
    #[cfg(feature = "report")]
    pub fn run_writing(&self, outputs: &Outputs) -> Result<(Run, SavedFiles), Error> {
        let mut open = self.open_outputs(outputs)?;
        let run = if outputs.keeps_tasks {
            let mut observers = (KeptTasks::new(self.inner.setup()), open.observer());
            let Run(run, scenario, _) = self.run_observed(Some(&mut observers))?;
            Run(run, scenario, Some(Arc::new(observers.0)))
        } else {
            self.run_observed(open.observer())?
        };
        let files = open.finish(&run.0, &run.0.summary)?;
        Ok((run, files))
    }

    #[cfg(feature = "report")]
    pub(crate) fn open_outputs(&self, outputs: &Outputs) -> Result<OpenOutputs, Error> {
        let setup = self.inner.setup();
        let machines = makespan_host::Machines::new(&setup.platform, setup.scheduler.placement);
        let run = RunToWrite {
            scenario: &self.inner,
            vm_hosts: &machines.vm_hosts(),
            filter: &Default::default(),
        };
        outputs.open(&self.simulator, &run, &Default::default())
    }

    pub(crate) fn run_observed(&self, observer: Option<&mut dyn Observer>) -> Result<Run, Error> {
        let run = makespan_study::run(self.simulator.runner(), &self.inner, observer);
        Ok(Run(run.map_err(Error::of_study)?, self.clone(), None))
    }
}

/// The results of one run.
#[derive(Clone, Debug)]
pub struct Run(
    pub(crate) FinishedRun,
    Scenario,
    #[cfg_attr(not(feature = "report"), expect(dead_code))] Option<Kept>,
);

#[cfg(feature = "report")]
type Kept = Arc<KeptTasks>;
#[cfg(not(feature = "report"))]
type Kept = ();

shown_result!(Run);

impl Run {
    /// The totals over all tasks.
    pub fn all(&self) -> Totals {
        Totals(self.0.summary.all)
    }

    /// Each user's name and totals, in file order.
    pub fn users(&self) -> impl Iterator<Item = (&str, Totals)> {
        named_totals(&self.0.users, &self.0.summary)
    }

    /// The share of the hosts' core-seconds that went into computing, over the makespan.
    pub fn utilisation(&self) -> Option<f64> {
        self.0.summary.utilisation()
    }

    /// Any number of the JSON by its key, such as `p95_wait`, unless it is undefined or unknown.
    pub fn metric(&self, key: &str) -> Option<f64> {
        self.0.result().figures.get(key)
    }

    /// The same for the tasks of one user, who is given by their place in [`users`](Self::users).
    pub fn user_metric(&self, user: usize, key: &str) -> Option<f64> {
        self.0.result().users.get(user)?.figures.get(key)
    }

    /// What a reader must know to take this result for what it is.
    pub fn caveats(&self) -> &[Caveat] {
        &self.0.result().caveats
    }

    /// What was run.
    pub fn scenario(&self) -> &Scenario {
        &self.1
    }

    /// If it stalled, a sentence that names the tasks that are stuck.
    pub fn stall(&self) -> Option<String> {
        self.0.stall()
    }

    /// Whether its tasks were [kept](Outputs::keep_tasks).
    #[cfg(feature = "report")]
    pub fn has_tasks(&self) -> bool {
        self.2.is_some()
    }

    /// `tasks.csv`. This simulates again, unless the tasks were [kept](Outputs::keep_tasks).
    ///
    /// # Errors
    /// If a policy decides otherwise the second time.
    #[cfg(feature = "report")]
    pub fn tasks(&self) -> Result<Table, Error> {
        if let Some(kept) = &self.2 {
            return kept.table().map_err(Error::of_output);
        }
        let (again, _) = self.1.run_writing(&Outputs::new().keep_tasks(true))?;
        require_same(&self.0.summary, &again.0.summary, AS_IT_GOES)?;
        again.tasks()
    }

    /// Writes the files, plots and page of `--out` to `folder`. Single tasks are not kept in
    /// memory, so this simulates again, which [`Scenario::run_writing`] avoids.
    ///
    /// # Errors
    /// Also if a policy decides otherwise the second time. Nothing is written then.
    #[cfg(feature = "report")]
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<SavedFiles, Error> {
        let mut open = self.1.open_outputs(&Outputs::new().folder(folder.as_ref()))?;
        let again = self.1.run_observed(open.observer())?;
        require_same(&self.0.summary, &again.0.summary, AS_IT_GOES)?;
        open.finish(&self.0, &again.0.summary)
    }
}

/// The totals of a [`Simulation`](crate::Simulation), over the tasks that have ended so far.
#[derive(Clone, Debug)]
pub struct RunningTotals {
    pub(crate) summary: Summary,
    pub(crate) users: Vec<String>,
}

impl RunningTotals {
    /// The totals over all those tasks.
    pub fn all(&self) -> Totals {
        Totals(self.summary.all)
    }

    /// Each user's name and totals, in file order.
    pub fn users(&self) -> impl Iterator<Item = (&str, Totals)> {
        named_totals(&self.users, &self.summary)
    }

    /// Each metric that is defined, by its key.
    pub fn metrics(&self) -> Vec<(&'static str, f64)> {
        metrics(&self.summary)
    }

    /// The share of the hosts' core-seconds that went into computing, over the makespan so far.
    pub fn utilisation(&self) -> Option<f64> {
        self.summary.utilisation()
    }
}

/// The key of each metric, and whether more of it is better.
pub fn metric_keys() -> impl Iterator<Item = (&'static str, bool)> {
    METRICS.iter().map(|metric| (metric.key, metric.more_is_better))
}

pub(crate) fn metrics(summary: &Summary) -> Vec<(&'static str, f64)> {
    let totals = summary.totals();
    METRICS.iter().filter_map(|metric| Some((metric.key, metric.of(&totals)?))).collect()
}

pub(crate) fn named_totals<'a>(
    users: &'a [String],
    summary: &'a Summary,
) -> impl Iterator<Item = (&'a str, Totals)> {
    users.iter().map(String::as_str).zip(summary.users.iter().copied().map(Totals))
}

/// Totals over some tasks. A figure that is undefined is `None`.
#[derive(Clone, Copy, Debug)]
pub struct Totals(pub(crate) Tally);

impl Totals {
    /// The tasks that are done.
    pub fn done(&self) -> u64 {
        self.0.done
    }

    /// The tasks that were killed, failed, were rejected or are stuck.
    pub fn unfinished(&self) -> u64 {
        self.0.unfinished()
    }

    /// From the first submit to the last finish.
    pub fn makespan(&self) -> Option<f64> {
        self.0.makespan()
    }

    /// The time of the last finish.
    pub fn last_finish(&self) -> Option<f64> {
        self.0.last_finish()
    }

    /// The mean time from submit to taking cores.
    pub fn mean_wait(&self) -> Option<f64> {
        self.0.mean_wait()
    }

    /// The mean time from submit to finish.
    pub fn mean_response(&self) -> Option<f64> {
        self.0.mean_response()
    }

    /// The mean of max(1, response / max(run time, 10 s)).
    pub fn mean_bounded_slowdown(&self) -> Option<f64> {
        self.0.mean_bounded_slowdown()
    }

    /// Joules, if any host has a power curve.
    pub fn energy(&self) -> Option<f64> {
        self.0.energy
    }

    /// What was paid, if any host has a price.
    pub fn cost(&self) -> Option<f64> {
        self.0.cost
    }
}

pub(crate) struct Watcher<'a, F> {
    names: &'a Names,
    watch: F,
}

impl<'a, F> Watcher<'a, F> {
    pub(crate) fn new(names: &'a Names, watch: F) -> Self {
        Self { names, watch }
    }
}

impl<F: FnMut(Timeline<'_>)> Observer for Watcher<'_, F> {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        if !attempt.again {
            (self.watch)(self.names.timeline(attempt.timeline));
        }
    }
}
