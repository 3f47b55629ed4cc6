//! Running many simulations on all cores.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use makespan_broker::Policy;
use makespan_engine::{Observer, Summary};
use makespan_model::Setup;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::admission::Admission;
use crate::rounds::Frontier;
use crate::saved::Key;
use crate::{Error, Saved};

/// The replications of a random scenario, unless the user says.
pub(crate) const REPLICATIONS: u32 = 20;

/// Is told how a study of many runs advances, counted in simulated tasks, and can call it off.
pub trait Progress: Sync {
    /// So many more are to be simulated.
    fn expect(&self, tasks: u64);
    /// So many more have been.
    fn advance(&self, tasks: u64);
    /// Whether to give up. It is asked before each run, so those under way go on to their end.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Nobody is watching.
impl Progress for () {
    fn expect(&self, _: u64) {}
    fn advance(&self, _: u64) {}
}

/// What studies run with.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub(crate) policies: &'a [Policy],
    pub(crate) progress: &'a dyn Progress,
    pub(crate) saved: Option<&'a Saved>,
    pub(crate) frontier: Option<&'a Frontier>,
}

impl<'a> Runner<'a> {
    /// A runner in which scenarios can name `policies`.
    pub fn new(policies: &'a [Policy], progress: &'a dyn Progress) -> Self {
        Self { policies, progress, saved: None, frontier: None }
    }

    /// This runner, reusing the runs of `saved` and adding to them.
    pub(crate) fn saving(self, saved: &'a Saved) -> Self {
        Self { saved: Some(saved), ..self }
    }

    /// The policy that `setup` names.
    pub fn policy(&self, setup: &Setup) -> Result<&Policy, Error> {
        let name = &setup.scheduler.policy;
        let found = self.policies.iter().find(|policy| policy.name() == name);
        found.ok_or_else(|| Error::Invalid(format!("this program has no policy `{name}`")))
    }

    /// Lets the policy turn down the scenario, without running any task.
    pub fn check(&self, setup: &Setup) -> Result<(), Error> {
        Ok(makespan_engine::scheduler(setup, self.policy(setup)?).map(drop)?)
    }

    /// One run.
    pub fn run(
        &self,
        setup: &Setup,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Summary, Error> {
        Ok(makespan_engine::run(setup, self.policy(setup)?, observer)?)
    }

    /// Does so many trials of one size, and returns their results in order.
    pub fn map<T: Send>(
        &self,
        count: usize,
        trial: impl Fn(usize) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.in_parallel(Vec::from_iter(0..count), &vec![1; count], trial)
    }

    /// Does each trial that is not saved, and returns all results in order. `tasks` gives their
    /// sizes, and `planned` whether they are of the study's plan, or are to be a round of it.
    pub(crate) fn each<T: Send + Serialize + DeserializeOwned>(
        &self,
        tasks: &[u64],
        planned: bool,
        key: impl Fn(usize) -> Key + Sync,
        trial: impl Fn(usize) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let all = Vec::from_iter(0..tasks.len());
        let Some(saved) = self.saved else { return self.in_parallel(all, tasks, trial) };
        let plan = || all.iter().map(|&index| (key(index), tasks[index])).collect();
        let frontier = self.frontier.filter(|_| planned);
        let share = frontier.and_then(|frontier| frontier.stops_at(plan(), saved));
        let is_stopped = share.is_some();
        let (places, mut left) = (share.unwrap_or(all), vec![0; tasks.len()]);
        for &index in places.iter().filter(|&&index| !saved.has(&key(index))) {
            left[index] = tasks[index];
        }
        let results = self.in_parallel(places, &left, |index| {
            let key = &key(index);
            saved.get(key).map_or_else(|| saved.keep(key, planned, || trial(index)), Ok)
        });
        let flushed = saved.flush();
        let results = results.and_then(|results| flushed.map(|()| results))?;
        if is_stopped { Err(Error::InRounds) } else { Ok(results) }
    }

    /// Does the trials listed in `order`, and neither saves nor splits them.
    pub(crate) fn in_parallel<T: Send>(
        &self,
        mut order: Vec<usize>,
        tasks: &[u64],
        trial: impl Fn(usize) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let total = tasks.iter().fold(0, |sum: u64, &tasks| sum.saturating_add(tasks));
        tracing::info!(runs = order.len(), tasks = total, "simulating");
        self.progress.expect(total);
        // The longest go first, so that no thread is left alone with one at the end.
        order.sort_by_key(|&index| Reverse(tasks[index]));
        // Only what comes after a failure is skipped, so the same one is always reported.
        let first_failure = AtomicUsize::new(usize::MAX);
        let wanted = |&(turn, _): &(usize, usize)| turn < first_failure.load(Ordering::Relaxed);
        // The threads of the pool do not know which study they work for.
        let study = tracing::Span::current();
        let admission = Admission::default();
        let lacks_room = |result: &Result<T, Error>| result.as_ref().is_err_and(Error::lacks_room);
        let attempt = |(turn, index)| {
            let result = if self.progress.is_cancelled() {
                Err(Error::Cancelled)
            } else {
                let _study = study.enter();
                let _trial = tracing::debug_span!("trial", index).entered();
                admission.run(|| trial(index), lacks_room)
            };
            if result.is_err() {
                first_failure.fetch_min(turn, Ordering::Relaxed);
            }
            self.progress.advance(tasks[index]);
            (if result.is_ok() { (1, index) } else { (0, turn) }, result)
        };
        let mut results: Vec<_> =
            order.into_iter().enumerate().take_while(wanted).par_bridge().map(attempt).collect();
        results.sort_unstable_by_key(|&(place, _)| place);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
