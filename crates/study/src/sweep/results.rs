//! From the runs of a sweep to its means and ranks.

use makespan_scenario::Scenario;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Grid, Sweep};
use crate::ranking::Samples;
use crate::saved::PointRecord;
use crate::trials::{Paired, Trial};
use crate::{Caveat, CaveatKind, Ranking};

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
    /// The JSON of a run, in which each number is the mean of the point's replications.
    pub run: Value,
    /// Its index in the ranking, which points share if they differ only in their seeds.
    pub variant: usize,
}

impl SweepResults {
    /// What these trials of the grid's points show, whichever seeds they had.
    pub(super) fn of_trials(sweep: &Sweep, trials: &[(Trial, PointRecord)]) -> Self {
        let (grid, by) = (sweep.grid.clone(), sweep.by);
        let mut runs = vec![Vec::new(); grid.size()];
        for (trial, record) in trials {
            runs[trial.variant].push(&record.run);
        }
        let point = |(point, runs): (usize, &Vec<&Value>)| Point {
            run: mean_run(runs),
            variant: grid.index_without_seed(point),
        };
        let points: Vec<Point> = runs.iter().enumerate().map(point).collect();

        let variants = grid.without_seed();
        let of_variants = trials
            .iter()
            .map(|(trial, run)| (Trial { variant: points[trial.variant].variant, ..*trial }, run));
        let Paired { seeds, outcomes } = Paired::new(variants.size(), of_variants);
        let metrics = makespan_model::METRICS.to_vec();
        let read = |record: &PointRecord, metric: usize| record.run[metrics[metric].key].as_f64();
        let samples = outcomes.iter().map(|runs| Samples::of_runs(runs, metrics.len(), read));
        let samples = samples.collect();
        let ranking = Ranking::new(metrics, by, seeds, samples);
        let scenario = sweep.scenario.clone();
        let results = Self { scenario, grid, points, variants, ranking, caveats: Vec::new() };
        Self { caveats: results.find_caveats(), ..results }
    }

    /// What qualifies the figures of some points or of all.
    fn find_caveats(&self) -> Vec<Caveat> {
        let of_points = Vec::from_iter(self.points.iter().map(|point| caveats_in(&point.run)));
        let name = |point: usize| format!("`{}`", self.grid.overrides(point).join(" "));
        let mut caveats = Caveat::across(&of_points, name);
        let tasks = |point: &Point| point.run["tasks"].as_f64();
        let tasks_differ = self.points.windows(2).any(|pair| tasks(&pair[0]) != tasks(&pair[1]));
        if tasks_differ || self.ranking.work_differs() {
            let message = "The points did not all simulate and complete the same tasks, \
                           so their means are over different work.";
            caveats.push(Caveat::new(CaveatKind::DifferentWork, message));
        }
        caveats
    }
}

/// The JSON of a run that stands for all replications of a point, under the seed of the first.
fn mean_run(runs: &[&Value]) -> Value {
    let mut run = mean(runs);
    if let [first, _, ..] = runs {
        run["seed"] = first["seed"].clone();
        run["caveats"] = json!(caveats_of_replications(runs));
    }
    run
}

/// Those that all runs have, and one example of each other kind.
fn caveats_of_replications(runs: &[&Value]) -> Vec<Caveat> {
    let of_runs: Vec<Vec<Caveat>> = runs.iter().map(|run| caveats_in(run)).collect();
    let mut shared = of_runs[0].clone();
    shared.retain(|caveat| of_runs.iter().all(|own| own.contains(caveat)));
    let mut examples: Vec<Caveat> = Vec::new();
    for (run, own) in runs.iter().zip(&of_runs) {
        for caveat in own.iter().filter(|caveat| !shared.contains(caveat)) {
            let is_alike = |other: &Caveat| other.kind == caveat.kind;
            if !examples.iter().any(is_alike) {
                let count = of_runs.iter().filter(|own| own.iter().any(is_alike)).count();
                let message = format!(
                    "{caveat} That is with seed {}, and {count} of {} replications have the like.",
                    run["seed"],
                    runs.len()
                );
                examples.push(Caveat::new(caveat.kind, message));
            }
        }
    }
    [shared, examples].concat()
}

fn caveats_in(run: &Value) -> Vec<Caveat> {
    Vec::deserialize(&run["caveats"]).unwrap_or_default()
}

/// The mean of values of one shape, part by part. What differs and is not a number becomes null.
fn mean(values: &[&Value]) -> Value {
    let Some(&first) = values.first() else { return Value::Null };
    if values.iter().all(|&value| value == first) {
        return first.clone();
    }
    match first {
        Value::Object(fields) => {
            let field = |key: &String| mean(&Vec::from_iter(values.iter().map(|all| &all[key])));
            Value::Object(fields.keys().map(|key| (key.clone(), field(key))).collect())
        }
        Value::Array(items) => {
            let item = |index: usize| mean(&Vec::from_iter(values.iter().map(|all| &all[index])));
            (0..items.len()).map(item).collect()
        }
        _ => {
            let numbers: Option<Vec<f64>> = values.iter().map(|value| value.as_f64()).collect();
            numbers.map(|numbers| crate::ranking::mean(&numbers)).into()
        }
    }
}
