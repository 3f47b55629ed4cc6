//! The JSON of a search.

use serde::{Serialize, Serializer};

use super::{Finding, SettingFigures, TriedSetting, Tuning};
use crate::json_values::Object;
use crate::{Caveat, Contrast, MeanAndEnds, Setting};

#[derive(Serialize)]
struct TuningJson<'a> {
    by: &'a str,
    finding: Finding,
    evaluations: usize,
    exhaustive: bool,
    screened_up_to: Option<u64>,
    best: SettingJson<'a>,
    baseline: SettingJson<'a>,
    difference: Option<Contrast>,
    requirements: Vec<RequirementJson<'a>>,
    training_seeds: usize,
    held_out_seeds: Option<usize>,
    stretches: Option<usize>,
    training_window: &'a [String],
    held_out_window: &'a [String],
    slurm_conf: Vec<String>,
    caveats: &'a [Caveat],
}

#[derive(Serialize)]
struct SettingJson<'a> {
    values: Object<'a, Setting>,
    training: Option<f64>,
    held_out: Option<f64>,
    held_out_low: Option<f64>,
    held_out_high: Option<f64>,
    training_metrics: Object<'a, f64>,
    held_out_metrics: Option<Object<'a, f64>>,
}

#[derive(Serialize)]
struct RequirementJson<'a> {
    metric: &'a str,
    is_upper: bool,
    training_limit: Option<f64>,
    held_out_limit: Option<f64>,
}

impl Tuning {
    /// `place` is its place in what was held out.
    fn figures_json<'a>(
        &'a self,
        setting: &TriedSetting,
        place: usize,
        values: Vec<(&'a str, &str)>,
    ) -> SettingJson<'a> {
        let all = |figures: &SettingFigures| {
            Object(
                self.metrics.iter().filter_map(|&it| Some((it.key, figures.mean(it)?))).collect(),
            )
        };
        let held_out = MeanAndEnds::from(self.held_out.as_ref().and_then(|it| it.estimates[place]));
        SettingJson {
            values: Object(
                values.into_iter().map(|(key, text)| (key, Setting::new(text))).collect(),
            ),
            training: setting.training.mean(self.by),
            held_out: held_out.mean,
            held_out_low: held_out.low,
            held_out_high: held_out.high,
            training_metrics: all(&setting.training),
            held_out_metrics: self.held_out.as_ref().map(|it| all(&it.figures[place])),
        }
    }
}

impl Serialize for Tuning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let held_out = self.held_out.as_ref();
        let stated = self.requirements.iter().filter(|it| !it.is_implied);
        let requirements = stated.map(|it| RequirementJson {
            metric: it.metric.key,
            is_upper: it.is_upper,
            training_limit: it.limit(self.baseline.training.mean(it.metric)),
            held_out_limit: held_out.and_then(|held| it.limit(held.figures[0].mean(it.metric))),
        });
        TuningJson {
            by: self.by.key,
            finding: self.finding(),
            evaluations: self.candidates.len(),
            exhaustive: self.is_exhaustive,
            screened_up_to: self.screened_up_to,
            best: self.figures_json(&self.best, 1, self.changes()),
            baseline: self.figures_json(&self.baseline, 0, Vec::new()),
            difference: held_out.and_then(|it| it.difference),
            requirements: requirements.collect(),
            training_seeds: self.baseline.training.trials(),
            held_out_seeds: held_out.map(|it| it.figures[0].trials()),
            stretches: held_out.and_then(|it| it.stretches),
            training_window: &self.windows[0],
            held_out_window: &self.windows[1],
            slurm_conf: self.slurm_conf(),
            caveats: &self.caveats,
        }
        .serialize(serializer)
    }
}
