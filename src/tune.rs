//! Tuning, as the library offers it.

use makespan_study::{Runner, Study, TuneStudy};

use crate::compare::at_least_one;
use crate::result::study_result;
use crate::{Contrast, Error, Finding, Progress, Scenario, Simulator};

/// How to tune. Each method is the option of `makespan tune` that has its name.
#[derive(Clone, Debug, Default)]
pub struct TuneOptions(makespan_study::TuneOptions);

impl TuneOptions {
    /// The defaults, under which the parameters of the scenario's policy are searched.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a key to search, with a range or a list: `"hosts.node.count=1..64"`.
    #[must_use]
    pub fn vary(mut self, values: impl Into<String>) -> Self {
        self.0.vary.push(values.into());
        self
    }

    /// Searches under this policy. The baseline keeps the scenario's own.
    #[must_use]
    pub fn policy(mut self, name: impl Into<String>) -> Self {
        self.0.policy = Some(name.into());
        self
    }

    /// The key of the metric to improve; by default as for a comparison.
    #[must_use]
    pub fn by(mut self, metric: impl Into<String>) -> Self {
        self.0.by = Some(metric.into());
        self
    }

    /// Adds a limit on a metric: `"max_wait<=3d"`, or `"cost<=1.1*baseline"`.
    #[must_use]
    pub fn require(mut self, limit: impl Into<String>) -> Self {
        self.0.require.push(limit.into());
        self
    }

    /// Whether to judge each setting by what users get once they have adapted to it.
    #[must_use]
    pub fn equilibrium(mut self, is_adapted: bool) -> Self {
        self.0.equilibrium = is_adapted;
        self
    }

    /// The most settings to try; by default 400, or 60 at equilibrium.
    #[must_use]
    pub fn evaluations(mut self, count: u32) -> Self {
        self.0.evaluations = Some(count);
        self
    }

    /// How many seeds each setting is tried with if chance matters; by default 5, or 1 at equilibrium.
    #[must_use]
    pub fn replications(mut self, count: u32) -> Self {
        self.0.replications = Some(count);
        self
    }
}

impl Scenario {
    /// Searches some keys for the best value of a metric, on all cores, and tries the winner on
    /// seeds or jobs that the search never saw.
    ///
    /// ```
    /// use makespan::{Simulator, TuneOptions};
    ///
    /// let scenario = Simulator::new().parse(
    ///     "hosts = [{ name = 'node', count = 1, speed = 1 }]
    ///      users = [{ workload = { kind = 'random', count = 12, work = 1 } }]",
    /// )?;
    /// let options = TuneOptions::new().vary("hosts.node.count=1..8").require("makespan<=4s");
    /// let tuning = scenario.tune(&options.by("utilisation"))?;
    /// assert_eq!(tuning.values(), [("hosts.node.count", "3")]);
    /// # Ok::<(), makespan::Error>(())
    /// ```
    pub fn tune(&self, options: &TuneOptions) -> Result<Tuning, Error> {
        self.tune_with(options, &())
    }

    /// The same, and tells `progress` how it advances.
    pub fn tune_with(
        &self,
        options: &TuneOptions,
        progress: &dyn Progress,
    ) -> Result<Tuning, Error> {
        at_least_one(options.0.replications)?;
        let runner = Runner::new(&self.simulator.policies, progress);
        let tuning = TuneStudy::new(&self.inner, &options.0).and_then(|study| study.run(runner));
        Ok(Tuning(tuning.map_err(Error::of_study)?, self.simulator.clone()))
    }
}

/// The best setting that a search found, beside the scenario as it was.
#[derive(Clone, Debug)]
pub struct Tuning(makespan_study::Tuning, Simulator);

study_result!(Tuning);

impl Tuning {
    /// Whether there is a gain, and whether it holds.
    pub fn finding(&self) -> Finding {
        self.0.finding()
    }

    /// Each key that the best setting changes, with its value as for [`Scenario::set`].
    pub fn values(&self) -> Vec<(&str, &str)> {
        self.0.changes()
    }

    /// The scenario with those.
    pub fn scenario(&self) -> Scenario {
        Scenario { inner: self.0.tuned.clone(), simulator: self.1.clone() }
    }

    /// A metric of the baseline and of the best setting, as the search saw them.
    pub fn training(&self, metric: &str) -> Option<[f64; 2]> {
        self.pair(metric, [&self.0.baseline.training, &self.0.best.training])
    }

    /// The same on what the search never saw, if there is any such thing.
    pub fn held_out(&self, metric: &str) -> Option<[f64; 2]> {
        self.pair(metric, self.0.held_out.as_ref()?.figures.each_ref())
    }

    /// The best setting minus the baseline there, in the metric that was searched for.
    pub fn difference(&self) -> Option<Contrast> {
        self.0.held_out.as_ref()?.difference
    }

    /// The lines to change in `slurm.conf`, if the policy is `slurm`.
    pub fn slurm_conf(&self) -> Vec<String> {
        self.0.slurm_conf()
    }

    fn pair(
        &self,
        key: &str,
        [old, new]: [&makespan_study::SettingFigures; 2],
    ) -> Option<[f64; 2]> {
        let metric = *self.0.metrics.iter().find(|metric| metric.key == key)?;
        Some([old.mean(metric)?, new.mean(metric)?])
    }
}
