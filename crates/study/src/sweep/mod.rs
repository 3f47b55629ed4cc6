//! Running a scenario at every combination of some keys' values.

mod grid;
mod json;
mod results;

use makespan_engine::Summary;
use makespan_scenario::Scenario;
use rayon::prelude::*;
use serde_json::Value;

use crate::error::SizeCheck;
use crate::metric::Features;
use crate::runner::REPLICATIONS;
use crate::trials::{Budget, Experiment, Outcome, Trial, Variant};
use crate::{Error, Metric, Runner};
pub use grid::{Grid, Setting, Variation};
pub use results::{Point, SweepResults};

/// The points checked side by side. A wrong one ends the check after its batch.
const BATCH: usize = 256;

/// A scenario at every combination of some keys' values, checked and ready to run.
#[derive(Debug)]
pub struct Sweep {
    scenario: Scenario,
    grid: Grid,
    by: Metric,
    experiment: Experiment,
}

/// What is kept of one run.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct PointRun {
    /// The JSON of the run, which has each metric under its key.
    json: Value,
    used_chance: bool,
}

impl Outcome for PointRun {
    fn used_chance(&self) -> bool {
        self.used_chance
    }
}

impl Sweep {
    /// Reads each `key=a,b,c`, and checks every point before any is run.
    pub fn new(
        scenario: &Scenario,
        arguments: &[String],
        replications: Option<u32>,
        by: Option<&str>,
    ) -> Result<Self, Error> {
        let remedy = "ask for fewer values or --replications";
        let size_check = SizeCheck { limits: scenario.limits(), study: "sweep", remedy };
        let grid = Grid::parse(arguments, size_check)?;
        // Whoever lists the seeds has chosen the replications.
        let default = if grid.varies_seed() { 1 } else { REPLICATIONS };
        let replications = replications.unwrap_or(default).max(1);

        let check = |point: usize| {
            let scenario = scenario.with(&grid.overrides(point))?;
            Ok((Variant::of(scenario.setup()), Features::of(scenario.setup())))
        };
        let checked = (0..grid.size()).step_by(BATCH).flat_map(|first| {
            let batch = (first..grid.size().min(first + BATCH)).into_par_iter();
            batch.map(check).collect::<Vec<Result<_, Error>>>()
        });
        let (mut variants, mut features) = (Vec::new(), Features::default());
        // Checking many points takes long, so it ends with the first that passes a limit.
        let mut budget = Budget::new(size_check, replications);
        for point in checked {
            let (variant, own_features) = point?;
            budget.add(variant)?;
            variants.push(variant);
            features = features.or(own_features);
        }
        let experiment = Experiment { variants, replications, size_check };
        Ok(Self { scenario: scenario.clone(), grid, by: features.metric(by)?, experiment })
    }

    /// Runs and ranks the points. `describe` gives the JSON of a run.
    pub fn run(
        &self,
        runner: Runner<'_>,
        describe: impl Fn(&Scenario, &Summary) -> Value + Sync,
    ) -> Result<SweepResults, Error> {
        let measure = |trial: Trial| {
            let mut overrides = self.grid.overrides(trial.variant);
            overrides.push(format!("seed={}", trial.seed));
            let scenario = self.scenario.with(&overrides)?;
            let summary = runner.run(scenario.setup(), None)?;
            let json = describe(&scenario, &summary);
            Ok(PointRun { json, used_chance: summary.used_chance })
        };
        let scenario_of = |point| Ok(self.scenario.with(&self.grid.overrides(point))?);
        let trials = self.experiment.run(runner, scenario_of, measure)?;
        Ok(SweepResults::of_trials(&self.scenario, self.grid.clone(), self.by, &trials))
    }
}
