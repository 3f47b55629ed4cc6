//! Running settings, each on the same samples.

use makespan_scenario::Scenario;

use super::measure::Record;
use super::screen::{self, Screen};
use super::split::Part;
use super::{SettingFigures, TriedSetting, TuneStudy};
use crate::saved::{Key, Values};
use crate::trials::seed_of;
use crate::{Error, Runner};

/// A part of the logs, and a replication.
pub(super) type Sample = (Part, u32);

/// How settings are tried.
#[derive(Clone, Copy)]
pub(super) struct Trials<'a> {
    pub(super) study: &'a TuneStudy,
    pub(super) runner: Runner<'a>,
    pub(super) samples: &'a [Sample],
    pub(super) screen: Option<Screen>,
    /// Whether there are enough to be worth a round on a cluster.
    pub(super) is_round: bool,
}

impl Trials<'_> {
    /// The figures of each setting.
    pub(super) fn measure(&self, settings: &[Values]) -> Result<Vec<SettingFigures>, Error> {
        let Self { study, samples, .. } = *self;
        let trial = |index: usize| {
            let (part, replication) = samples[index % samples.len()];
            let seed = seed_of(study.baseline.setup().seed, replication);
            (&settings[index / samples.len()], part, replication, seed)
        };
        let key = |index| {
            let (values, part, replication, seed) = trial(index);
            let (mut values, window) = (values.clone(), study.split.overrides(part));
            values.extend((!window.is_empty()).then(|| ("window".to_owned(), window.join(" "))));
            if let Part::Stretch(stretch) = part {
                values.insert("stretch".to_owned(), stretch.to_string());
            }
            values.extend(self.screen.map(|it| ("screen".to_owned(), it.most_tasks.to_string())));
            Key { values, replication, seed, ..Key::default() }
        };
        let record = |index| {
            let (values, part, _, seed) = trial(index);
            let overrides = [study.split.overrides(part), vec![format!("seed={seed}")]].concat();
            let record = study.scenario(values, overrides).and_then(|it| self.record(&it, part));
            if values.is_empty() { record } else { record.or_else(Record::of_refusal) }
        };
        let tasks = vec![study.tasks; settings.len() * samples.len()];
        let records = self.runner.each(&tasks, self.is_round, key, record)?;
        Ok(records.chunks(samples.len()).map(|it| SettingFigures::new(it.to_vec())).collect())
    }

    /// Each setting with its figures, held to the requirements that follow from the `baseline`.
    pub(super) fn rate(
        &self,
        settings: &[Values],
        baseline: &TriedSetting,
    ) -> Result<Vec<TriedSetting>, Error> {
        let rated = |(values, figures): (&Values, _)| {
            TriedSetting::new(values.clone(), figures, &baseline.training, &self.study.requirements)
        };
        Ok(settings.iter().zip(self.measure(settings)?).map(rated).collect())
    }

    fn record(&self, scenario: &Scenario, part: Part) -> Result<Record, Error> {
        if self.study.is_of_games {
            return Record::of_game(self.runner, &screen::game(scenario, self.screen)?);
        }
        let summary = match part {
            Part::Stretch(stretch) => {
                self.runner.run(&self.study.split.measuring(stretch, scenario.setup()), None)?
            }
            _ => self.runner.run(scenario.setup(), None)?,
        };
        Ok(Record::of_run(scenario, &summary))
    }
}
