//! Comparing policies, as the library offers it.

use makespan_study::{
    AuditOptions, Contenders, GamingStudy, Runner, Study, Variation, compare, compare_equilibria,
};

use crate::result::study_result;
use crate::{Audit, BoundKind, Contrast, Error, Estimate, Game, Progress, Scenario};

/// How to compare policies. Each method is the option of `makespan compare` that has its name.
#[derive(Clone, Debug, Default)]
pub struct CompareOptions {
    replications: Option<u32>,
    by: Option<String>,
    equilibrium: bool,
    audit: bool,
    vary: Option<String>,
}

impl CompareOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many seeds a random scenario runs with; by default 20.
    #[must_use]
    pub fn replications(self, count: u32) -> Self {
        Self { replications: Some(count), ..self }
    }

    /// The key of the metric to rank by; by default `makespan` if all tasks come at once, and else
    /// `mean_response`.
    #[must_use]
    pub fn by(self, metric: impl Into<String>) -> Self {
        Self { by: Some(metric.into()), ..self }
    }

    /// The key whose values are compared in place of policies, as `--set` names it. The values are
    /// then given, and named in the result, wherever policies otherwise are.
    #[must_use]
    pub fn vary(self, key: impl Into<String>) -> Self {
        Self { vary: Some(key.into()), ..self }
    }

    /// Whether to solve the users' game under each policy, and rank by what they get once they have
    /// adapted. The metrics are then `equilibrium`, `best_equilibrium` and `cooperation`.
    #[must_use]
    pub fn equilibrium(self, equilibrium: bool) -> Self {
        Self { equilibrium, ..self }
    }

    /// Whether to audit each policy, and rank by how much gaming pays. The metrics are then
    /// `gain_percent`, `largest_gain_percent`, `gainers`, `gain` and `honest`.
    #[must_use]
    pub fn audit(self, audit: bool) -> Self {
        Self { audit, ..self }
    }
}

impl Scenario {
    /// Runs it under each policy with the same random draws, on all cores, and ranks the policies.
    /// The name `all` stands for each that suits the scenario, and caveats name the rest.
    ///
    /// ```
    /// use makespan::{CompareOptions, Simulator};
    ///
    /// let scenario = Simulator::new().parse(
    ///     "hosts = [{ speed = 1 }]
    ///      users = [{ workload = { kind = 'tasks', tasks = [{ work = 9 }, { work = 1 }] } }]",
    /// )?;
    /// let comparison = scenario.compare(["fcfs", "sjf"], &CompareOptions::new().by("mean_wait"))?;
    /// assert_eq!(comparison.best(), ["sjf"]);
    /// assert_eq!(comparison.estimate("fcfs", "mean_wait").unwrap().mean, 4.5);
    /// # Ok::<(), makespan::Error>(())
    /// ```
    pub fn compare(
        &self,
        policies: impl IntoIterator<Item = impl AsRef<str>>,
        options: &CompareOptions,
    ) -> Result<Comparison, Error> {
        self.compare_with(policies, options, &())
    }

    /// The same, and tells `progress` how it advances.
    pub fn compare_with(
        &self,
        policies: impl IntoIterator<Item = impl AsRef<str>>,
        options: &CompareOptions,
        progress: &dyn Progress,
    ) -> Result<Comparison, Error> {
        let runner = Runner::new(&self.simulator.policies, progress);
        let policies = Vec::from_iter(policies.into_iter().map(|name| name.as_ref().to_owned()));
        let Contenders { variation, caveats } = match &options.vary {
            Some(key) => Variation::new(key, &policies).into(),
            None => {
                Contenders::of_policies(runner, &self.inner, &policies).map_err(Error::of_study)?
            }
        };
        let (replications, by) = (at_least_one(options.replications)?, options.by.as_deref());
        let comparison = match (options.equilibrium, options.audit) {
            (false, false) => compare(runner, &self.inner, &variation, replications, by),
            (true, false) => compare_equilibria(runner, &self.inner, &variation, replications, by),
            (false, true) => {
                let options = AuditOptions { users: None, replications };
                GamingStudy::new(&self.inner, &variation, options, by).and_then(|it| it.run(runner))
            }
            (true, true) => {
                return Err(Error::bad_input("rank by equilibria or by audits, not both"));
            }
        };
        let mut comparison = comparison.map_err(Error::of_study)?;
        comparison.caveats.extend(caveats);
        Ok(Comparison(comparison))
    }
}

pub(crate) fn at_least_one(replications: Option<u32>) -> Result<Option<u32>, Error> {
    if replications == Some(0) {
        return Err(Error::bad_input("a study needs at least one replication"));
    }
    Ok(replications)
}

/// Policies that were ranked on the same random draws.
///
/// Its methods take policies by name and metrics by key, and give `None` for one that it lacks.
#[derive(Clone, Debug)]
pub struct Comparison(makespan_study::Comparison);

study_result!(Comparison);

impl Comparison {
    /// The policies, from first to last.
    pub fn policies(&self) -> impl Iterator<Item = &str> {
        self.0.ranking.order.iter().map(|&policy| self.0.policy(policy))
    }

    /// The first policy, and those that tie with it or are not clearly behind it.
    pub fn best(&self) -> Vec<&str> {
        self.0.ranking.best().into_iter().map(|policy| self.0.policy(policy)).collect()
    }

    /// The keys of the metrics.
    pub fn metrics(&self) -> impl Iterator<Item = &str> {
        self.0.ranking.metrics.iter().map(|metric| metric.key)
    }

    /// The key of the metric that ranks.
    pub fn ranked_by(&self) -> &str {
        self.0.ranking.metrics[self.0.ranking.by].key
    }

    /// The seed of each replication.
    pub fn seeds(&self) -> &[u64] {
        &self.0.ranking.seeds
    }

    /// A policy's rank, from 1. Those that tie share one.
    pub fn rank(&self, policy: &str) -> Option<usize> {
        Some(self.0.ranking.ranks[self.index(policy)?])
    }

    /// A policy's mean of a metric, with its interval.
    pub fn estimate(&self, policy: &str, metric: &str) -> Option<Estimate> {
        let ranking = &self.0.ranking;
        ranking.estimate(self.index(policy)?, ranking.index_of_key(metric)?)
    }

    /// Whether that mean is only a bound, as it is where equilibria may have been missed.
    pub fn bound(&self, policy: &str, metric: &str) -> Option<BoundKind> {
        let ranking = &self.0.ranking;
        Some(ranking.bound(self.index(policy)?, ranking.index_of_key(metric)?))
    }

    /// The `first` policy minus the `second` in a metric, paired seed by seed.
    pub fn difference(&self, first: &str, second: &str, metric: &str) -> Option<Contrast> {
        let ranking = &self.0.ranking;
        ranking.contrast(self.index(first)?, self.index(second)?, ranking.index_of_key(metric)?)
    }

    /// The users' game under a policy, if [equilibria](CompareOptions::equilibrium) were compared.
    pub fn game(&self, policy: &str) -> Option<Game> {
        self.0.standings[self.index(policy)?].game.clone().map(Game)
    }

    /// The audit of a policy, if [audits](CompareOptions::audit) were compared.
    pub fn audit(&self, policy: &str) -> Option<Audit> {
        self.0.standings[self.index(policy)?].audit.clone().map(Audit)
    }

    fn index(&self, policy: &str) -> Option<usize> {
        self.0.standings.iter().position(|standing| standing.policy == policy)
    }
}
