//! From the runs of a sweep to its means and ranks.

use makespan_scenario::Scenario;

use super::{Grid, Sweep};
use crate::ranking::Samples;
use crate::saved::PointRecord;
use crate::trials::{Paired, Trial};
use crate::{Caveat, CaveatKind, Ranking, RunResult};

/// What a sweep found.
#[derive(Clone, Debug)]
pub struct SweepResults {
    /// The scenario, as it was given.
    pub scenario: Scenario,
    /// All keys that were varied.
    pub grid: Grid,
    /// One for each combination of `grid`.
    pub points: Vec<Point>,
    /// The keys other than the seed, which is averaged over and never ranked.
    pub variants: Grid,
    /// The figures and ranks of the combinations of `variants`.
    pub ranking: Ranking,
    /// What qualifies it.
    pub caveats: Vec<Caveat>,
}

/// One combination of the values of all keys.
#[derive(Clone, Debug)]
pub struct Point {
    /// Its run, in which each number is the mean of the point's replications.
    pub run: RunResult,
    /// Its index in the ranking, which points share if they differ only in their seeds.
    pub variant: usize,
}

impl SweepResults {
    /// What these trials of the grid's points show, whichever seeds they had.
    pub(super) fn of_trials(sweep: &Sweep, mut trials: Vec<(Trial, PointRecord)>) -> Self {
        let (grid, by) = (sweep.experiment.grid.clone(), sweep.by);
        let variants = grid.without_seed();
        let of_variants = trials.iter().map(|(trial, run)| {
            (Trial { variant: grid.index_without_seed(trial.variant), ..*trial }, run)
        });
        let Paired { seeds, outcomes } = Paired::new(variants.size(), of_variants);
        let metrics = makespan_model::METRICS.to_vec();
        let read =
            |record: &PointRecord, metric: usize| record.run.figures.get(metrics[metric].key);
        let samples = outcomes.iter().map(|runs| Samples::of_runs(runs, metrics.len(), read));
        let samples = samples.collect();
        let ranking = Ranking::new(metrics, by, seeds, samples);

        trials.sort_unstable_by_key(|(trial, _)| (trial.variant, trial.replication, trial.seed));
        let mut trials = trials.into_iter().peekable();
        let point = |point: usize| {
            let own = std::iter::from_fn(|| trials.next_if(|(trial, _)| trial.variant == point));
            let run = RunResult::mean(own.map(|(_, record)| record.run).collect());
            Point { run, variant: grid.index_without_seed(point) }
        };
        let points = (0..grid.size()).map(point).collect();
        drop(trials);

        let scenario = sweep.scenario.clone();
        let results = Self { scenario, grid, points, variants, ranking, caveats: Vec::new() };
        Self { caveats: results.find_caveats(), ..results }
    }

    /// What qualifies the figures of some points or of all.
    fn find_caveats(&self) -> Vec<Caveat> {
        let of_points = Vec::from_iter(self.points.iter().map(|point| point.run.caveats.clone()));
        let name = |point: usize| format!("`{}`", self.grid.overrides(point).join(" "));
        let mut caveats = Caveat::across(&of_points, name);
        let tasks = |point: &Point| point.run.figures.get("tasks");
        let tasks_differ = self.points.windows(2).any(|pair| tasks(&pair[0]) != tasks(&pair[1]));
        if tasks_differ || self.ranking.work_differs() {
            let message = "The points did not all simulate and complete the same tasks, \
                           so their means are over different work.";
            caveats.push(Caveat::new(CaveatKind::DifferentWork, message));
        }
        caveats
    }
}
