//! Comparing policies by how much it pays to game them.

use makespan_scenario::Scenario;

use super::{Comparison, Standing, Variants};
use crate::metric::find_metric;
use crate::ranking::Samples;
use crate::{
    Audit, AuditOptions, AuditStudy, Audited, Error, Grid, Metric, Ranking, Runner, Study,
    Variation,
};

/// An audit under each of some policies, which rank by what the audited users gain.
#[derive(Debug)]
pub struct GamingStudy {
    scenario: Scenario,
    variants: Variants,
    audits: Vec<AuditStudy>,
    metrics: Vec<Metric>,
    by: Metric,
}

impl GamingStudy {
    /// The policies will be ranked by the metric with the key `by`.
    pub fn new(
        scenario: &Scenario,
        variation: &Variation,
        options: AuditOptions,
        by: Option<&str>,
    ) -> Result<Self, Error> {
        super::refuse_other_payoffs(variation)?;
        let (variants, grid) = (Variants::new(scenario, variation)?, Grid::of(variation));
        let mut audits = Vec::new();
        for (index, variant) in variants.scenarios.iter().enumerate() {
            audits.push(AuditStudy::new(variant, options)?.saved_under(grid.values(index)));
        }
        let unit = audits[0].unit();
        let metrics = vec![
            Metric::new("gain_percent", "mean saving from gaming", "%"),
            Metric::new("largest_gain_percent", "largest saving", "%"),
            Metric::new("gainers", "users who gain", ""),
            Metric::new("gain", "mean gain", unit),
            Metric::new("honest", "mean honest cost", unit),
        ];
        let by = by.map_or(Ok(metrics[0]), |key| find_metric(&metrics, key))?;
        Ok(Self { scenario: scenario.clone(), variants, audits, metrics, by })
    }
}

impl Study for GamingStudy {
    type Output = Comparison;

    fn run(&self, runner: Runner<'_>) -> Result<Comparison, Error> {
        let _span = tracing::info_span!("compare").entered();
        let (mut samples, mut standings, mut seeds) = (Vec::new(), Vec::new(), Vec::new());
        for (index, study) in self.audits.iter().enumerate() {
            let audit = study.run(runner)?;
            samples.push(samples_of(&audit));
            seeds.clone_from(&audit.seeds);
            standings.push(Standing { audit: Some(audit), ..Standing::new(&self.variants, index) });
        }
        let ranking = Ranking::new(self.metrics.clone(), self.by, seeds, samples);
        Ok(Comparison::new(&self.scenario, &self.variants, standings, ranking))
    }
}

/// Each metric in each fresh replay. A gain that is not real counts as none.
fn samples_of(audit: &Audit) -> Samples {
    let users = Vec::from_iter(audit.users.iter().filter(|user| user.honest.is_finite()));
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let gain = |user: &Audited, replay: usize| user.gaming().map_or(0.0, |it| it.replays[replay]);
    let percent = |user: &Audited, replay: usize| {
        user.gaming().map_or(0.0, |it| 100.0 * it.replays[replay] / mean(&user.replays))
    };
    let replays = 0..audit.seeds.len();
    let of_user =
        |user: &Audited| Vec::from_iter(replays.clone().map(|replay| percent(user, replay)));
    let over_users = |figure: &dyn Fn(&Audited, usize) -> f64| {
        let of_replay =
            |replay| mean(&Vec::from_iter(users.iter().map(|user| figure(user, replay))));
        Vec::from_iter(replays.clone().map(of_replay).filter(|value| !value.is_nan()))
    };
    let largest = users.iter().map(|user| of_user(user)).max_by(|a, b| mean(a).total_cmp(&mean(b)));
    let values = vec![
        over_users(&percent),
        largest.unwrap_or_default(),
        vec![users.iter().filter_map(|user| user.gaming()).count() as f64],
        over_users(&gain),
        over_users(&|user, replay| user.replays[replay]),
    ];
    let is_whole = |values: &Vec<f64>| values.len() == 1 || values.len() == replays.len();
    let values = values.into_iter().map(|it| if is_whole(&it) { it } else { Vec::new() }).collect();
    Samples { values, random: true, ..Samples::default() }
}
