//! What was measured of a setting, and how two compare on what the search never saw.

use super::Requirement;
use super::measure::Record;
use crate::ranking::{Samples, mean};
use crate::saved::Values;
use crate::{Caveat, Contrast, Estimate, Metric, Ranking};

/// Any setting that breaks a requirement costs more than this, and any other less.
const BROKEN: f64 = 1e200;
/// Costs that differ by no more than this share are equal.
const TIE: f64 = 1e-9;

/// The trials of one setting.
#[derive(Clone, Debug, Default)]
pub struct SettingFigures(Vec<Record>);

impl SettingFigures {
    pub(super) fn new(records: Vec<Record>) -> Self {
        Self(records)
    }

    /// How many trials there were.
    pub fn trials(&self) -> usize {
        self.0.len()
    }

    /// The mean of a metric, if all trials have a value.
    pub fn mean(&self, metric: Metric) -> Option<f64> {
        Some(mean(&self.values(metric))).filter(|mean| !mean.is_nan())
    }

    /// Why the setting could not be run, if it could not.
    pub fn refusal(&self) -> Option<&str> {
        self.0.iter().find_map(|record| record.refusal.as_deref())
    }

    /// How many trials ran and yet have no value of a metric, as a game without an equilibrium has none.
    pub fn undefined(&self, metric: Metric) -> usize {
        let lacks = |it: &&Record| it.refusal.is_none() && !it.metrics.contains_key(metric.key);
        self.0.iter().filter(lacks).count()
    }

    pub(super) fn used_chance(&self) -> bool {
        self.0.iter().any(|record| record.used_chance)
    }

    /// Those of the first trial.
    pub(super) fn caveats(&self) -> &[Caveat] {
        self.0.first().map_or(&[], |record| &record.caveats)
    }

    /// By how much it is past the requirements in all, as a share of their limits.
    pub(super) fn excess(&self, baseline: &Self, requirements: &[Requirement]) -> f64 {
        requirements
            .iter()
            .map(|it| it.excess(self.mean(it.metric), baseline.mean(it.metric)))
            .sum()
    }

    fn values(&self, metric: Metric) -> Vec<f64> {
        let values = self.0.iter().map(|record| record.metrics.get(metric.key).copied());
        values.collect::<Option<_>>().unwrap_or_default()
    }
}

/// A setting that was tried.
#[derive(Clone, Debug)]
pub struct TriedSetting {
    /// Each key that it sets, with its value; none at all for the baseline.
    pub values: Values,
    /// What the search saw of it.
    pub training: SettingFigures,
    excess: f64,
}

impl TriedSetting {
    pub(super) fn new(
        values: Values,
        training: SettingFigures,
        baseline: &SettingFigures,
        requirements: &[Requirement],
    ) -> Self {
        Self { excess: training.excess(baseline, requirements), values, training }
    }

    /// Whether it ran, and kept the requirements.
    pub fn is_feasible(&self) -> bool {
        self.excess == 0.0 && self.training.refusal().is_none()
    }

    /// Whether it is better by more than rounding.
    pub(super) fn beats(&self, other: &Self, by: Metric) -> bool {
        self.cost(by) + TIE * self.cost(by).abs() < other.cost(by)
    }

    /// What the search wants small. Of two that break requirements, the nearer miss is better.
    pub(super) fn cost(&self, by: Metric) -> f64 {
        match self.training.mean(by) {
            Some(value) if self.excess == 0.0 => {
                if by.more_is_better {
                    -value
                } else {
                    value
                }
            }
            Some(_) => (BROKEN * (1.0 + self.excess)).min(f64::MAX),
            None => f64::INFINITY,
        }
    }
}

/// The baseline and the best setting, in that order, on fresh seeds or on the later half of a log.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// Their figures.
    pub figures: [SettingFigures; 2],
    /// Their means of the metric that was searched for, with intervals over seeds.
    pub estimates: [Option<Estimate>; 2],
    /// The best minus the baseline, seed by seed or stretch by stretch.
    pub difference: Option<Contrast>,
    /// If that is over stretches of a log, how many.
    pub stretches: Option<usize>,
}

impl HeldOut {
    pub(super) fn new(
        by: Metric,
        figures: [SettingFigures; 2],
        stretches: Option<[SettingFigures; 2]>,
    ) -> Self {
        let ranking = |pair: &[SettingFigures; 2]| {
            let samples = |it: &SettingFigures| Samples {
                values: vec![it.values(by)],
                random: true,
                ..Samples::default()
            };
            let places = (0..pair[0].trials() as u64).collect();
            Ranking::new(vec![by], by, places, pair.iter().map(samples).collect())
        };
        let whole = ranking(&figures);
        let difference =
            stretches.as_ref().map(ranking).as_ref().unwrap_or(&whole).contrast(1, 0, 0);
        Self {
            estimates: [0, 1].map(|setting| whole.estimate(setting, 0)),
            stretches: stretches.map(|pair| pair[0].trials()),
            difference,
            figures,
        }
    }
}
