//! What a run costs each of its users.

use std::ops::Range;

use makespan_engine::Summary;
use makespan_model::{Metric, Setup, Totals};
use makespan_scenario::{GameSpec, Payoff, UserMetric};

use super::chains::{Chains, JobTallies};
use crate::{Error, Runner};

/// Reads a game's payoff, and its other metrics, from runs.
#[derive(Clone, Debug)]
pub(crate) struct Payoffs {
    payoff: Payoff,
    metrics: Vec<UserMetric>,
}

/// A run that has ended.
pub(crate) struct Played {
    pub(crate) summary: Summary,
    /// If some are split.
    jobs: Option<JobTallies>,
}

impl Played {
    /// The sums over the jobs of some users.
    pub(crate) fn totals(&self, users: Range<usize>) -> Totals<'_> {
        let of_tasks = self.summary.totals_of(users.clone());
        self.jobs.as_ref().map_or(of_tasks, |jobs| jobs.totals(users, &of_tasks))
    }
}

impl Payoffs {
    pub(crate) fn new(spec: &GameSpec) -> Self {
        Self { payoff: spec.payoff, metrics: spec.metrics.clone() }
    }

    /// The metric that takes most to measure. A run that gives it gives the others too.
    pub(crate) fn hardest(&self) -> Metric {
        let all = self.payoff.terms().map(|(metric, _)| metric).chain(self.metrics.clone());
        let effort = |metric: &Metric| (metric.is_quantile, *metric != Metric::MAKESPAN);
        all.map(UserMetric::metric).max_by_key(effort).unwrap_or(Metric::MAKESPAN)
    }

    pub(crate) fn play(&self, runner: Runner<'_>, setup: &Setup) -> Result<Played, Error> {
        if setup.users.iter().any(|user| user.workload.has_chains()) {
            let mut chains = Chains::new(setup);
            let summary = runner.run(setup, Some(&mut chains))?;
            return Ok(Played { jobs: Some(chains.finish(&summary)), summary });
        }
        let summary = makespan_engine::measure(setup, runner.policy(setup)?, &self.hardest())?;
        Ok(Played { summary, jobs: None })
    }

    /// The payoff of `user`, and then each other metric. All are infinite with unfinished work.
    pub(crate) fn figures(&self, totals: &Totals<'_>, user: &str) -> Result<Vec<f64>, Error> {
        if totals.tally.unfinished() > 0 {
            return Ok(vec![f64::INFINITY; 1 + self.metrics.len()]);
        }
        let metrics = self.metrics.iter().map(|&metric| read(metric, totals, user));
        std::iter::once(self.cost(totals, user)).chain(metrics).collect()
    }

    /// The payoff of `user`, over those of their tasks that ran to an end.
    pub(crate) fn cost(&self, totals: &Totals<'_>, user: &str) -> Result<f64, Error> {
        self.payoff.terms().map(|(metric, weight)| Ok(weight * read(metric, totals, user)?)).sum()
    }
}

fn read(wanted: UserMetric, totals: &Totals<'_>, user: &str) -> Result<f64, Error> {
    let metric = wanted.metric();
    metric.of(totals).ok_or_else(|| {
        let task = if metric.needs_deadlines { "a task with a `deadline`" } else { "a task" };
        let need =
            metric.needs.map_or(task.to_owned(), |key| format!("hosts with a `{}`", key.name()));
        Error::Invalid(format!("`{user}` has no payoff `{}`: it needs {need}", wanted.name()))
    })
}
