//! Sweeps, as the library offers them.

use std::fmt;

use makespan_study::{Runner, Study, SweepResults};

use crate::compare::at_least_one;
use crate::result::study_result;
use crate::{Contrast, Error, Estimate, Progress, Scenario};

/// How to sweep. Each method is the option of `makespan sweep` that has its name.
#[derive(Clone, Debug, Default)]
pub struct SweepOptions {
    replications: Option<u32>,
    by: Option<String>,
}

impl SweepOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many seeds each random point runs with; by default 20, or 1 if `seed` is varied.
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
}

impl Scenario {
    /// Runs it at every combination of some keys' values, on all cores, and ranks these points.
    /// Each of `vary` is written as for `--vary`: a key, and a list or range of values.
    ///
    /// ```
    /// use makespan::{Simulator, SweepOptions};
    ///
    /// let scenario = Simulator::new().parse(
    ///     "hosts = [{ name = 'node', count = 1, speed = 1 }]
    ///      users = [{ workload = { kind = 'random', count = 12, work = 1 } }]",
    /// )?;
    /// let sweep = scenario.sweep(["hosts.node.count=1..3"], &SweepOptions::new())?;
    /// let makespans: Vec<_> = sweep.points().filter_map(|point| point.figure("makespan")).collect();
    /// assert_eq!(makespans, [12.0, 6.0, 4.0]);
    /// assert_eq!(sweep.best()[0].value("hosts.node.count"), Some("3"));
    /// # Ok::<(), makespan::Error>(())
    /// ```
    pub fn sweep(
        &self,
        vary: impl IntoIterator<Item = impl AsRef<str>>,
        options: &SweepOptions,
    ) -> Result<Sweep, Error> {
        self.sweep_with(vary, options, &())
    }

    /// The same, and tells `progress` how it advances.
    pub fn sweep_with(
        &self,
        vary: impl IntoIterator<Item = impl AsRef<str>>,
        options: &SweepOptions,
        progress: &dyn Progress,
    ) -> Result<Sweep, Error> {
        let runner = Runner::new(&self.simulator.policies, progress);
        let vary = Vec::from_iter(vary.into_iter().map(|values| values.as_ref().to_owned()));
        let (replications, by) = (at_least_one(options.replications)?, options.by.as_deref());
        let study = makespan_study::Sweep::new(&self.inner, &vary, replications, by);
        study.and_then(|study| study.run(runner)).map(Sweep).map_err(Error::of_study)
    }
}

/// A scenario's results at every combination of some keys' values.
#[derive(Clone, Debug)]
pub struct Sweep(SweepResults);

study_result!(Sweep);

impl Sweep {
    /// The keys that were varied.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.grid.keys()
    }

    /// Each combination. The last key changes fastest.
    pub fn points(&self) -> impl Iterator<Item = Point<'_>> {
        (0..self.0.points.len()).map(|index| Point { sweep: &self.0, index })
    }

    /// The first point, and those that tie with it or are not clearly behind it, by rank. Of points
    /// that differ only in their `seed`, one stands for all.
    pub fn best(&self) -> Vec<Point<'_>> {
        let mut of_variant = vec![None; self.0.variants.size()];
        for point in self.points() {
            of_variant[point.variant()].get_or_insert(point);
        }
        self.0.ranking.best().into_iter().filter_map(|variant| of_variant[variant]).collect()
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
}

/// One combination of a [`Sweep`]'s values. Points that differ only in their `seed` are averaged and
/// ranked as one, so they share all but their [`figure`](Self::figure)s.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    sweep: &'a SweepResults,
    index: usize,
}

impl<'a> Point<'a> {
    /// Each key with its value, written as for [`Scenario::set`].
    pub fn values(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let settings = self.sweep.grid.settings(self.index).into_iter();
        self.sweep.grid.keys().zip(settings.map(|setting| setting.text.as_str()))
    }

    /// The value of one key.
    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.values().find(|&(varied, _)| varied == key).map(|(_, value)| value)
    }

    /// Its rank, from 1. Those that tie share one.
    pub fn rank(&self) -> usize {
        self.sweep.ranking.ranks[self.variant()]
    }

    /// A metric or count of its run, by the key in the JSON. Over replications it is their mean.
    pub fn figure(&self, key: &str) -> Option<f64> {
        self.sweep.points[self.index].run.figures.get(key)
    }

    /// Its mean of a metric over all seeds, with its interval.
    pub fn estimate(&self, metric: &str) -> Option<Estimate> {
        let ranking = &self.sweep.ranking;
        ranking.estimate(self.variant(), ranking.index_of_key(metric)?)
    }

    /// This point minus the first in the metric that ranks, paired seed by seed.
    pub fn difference(&self) -> Option<Contrast> {
        let ranking = &self.sweep.ranking;
        ranking.contrast(self.variant(), ranking.order[0], ranking.by)
    }

    fn variant(&self) -> usize {
        self.sweep.points[self.index].variant
    }
}

impl fmt::Debug for Point<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.values()).finish()
    }
}
