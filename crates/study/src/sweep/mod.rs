//! Running a scenario at every combination of some keys' values.

mod grid;
mod json;
mod results;

use makespan_scenario::Scenario;
use rayon::prelude::*;

use crate::error::SizeCheck;
use crate::metric::Features;
use crate::runner::REPLICATIONS;
use crate::saved::PointRecord;
use crate::trials::{Budget, Experiment, Outcome, Trial, Variant};
use crate::{Error, Metric, Plan, Records, RunResult, Runner, Study};
pub(crate) use grid::open_range;
pub use grid::{Grid, Setting, Variation};
pub use results::{Point, SweepResults};

/// The points checked side by side. A wrong one ends the check after its batch.
const BATCH: usize = 256;

/// The bytes that a run takes until the sweep is reported, and those of each of its users and VMs.
const BYTES_PER_RUN: u64 = 3000;
const BYTES_PER_DETAIL: u64 = 260;

/// A scenario at every combination of some keys' values, checked and ready to run.
#[derive(Debug)]
pub struct Sweep {
    scenario: Scenario,
    by: Metric,
    experiment: Experiment,
    /// The users and VMs of all its runs together, unless they are left out of the results.
    details: Option<u64>,
}

impl Outcome for PointRecord {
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
        let (grid, size_check) = (Grid::new(arguments, scenario)?, size_check(scenario));
        // Whoever lists the seeds has chosen the replications.
        let default = if grid.varies_seed() { 1 } else { REPLICATIONS };
        let replications = replications.unwrap_or(default).max(1);

        let check = |point: usize| {
            let scenario = scenario.with_option("--vary", &grid.overrides(point))?;
            let setup = scenario.setup();
            let details = setup.first_users()[setup.users.len()] + setup.platform.vm_count();
            Ok((Variant::of(&scenario), Features::of(setup), details as u64))
        };
        let checked = (0..grid.size()).step_by(BATCH).flat_map(|first| {
            let batch = (first..grid.size().min(first + BATCH)).into_par_iter();
            batch.map(check).collect::<Vec<Result<_, Error>>>()
        });
        let (mut variants, mut features, mut details) = (Vec::new(), Features::default(), 0);
        // Checking many points takes long, so it ends with the first that passes a limit.
        // Runs that another build made have passed them, with whatever replications it had.
        let counted = if scenario.is_recorded() { 1 } else { replications };
        let mut budget = Budget::new(size_check, counted);
        for point in checked {
            let (variant, own_features, own_details) = point?;
            budget.add(variant)?;
            variants.push(variant);
            details += own_details * u64::from(variant.runs(counted));
            features = features.or(own_features);
        }
        let experiment = Experiment { variants, grid, replications, size_check };
        let by = features.metric(by)?;
        Ok(Self { scenario: scenario.clone(), by, experiment, details: Some(details) })
    }

    /// Keeps no figures of single users or VMs, which only the JSON shows. Its runs must not be saved.
    #[must_use]
    pub fn without_details(self) -> Self {
        Self { details: None, ..self }
    }

    /// Refuses at once if the results would outgrow the memory.
    fn check_memory(&self) -> Result<(), Error> {
        let Experiment { variants, replications, .. } = &self.experiment;
        let runs: u64 = variants.iter().map(|variant| u64::from(variant.runs(*replications))).sum();
        let details = self.details.unwrap_or(0).saturating_mul(BYTES_PER_DETAIL);
        makespan_kernel::check_memory(details.saturating_add(runs * BYTES_PER_RUN)).map_err(
            |lack| {
                let remedy = self.experiment.size_check.remedy;
                Error::Invalid(format!("keeping the results of this sweep {lack}: {remedy}"))
            },
        )
    }

    fn measure(&self, runner: Runner<'_>, trial: Trial) -> Result<PointRecord, Error> {
        let mut overrides = self.experiment.grid.overrides(trial.variant);
        overrides.push(format!("seed={}", trial.seed));
        let scenario = self.scenario.with_option("--vary", &overrides)?;
        let summary = runner.run(scenario.setup(), None)?;
        let mut run = RunResult::new(&scenario, &summary);
        if self.details.is_none() {
            (run.users, run.vms) = (Vec::new(), Vec::new());
        }
        Ok(PointRecord { run, used_chance: summary.used_chance })
    }
}

impl Study for Sweep {
    type Output = SweepResults;

    fn plan(&self) -> Result<Plan, Error> {
        self.experiment.plan()
    }

    fn run_part(&self, runner: Runner<'_>, places: &[usize]) -> Result<(), Error> {
        self.experiment.run_part(runner, places, |trial| self.measure(runner, trial))
    }

    fn run(&self, runner: Runner<'_>) -> Result<SweepResults, Error> {
        let _span = tracing::info_span!("sweep").entered();
        self.check_memory()?;
        let trials = self.experiment.run(runner, |trial| self.measure(runner, trial))?;
        Ok(SweepResults::of_trials(self, trials))
    }

    fn of_records(&self, records: &Records) -> Result<SweepResults, Error> {
        let mut results = SweepResults::of_trials(self, self.experiment.recorded(records)?);
        records.qualify(&mut results.caveats);
        Ok(results)
    }
}

fn size_check(scenario: &Scenario) -> SizeCheck {
    let remedy = "ask for fewer values or --replications";
    SizeCheck { limits: scenario.limits(), study: "sweep", remedy }
}
